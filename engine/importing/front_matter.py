"""Splits a Markdown file into its YAML or TOML front matter and its body."""

import re
from datetime import date, time
from pathlib import Path
from typing import Any

import yaml

from engine.owner_files import parse_toml
from events.errors import WatchbookError

MAX_CHARACTERS = 16_000


class _TextLoader(yaml.SafeLoader):
    """Reads a value as it was typed, so that `title: No` is no boolean and `time: 12:30` no number."""

    yaml_implicit_resolvers = {}


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(~|null|)$"), ["~", "n", ""])


class FrontMatter:
    """Keys are in any letter case, and `cover.image` reaches into a table."""

    def __init__(self, fields: dict[Any, Any]) -> None:
        self._fields = fields

    def text(self, *keys: str) -> str | None:
        """The value of the first of these keys that has one."""
        return next(filter(None, (_as_text(_find(self._fields, key)) for key in keys)), None)

    def texts(self, key: str) -> list[str]:
        value = _find(self._fields, key)
        items = value if isinstance(value, list) else (_as_text(value) or "").split(",")
        return [text for item in items if (text := (_as_text(item) or "").strip())]


def _find(fields: object, key: str) -> object:
    if not isinstance(fields, dict):
        return None
    values = {str(name).strip().lower(): value for name, value in fields.items()}
    table, _, rest = key.partition(".")
    return values[key] if key in values else _find(values.get(table), rest) if rest else None


def _as_text(value: object) -> str | None:
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value) if isinstance(value, str | int | float) else None


def split(text: str, path: Path) -> tuple[FrontMatter, str]:
    opening = re.match(r"\s*(---|\+\+\+)[^\S\n]*\n", text)
    if opening is None:
        return FrontMatter({}), text
    closing = re.compile(rf"^{re.escape(opening[1])}[^\S\n]*$", re.MULTILINE).search(text, opening.end())
    if closing is None:
        raise WatchbookError(f"{path}: the front matter never ends. Close it with a line of {opening[1]}.")
    if closing.start() > MAX_CHARACTERS:
        raise WatchbookError(f"{path}: the front matter is over the limit of {MAX_CHARACTERS:,} characters.")
    # Padded, so that an error's line number is the file's.
    source = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    fields = parse_toml(source, path) if opening[1] == "+++" else _parse_yaml(source, path)
    return FrontMatter(fields), text[closing.end() :]


def _parse_yaml(source: str, path: Path) -> dict[Any, Any]:
    try:
        fields = yaml.load(source, _TextLoader) or {}
    except RecursionError:
        raise WatchbookError(f"{path}: the front matter is nested too deeply.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # the rest are a bad `!!tag`'s
        mark = getattr(error, "problem_mark", None)
        raise WatchbookError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: the front matter is not valid YAML. "
            'Indent with spaces, and quote text that holds a colon, as in title: "Day 1: rain".'
        ) from None
    if not isinstance(fields, dict):
        raise WatchbookError(f"{path}: the front matter should be lines such as `date: 2025-06-14`.")
    return fields
