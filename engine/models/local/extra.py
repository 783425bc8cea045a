"""Whether the `local` extra is installed, found without importing it."""

from collections.abc import Iterable
from importlib.util import find_spec

from engine.base.extras import install_command
from engine.models.errors import ModelUnusable

FOR_GENERATION = ("torch", "transformers", "llguidance")
FOR_TEXT_EMBEDDING = ("torch", "sentence_transformers")
FOR_IMAGE_EMBEDDING = ("torch", "transformers")
FOR_SEEING = ("torch", "transformers", "sklearn")
HOW_TO_INSTALL = f"Add Watchbook's local extra, with `{install_command('local')}`."


def missing(modules: Iterable[str]) -> list[str]:
    return [module for module in modules if find_spec(module) is None]


def require(name: str, modules: Iterable[str], instead: str = "Or name a hosted model") -> None:
    if absent := missing(modules):
        raise ModelUnusable(
            f"{name} runs on this computer and needs {', '.join(absent)}. {HOW_TO_INSTALL} "
            f"{instead} under [models] in diary.toml."
        )
