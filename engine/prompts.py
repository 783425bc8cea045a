"""Prompt templates: the preset's, under the owner's edits in prompts/."""

import re
import traceback
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from engine.owner_files import read_text
from engine.presets import PRESETS, preset_templates
from events.errors import WatchbookError

FOLDER = "prompts"
MAX_PROMPT_CHARACTERS = 1_000_000


class PromptError(WatchbookError):
    pass


def load_templates(diary_folder: Path, preset: str) -> dict[str, str]:
    templates = preset_templates(preset)
    # An unedited copy follows the preset, so that changing `preset` in diary.toml changes the prompts too.
    shipped = {item for name in PRESETS for item in preset_templates(name).items()}
    for path in sorted((diary_folder / FOLDER).glob("[!.]*")):
        name = path.name.lower()
        if (name in templates or name.endswith(".j2")) and (name, text := read_text(path)) not in shipped:
            templates[name] = text
    check_syntax(templates)
    return templates


def check_syntax(templates: Mapping[str, str]) -> None:
    environment = _environment(tuple(templates.items()))
    for name in templates:
        if name.endswith(".j2"):
            try:
                environment.get_template(name)
            except (TemplateSyntaxError, RecursionError) as error:
                raise _explained(name, error) from None


def render(templates: Mapping[str, str], template: str, /, **variables: Any) -> str:
    text = ""
    try:
        for piece in _environment(tuple(templates.items())).get_template(template).generate(variables):
            text += piece
            if len(text) > MAX_PROMPT_CHARACTERS:
                raise ValueError(f"it renders to more than {MAX_PROMPT_CHARACTERS:,} characters")
    except Exception as error:  # a template can raise whatever Python can
        hint = f" Its variables are {', '.join(sorted(variables))}."
        raise _explained(template, error, hint) from None
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _explained(name: str, error: Exception, hint: str = "") -> PromptError:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if "<" in frame.filename]
    line = error.lineno if isinstance(error, TemplateSyntaxError) else next(reversed(lines), None)
    where = f"{FOLDER}/{name}" + (f", line {line}" if line else "")
    return PromptError(f"{where}: {str(error).rstrip('.')}.{hint}")


@lru_cache(maxsize=8)
def _environment(templates: tuple[tuple[str, str], ...]) -> ImmutableSandboxedEnvironment:
    # Sandboxed, because people swap prompts.
    return ImmutableSandboxedEnvironment(
        loader=DictLoader(dict(templates)), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
