"""Puts what was tried into the diary's files, where the engine's next cycle finds it, and takes it back."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from engine.branches.changes import ChangedKey, Values, changed_keys, differences
from engine.branches.choosing import put_in_files
from engine.branches.vetting import vet
from engine.diary import Diary
from engine.diary.recipe import Recipe, recipe_at, recipe_in_files, record_recipe
from engine.workbench.sandbox import reading
from engine.workbench.variants import Variant, edits_in, form_values
from events.errors import WatchbookError
from events.story import live_branch

_VERSIONS_LISTED = 30


@dataclass(frozen=True)
class Version:
    position: int
    label: str


def would_change(folder: Path, wanted: Variant | Version, start: Values | None = None) -> list[ChangedKey]:
    with reading(folder) as diary:
        today = recipe_in_files(diary)
        return differences(today, _recipe(diary, today, wanted, start or {}))


def adopt(folder: Path, wanted: Variant | Version, start: Values | None = None) -> str:
    """Returns what was done, in words. What the files said before is recorded first, so it can be restored.

    `start` is what the page began with. Whatever has been changed elsewhere since then is left as it is.
    """
    with Diary.open(folder) as diary:
        today = recipe_in_files(diary)
        recipe = _recipe(diary, today, wanted, start or {})
        changed = changed_keys(today, recipe)
        if not changed:
            return "The engine uses this already. Nothing was changed."
        saved = form_values(today)
        if stale := [key for key in changed if start and start.get(key, saved.get(key)) != saved.get(key)]:
            raise WatchbookError(
                f"Changed elsewhere after this page was opened: {', '.join(stale)}. Nothing was saved. "
                "Copy anything that you typed, and open the page again."
            )
        vet(diary, today, recipe)
        if isinstance(wanted, Variant):
            _refuse_untried_models(diary, today, recipe)
        old, new = today.settings.models, recipe.settings.models
        record_recipe(diary, today)
        with diary.log.transaction():
            put_in_files(diary, today, recipe)
            record_recipe(diary, recipe_in_files(diary))
    was = f" The vision model was {old.vision}." * (new.vision != old.vision)
    return f"Saved {', '.join(changed)}. The engine's next cycle will use it.{was}"


def history(folder: Path) -> list[Version]:
    """The live branch's latest versions, newest first, each named after what it changed."""
    with reading(folder) as diary:
        rows = diary.log.query(
            "SELECT id, time FROM tellings WHERE branch = ? ORDER BY id DESC LIMIT ?",
            *(live_branch(diary.log), _VERSIONS_LISTED + 1),
        )
        recipes = [recipe_at(diary, row["id"]) for row in rows]
    versions = []
    for at, row in enumerate(rows[:_VERSIONS_LISTED]):
        changed = changed_keys(recipes[at + 1], recipes[at]) if at + 1 < len(recipes) else []
        what = ", ".join(changed[:3]) + "…" * (len(changed) > 3) or "the first version"
        when = datetime.fromisoformat(row["time"]).astimezone(diary.zone)
        versions.append(Version(row["id"], f"{when:%Y-%m-%d %H:%M} · {what} (event {row['id']})"))
    return versions


def _recipe(diary: Diary, today: Recipe, wanted: Variant | Version, start: Values) -> Recipe:
    if isinstance(wanted, Version):
        return recipe_at(diary, wanted.position)
    return Variant(wanted.name, edits_in(wanted.values, start)).applied_to(today)


def _refuse_untried_models(diary: Diary, today: Recipe, recipe: Recipe) -> None:
    """Only a reply shows that a provider has a model of that name."""
    old, new = ({each.writer, each.summariser, each.settings.models.vision} for each in (today, recipe))
    for model in sorted(new - old):
        if not diary.log.one("SELECT id FROM model_calls WHERE model = ? LIMIT 1", model):
            raise WatchbookError(
                f"{model} has never answered in this diary, so nothing was saved. "
                "Check its spelling, and run the variant first."
            )
