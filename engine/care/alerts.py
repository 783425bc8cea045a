"""Sends alerts through Apprise. One that cannot be delivered is tried again at the next cycle."""

import logging
import re
from contextlib import suppress

from engine.care.conditions import alerts_due
from engine.diary import Diary
from engine.sentences import shorten
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.calls import StepFailed
from events.payloads.live import AlertSent

_LONGEST = 1000


def send_alerts(diary: Diary) -> None:
    if not diary.settings.alerts.urls:
        return
    for alert in list(alerts_due(diary)):
        key, message = f"alert:{alert.about}", diary.redact(alert.message)
        if diary.log.find(key):
            continue
        try:
            for failure in notify(diary, message):
                diary.report.warn(failure)
        except WatchbookError as error:
            diary.report.warn(str(error))
            diary.log.append(NewEvent(StepFailed(step="alert", job=key, reason=str(error)), diary.now()))
            return
        diary.log.append(NewEvent(AlertSent(about=alert.about, message=message), diary.now(), key))


def alert_unrecorded(diary: Diary, fault: str) -> None:
    """For when the log itself cannot be written."""
    with suppress(WatchbookError):
        if diary.settings.alerts.urls:
            notify(diary, f"The engine cannot carry on, and will keep trying. {fault}")


def notify(diary: Diary, message: str) -> list[str]:
    """Returns what failed, and raises if all did. Addresses hold tokens, so they are named by number."""
    import apprise  # it loads a hundred services

    logging.getLogger("apprise").disabled = True
    failures = []
    for number, url in enumerate(diary.settings.alerts.urls, 1):
        service = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        if missing := [name for name in re.findall(r"\$\{(\w+)\}", url) if name not in diary.env]:
            failures.append(f"Alert address {number} needs {missing[0]}. Set it in .env.")
        elif not service.add(re.sub(r"\$\{(\w+)\}", lambda name: diary.env[name[1]], url.strip())):
            failures.append(
                f"Alert address {number} is not one that Apprise knows. Check `urls` under [alerts]."
            )
        elif not service.notify(
            shorten(message, _LONGEST), diary.settings.site.title, body_format=apprise.NotifyFormat.TEXT
        ):
            failures.append(
                f"Alert address {number} did not take the message. Check its token and the network."
            )
    if len(failures) == len(diary.settings.alerts.urls):
        raise WatchbookError(" ".join(failures))
    return failures
