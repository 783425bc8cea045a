"""What the cameras see, who was seen when, the latest entry, and anything wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.jobs import CHORES, Job
from engine.diary import Diary
from engine.diary.views import views_in, where_last_seen
from engine.owner.care.status import NO_ENGINE, Status, status_of
from engine.owner.talking import leave_note
from engine.pipeline.live.reloading import settings_problems
from engine.pipeline.live.requests import Requests, is_running
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import entries
from events.log import Row
from events.roster import names_of, roster
from events.story import Story
from events.visits import visits_between
from events.visits_words import particulars, who
from events.withdrawals import REMOVALS, in_withdrawn_hours

ENTRY, QUESTION = "entry", "question"  # lanes
_VISITS_SHOWN, _SPOTTED_SHOWN, _SPOTTED_FOR = 6, 4, timedelta(days=1)
_FAILING = {
    "write": "Writing has failed",
    "describe": "Describing has failed",
    "detect": "The detector has failed",
    "check": "Checking has failed",
    "deploy": "Sending the site has failed",
    "alert": "An alert could not be sent",
    "record": "Recording has broken off",
    "watch": "The watch has failed",
}
_SET_UP_HERE = ("write", "describe", "detect", "check", "alert", "record")


@dataclass(frozen=True)
class Wrong:
    what: str
    advice: str = ""
    link: str = ""


def write_now(diary: Diary) -> str:
    """Returns what became of it, unless that is an entry."""
    from engine.owner.observing import observe  # it loads the decoders

    outcome = observe(diary, force=True)
    if outcome.failures:
        raise WatchbookError("\n".join(outcome.failures))
    return "The new entry is held for you, under Waiting." if outcome.held else ""


def answer_to(question: str, diary: Diary) -> dict[str, Any]:
    from engine.memory.answering import answer

    found = answer(diary, Story(diary.log), question)
    return {
        "text": found.text,
        "sights": list(found.sights),
        "entries": [(memory.entry, memory.title) for memory in found.memories],
        "head": diary.log.head(),
    }


def _page(asked: Asked) -> Shown:
    diary, log = asked.diary, asked.diary.log
    status, story = status_of(diary), Story(log)
    writing = asked.jobs.get(ENTRY, "now")
    question, asking = next(reversed(asked.jobs.of(QUESTION).items()), ("", None))
    latest = {
        name: Frames(log).of(name).well_dated().stored().latest("id, time, width, height")
        for name in diary.cameras()
    }
    midnight = datetime.combine(diary.now().astimezone(diary.zone).date(), time(), diary.zone)
    visits, names = (
        visits_between(log, midnight, zones=diary.settings.zones, last=_VISITS_SHOWN),
        names_of(story),
    )
    present = [each for each in roster(story) if not each.gone]
    where = where_last_seen(story, present, views_in(diary))
    values = {
        "status": status,
        "wrongs": list(_wrongs(asked, status)),
        "latest": latest,
        "spotted": _spotted(diary),
        "has_source": diary.settings.has_source,
        "seen": [(each.label, each.last_seen, where.get(each.id)) for each in present],
        "visits": [(who(visit, names), particulars(visit), visit) for visit in reversed(visits)],
        "entry": next(iter(entries(story, last=1)), None),
        "writing": writing if writing and not _is_overtaken(diary, writing) else None,
        "is_requested": Requests(diary.folder).is_pending and status.running,
        "question": question,
        "asking": asking if asking and _still_stands(diary, asking) else None,
    }
    is_busy = values["is_requested"] or any(job and not job.is_over for job in (writing, asking))
    return Shown("today.html", values, bool(is_busy))


def _spotted(diary: Diary) -> list[Row]:
    """What the watch has lately told of, newest first. Its alerts lead here, long before there is a visit to show."""
    log, sql = diary.log, "SELECT * FROM wishes_met WHERE time >= ? AND is_news ORDER BY time DESC"
    met = log.query(sql, diary.now() - _SPOTTED_FOR)
    ids = [row["frame"] for row in met]
    shown = set(Frames(log).numbered(ids).well_dated().stored().ids()) - in_withdrawn_hours(log, ids)
    return [row for row in met if row["frame"] in shown][:_SPOTTED_SHOWN]


def _wrongs(asked: Asked, status: Status) -> Iterator[Wrong]:
    diary = asked.diary
    yield from (Wrong("There is a mistake in diary.toml.", each) for each in settings_problems(diary))
    if not diary.settings.has_source:
        yield Wrong("There is no live camera.", "Add one under Set-up.", "/setup")
    elif not status.running:
        yield Wrong(
            "The diary is not running.", "Nothing is watched or written until you start `watchbook run`."
        )
    if others := status.unhealthy.removeprefix(NO_ENGINE).strip():
        yield Wrong(others)
    for camera in (each for each in status.cameras if each.trouble):
        yield Wrong("A camera gave no picture.", camera.trouble, "/setup")
    yield from (
        Wrong("The spending cap is reached.", each.complaint, "/setup")
        for each in status.spend
        if each.is_capped
    )
    # An older failure has been made up for.
    since = status.last_cycle["time"] if status.last_cycle else ""
    for failure in status.failures:
        if failure["time"] >= since and failure["step"] not in ("capture", "edit"):
            what = _FAILING.get(failure["step"], f"The {failure['step']} step has failed")
            yield Wrong(f"{what}.", failure["reason"], "/setup" * (failure["step"] in _SET_UP_HERE))
    chore = next(reversed(asked.jobs.of(CHORES).values()), None)
    if chore and (chore.failure or chore.warnings) and not _is_overtaken(diary, chore):
        yield Wrong(
            "Your last change may not have reached readers.", chore.failure or " ".join(chore.warnings)
        )


def _is_overtaken(diary: Diary, job: Job) -> bool:
    """A later cycle has its own news."""
    return bool(
        job.ended_at and diary.log.one("SELECT 1 FROM cycles_rows WHERE time > ? LIMIT 1", job.ended_at)
    )


def _still_stands(diary: Diary, asking: Job) -> bool:
    """An answer may quote what has since been withdrawn."""
    removal = "SELECT 1 FROM events WHERE position > ? AND +type IN (SELECT value FROM json_each(?)) LIMIT 1"
    return not (asking.result and diary.log.one(removal, asking.result["head"], REMOVALS))


def _write(asked: Asked) -> Done:
    requests, job = Requests(asked.diary.folder), asked.jobs.get(ENTRY, "now")
    if is_running(asked.diary.folder):
        if not requests.is_pending:
            requests.post()
    elif not job or job.is_over:
        asked.jobs.start(ENTRY, "now", write_now)
    return Done("/#entry")


def _note(asked: Asked) -> Done:
    leave_note(asked.diary, asked.text("text"), None)
    return Done("/", "Noted. The writer will see it for its next entry.")


def _ask(asked: Asked) -> Done:
    if not (question := " ".join(asked.text("question").split())):
        raise WatchbookError("Type a question first.")
    asked.jobs.start(QUESTION, question, partial(answer_to, question))
    return Done("/#ask")


WAYS = [Way("/", _page), act("/write", _write), act("/note", _note), act("/ask", _ask)]
