"""The roll calls that stand. One falls with its hours, its frame, or a frame that it tells of."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from events.frames import stands
from events.log import Log
from events.payloads.roll_calls import RollOutcome
from events.times import BEGINNING, END
from events.withdrawals import in_withdrawn_hours

_STANDS = f"""c.message IS NOT NULL AND {stands("c.frame")}
    AND NOT EXISTS (SELECT 1 FROM json_each(c.cited) j WHERE NOT {stands("j.value")})
    AND NOT EXISTS (SELECT 1 FROM withdrawn_hours h WHERE h.start <= c.time AND c.time < h."end")"""


@dataclass(frozen=True)
class RollCall:
    id: int
    name: str
    time: datetime
    camera: str
    kind: str
    outcome: RollOutcome
    count: int | None  # None if it is unsure
    expected: int | None
    frame: int | None
    message: str
    is_news: bool  # the owner should be told


def roll_calls_between(log: Log, start: datetime = BEGINNING, end: datetime = END) -> list[RollCall]:
    """In time order, up to but not including `end`. Counts that found nothing new are left out."""
    return _standing(log, "c.time >= ? AND c.time < ? AND NOT c.is_repeat", start, end)


def latest_roll_calls(log: Log) -> list[RollCall]:
    """One for each name. If that was withdrawn, an older all-clear does not take its place."""
    return _standing(log, "c.id IN (SELECT latest FROM rolls_rows)")


def _standing(log: Log, condition: str, *parameters: Any) -> list[RollCall]:
    rows = log.query(f"SELECT * FROM roll_calls c WHERE {condition} AND {_STANDS}", *parameters)
    frames = {row["id"]: {row["frame"], *json.loads(row["cited"])} - {None} for row in rows}
    barred = in_withdrawn_hours(log, set().union(*frames.values()))
    calls: Iterable[dict[str, Any]] = (
        {field.name: row[field.name] for field in fields(RollCall)}
        | {"time": datetime.fromisoformat(row["time"]), "is_news": bool(row["is_news"])}
        for row in rows
        if not frames[row["id"]] & barred
    )
    return sorted((RollCall(**call) for call in calls), key=lambda call: (call.time, call.id))
