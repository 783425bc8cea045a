"""Sends each alert once. One that cannot be delivered is tried again later."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from filelock import FileLock

from engine.diary import Diary
from engine.pipeline.alerts.conditions import alerts_due
from engine.pipeline.alerts.notifying import Alert, has_listeners, notify
from engine.pipeline.alerts.pressing import pressing_alerts
from events.errors import DamagedDiary, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.payloads.calls import StepFailed
from events.payloads.live import AlertSent


def send_alerts(diary: Diary) -> None:
    if send_pressing(diary):
        _send(diary, alerts_due)


def send_pressing(diary: Diary, more: Iterable[Alert] = ()) -> bool:
    """False if one could not be delivered. Both the watch and a cycle send these, so they take turns."""
    if not has_listeners(diary.settings):
        return True
    with FileLock(diary.folder / ".alerts.lock"):
        return _send(diary, lambda diary: [*pressing_alerts(diary), *more])


def _send(diary: Diary, due: Callable[[Diary], Iterable[Alert]]) -> bool:
    log = diary.log
    # They are read afresh for each, as one may quote what the owner removed while another was being sent.
    while has_listeners(diary.settings) and (
        alert := next((each for each in due(diary) if not log.find(f"alert:{each.about}")), None)
    ):
        key, message = f"alert:{alert.about}", diary.redact(alert.message)
        try:
            for failure in notify(
                diary, replace(alert, message=message, picture=_picture(diary, alert.frame))
            ):
                diary.report.warn(failure)
        except WatchbookError as error:
            diary.report.warn(str(error))
            log.append(NewEvent(StepFailed(step="alert", job=key, reason=str(error)), diary.now()))
            return False
        sent = AlertSent(about=alert.about, message=message, frame=alert.frame)
        log.append(NewEvent(sent, diary.now(), key))
    return True


def _picture(diary: Diary, frame: int | None) -> bytes | None:
    with suppress(DamagedDiary):
        if row := Frames(diary.log).stored().row(frame, "image"):
            return diary.picture(row["image"])
    return None
