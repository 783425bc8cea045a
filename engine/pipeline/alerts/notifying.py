"""Sends one message to the owner, through Apprise and to Home Assistant."""

import logging
import os
import re
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from engine.base.sentences import shorten
from engine.base.together import side_by_side
from engine.base.variables import VARIABLE
from engine.config.settings import Settings
from engine.diary import Diary
from engine.pipeline.alerts.by_mqtt import send_by_mqtt
from events.deadlines import OutOfTime, within
from events.errors import WatchbookError
from events.payload import text_hash

_LONGEST = 1000
_MOST_SECONDS = 30.0
_ALERTED = ".alerted"
_REFUSED = "did not take the message. Check its token and the network."
_loading = threading.Lock()
_unanswered: set[str] = set()  # addresses; a server that never finishes must not gather threads


# Apprise's own type sets only an icon. These services have a priority too, which is raised unless it is given.
_URGENT = {
    "ntfy": "max",
    "ntfys": "max",
    "pover": "high",
    "gotify": "high",
    "gotifys": "high",
    "prowl": "high",
}


@dataclass(frozen=True)
class Alert:
    about: str  # its kind, a colon, and its cause, which is told once
    message: str
    is_urgent: bool = False
    camera: str | None = None
    frame: int | None = None
    picture: bytes | None = field(default=None, repr=False)  # masked
    page: str = "/"  # of the console
    command: str = ""  # what to type, for an owner with no console


class UnopenedDiary(NamedTuple):
    """All that an alert needs, when the log will not open."""

    folder: Path
    settings: Settings
    env: Mapping[str, str]


def has_listeners(settings: Settings) -> bool:
    return bool(settings.alerts.urls) or settings.home_assistant.enabled


def alert_unrecorded(diary: Diary | UnopenedDiary, fault: str) -> bool:
    """For when the log itself cannot be written. An empty file, which even a full disk takes, says it was sent."""
    marks = _marks(diary.folder)
    if has_listeners(diary.settings) and not any(map(os.path.lexists, marks)):
        try:
            notify(diary, Alert("fault", f"The engine cannot carry on. {fault}"))
        except WatchbookError:
            return False
        for mark in marks:
            with suppress(OSError):
                mark.touch(exist_ok=False)
                break
    return True


def clear_unrecorded(diary: Diary) -> None:
    for mark in _marks(diary.folder):
        with suppress(OSError):
            mark.unlink()


def _marks(folder: Path) -> list[Path]:
    """A read-only disk takes no file, and on a Pi it holds /tmp too. /dev/shm is in memory."""
    name = f"watchbook-{text_hash(ascii(str(folder)))}{_ALERTED}"
    temporary = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return [folder / _ALERTED, Path(temporary, name), Path("/dev/shm", name)]


def notify(diary: Diary | UnopenedDiary, alert: Alert) -> list[str]:
    """Returns what failed, and raises if all did."""
    return list(notify_each(diary, alert).values())


def notify_each(diary: Diary | UnopenedDiary, alert: Alert, only: Collection[int] = ()) -> dict[int, str]:
    """The same, by each listener's number. They are sent side by side, so a dead one delays no other."""
    sendings = [
        partial(_by_apprise, diary, alert, number) for number in range(len(diary.settings.alerts.urls))
    ]
    if diary.settings.home_assistant.enabled:
        sendings.append(partial(_by_mqtt, diary, alert))
    numbers = list(only or range(len(sendings)))
    outcomes = side_by_side([sendings[number] for number in numbers])
    if all(outcomes):
        raise WatchbookError(" ".join(outcomes))
    return {number: failure for number, failure in zip(numbers, outcomes, strict=True) if failure}


def _by_mqtt(diary: Diary | UnopenedDiary, alert: Alert) -> str:
    return send_by_mqtt(
        diary.folder,
        diary.settings,
        diary.env,
        alert.message,
        kind=alert.about.partition(":")[0],
        camera=alert.camera,
        is_urgent=alert.is_urgent,
        picture=alert.picture,
    )


def _by_apprise(diary: Diary | UnopenedDiary, alert: Alert, number: int) -> str:
    """Returns what went wrong. Addresses hold tokens, so they are named by number."""
    with _loading:  # it loads a hundred services, and not safely from two threads
        import apprise
        from apprise.attachment.memory import AttachMemory

        logging.getLogger("apprise").disabled = True
        service, url = (
            apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False)),
            diary.settings.alerts.urls[number],
        )
        if missing := [name for name in VARIABLE.findall(url) if name not in diary.env]:
            return f"Alert address {number + 1} needs {missing[0]}. Set it in .env."
        address = _filled(url.strip(), diary.env)
        if not service.add(_raised(address) if alert.is_urgent else address):
            return f"Alert address {number + 1} is not one that Apprise knows. Check `urls` under [alerts]."
    send = partial(
        service.notify,
        shorten(alert.message, _LONGEST),
        diary.settings.site.title,
        apprise.NotifyType.FAILURE if alert.is_urgent else apprise.NotifyType.INFO,
        body_format=apprise.NotifyFormat.TEXT,
    )
    failure = "no picture"
    if alert.picture:
        photo = AttachMemory(content=alert.picture, name="photo.jpg", mimetype="image/jpeg")  # type: ignore[no-untyped-call]
        failure = _send(address, partial(send, attach=photo))
    if failure and (not alert.picture or failure == _REFUSED):  # a server may take no attachments
        failure = _send(address, send)
    return failure and f"Alert address {number + 1} {failure}"


def _raised(address: str) -> str:
    priority = _URGENT.get(address.partition(":")[0].lower())
    if not priority or "priority=" in address.lower():
        return address
    return f"{address}{'&' if '?' in address else '?'}priority={priority}"


def _send(address: str, send: Callable[[], object]) -> str:
    """Returns what went wrong. Apprise times each read, so a server that drips would hold it for ever."""

    def send_and_forget() -> object:
        try:
            return send()
        finally:
            _unanswered.discard(address)

    if address in _unanswered:
        return "has not finished answering an earlier message. Check its server."
    _unanswered.add(address)
    try:
        is_taken = within(_MOST_SECONDS, send_and_forget)
    except OutOfTime:
        return f"did not answer within {_MOST_SECONDS:g} seconds. Check its server."
    return "" if is_taken else _REFUSED


def _filled(url: str, env: Mapping[str, str]) -> str:
    """A password is encoded, as Apprise would cut it at a # or /. Tokens and whole addresses go in as they are."""

    def value(variable: re.Match[str]) -> str:
        is_password = url[: variable.start()].endswith(":") and url[variable.end() :].startswith("@")
        return quote(env[variable[1]], safe="") if is_password else env[variable[1]]

    return VARIABLE.sub(value, url)
