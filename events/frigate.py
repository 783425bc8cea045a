"""Reads what has been taken from Frigate."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from events.log import Log
from events.projections.frigate_tracks import OBJECTS_OF_FRAMES, object_key
from events.times import Interval

_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class KnownObject:
    hours: Interval
    is_over: bool
    zones: list[str]
    frames: list[int]  # the withdrawn ones too
    position: int


def known_object(log: Log, camera: str, object: str) -> KnownObject | None:
    key = object_key(camera, object)
    with log.snapshot():
        row = log.one("SELECT * FROM frigate_objects_rows WHERE id = ?", key)
        frames = [id for (id,) in log.tuples("SELECT id FROM frigate_frames_rows WHERE object = ?", key)]
    if row is None:
        return None
    zones = json.loads(row["zones"])
    return KnownObject(Interval.of_row(row), bool(row["is_over"]), zones, sorted(frames), row["position"])


def objects_in_view(log: Log, camera: str) -> list[str]:
    """Frigate's ids for those whose end has not been recorded."""
    rows = log.tuples("SELECT id FROM frigate_objects_rows WHERE +camera = ? AND NOT is_over", camera)
    return [key.rpartition("/")[2] for (key,) in rows]


def objects_at(log: Log, camera: str, moment: datetime) -> list[str]:
    """Frigate's ids for those that were in view then, the longest there first."""
    rows = log.tuples(
        """SELECT start, id FROM frigate_objects_rows WHERE camera = ?1 AND "end" >= ?2 AND start <= ?2
           UNION SELECT start, id FROM frigate_objects_rows WHERE +camera = ?1 AND NOT is_over AND start <= ?2""",
        *(camera, moment),
    )
    return [key.rpartition("/")[2] for _, key in sorted(rows)]


def caught_up_to(log: Log, camera: str) -> datetime | None:
    row = log.one("SELECT through FROM frigate_progress_rows WHERE id = ?", camera)
    return datetime.fromisoformat(row["through"]) if row else None


def zones_at(log: Log, frame: int) -> list[str]:
    """Those of Frigate's zones that the frame's object has entered so far, spelt as "nest box" for nest_box."""
    return zones_by_frame(log, [frame]).get(frame, [])


def zones_by_frame(log: Log, frames: Iterable[int]) -> dict[int, list[str]]:
    """Frames that are not Frigate's are left out."""
    rows = log.tuples(f"SELECT f.id, o.zones FROM {OBJECTS_OF_FRAMES} WHERE f.id {_AMONG}", list(frames))
    return {frame: json.loads(zones) for frame, zones in rows}


def company_of(log: Log, frames: Iterable[int]) -> dict[int, list[int]]:
    """For each of these frames, one frame of each other object that was there when its own had most company."""
    sql = f'SELECT f.id, o.id, o.start, o."end" FROM {OBJECTS_OF_FRAMES} WHERE f.id {_AMONG} ORDER BY o.start, f.id'
    rows = log.tuples(sql, list(frames))
    there: dict[str, tuple[int, str]] = {}
    fullest: dict[str, dict[str, tuple[int, str]]] = {}
    for frame, key, start, end in rows:
        there = {other: seen for other, seen in there.items() if seen[1] > start} | {key: (frame, end)}
        fullest |= {each: there for each in there if len(there) > len(fullest.get(each, ()))}
    return {
        frame: [seen for other, (seen, _) in fullest[key].items() if other != key] for frame, key, *_ in rows
    }
