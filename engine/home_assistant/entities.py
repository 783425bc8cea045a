"""What Home Assistant is shown, read from the log."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from engine.diary import Diary
from engine.diary.calls.spend import spending
from engine.models.settings import OFF
from engine.mqtt.device import ALERT_ENTITIES, Entity
from engine.owner.care.status import status_of
from events.detections import detections_in
from events.errors import DamagedDiary
from events.frames import Frames
from events.journal import entries
from events.payload import text_hash
from events.roll_calls import latest_roll_calls
from events.roster import roster
from events.story import Story
from events.visits import has_visits

BUTTON = Entity("button", "write_now", "Write an entry now", {"icon": "mdi:pencil"})
NOTE = Entity("text", "note", "Note to the writer", {"icon": "mdi:note-text"})
_LONGEST_TEXT = 2500  # of any script, this fits the 16 KB of attributes that Home Assistant records
_RECENT = timedelta(days=1)
_LAST_FRAMES = 20  # the newest may still wait for the detector
_IS_SEEN = "EXISTS (SELECT 1 FROM glimpses_rows g WHERE g.id = f.id)"  # and not in withdrawn hours


def entities_of(diary: Diary) -> list[Entity]:
    """All but health, which costs more."""
    with diary.log.snapshot():
        story = Story(diary.log)
        return [
            *_entry(diary, story),
            *_subjects(story),
            *_counts(diary),
            *_roll_calls(diary),
            *_spend(diary),
            *(BUTTON, NOTE, *ALERT_ENTITIES),
        ]


def health_of(diary: Diary) -> Entity:
    try:
        status = status_of(diary)
        details = {"reason": diary.redact(status.unhealthy), "backlog": status.backlog, "held": status.held}
    except Exception as error:  # that is ill health too
        details = {"reason": diary.redact(f"The diary's status cannot be read: {error}")}
    options = {"device_class": "problem", "entity_category": "diagnostic"}
    return Entity("binary_sensor", "health", "Health", options, "ON" if details["reason"] else "OFF", details)


def _entry(diary: Diary, story: Story) -> Iterator[Entity]:
    title, details, photo = None, {}, b""
    for entry in entries(story, last=1):
        title = entry.title or f"Entry {entry.number}"
        details = {"number": entry.number, "time": entry.time.isoformat(), "text": entry.text[:_LONGEST_TEXT]}
        try:
            photo = diary.picture(entry.image) if entry.image else b""
        except (DamagedDiary, OSError):
            photo = b""
    yield Entity("sensor", "entry", "Latest entry", {"icon": "mdi:book-open-variant"}, title, details)
    yield Entity("image", "photo", "Latest photo", state=photo)


def _subjects(story: Story) -> Iterator[Entity]:
    for subject in roster(story):
        if not subject.gone:
            seen = subject.last_seen.isoformat() if subject.last_seen else None
            options = {"device_class": "timestamp"}
            yield Entity("sensor", f"subject_{subject.id}", f"{subject.label} last seen", options, seen)


def _counts(diary: Diary) -> Iterator[Entity]:
    log, now = diary.log, diary.now()
    if diary.settings.models.detector == OFF and not has_visits(log):
        return
    midnight = datetime.combine(now.astimezone(diary.zone).date(), time(), diary.zone)
    today = log.tuples('SELECT camera, kind FROM visits_rows WHERE "end" >= ? AND +start <= ?', midnight, now)
    cameras = diary.cameras()
    for camera in cameras:
        key, name = _key(camera), f"{camera} " * (len(cameras) > 1)
        visits = Counter(kind for where, kind in today if where == camera)
        options = {"icon": "mdi:paw", "state_class": "measurement"}
        title = f"{name}visits today".capitalize()
        yield Entity("sensor", f"visits_{key}", title, options, visits.total(), {"kinds": visits})

        recent = Frames(log).of(camera).since(now - _RECENT).up_to(now)
        frames = recent.rows(f"id, time, {_IS_SEEN} AS is_seen", newest_first=True, limit=_LAST_FRAMES)
        count, details = None, {}
        if last := next((frame for frame in frames if frame["is_seen"]), None):
            kinds = Counter(each.kind for each in detections_in(log, [last["id"]])[last["id"]])
            count, details = kinds.total(), {"kinds": kinds, "time": last["time"]}
        options = {"icon": "mdi:counter", "state_class": "measurement"}
        yield Entity("sensor", f"count_{key}", f"{name}last count".capitalize(), options, count, details)


def _roll_calls(diary: Diary) -> Iterator[Entity]:
    latest = {call.name.casefold(): call for call in latest_roll_calls(diary.log)}
    for name in diary.settings.roll_calls:
        call, details = latest.get(name.casefold()), {}
        if call:
            parts = ("message", "count", "expected", "kind", "camera")
            details = {part: getattr(call, part) for part in parts} | {"time": call.time.isoformat()}
        outcome, options = call.outcome if call else None, {"icon": "mdi:clipboard-check"}
        yield Entity("sensor", f"roll_{_key(name)}", f"Roll call {name}", options, outcome, details)


def _spend(diary: Diary) -> Iterator[Entity]:
    options = {"device_class": "monetary", "unit_of_measurement": "USD", "suggested_display_precision": 2}
    for spent in spending(diary):
        name = "Spend today" if spent.period == "day" else "Spend this month"
        details = {
            "cap": None if spent.cap is None else float(spent.cap),
            "capped": spent.is_capped,
            "unpriced_calls": spent.unpriced_calls,
        }
        yield Entity(
            "sensor", f"spend_{spent.period}", name, options, round(float(spent.dollars), 4), details
        )


def _key(name: str) -> str:
    """A discovery topic takes only plain letters and digits."""
    return text_hash(name.casefold())[:8]
