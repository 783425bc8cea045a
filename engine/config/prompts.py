"""Prompt templates: the preset's, under the owner's edits in prompts/."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError, meta

from engine.config.owner_files import misnamed, read_text
from engine.config.presets import PRESETS, RELEASED, preset_templates
from events.errors import WatchbookError
from events.media import write_atomically
from events.payload import text_hash
from publish.compiled import CompiledTemplates
from publish.sandbox import FolderLoader, Sandbox, explained, rendered

FOLDER = "prompts"
MAX_TEMPLATES = 100
MAX_PROMPT_CHARACTERS = 1_000_000
_LONGEST_NAME = 100
_NEVER_EMPTY = ("write.j2", "describe.j2", "detect.j2", "judge.j2")
_BACKUP = re.compile(r"~$|^[#~]|\.(?:bak|old|orig|swp|tmp)$|^(?:thumbs\.db|desktop\.ini|readme\b)")
_WRONG_SUFFIX = re.compile(r"(?:\.(?:txt|md|rtf|j2|jinja2?|toml))*+$")


class PromptError(WatchbookError):
    pass


def load_templates(diary_folder: Path, preset: str) -> dict[str, str]:
    templates, files = preset_templates(preset), _files(diary_folder)
    if len(files) > MAX_TEMPLATES:
        raise PromptError(f"{FOLDER}/ holds more than {MAX_TEMPLATES} files. Move some into a subfolder.")
    # An unedited copy follows the preset, through a change of preset or version.
    shipped = shipped_marks() if files else set()
    for path in files:
        name = path.name.lower()
        if name in templates or name.endswith(".j2"):
            text = read_text(path)
            if _mark(name, text) not in shipped:
                templates[name] = text
    for path in unused_files(diary_folder, preset, templates):
        if meant := _name_meant(path.name.lower(), preset):
            raise PromptError(str(misnamed(path, meant)))
    check_syntax(templates)
    return templates


def shipped_marks() -> set[str]:
    """One for each template of every preset, in this version and all before it."""
    present = {_mark(*template) for preset in PRESETS for template in preset_templates(preset).items()}
    return present | set(RELEASED.read_text(encoding="utf-8").splitlines())


def owners_copies(diary_folder: Path) -> dict[str, Path]:
    """The files in prompts/, by the name of the template that each would replace."""
    return {path.name.lower(): path for path in _files(diary_folder)}


def is_unedited(path: Path) -> bool:
    try:
        return _mark(path.name.lower(), read_text(path)) in shipped_marks()
    except WatchbookError:  # no preset's is too large, or wrongly encoded
        return False


def copy_template(diary_folder: Path, preset: str, name: str) -> bool:
    """False if the owner has one already, which stays as it is."""
    if name in owners_copies(diary_folder):
        return False
    path = diary_folder / FOLDER / name
    if path.is_symlink() or path.exists():
        raise PromptError(f"{path} is a folder, or a link that leads nowhere. Move it away, and try again.")
    write_atomically(path, preset_templates(preset)[name].encode())
    return True


def template_named(typed: str, preset: str) -> str:
    """Takes describe, Describe.j2 and prompts/describe.j2 alike."""
    name = Path(typed.strip().lower()).name
    known = {each.partition(".")[0]: each for each in preset_templates(preset)}
    stem = _WRONG_SUFFIX.sub("", name[:_LONGEST_NAME])
    if stem in known:
        return known[stem]
    hint = "".join(f" Did you mean {known[near]}?" for near in get_close_matches(stem, known, 1))
    raise PromptError(
        f"There is no template {typed[:_LONGEST_NAME]!r}.{hint} `watchbook prompts` lists them."
    )


def _mark(name: str, text: str) -> str:
    return f"{name} {text_hash(_plain(text).strip())}"


def unused_files(diary_folder: Path, preset: str, templates: Mapping[str, str]) -> list[Path]:
    """Those that have no name of the preset's, and that no template mentions."""
    known, texts = preset_templates(preset), "\n".join(templates.values()).lower()
    return [
        path
        for path in _files(diary_folder)
        if (name := path.name.lower()) not in known and not (name in templates and name in texts)
    ]


def _files(diary_folder: Path) -> list[Path]:
    paths = sorted((diary_folder / FOLDER).glob("[!.]*"))
    return [path for path in paths if path.is_file() and not _BACKUP.search(path.name.lower())]


def _name_meant(name: str, preset: str) -> str | None:
    """writer.j2 and write.j2.txt are slips. write-dry.j2 and write2.j2 are drafts."""
    known = {each.partition(".")[0]: each for each in preset_templates(preset)}
    stem = _WRONG_SUFFIX.sub("", name)
    if any(re.match(rf"{each}[^a-z]", stem) for each in known):
        return None
    return next((known[near] for near in get_close_matches(stem, known, 1, 0.8)), None)


def check_syntax(templates: Mapping[str, str]) -> None:
    environment = _environment(tuple(templates.items()))
    for name, text in templates.items():
        if name in _NEVER_EMPTY and not text.strip():
            raise PromptError(f"{FOLDER}/{name} is empty. Write the prompt, or delete it for the preset's.")
        if name.endswith(".j2"):
            try:
                environment.get_template(name)
            except (TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:  # Python's limits
                raise PromptError(explained(error, FOLDER, name)) from None


def render(templates: Mapping[str, str], template: str, /, **variables: Any) -> str:
    try:
        compiled = _environment(tuple(templates.items())).get_template(template)
        text = rendered(compiled, variables, MAX_PROMPT_CHARACTERS)
    except Exception as error:  # a template can raise whatever Python can
        hint = f" Its variables are {', '.join(sorted(variables))}." * isinstance(error, UndefinedError)
        raise PromptError(explained(error, FOLDER, template) + hint) from None
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def variables_of(templates: Mapping[str, str], template: str) -> frozenset[str]:
    """Those that its own text uses."""
    return _variables_in(templates[template])


@lru_cache(maxsize=8)
def _variables_in(text: str) -> frozenset[str]:
    try:
        return frozenset(meta.find_undeclared_variables(Sandbox().parse(_plain(text))))
    except (TemplateSyntaxError, RecursionError):  # rendering it will say what is wrong
        return frozenset()


def _plain(text: str) -> str:
    """Evens out what cannot be seen in an editor, but would change the prompt."""
    lines = unicodedata.normalize("NFC", text).replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines)


@lru_cache(maxsize=8)
def _environment(templates: tuple[tuple[str, str], ...]) -> Sandbox:
    loader = FolderLoader(FOLDER, {name: _plain(text) for name, text in templates})
    return Sandbox(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=CompiledTemplates(),
    )
