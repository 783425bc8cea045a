"""Checks a TOML file's keys and values against a model, and says in plain words what is wrong."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from engine.config.owner_files import mistake
from events.cameras import camera_key
from events.errors import WatchbookError

Location = Sequence[str | int]

_MOST_NAMED = 10
# Keys whose text may run over several lines.
_PROSE = ("persona", "tagline", "home", "text", "styles", "perspectives", "challenges")


def explain(error: ValidationError, model: type[BaseModel], source: object, text: str) -> WatchbookError:
    messages: dict[str, str] = {}
    for fault in error.errors()[:_MOST_NAMED]:
        # After the keys, pydantic names the member of a union that it tried.
        location = [part for part in fault["loc"] if not re.search(r"\[|^str$", str(part))]
        message = mistake(source, _line_of(location, text), _cause(fault, model, _keys(location)))
        messages.setdefault(_name(location), str(message))
    return WatchbookError("\n".join(messages.values()))


def refuse_misreadings(typed: dict[str, Any], read: BaseModel, source: object, text: str) -> None:
    """Refuses values that are valid, but are not what the owner meant."""
    for location, before, after in _values(typed, read.model_dump(), []):
        if cause := _misreading(_keys(location)[-1], before, after, text):
            raise mistake(source, _line_of(location, text), f"{_name(location)}: {cause}")


def _misreading(key: str, typed: object, read: object, text: str) -> str | None:
    if isinstance(typed, bool) and type(read) in (int, float):
        return "write a plain number, such as 1200 or 0.5."
    if isinstance(typed, float | str) and type(read) in (int, Decimal):
        # In much of Europe, 1.000 is a thousand. Only the text shows the zeros.
        spelt = re.findall(rf"(?m)^[ \t]*{re.escape(key)} *= *[\"']?([1-9]\d{{0,2}}\.\d00)(?!\d)", text)
        is_unclear = any(Decimal(each) == read for each in spelt)
        return "it could be read two ways. Write it like 1200 or 1.2." if is_unclear else None
    if isinstance(typed, str) and key not in _PROSE:
        if re.search(r"[\x00-\x1f]", typed.strip("\n ")):  # "D:\footage" holds a form feed
            return "keep it on one line, and put it in 'single quotes' if it holds a backslash."
        if re.fullmatch("[“„‘].*[”“’]", typed) and key not in ("name", "title"):
            return "remove the curly quotes from inside the straight ones."
    return None


def _values(typed: Any, read: Any, location: Location) -> Iterator[tuple[Location, Any, Any]]:
    if isinstance(typed, dict) and isinstance(read, dict):
        for key, value in typed.items():
            yield from _values(value, read.get(key, read.get(camera_key(key))), [*location, key])
    elif isinstance(typed, list) and isinstance(read, list | tuple):
        for index, pair in enumerate(zip(typed, read, strict=False)):
            yield from _values(*pair, [*location, index])
    else:
        yield location, typed, read


def _keys(location: Location) -> list[str]:
    return [part for part in location if isinstance(part, str)]


def _name(location: Location) -> str:
    return ".".join(_keys(location))


def _cause(fault: ErrorDetails, model: type[BaseModel], keys: list[str]) -> str:
    name, kind = ".".join(keys), fault["type"]
    if kind == "extra_forbidden":
        is_a_camera = (
            keys[:-1] == ["camera"] and isinstance(fault["input"], dict) and "source" in fault["input"]
        )
        return f"unknown key {name}. " + (
            f"Did you mean [cameras.{keys[-1]}]?" if is_a_camera else _meant(model, keys)
        )
    if kind == "value_error":
        return f"{name}: {fault['msg'].removeprefix('Value error, ')}"
    if kind in ("model_type", "dict_type") and keys[0] == "roll_calls" and len(keys) < 3:
        return f"{name}: give each roll call a table with its name, such as [roll_calls.night]."
    if kind == "model_type":
        table = _table_at(model, keys)
        return f"{name}: this should be a table, with keys such as {', '.join(list(table.model_fields)[:3])}."
    advice = fault["msg"].replace("tuple", "list").replace("dictionary", "table")  # TOML's words
    field = _table_at(model, keys[:-1]).model_fields.get(keys[-1])
    meaning = f" ({field.description})" if field and field.description else ""
    return f"{name}: {advice}.{meaning}"


def _meant(model: type[BaseModel], keys: list[str]) -> str:
    key, beside = keys[-1].lower(), list(_table_at(model, keys[:-1]).model_fields)
    if re.search("(?:password|api.?key|token|secret)$", key):
        return "Keys and passwords go in .env."
    if near := get_close_matches(key, beside, 1, 0.85) or [
        each for each in beside if each.endswith(f"_{key}")
    ]:
        return f"Did you mean {near[0]}?"
    if key in model.model_fields:
        is_table = _table_at(model, [key]) is not model
        return f"Did you mean the table [{key}]?" if is_table else "Move it up, above the first table."
    for table in model.model_fields:
        inner = _table_at(model, [table])
        if inner is not model and (near := get_close_matches(key, inner.model_fields, 1, 0.85)):
            places = [
                other for other in model.model_fields if near[0] in _table_at(model, [other]).model_fields
            ]
            return f"Did you mean {near[0]}, under [{'] or ['.join(places)}]?"
    if near := get_close_matches(key, beside, 1):
        return f"Did you mean {near[0]}?"
    return f"The keys here are {', '.join(beside)}."


def _table_at(model: type[BaseModel], keys: list[str]) -> type[BaseModel]:
    for key in keys:
        annotation: Any = model.model_fields[key].annotation if key in model.model_fields else None
        for candidate in (annotation, *get_args(annotation)):
            if isinstance(candidate, type) and issubclass(candidate, BaseModel):
                model = candidate
    return model


def _line_of(location: Location, text: str) -> int | None:
    """The line that matches most of the location. TOML parsers keep no positions."""
    table: list[str | int] = []
    within: list[str | int] = []
    counts: dict[str, int] = {}
    best, best_depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*+(\[++)([\w.\"' -]++)\]\]?\s*+(?:#|$)", line):
            found = table = re.findall(r"[\w-]+", header[2])
            if header[1] == "[[":
                found = table = [*table, _count(counts, table)]
        elif assignment := re.match(r"([\w.\"' \t-]++)=", line):
            found = within = [*table, *re.findall(r"[\w-]+", assignment[1])]
        elif re.match(r"\s*+[\[{\"']", line):  # an item of a list that has one on each line
            found = [*within, _count(counts, within)]
        else:
            continue
        depth = min(len(found), len(location))
        if found[:depth] == list(location[:depth]) and depth > best_depth:
            best, best_depth = number, depth
    return best


def _count(counts: dict[str, int], location: Location) -> int:
    name = str(location)
    counts[name] = counts.get(name, -1) + 1
    return counts[name]
