"""A variant is what one of a notebook's forms holds: some templates and settings, to lay over a recipe."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.branches.changes import Values, values_of, with_values
from engine.diary.recipe import Recipe, recipe_of
from engine.workbench.sandbox import reading
from events.errors import WatchbookError
from events.story import live_branch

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
        *("write.j2", "system.j2", "directions.j2", "variety.toml", "example.j2", "digest.j2", "news.j2"),
        *("models.writer", "narrator.persona", "writing.words", "writing.temperature"),
        *(f"variety.{key}" for key in _VARIETY),
    ),
    "reflect": ("reflect.j2", "models.writer"),
    "summary": ("summary.j2", "models.summary"),
    "describe": ("describe.j2",),
    "fork": (
        *("write.j2", "system.j2", "directions.j2", "describe.j2"),
        *("models.writer", "models.vision", "narrator.persona", "writing.words", "variety.enabled"),
    ),
}


@dataclass(frozen=True)
class Variant:
    name: str
    values: Values

    def applied_to(self, recipe: Recipe) -> Recipe:
        try:
            return with_values(recipe, self.values)
        except WatchbookError as error:
            raise WatchbookError(f"Variant {self.name}, {error}") from None


def starting_values(folder: Path, step: str, branch: str | None = None) -> dict[str, Any]:
    """What the engine would use next, for the knobs of one step."""
    values = saved_values(folder, branch)
    return {key: values[key] for key in KNOBS[step]}


def saved_values(folder: Path, branch: str | None = None) -> dict[str, Any]:
    with reading(folder) as diary:
        return form_values(recipe_of(diary, branch or live_branch(diary.log)))


def form_values(recipe: Recipe) -> dict[str, Any]:
    return {key: "" if value is None else value for key, value in values_of(recipe).items()}


def edits_in(values: Values, start: Values) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in start or value != start[key]}


class Drafts:
    """What has been typed into forms. marimo makes a form afresh whenever its cell runs."""

    def __init__(self) -> None:
        self._edits: dict[tuple[str, str], dict[str, Any]] = {}

    def keep(self, step: str, forms: Mapping[str, Values], start: Values) -> None:
        self._edits |= {(step, name): edits_in(values, start) for name, values in forms.items()}

    def over(self, start: Values, step: str, name: str) -> dict[str, Any]:
        return {**start, **self._edits.get((step, name), {})}


def variants_in(forms: Mapping[str, Values], start: Values) -> list[Variant]:
    """The first form always takes part. Another does once it differs from the start and from those before."""
    variants: list[Variant] = []
    for name, values in forms.items():
        if not variants or all(values != other for other in [start, *(each.values for each in variants)]):
            variants.append(Variant(name, dict(values)))
    return variants
