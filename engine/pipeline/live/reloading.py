"""Follows edits to the owner's files. A broken edit is reported, and the last good files stay in force."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.config.owner_files import read_text
from engine.config.presets import preset_templates
from engine.config.settings import Settings
from engine.config.settings_file import FILE_NAME, parse_settings, settings_text
from engine.diary import Diary, load_env
from engine.pipeline.alerts.notifying import UnopenedDiary, alert_unrecorded
from engine.pipeline.live.quota import clear_scanned_clips
from events.errors import DamagedDiary, DiskFault, WatchbookError
from events.event import NewEvent
from events.log import Log
from events.masks import Masks
from events.media import write_atomically
from events.payload import text_hash
from events.payloads.calls import StepFailed
from events.story import live_branch

if TYPE_CHECKING:  # imported on use, as `status` needs no templates
    from engine.diary.recipe import Recipe

_LAST_GOOD = Path("cache", "last-good.toml")


def open_live(folder: Path, *, read_only: bool = False) -> Diary:
    """Opens a diary even if diary.toml is broken, provided that a cycle has run with a good one."""
    folder = folder.resolve()
    env = load_env(folder)
    return Diary(folder, _settings(folder, env)[0], env, Log(folder, read_only=read_only))


def open_for_cycles(folder: Path) -> Diary:
    """Nobody may be watching, so a log that will not open is an alert as well as an error."""
    try:
        try:
            return open_live(folder)
        except DiskFault:
            with suppress(OSError), open_live(folder, read_only=True) as diary:
                clear_scanned_clips(diary)
            return open_live(folder)
    except (DiskFault, DamagedDiary) as error:
        folder = folder.resolve()
        env = load_env(folder)
        alert_unrecorded(UnopenedDiary(folder, _settings(folder, env)[0], env), str(error))
        raise


def reload(diary: Diary) -> list[str]:
    """Brings the diary's settings up to date, and returns what is wrong with the files."""
    try:
        env = load_env(diary.folder)
        settings, problems = _settings(diary.folder, env)
    except WatchbookError as error:
        return [str(error)]
    if (settings, env) != (diary.settings, diary.env):
        diary.settings, diary.env = settings, env
        diary.models.clear()
    if not problems:
        diary.typed_masks = Masks()
        with suppress(OSError):  # the log's own next write says what ails the disk
            _keep_as_last_good(diary.folder)
    return problems


def settings_problems(diary: Diary) -> list[str]:
    """What is wrong with diary.toml, while the last good one is in force."""
    return [diary.redact(problem) for problem in _settings(diary.folder, dict(diary.env))[1]]


def _settings(folder: Path, env: dict[str, str]) -> tuple[Settings, list[str]]:
    try:
        return parse_settings(settings_text(folder), folder / FILE_NAME, env), []
    except WatchbookError as error:
        if not (folder / _LAST_GOOD).is_file():
            raise
        return parse_settings(read_text(folder / _LAST_GOOD), folder / FILE_NAME, env), [str(error)]


def _keep_as_last_good(folder: Path) -> None:
    typed, kept = (folder / FILE_NAME).read_bytes(), folder / _LAST_GOOD
    if not kept.is_file() or kept.read_bytes() != typed:
        write_atomically(kept, typed, mode=0o600)  # it may hold a camera's password


def recipes_to_try(diary: Diary) -> Iterator["Recipe"]:
    """Today's settings with the owner's templates, then those that last carried an interval, then the preset's.

    A misspelt variable shows only when its template is used, so the second may be as broken as the first.
    """
    from engine.diary.recipe import recipe_in_files, record_recipe

    try:
        yield record_recipe(diary, recipe_in_files(diary))
    except WatchbookError as error:
        report_broken_edit(diary, str(error))
    for recipe in last_good_recipes(diary):
        yield record_recipe(diary, recipe)


def last_good_recipes(diary: Diary) -> Iterator["Recipe"]:
    from engine.diary.recipe import Recipe, recipe_at

    shipped = Recipe(live_branch(diary.log), diary.settings, preset_templates(diary.settings.preset))
    last = "SELECT telling FROM intervals WHERE outcome IN ('told', 'brief') ORDER BY start DESC LIMIT 1"
    if row := diary.log.one(last):
        yield replace(shipped, templates=recipe_at(diary, row["telling"]).templates)
    yield shipped


def report_broken_edit(diary: Diary, problem: str, *, stays: bool = True) -> None:
    reason = diary.redact(problem + "\nThe last good version stays in force." * stays)
    diary.report.warn(reason)
    failure = StepFailed(step="edit", job=f"edit:{text_hash(reason)}", reason=reason)
    diary.log.append(NewEvent(failure, diary.now(), key=f"{failure.job}:{diary.now():%Y-%m-%d}"))
