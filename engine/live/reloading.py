"""Follows edits to the owner's files. A broken edit is reported, and the last good files stay in force."""

from dataclasses import replace
from pathlib import Path

from engine.diary import Diary, load_env
from engine.owner_files import read_text
from engine.presets import preset_templates
from engine.settings import Settings
from engine.settings_file import FILE_NAME, parse_settings, settings_text
from engine.telling import Telling, record_telling, telling_at, telling_in_files
from events.errors import WatchbookError
from events.event import NewEvent
from events.log import Log
from events.media import write_atomically
from events.payload import text_hash
from events.payloads.calls import StepFailed
from events.story import live_branch

_LAST_GOOD = Path("cache", "last-good.toml")


def open_live(folder: Path, *, read_only: bool = False) -> Diary:
    """Opens a diary even if diary.toml is broken, provided that a cycle has run with a good one."""
    folder = folder.resolve()
    env = load_env(folder)
    return Diary(folder, _settings(folder, env)[0], env, Log(folder, read_only=read_only))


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
        _keep_as_last_good(diary.folder)
    return problems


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


def current_telling(diary: Diary) -> Telling:
    """Raises if the owner's templates cannot be read."""
    return record_telling(diary, telling_in_files(diary))


def last_good_telling(diary: Diary) -> Telling:
    """Today's settings, with the templates that last carried an interval all the way, else the preset's."""
    row = diary.log.one(
        "SELECT telling FROM intervals WHERE outcome IN ('told', 'brief') ORDER BY start DESC LIMIT 1"
    )
    shipped = Telling(live_branch(diary.log), diary.settings, preset_templates(diary.settings.preset))
    templates = telling_at(diary, row["telling"]).templates if row else shipped.templates
    return record_telling(diary, replace(shipped, templates=templates))


def report_broken_edit(diary: Diary, problem: str) -> None:
    reason = diary.redact(f"{problem}\nThe last good version stays in force.")
    diary.report.warn(reason)
    failure = StepFailed(step="edit", job=f"edit:{text_hash(reason)}", reason=reason)
    diary.log.append(NewEvent(failure, diary.now(), key=f"{failure.job}:{diary.now():%Y-%m-%d}"))
