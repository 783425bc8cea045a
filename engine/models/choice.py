"""Picks the models for a new diary."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.models.catalogue import catalogue
from engine.models.local import extra
from engine.models.profile import profile_of


@dataclass(frozen=True)
class Choice:
    models: dict[str, str]  # the keys to write under [models]
    explanation: str


def choose_models(env: Mapping[str, str]) -> Choice:
    """Takes the first hosted provider whose key is set, else the embedded models."""
    variables = []
    for models in catalogue()["hosted"]:
        profile = profile_of(models["writer"], {})
        variables.append(str(profile.api_key_env))
        if profile.key_from(env):
            return Choice(
                dict(models),
                f"{profile.api_key_env} is set, so {_roles(models)}. Keyframes and prompts will be sent to "
                f"{profile.provider}. To change that, edit [models] in diary.toml.",
            )

    models = catalogue()["embedded"]
    size = sum(profile_of(name, {}).download_gb or 0 for name in set(models.values()))
    explanation = (
        f"No provider's key is set, so the embedded models will run on this computer: {_roles(models)}. "
        f"The first run downloads {size:.1f} GB. Larger models write far better: set one of "
        f"{', '.join(variables)}, or run Ollama or llama-server, and edit [models] in diary.toml."
    )
    if extra.missing(extra.FOR_GENERATION):
        explanation += f" The embedded models are not installed yet. {extra.HOW_TO_INSTALL}"
    return Choice(dict(models), explanation)


def _roles(models: Mapping[str, str]) -> str:
    return f"{models['vision']} describes and {models['writer']} writes"
