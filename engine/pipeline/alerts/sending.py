"""Sends each alert once. One that cannot be delivered is tried again later."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from engine.diary import Diary
from engine.pipeline.alerts.conditions import alerts_due
from engine.pipeline.alerts.linking import with_a_way_to_act
from engine.pipeline.alerts.notifying import Alert, has_listeners, notify_each
from engine.pipeline.alerts.pressing import pressing_alerts
from events.errors import DamagedDiary, DiskFault, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.payloads.calls import StepFailed
from events.payloads.live import AlertSent
from events.withdrawals import REMOVALS

_unrecorded: set[tuple[Path, str]] = set()  # sent, though a full disk kept the log from saying so


@dataclass(frozen=True)
class PartlySent:
    """An urgent alert. Home Assistant's broker takes one even when the internet, and so the phone, is away."""

    alert: Alert
    missed: list[int]  # listeners
    position: int  # of the log, when it was worded


def send_alerts(diary: Diary) -> None:
    if send_pressing(diary):
        _send(diary, alerts_due)


def send_pressing(
    diary: Diary, more: Iterable[Alert] = (), partly_sent: list[PartlySent] | None = None
) -> bool:
    """False if one could not be delivered. Both the watch and a cycle send these, so they take turns."""
    if not has_listeners(diary.settings):
        return True
    with FileLock(diary.folder / ".alerts.lock"):
        return _send(diary, lambda diary: [*pressing_alerts(diary), *more], partly_sent)


def send_the_rest(diary: Diary, sent: PartlySent) -> PartlySent | None:
    """Returns what is still owed. After any withdrawal or correction nothing is, as it may quote what has gone."""
    removal = "SELECT 1 FROM events WHERE position > ? AND +type IN (SELECT value FROM json_each(?)) LIMIT 1"
    if diary.log.one(removal, sent.position, REMOVALS):
        return None
    try:
        missed = notify_each(
            diary, replace(sent.alert, picture=_picture(diary, sent.alert.frame)), sent.missed
        )
    except WatchbookError:
        return sent
    return replace(sent, missed=list(missed)) if missed else None


def _send(
    diary: Diary, due: Callable[[Diary], Iterable[Alert]], partly_sent: list[PartlySent] | None = None
) -> bool:
    log = diary.log

    def is_unsent(alert: Alert) -> bool:
        return (diary.folder, alert.about) not in _unrecorded and not log.find(f"alert:{alert.about}")

    # They are read afresh for each, as one may quote what the owner removed while another was being sent.
    while has_listeners(diary.settings) and (alert := next(filter(is_unsent, due(diary)), None)):
        key, head = f"alert:{alert.about}", log.head()
        message = with_a_way_to_act(diary.settings, diary.redact(alert.message), alert.page, alert.command)
        alert = replace(alert, message=message)
        try:
            failures = notify_each(diary, replace(alert, picture=_picture(diary, alert.frame)))
        except WatchbookError as error:
            diary.report.warn(str(error))
            with suppress(DiskFault):
                log.append(NewEvent(StepFailed(step="alert", job=key, reason=str(error)), diary.now()))
            return False
        for failure in failures.values():
            diary.report.warn(failure)
        if failures and alert.is_urgent and partly_sent is not None:
            partly_sent.append(PartlySent(alert, list(failures), head))
        sent = AlertSent(about=alert.about, message=alert.message, frame=alert.frame)
        try:
            log.append(NewEvent(sent, diary.now(), key))
        except DiskFault:
            _unrecorded.add((diary.folder, alert.about))
            raise
    return True


def _picture(diary: Diary, frame: int | None) -> bytes | None:
    with suppress(DamagedDiary):
        if row := Frames(diary.log).stored().row(frame, "image"):
            return diary.picture(row["image"])
    return None
