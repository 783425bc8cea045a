"""Takes the snapshot of a moment, and records it once."""

from datetime import datetime

from engine.context.facts import Facts
from engine.diary import Diary
from events.event import Event, NewEvent
from events.payloads.telling import ContextRecorded
from events.times import stamp


def record_context(diary: Diary, moment: datetime, seed: int) -> Event[ContextRecorded]:
    local = moment.astimezone(diary.zone)
    part = (
        "night"
        if local.hour < 6
        else "morning"
        if local.hour < 12
        else "afternoon"
        if local.hour < 18
        else "evening"
    )
    facts = Facts(time=local, part_of_day=part, weekend=local.weekday() >= 5)
    payload = ContextRecorded(
        text=f"{local:%A %d %B %Y, %H:%M}, {part}.", facts=facts.model_dump_json(), seed=seed
    )
    event = diary.log.append(NewEvent(payload, moment, key=f"context:{stamp(moment)}"))
    return diary.log.get(event.position, ContextRecorded)
