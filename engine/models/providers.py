"""Turns a `provider:model` name into a model."""

from collections.abc import Mapping

from engine.models.chat import ChatModel
from engine.models.interface import Model
from engine.models.local.model import LocalModel
from engine.models.profile import profile_of
from engine.models.service import Service
from engine.models.settings import ProviderSettings


def open_model(name: str, providers: Mapping[str, ProviderSettings], env: Mapping[str, str]) -> Model:
    """Loads and checks nothing, so work that is already recorded needs no key and no extra."""
    return _open(name, providers, env)


def check_usable(name: str, providers: Mapping[str, ProviderSettings], env: Mapping[str, str]) -> None:
    """Raises ModelUnusable for an unknown provider, a missing key or a missing extra. Uses no network."""
    _open(name, providers, env).check()


def _open(
    name: str, providers: Mapping[str, ProviderSettings], env: Mapping[str, str]
) -> ChatModel | LocalModel:
    profile = profile_of(name, providers)
    if profile.back_end == "local":
        return LocalModel(profile)
    return ChatModel(Service(profile, profile.key_from(env)))
