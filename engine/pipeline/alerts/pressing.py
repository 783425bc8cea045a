"""The alerts that do not wait for a cycle to end: wishes, roll calls, and a watch that cannot see."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from engine.config.settings import Settings
from engine.diary import Diary
from engine.diary.calls.spend import has_cap, is_metered, spending
from engine.pipeline.alerts.meetings import NEWS_FOR
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.alerts.weighing import has_second_opinion
from engine.pipeline.alerts.wishes import sought
from events.cameras import SOLE_CAMERA
from events.frames import DESCRIPTION, Frames
from events.roll_calls import roll_calls_between
from events.withdrawals import in_withdrawn_hours


def pressing_alerts(diary: Diary) -> Iterator[Alert]:
    """All that hold now, whether or not they have been sent."""
    log, since = diary.log, diary.now() - NEWS_FOR
    for met in log.query("SELECT * FROM wishes_met WHERE time >= ? AND is_news ORDER BY time DESC", since):
        if log.find(f"alert:wish:{met['id']}") or in_withdrawn_hours(log, [met["frame"]]):
            continue
        if frame := Frames(log).well_dated().row(met["frame"], f"{DESCRIPTION} AS text"):
            seen = met["seen"] if met["by"] == "detector" else frame["text"] or met["seen"]
            message = wish_message(diary, met["wish"], met["camera"], met["time"], seen, met["by"])
            yield Alert(f"wish:{met['id']}", message, True, met["camera"], met["frame"], page="/#spotted")
    latest = {call.name: call for call in roll_calls_between(log, since) if call.is_news}
    for call in latest.values():
        message = f"{call.message} ({when(diary.zone, call.time)})"
        yield Alert(
            f"roll:{call.id}",
            message,
            call.outcome in ("short", "unsure"),
            call.camera,
            call.frame,
            page="/#roll-call",
        )
    yield from _cap(diary)


def wish_message(diary: Diary, wish: str, camera: str, time: str | datetime, seen: str, by: str) -> str:
    """What was seen comes first, as a phone may show no more."""
    what = seen if by == "detector" else wish
    view = f" in {diary.settings.view_of(camera)}" * (camera != SOLE_CAMERA or len(diary.cameras()) > 1)
    opening = f"{what[:1].upper()}{what[1:]}{view}, {when(diary.zone, time)}"
    if by != "detector":
        return f"{opening}: {seen}"
    return f"{opening}." + f" You asked about: {wish}." * (wish.lower() != seen.lower())


def when(zone: ZoneInfo, moment: str | datetime) -> str:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return f"{moment.astimezone(zone):%a %d %b, %H:%M}"


def _cap(diary: Diary) -> Iterator[Alert]:
    capped = [spent for spent in spending(diary) if spent.is_capped] if has_cap(diary) else []
    for spent in capped[-1:]:
        blind = _blinded(diary.settings) if is_metered(diary, diary.settings.models.vision) else ""
        message = f"{blind} {spent.complaint}".strip()
        yield Alert(f"cap:{spent.period}:{spent.since:%Y-%m-%d}:{spent.cap}", message, is_urgent=bool(blind))


def _blinded(settings: Settings) -> str:
    wishes = [wish.what for wish in settings.alerts.watch_for]
    if settings.models.detector != "local" and (wishes or settings.roll_calls):
        return f"The watch is blind: nothing looks for {', '.join(wishes) or 'the roll call'} until the cap allows."
    if wordy := [wish for wish in wishes if not sought(wish).kinds and has_second_opinion(settings)]:
        return f"The watch is partly blind: nothing looks for {', '.join(wordy)} until the cap allows."
    return ""
