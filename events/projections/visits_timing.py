"""Which seen frames follow on from each other, and how much time each one answers for."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from events.masks import Box
from events.payloads.footage import SPARE
from events.projection import Table
from events.projections.frigate_tracks import tracks_in
from events.times import BEGINNING, END, Interval

Query = Callable[..., list[Any]]  # a projector's `execute`, or a log's `tuples`

LONGEST_GAP = timedelta(minutes=10)  # with no picture at all
LONGEST_MISS = timedelta(minutes=3)  # between the stills on either side of one that shows nobody
_PAUSE = timedelta(seconds=2)  # between regions that a file's end has parted
_UNCHANGED_FOR = timedelta(minutes=20)  # an unchanged view is kept again sooner than this

# The frames that visits are made from: seen, standing, well dated, not spare, and in no withdrawn hours.
GLIMPSES = Table(
    "glimpses",
    {
        "id": "INTEGER",
        "time": "TEXT",
        "region": "TEXT",  # empty for a still, which has no edges to give
        "look": "INTEGER",
        "found": "INTEGER",
        "taught": "INTEGER",
        "camera": "TEXT",
    },
    indexes=["(time)", "(camera, time)"],
    kept_up=2,
)
# Each clip's part of a region of activity.
SPANS = Table(
    "spans",
    {
        "footage": "INTEGER",
        "number": "INTEGER",
        "region": "TEXT",
        "start": "TEXT",
        "end": "TEXT",
        "path": "TEXT",  # seconds from `start`, and the largest mover's box
        "stays": "INTEGER",
    },
    indexes=["(region, start)"],
    unique="footage, number",
    kept_up=1,
)


class GlimpseRow(NamedTuple):
    id: int
    time: datetime
    region: str
    look: int
    found: int
    taught: bool
    camera: str


def glimpses(query: Query, clause: str, *parameters: Any) -> list[GlimpseRow]:
    rows = query(f"SELECT * FROM glimpses_rows WHERE {clause}", *parameters)
    return [GlimpseRow(id, datetime.fromisoformat(time), *rest) for id, time, *rest in rows]


def around(
    query: Query, camera: str, time: datetime, id: int, count: int
) -> tuple[list[GlimpseRow], list[GlimpseRow]]:
    """The camera's own before a place in time, and those after it, each nearest first."""
    given = camera, time, id, count
    before = glimpses(query, "camera = ? AND (time, id) < (?, ?) ORDER BY time DESC, id DESC LIMIT ?", *given)
    return before, glimpses(query, "camera = ? AND (time, id) > (?, ?) ORDER BY time, id LIMIT ?", *given)


def follows_on(query: Query, run: Sequence[GlimpseRow]) -> bool:
    """Whether what the first and last of these both show stayed in view. Any between them did not show it."""
    first, *missed, last = run
    is_missed = len(missed) > 1 or (missed and missed[0].taught)
    tracks = tracks_in(query, [first.id, last.id])
    if (is_missed and not tracks) or is_withdrawn_between(query, first.time, last.time):
        return False
    if (
        tracks
    ):  # Frigate's objects are gathered by their times, and another's frame goes with one that was there
        sql = "SELECT visit FROM visit_parts_rows WHERE frame = ?"
        return bool({*query(sql, first.id)} & {*query(sql, last.id)}) or (
            len(tracks) == 1 and tracks[0].start <= first.time and last.time <= tracks[0].end
        )
    if first.region and last.region:
        return first.region == last.region or (
            not missed and _region_start(query, last) - held_until(query, first) <= _PAUSE
        )
    if last.time - first.time <= (LONGEST_MISS if missed else LONGEST_GAP):
        return True
    return not missed and _region_start(query, last) - held_until(query, first) <= LONGEST_GAP


def is_withdrawn_between(query: Query, first: datetime, last: datetime) -> bool:
    return bool(query('SELECT 1 FROM withdrawn_hours_rows WHERE start < ? AND "end" > ?', last, first))


def held_until(query: Query, glimpse: GlimpseRow) -> datetime:
    """The end of its region, and then of the footage that gave no frame because nothing had changed."""
    until = glimpse.time
    if glimpse.region:
        sql = 'SELECT "end", stays FROM spans_rows WHERE region = ? ORDER BY start DESC LIMIT 1'
        end, stays = next(iter(query(sql, glimpse.region)), (None, False))
        until = max(until, _time(end, until))
        if not stays:
            return until
    limit = until + _UNCHANGED_FOR
    sql = """SELECT min(time) FROM frames_rows WHERE time > ? AND time < ? AND camera = ? AND role != ?
             AND (? OR role NOT IN ('before', 'end'))"""
    limit = _time(query(sql, until, limit, glimpse.camera, SPARE, not glimpse.region)[0][0], limit)
    for start, seconds in query(
        """SELECT started_at, duration FROM footage_rows WHERE camera = ?3 AND started_at < ?2
           AND started_at >= coalesce(
               (SELECT max(started_at) FROM footage_rows WHERE camera = ?3 AND started_at <= ?1), ?1)
           ORDER BY started_at""",
        *(until, limit, glimpse.camera),
    ):
        began = datetime.fromisoformat(start)
        if began - until > LONGEST_GAP:
            break
        until = max(until, min(limit, began + timedelta(seconds=seconds)))
    return until


def extent(
    query: Query, first: GlimpseRow, last: GlimpseRow, tracks: Sequence[Interval], *, in_company: bool
) -> Interval:
    """A visit's start and end. It fills its region, unless the region's other frames were without it."""
    start = end = None
    if tracks:
        start = min(first.time, *(track.start for track in tracks))
        end = max(last.time, *(track.end for track in tracks))
    if first.region and not tracks:
        start = _parting(query, first, around(query, first.camera, first.time, first.id, 2)[0])
    if last.region and not tracks:
        end = _parting(query, last, around(query, last.camera, last.time, last.id, 2)[1])
        if start and not end and in_company:  # the region may be open for the others' sake
            end = _own_span(query, last).end
    start, end = start or _region_start(query, first), end or held_until(query, last)
    ((floor, ceiling),) = query(
        """SELECT max("end") FILTER (WHERE "end" <= ?), min(start) FILTER (WHERE start > ?)
           FROM withdrawn_hours_rows""",
        *(first.time, last.time),
    )
    return Interval(max(start, _time(floor, BEGINNING)), min(end, _time(ceiling, END)))


def path_of(query: Query, region: str, within: Interval, clips: str = "") -> list[tuple[datetime, Box]]:
    """`clips` orders and limits the region's parts."""
    rows = query(
        f"""SELECT start, path FROM spans_rows WHERE region = ?1 AND start <= ?3 AND start >= coalesce(
                (SELECT max(start) FROM spans_rows WHERE region = ?1 AND start <= ?2), ?2) {clips}""",
        *(region, within.start, within.end),
    )
    points = (
        (datetime.fromisoformat(start) + timedelta(seconds=seconds), tuple(box))
        for start, path in rows
        for seconds, box in json.loads(path)
    )
    return sorted(point for point in points if within.start <= point[0] <= within.end)


def _parting(query: Query, edge: GlimpseRow, beyond: list[GlimpseRow]) -> datetime | None:
    """Halfway to the region's next frame, but within the edge's own clip. One empty frame is only a miss."""
    others = [other for other in beyond if other.region == edge.region]
    if not others or (len(others) == 1 and not (others[0].found or others[0].taught)):
        return None
    span = _own_span(query, edge)
    halfway = edge.time + (others[0].time - edge.time) / 2
    return min(max(halfway, span.start), span.end)


def _region_start(query: Query, glimpse: GlimpseRow) -> datetime:
    sql = "SELECT min(start) FROM spans_rows WHERE region = ?"
    start = query(sql, glimpse.region)[0][0] if glimpse.region else None
    return min(glimpse.time, _time(start, glimpse.time))


def _own_span(query: Query, glimpse: GlimpseRow) -> Interval:
    sql = 'SELECT start, "end" FROM spans_rows WHERE region = ? AND start <= ? ORDER BY start DESC LIMIT 1'
    start, end = next(iter(query(sql, glimpse.region, glimpse.time)), (None, None))
    return Interval(_time(start, glimpse.time), max(glimpse.time, _time(end, glimpse.time)))


def _time(stored: str | None, otherwise: datetime) -> datetime:
    return datetime.fromisoformat(stored) if stored else otherwise
