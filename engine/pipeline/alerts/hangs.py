"""A hang is no passing outage: the owner is told at once, and it stands until a cycle succeeds."""

from contextlib import suppress

from engine.diary import Diary
from engine.models.service import NEVER_FINISHED
from engine.pipeline.alerts.notifying import Alert, has_listeners, notify
from events.errors import WatchbookError
from events.event import NewEvent
from events.log import Log, Row
from events.payloads.calls import StepFailed
from events.payloads.live import AlertSent

_STEP = "hang"


def record_hang(diary: Diary, reason: str) -> None:
    with suppress(WatchbookError, OSError):  # the disk may be the cause
        diary.log.append(NewEvent(StepFailed(step=_STEP, job=_STEP, reason=reason), diary.now()))


def standing_hang(log: Log) -> Row | None:
    """The first failure, since a cycle last ended well, in which a cycle or a model hung."""
    (first,) = log.query("SELECT min(id) AS id FROM cycles")
    well = log.one(
        """SELECT position FROM events_with_text WHERE type = 'cycle.ended'
           AND coalesce(json_extract(payload, '$.failure'), '') = '' ORDER BY position DESC LIMIT 1"""
    )
    return log.one(
        "SELECT id, step, reason FROM failures WHERE id > ? AND (step = ? OR id > ? AND instr(reason, ?)) "
        "ORDER BY id LIMIT 1",
        *(well["position"] if well else 0, _STEP, first["id"], NEVER_FINISHED),
    )


def alert_to_a_hung_model(diary: Diary) -> None:
    """Once for a spell. Of a hung cycle, the owner was told when it was stopped."""
    hang = standing_hang(diary.log) if has_listeners(diary.settings) else None
    if hang is None or hang["step"] == _STEP or diary.log.find(key := f"alert:hang:{hang['id']}"):
        return
    with suppress(WatchbookError):  # it is tried again after the next cycle
        notify(diary, Alert("hang", hang["reason"]))
        diary.log.append(
            NewEvent(AlertSent(about=f"hang:{hang['id']}", message=hang["reason"]), diary.now(), key)
        )
