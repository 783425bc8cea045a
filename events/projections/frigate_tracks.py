"""Frigate's objects and their frames, and what they say of a visit."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

from events.event import Event
from events.payloads.frigate import FrigateCaughtUp, FrigateTracked
from events.projection import Projector, Table, projects
from events.times import Interval

FRIGATE_OBJECTS = Table(
    "frigate_objects",
    {
        "id": "TEXT",
        "camera": "TEXT",
        "start": "TEXT",
        "end": "TEXT",
        "is_over": "INTEGER",
        "zones": "TEXT",
        "position": "INTEGER",  # of the latest word of it
    },
    indexes=['(camera, "end")', "(camera) WHERE NOT is_over"],
    kept_up=1,
)
FRIGATE_FRAMES = Table("frigate_frames", {"id": "INTEGER", "object": "TEXT"}, indexes=["(object)"], kept_up=1)
# The id is the camera.
FRIGATE_PROGRESS = Table("frigate_progress", {"id": "TEXT", "through": "TEXT", "position": "INTEGER"})

OBJECTS_OF_FRAMES = "frigate_frames_rows f CROSS JOIN frigate_objects_rows o ON o.id = f.object"


def object_key(camera: str, object: str) -> str:
    return f"{camera}/{object}"


@projects(FrigateTracked)
def _tracked(tables: Projector, event: Event[FrigateTracked]) -> None:
    tracked = event.payload
    key, facts = object_key(tracked.camera, tracked.object), tracked.model_dump(exclude={"object", "frame"})
    tables.put(FRIGATE_OBJECTS, id=key, position=event.position, **facts)
    if tracked.frame is not None:
        tables.put(FRIGATE_FRAMES, id=tracked.frame, object=key)


@projects(FrigateCaughtUp)
def _caught_up(tables: Projector, event: Event[FrigateCaughtUp]) -> None:
    tables.put(
        FRIGATE_PROGRESS, id=event.payload.camera, through=event.payload.through, position=event.position
    )


def tracks_in(query: Callable[..., list[Any]], frames: Sequence[int]) -> list[Interval]:
    """One for each object that these frames show."""
    sql = f"""SELECT DISTINCT o.id, o.start, o."end" FROM {OBJECTS_OF_FRAMES}
              WHERE f.id IN (SELECT value FROM json_each(?))"""
    return _intervals(query(sql, frames))


def tracks_of(query: Callable[..., list[Any]], visit: int, camera: str) -> list[Interval]:
    if not query("SELECT 1 FROM frigate_objects_rows WHERE camera = ? LIMIT 1", camera):
        return []
    sql = f"""SELECT DISTINCT o.id, o.start, o."end" FROM visit_parts_rows p CROSS JOIN {OBJECTS_OF_FRAMES}
              WHERE p.visit = ? AND f.id = p.frame"""
    return _intervals(query(sql, visit))


def most_at_once(tracks: Sequence[Interval]) -> int:
    """One that goes as another comes is not in view with it."""
    steps = [step for each in tracks for step in ((each.start, 1), (each.end, -1))]
    return max(accumulate(step for _, step in sorted(steps)), default=0)


def _intervals(rows: list[Any]) -> list[Interval]:
    return [Interval(*map(datetime.fromisoformat, times)) for _, *times in rows]
