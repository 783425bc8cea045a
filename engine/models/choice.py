"""Picks the models for a new diary."""

from collections.abc import Iterable, Mapping

from engine.models.catalogue import catalogue
from engine.models.local import extra
from engine.models.profile import profile_of


def hosted_keys() -> dict[str, str]:
    """Each hosted provider's variable, in order of preference."""
    profiles = (profile_of(models["writer"], {}) for models in catalogue()["hosted"])
    return {profile.provider: str(profile.api_key_env) for profile in profiles}


def choose_models(env: Mapping[str, str], provider: str | None = None) -> dict[str, str]:
    """The keys for [models]. By default, of the first hosted provider whose key is set, else the embedded ones."""
    provider = provider or next(
        (name for name, key in hosted_keys().items() if env.get(key, "").strip()), "local"
    )
    if provider == "local":
        models = {**catalogue()["embedded"], "checker": catalogue()["checking"]["entailment"]}
    else:
        models = dict(dict(zip(hosted_keys(), catalogue()["hosted"], strict=True))[provider])
        models["checker"] = models.get("summary", models["writer"])
    if provider == "groq" and (own := env.get("DIARY_WRITING_MODEL", "").strip()):
        models["writer"] = f"groq:{own}"
    return models


def choose_detector(models: Mapping[str, str]) -> str:
    """The embedded one wherever it can run: it is free, and can be taught."""
    is_embedded = profile_of(models["vision"], {}).is_embedded
    return "local" if is_embedded or not extra.missing(extra.FOR_SEEING) else "vision"


def download_gb(models: Iterable[str]) -> float:
    return sum(profile_of(name, {}).download_gb or 0 for name in set(models))


def explain_detector(detector: str) -> str:
    if detector == "vision":
        return "The vision model will also say who is in each frame, with one more call. docs/seeing.md has more."
    size = download_gb(catalogue()["seeing"].values())
    return (
        f"A detector on this computer will find who is in each frame. It downloads {size:.1f} GB, "
        "and `watchbook teach` makes it good on your own camera."
    )


def explain_models(models: Mapping[str, str], env: Mapping[str, str]) -> str:
    writer = profile_of(models["writer"], {})
    roles = f"{models['vision']} describes and {models['writer']} writes"
    if not writer.is_embedded:
        key = writer.api_key_env
        reason = f"{key} is set, so " if writer.key_from(env) else f"Once {key} is in .env, " if key else ""
        return (
            f"{reason}{roles}. Keyframes and prompts will be sent to {writer.provider}. "
            "To change that, edit [models] in diary.toml."
        )
    size = download_gb(models.values())
    explanation = (
        f"The embedded models will run on this computer: {roles}. The first run downloads {size:.1f} GB. "
        f"Larger models write far better: set one of {', '.join(hosted_keys().values())}, or run Ollama or "
        "llama-server, and edit [models] in diary.toml."
    )
    if extra.missing(extra.FOR_GENERATION):
        explanation += f" The embedded models are not installed yet. {extra.HOW_TO_INSTALL}"
    return explanation
