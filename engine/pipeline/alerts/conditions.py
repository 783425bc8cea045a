"""What the owner should be told. Each alert is named for its cause, so that it is sent once."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from engine.config.tables.alerts import FAILED_IN_A_ROW
from engine.context.sky import is_daylight
from engine.diary import Diary
from engine.diary.calls.spend import has_cap, spending
from engine.diary.clock.leaps import open_leaps
from engine.diary.views import views_in
from engine.pipeline.alerts.meetings import NEWS_FOR
from engine.pipeline.alerts.missing import added_at, hours_missing, unsure_since
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.alerts.pressing import when
from engine.writing.keeping.money import show
from events.cameras import SOLE_CAMERA
from events.journal import held_entries
from events.ledger import requests_and_acts
from events.log import Log
from events.payloads.live import CycleBegan
from events.projections.budget import REQUESTS
from events.projections.clock import WELL_DATED
from events.projections.keeping import ITEMS
from events.roster import ENTRY_STANDS, Subject, roster
from events.story import Story
from events.times import stamp

_GOOD_RUN = 6  # cycles; a quiet one calls no model, so a few with no failure prove nothing
_STEPS_OF_A_CYCLE = (
    *("detect", "describe", "context", "write", "check", "reflect", "summary", "sight", "review", "lookout"),
    *("publish", "hugo", "deploy", "quota"),
)


def alerts_due(diary: Diary) -> Iterator[Alert]:
    """All that hold now, whether or not they have been sent."""
    story, since = Story(diary.log), diary.now() - NEWS_FOR
    yield from _clock(diary, since)
    yield from _cameras(diary)
    yield from _failures(diary, since)
    yield from _held(story, since)
    if diary.settings.keeper.enabled:
        subjects = [subject for subject in roster(story) if not subject.gone]
        yield from filter(None, (_missing(diary, story, subject, subjects) for subject in subjects))
        yield from _keepers_news(diary, story, subjects, since)


def _clock(diary: Diary, since: datetime) -> Iterator[Alert]:
    for leap in open_leaps(diary.log):
        yield Alert(f"clock:ahead:{leap.id}", leap.advice(diary.zone))
    jumps = f"SELECT id, reason FROM failures WHERE job = 'clock:jumped' AND time >= ? AND {WELL_DATED}"
    for row in diary.log.query(jumps, since):
        yield Alert(f"clock:jumped:{row['id']}", row["reason"])


def camera_down(diary: Diary, camera: str, since: str | datetime, reason: str) -> Alert:
    """It is named for the last good picture, so a cycle and the watch do not both tell of one outage."""
    who = "The camera" if camera == SOLE_CAMERA else f"The {camera} camera"
    if camera == SOLE_CAMERA and views_in(diary):
        who = f"The camera on {diary.settings.view_of(camera)}"
    message = f"{who} has given no picture since {when(diary.zone, since)}. {reason.removeprefix(f'Camera {camera}: ')}"
    last = _last_try(diary.log, camera, "fault = ''")
    return Alert(f"camera:{camera}:{last}", message.strip(), camera=camera)


def _last_try(log: Log, camera: str, condition: str) -> int:
    sql = f"SELECT id FROM camera_tries_rows WHERE camera = ? AND ({condition}) ORDER BY id DESC LIMIT 1"
    return int((log.one(sql, camera) or {"id": 0})["id"])


def _cameras(diary: Diary) -> Iterator[Alert]:
    log, patience = diary.log, timedelta(minutes=diary.settings.alerts.camera_down_minutes)
    last = log.one("SELECT id FROM cycles_rows ORDER BY id DESC LIMIT 1")
    for camera in (
        (each.camera for each in log.get(last["id"], CycleBegan).payload.cameras if each.fault)
        if last
        else ()
    ):
        sql = "SELECT * FROM well_dated_tries WHERE camera = ? AND id > ? ORDER BY id"
        # A black picture at night is no fault of the camera's.
        failing = [
            tried
            for tried in log.query(sql, camera, _last_try(log, camera, "fault = '' OR has_footage"))
            if tried["fault"] != "black"
            or is_daylight(datetime.fromisoformat(tried["time"]), diary.settings.place)
        ]
        if failing and failing[0]["time"] <= stamp(diary.now() - patience + timedelta(seconds=30)):
            yield camera_down(diary, camera, failing[0]["time"], failing[-1]["reason"])


def _held(story: Story, since: datetime) -> Iterator[Alert]:
    """By when it was held, and not by its hours, which a backlog may have left far behind."""
    for held in held_entries(story):
        if held.recorded_at >= since:
            number = held.payload.number
            yield Alert(
                f"held:{number}:{held.payload.revision}",
                f"Entry {number} is held for you.",
                page=f"/waiting?entry={number}",
                command="To read it: watchbook held",
            )


def _failures(diary: Diary, since: datetime) -> Iterator[Alert]:
    capped = has_cap(diary) and any(spent.is_capped for spent in spending(diary))  # which has its own alert
    recent = "id > (SELECT min(id) FROM (SELECT id FROM cycles ORDER BY id DESC LIMIT 2))"
    latest = diary.log.query(f"SELECT step, reason, max(id) FROM failures WHERE {recent} GROUP BY step")
    for failure in (row for row in latest if row["step"] in _STEPS_OF_A_CYCLE and not capped):
        if len(spell := _spell_of(diary.log, failure["step"])) >= FAILED_IN_A_ROW:
            message = f"The {failure['step']} step has failed in {len(spell)} cycles. {failure['reason']}"
            yield Alert(f"failures:{failure['step']}:{spell[-1]}", message)
    for row in diary.log.query("SELECT job, reason FROM failures WHERE time >= ? AND step = 'edit'", since):
        yield Alert(row["job"], row["reason"])


def _spell_of(log: Log, step: str) -> list[int]:
    """The cycles in which a step has failed, newest first, back to when it last had a good run."""
    rows = log.query(
        """SELECT DISTINCT (SELECT max(id) FROM cycles_rows c WHERE c.id < f.id) AS cycle FROM failures_rows f
           WHERE step = ? ORDER BY cycle DESC""",
        step,
    )
    spell: list[int] = []
    for cycle in filter(None, (row["cycle"] for row in rows)):
        between = "SELECT 1 FROM cycles_rows WHERE id > ? AND id < ? LIMIT 1 OFFSET ?"
        if spell and log.one(between, cycle, spell[-1], _GOOD_RUN - 1):
            break
        spell.append(cycle)
    return spell


def _missing(diary: Diary, story: Story, subject: Subject, subjects: list[Subject]) -> Alert | None:
    last = stamp(subject.last_seen) if subject.last_seen else added_at(diary.log, subject)
    about, since = f"missing:{subject.id}:{last}", datetime.fromisoformat(last)
    if diary.log.find(f"alert:{about}") or not (
        hours := hours_missing(diary, story, subject, subjects, since)
    ):
        return None
    unsure = unsure_since(story, subject, since)
    message = f"{subject.label} has not been surely seen in {hours:.0f} watched daylight hours"
    message += f", since {when(diary.zone, last)}. " if subject.last_seen else ". "
    message += (
        f"Unsure sightings since: {len(unsure)}, the last on {when(diary.zone, unsure[-1].time)}."
        if unsure
        else "There has been no unsure sighting either."
    )
    return Alert(about, message, page="/subjects")


def _keepers_news(diary: Diary, story: Story, subjects: list[Subject], since: datetime) -> Iterator[Alert]:
    for subject in subjects:
        for note in subject.notes_on("health"):
            if note.time >= since and not note.by_owner and not note.merged:
                yield Alert(
                    f"health:{note.id}", f"A health note on {subject.label}: {note.text}", page="/subjects"
                )
    for item in story.rows(ITEMS, f"kind = 'concern' AND story_time >= ? AND {ENTRY_STANDS}", since):
        yield Alert(f"concern:{item['id']}", f"A new concern: {item['text']}")
    has_asked = story.rows(REQUESTS, "story_time >= ?", since, limit=1)  # or spare reading the whole ledger
    for request in requests_and_acts(story)[0] if has_asked else ():
        if request.status == "pending" and request.time >= since:
            cost = show(request.cost, diary.settings.budget.currency)
            message = (
                f"The keeper asks for {request.item} ({cost}, {request.priority} priority). {request.reason}"
            )
            yield Alert(
                f"request:{request.id}",
                message,
                page=f"/waiting#request-{request.id}",
                command=f"To agree: watchbook budget approve {request.id}",
            )
