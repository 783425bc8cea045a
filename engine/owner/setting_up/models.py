"""Whose models describe and write, and what they may cost."""

import re
from urllib.parse import urlsplit

from engine.models.choice import choose_models, hosted_keys
from engine.models.local import extra
from engine.models.profile import profile_of
from engine.models.settings import ProviderSettings
from engine.owner.configuring import SettingsEdit, is_overridden, literal
from events.errors import WatchbookError

SERVERS = {"ollama": "Ollama", "llama": "llama-server", "lmstudio": "LM Studio", "server": "Another server"}


def use_hosted(edit: SettingsEdit, provider: str, key: str, vision: str, writer: str) -> None:
    if not (usual := hosted_keys().get(provider)):
        raise WatchbookError("Choose one of the providers.")
    variable = profile_of(f"{provider}:any", edit.settings.providers).api_key_env or usual
    if key and is_overridden(variable):
        raise WatchbookError(
            f"{variable} is set in this computer's environment, which comes before a key typed here. "
            "Leave the key empty to use that one, or unset it there."
        )
    if key:
        edit.secrets[variable] = _key(key)
    elif not edit.env.get(variable):
        raise WatchbookError("Paste the key that this provider gave you.")
    _use(edit, provider, choose_models({}, provider), vision, writer)


def use_server(edit: SettingsEdit, provider: str, address: str, key: str, vision: str, writer: str) -> None:
    if provider not in SERVERS:
        raise WatchbookError("Choose a kind of server.")
    table, before = ("providers", provider), profile_of(f"{provider}:any", edit.settings.providers).base_url
    if not (url := _base_url(address) if address else before):
        raise WatchbookError("Type the server's address, such as http://192.168.1.20:8000/v1.")
    if url != before:  # what was kept for the old address is not this one's to see
        edit.set((*table, "base_url"), url)
        edit.set((*table, "api_key_env"), None)
        edit.set((*table, "headers"), None)
    if key:
        edit.set((*table, "api_key_env"), edit.keep_secret(f"{provider.upper()}_API_KEY", _key(key)))
    if not (vision or _is_in_use(edit, provider) or provider == "llama"):  # which serves only one
        raise WatchbookError("Type the name of a model of that server's that can see pictures.")
    sole = _named(provider, vision or "default")
    _use(edit, provider, dict.fromkeys(("vision", "writer", "checker"), sole), vision, writer)


def use_embedded(edit: SettingsEdit) -> None:
    """Only the catalogue's. A name that was typed would be downloaded and loaded here."""
    if extra.missing(extra.FOR_GENERATION):
        raise WatchbookError(f"The embedded models are not installed. {extra.HOW_TO_INSTALL}")
    _use(edit, "local", choose_models({}, "local"), "", "")


def set_cap(edit: SettingsEdit, typed: str) -> None:
    amount = re.sub(r"^(?:US)?\$|\$$|USD$|\s", "", typed.upper())
    if typed and not re.fullmatch(r"\d{1,6}(?:[.,]\d\d?)?", amount):
        raise WatchbookError("Type the cap in US dollars, such as 5 or 7.50, or leave it empty for no cap.")
    cap = float(amount.replace(",", ".")) if typed else None
    edit.set(("spend", "monthly"), int(cap) if cap is not None and cap.is_integer() else cap)


def _use(edit: SettingsEdit, provider: str, usual: dict[str, str], vision: str, writer: str) -> None:
    """A new key for the same provider leaves the owner's choice of its models alone."""
    models: dict[str, str | None] = {} if _is_in_use(edit, provider) else {"summary": None, **usual}
    models |= {
        role: _named(provider, name) for role, name in (("vision", vision), ("writer", writer)) if name
    }
    if models.get("checker") == usual["writer"]:
        models["checker"] = models["writer"]
    if provider != "local" and _is_in_use(edit, "local"):
        models["embedding"] = None  # it came with the embedded models, and goes with them
    for role, name in models.items():
        edit.set(("models", role), name)


def _is_in_use(edit: SettingsEdit, provider: str) -> bool:
    models = edit.settings.models
    return models.writer.startswith(f"{provider}:") and models.vision.startswith(f"{provider}:")


def _named(provider: str, model: str) -> str:
    if not re.fullmatch(r"\w[\w./:@+-]{0,199}", model, re.ASCII):
        raise WatchbookError("A model's name has no spaces. Copy it from the provider's list.")
    return f"{provider}:{model.removeprefix(f'{provider}:')}"


def _key(typed: str) -> str:
    if not re.fullmatch(r"[!-~]+", key := literal(typed).strip("'\"")):
        raise WatchbookError("A key has no spaces or accents. Copy it again, with nothing round it.")
    return key


def _base_url(typed: str) -> str:
    url = literal(typed) if "://" in typed else f"http://{literal(typed)}"
    try:
        url = str(ProviderSettings(base_url=url).base_url)
    except ValueError:
        raise WatchbookError(
            "Type an address such as http://192.168.1.20:11434, with no password or key in it."
        ) from None
    return url if urlsplit(url).path else f"{url}/v1"
