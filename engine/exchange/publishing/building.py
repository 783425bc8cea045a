"""Writes site/."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from babel import localedata
from filelock import FileLock, Timeout

from engine.config.settings_file import load_settings
from engine.context.schedule import next_slot
from engine.diary import Diary
from engine.diary.views import views_in
from engine.exchange.publishing.owners_files import read_owners_work
from events.errors import DiaryBusy, WatchbookError
from events.event import NewEvent
from events.masks import Masks
from events.media import write_atomically
from events.payload import text_hash
from events.payloads.calls import StepFailed
from events.story import Story
from events.withdrawals import REMOVALS
from publish.masthead import Masthead
from publish.site import build_site

FOLDER = "site"
_LOCK_SECONDS = 600.0


def note_problems(diary: Diary, problems: list[str]) -> None:
    """Each is recorded once a day, for `status` to show."""
    for problem in problems:
        diary.report.warn(problem)
        failure = StepFailed(step="publish", job=FOLDER, reason=problem)
        diary.log.append(
            NewEvent(failure, diary.now(), f"publish:{diary.now():%Y-%m-%d}:{text_hash(problem)}")
        )


def write_site(diary: Diary, *, quick: bool = False) -> list[str]:
    """Returns the problems that it worked round, such as a mistake in one of the owner's pages."""
    with site_lock(diary):
        return _build_until_current(diary, quick)


def catch_up(diary: Diary) -> None:
    """Builds again if the owner has removed anything since the last build. Call it under the site's lock."""
    path = _built_after_path(diary)
    if not path.exists() or path.read_bytes() != removals(diary):
        note_problems(diary, _build_until_current(diary, quick=True))


def removals(diary: Diary) -> bytes:
    """Changes whenever the owner withdraws, corrects or masks something, or edits [site] or [privacy]."""
    follow_edits(diary)
    sql = "SELECT digest FROM events WHERE type = ? ORDER BY position DESC LIMIT 1"
    latest = [diary.log.tuples(sql, type) for type in (*REMOVALS, "branch.chosen")]
    return repr([diary.privacy(), diary.masks(), diary.settings.site, latest]).encode()


def follow_edits(diary: Diary) -> None:
    """A long run must not publish again what the owner has just taken off the site, nor to an old place."""
    with suppress(WatchbookError, OSError):  # a broken edit leaves the last good settings in force
        typed = load_settings(diary.folder, diary.env)
        tables = {"site": typed.site, "deploy": typed.deploy, "hugo": typed.hugo}
        diary.settings = diary.settings.model_copy(update=tables)


def _built_after_path(diary: Diary) -> Path:
    return diary.cache_folder / "site-removals"


def _build_until_current(diary: Diary, quick: bool) -> list[str]:
    _built_after_path(diary).unlink(missing_ok=True)
    while True:
        known = removals(diary)
        problems = _build(diary, quick)
        if removals(diary) == known:
            write_atomically(_built_after_path(diary), known)
            return problems


def _build(diary: Diary, quick: bool) -> list[str]:
    with diary.log.snapshot():
        owners, problems = read_owners_work(diary.folder, diary.zone, diary.now())
        story, folder = Story(diary.log), diary.folder / FOLDER
        return problems + build_site(
            story, masthead_of(diary), folder, catalogue_path(diary), owners, _next_due(diary), quick=quick
        )


@contextmanager
def site_lock(diary: Diary) -> Iterator[None]:
    try:
        held = FileLock(diary.folder / ".site.lock").acquire(_LOCK_SECONDS)
    except Timeout:
        raise DiaryBusy("Another run is still building or sending the site.") from None
    with held:
        yield


def catalogue_path(diary: Diary) -> Path:
    return diary.cache_folder / "site.db"


def masthead_of(diary: Diary) -> Masthead:
    settings, privacy = diary.settings, diary.privacy()
    return Masthead(
        **settings.site.model_dump(),
        language=_language(settings.place.language, settings.place.country),
        zone=diary.zone,
        masks=diary.masks(),
        approval=privacy.approval,
        spares_people=privacy.people == "private",
        ignored=Masks(
            settings.keyframes.ignore, {name: each.ignore for name, each in settings.all_cameras.items()}
        ),
        zones=settings.zones,
        views=views_in(diary),
        fahrenheit=settings.place.uses_fahrenheit,
        place=settings.place.name,
        subjects=settings.keeper.subjects if settings.keeper.enabled else "",
    )


def _language(language: str, country: str | None) -> str:
    """With the country, so that dates are written as they are there."""
    return f"{language}_{country}" if country and localedata.exists(f"{language}_{country}") else language


def _next_due(diary: Diary) -> datetime | None:
    """It goes by the log and not the clock, so that a build gives the same whenever it runs."""
    last = diary.log.one("SELECT time FROM well_dated_cycles ORDER BY id DESC LIMIT 1")
    return next_slot(datetime.fromisoformat(last["time"]), diary.settings) if last else None
