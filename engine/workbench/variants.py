"""A variant is what one of a notebook's forms holds: some templates and settings, to lay over a telling."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import unified_diff
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from engine.owner_files import MAX_BYTES
from engine.prompts import check_syntax
from engine.telling import BRANCH_SETTINGS, Telling, telling_of
from engine.variety.lists import lists_in
from engine.workbench.sandbox import reading
from events.errors import WatchbookError
from events.story import live_branch

Values = Mapping[str, Any]  # by a template's name, or by a setting's, such as "models.writer"

_VARIETY = (
    "enabled",
    "perspective",
    "focus",
    "avoid_repetition",
    "drift",
    "polish",
    "styles",
    "challenge_share",
)
KNOBS = {
    "write": (
        *("write.j2", "system.j2", "directions.j2", "variety.toml", "digest.j2", "news.j2"),
        *("models.writer", "narrator.persona", "writing.words", "writing.temperature"),
        *(f"variety.{key}" for key in _VARIETY),
    ),
    "reflect": ("reflect.j2", "models.writer"),
    "summary": ("summary.j2", "models.summary"),
    "describe": ("describe.j2",),
    "fork": ("write.j2", "system.j2", "directions.j2", "models.writer", "narrator.persona", "writing.words"),
}


def is_template(key: str) -> bool:
    return key.endswith((".j2", ".toml"))


@dataclass(frozen=True)
class Variant:
    name: str
    values: Values

    def applied_to(self, telling: Telling) -> Telling:
        templates = dict(telling.templates)
        changes: dict[str, dict[str, Any]] = {}
        for key, value in self.values.items():
            if is_template(key):
                templates[key] = value.replace("\r\n", "\n")
                if len(value.encode(errors="replace")) > MAX_BYTES:
                    raise WatchbookError(f"{key} is larger than the limit of {MAX_BYTES // 1000} kB.")
            else:
                table, _, name = key.partition(".")
                is_unset = key == "models.summary" and not value.strip()
                changes.setdefault(table, {})[name] = None if is_unset else value
        check_syntax(templates)
        lists_in(templates)
        try:
            return replace(telling, settings=telling.settings.with_changes(changes), templates=templates)
        except ValidationError as error:
            raise WatchbookError(f"Variant {self.name}, {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'][:2]))}: {fault['msg'].removeprefix('Value error, ')}."


def starting_values(folder: Path, step: str, branch: str | None = None) -> dict[str, Any]:
    """What the engine would use next, for the knobs of one step."""
    with reading(folder) as diary:
        values = _values_of(telling_of(diary, branch or live_branch(diary.log)))
    return {key: "" if values[key] is None else values[key] for key in KNOBS[step]}


def variants_in(forms: Mapping[str, Values], start: Values) -> list[Variant]:
    """The first form always takes part. Another does once it differs from the start and from those before."""
    variants: list[Variant] = []
    for name, values in forms.items():
        if not variants or all(values != other for other in [start, *(each.values for each in variants)]):
            variants.append(Variant(name, dict(values)))
    return variants


@dataclass(frozen=True)
class Difference:
    key: str
    lines: list[str]  # each begins with -, + or a space


def differences(before: Telling, after: Telling) -> list[Difference]:
    old, new = _values_of(before), _values_of(after)
    return [
        Difference(key, _changed_lines(key, old.get(key, ""), value))
        for key, value in new.items()
        if old.get(key) != value
    ]


def _changed_lines(key: str, old: Any, new: Any) -> list[str]:
    if not is_template(key):
        return [f"-{old}", f"+{new}"]
    lines = list(unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[3:]
    return [" …" if line.startswith("@@") else line for line in lines] or [" (only its last line break)"]


def _values_of(telling: Telling) -> dict[str, Any]:
    tables = telling.settings.model_dump(mode="json", include=BRANCH_SETTINGS)
    return {
        **telling.templates,
        "preset": tables.pop("preset"),
        "models.vision": telling.settings.models.vision,
        **{f"{table}.{key}": value for table, keys in tables.items() for key, value in keys.items()},
    }
