"""The owner's prompts/variety.toml."""

from collections.abc import Mapping
from functools import lru_cache

from pydantic import ValidationError

from engine.owner_files import parse_toml
from engine.section import Section
from engine.toml_errors import explain
from events.errors import WatchbookError

FILE_NAME = "variety.toml"


class Focus(Section):
    text: str
    when: list[str] = []
    scene: list[str] = []
    place: list[str] = []


class Stage(Section):
    from_entry: int
    text: str


class Lists(Section):
    styles: list[str] = []
    perspectives: list[str] = []
    challenges: list[str] = []
    focus: list[Focus] = []
    searches: list[str] = []
    stages: list[Stage] = []


def lists_in(templates: Mapping[str, str]) -> Lists:
    return _parse(templates[FILE_NAME])


@lru_cache(maxsize=8)
def _parse(text: str) -> Lists:
    source = f"prompts/{FILE_NAME}"
    try:
        return Lists.model_validate(parse_toml(text, source))
    except ValidationError as error:
        raise WatchbookError(explain(error, Lists, source, text)) from None
