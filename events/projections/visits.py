"""The events that change visits. These handlers read what the imported projections have written."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from events.event import Event
from events.payloads.clock import ClockCameBack, ClockVindicated, FootageRedated
from events.payloads.detections import FrameSeen, LessonsWithdrawn, LessonTaught
from events.payloads.footage import SPARE, FootageScanned, FrameCaptured
from events.payloads.keeping import SightingCorrected
from events.payloads.owner import EntryWithdrawn, FrameWithdrawn
from events.projection import Projector, projects
from events.projections import clock, detections, keeping, owner  # noqa: F401  Their handlers run first.
from events.projections.visits_joining import Joiner, sum_up
from events.projections.visits_names import vote_again
from events.projections.visits_timing import LONGEST_GAP, SPANS, GlimpseRow, glimpses

_A_LONG_CLIP, _A_LONG_VISIT = timedelta(hours=1), timedelta(days=7)
_AMONG = "IN (SELECT value FROM json_each(?))"
# A lesson changes its own frame, and any whose lesson it has replaced.
_TAUGHT_FRAMES = """SELECT frame FROM lessons_rows s WHERE frame = ?
    OR (replaced AND EXISTS (SELECT 1 FROM glimpses_rows g WHERE g.id = s.frame AND g.look = s.id))"""

# Where the region stopped before a new part of it, and where it starts again after.
_EDGES_BESIDE = """SELECT (SELECT "end" FROM spans_rows WHERE region = ?1 AND start < ?2 ORDER BY start DESC LIMIT 1),
    (SELECT min(start) FROM spans_rows WHERE region = ?1 AND start > ?2)"""


@projects(FrameSeen)
def _seen(tables: Projector, event: Event[FrameSeen]) -> None:
    _refresh(tables, [event.payload.frame])


@projects(LessonTaught)
def _taught(tables: Projector, event: Event[LessonTaught]) -> None:
    _refresh(tables, _column(tables, _TAUGHT_FRAMES, event.payload.frame))


@projects(LessonsWithdrawn)
def _taken_back(tables: Projector, event: Event[LessonsWithdrawn]) -> None:
    sql = f"SELECT frame FROM lessons_rows WHERE frame AND id {_AMONG}"
    _refresh(tables, _column(tables, sql, event.payload.lessons))


@projects(FrameWithdrawn)
def _frame_withdrawn(tables: Projector, event: Event[FrameWithdrawn]) -> None:
    _refresh(tables, event.payload.frames)


@projects(SightingCorrected)
def _sighting_corrected(tables: Projector, event: Event[SightingCorrected]) -> None:
    for glimpse in glimpses(tables.execute, "id = ?", event.payload.frame):
        tables.later(vote_again, (glimpse.camera, glimpse.time, glimpse.id))


@projects(FootageScanned)
def _scanned(tables: Projector, event: Event[FootageScanned]) -> None:
    for number, span in enumerate(event.payload.activity if event.payload.duration else []):
        start, end = (event.occurred_at + timedelta(seconds=each) for each in (span.start, span.end))
        path = [(round(seconds - span.start, 3), box) for seconds, box in span.path]
        about = {"region": span.region, "path": path, "stays": span.stays}
        tables.put(SPANS, footage=event.position, number=number, start=start, end=end, **about)
        if span.region and not tables.is_rebuilding:
            for edge in filter(None, tables.execute(_EDGES_BESIDE, span.region, start)[0]):
                _sum_up_around(tables, event.payload.camera, datetime.fromisoformat(edge))
    _mend(tables, event.payload.camera, event.occurred_at)


@projects(FrameCaptured)
def _captured(tables: Projector, event: Event[FrameCaptured]) -> None:
    """Until it is seen, a new frame says only that the view has changed."""
    if event.payload.role != SPARE:
        _mend(tables, event.payload.camera, event.occurred_at)


@projects(EntryWithdrawn)
def _hours_withdrawn(tables: Projector, event: Event[EntryWithdrawn]) -> None:
    sql = f'SELECT DISTINCT id, start, "end" FROM entries_rows WHERE position {_AMONG}'
    for number, start, end in tables.execute(sql, event.payload.revisions) if _has_sight(tables) else []:
        sql = """SELECT id FROM glimpses_rows WHERE time >= ? AND time < ?
                 UNION SELECT id FROM told_rows WHERE entry = ?"""
        _refresh(tables, _column(tables, sql, start, end, number))
        cameras = _column(tables, "SELECT id FROM cameras_rows ORDER BY first")
        for camera, time in product(cameras, (start, end)):
            _mend(tables, camera, datetime.fromisoformat(time))


@projects(ClockCameBack, ClockVindicated)
def _clock_judged(tables: Projector, event: Event[Any]) -> None:
    sql = """SELECT frame FROM standing_looks
             WHERE (frame IN (SELECT id FROM misdated_rows)) = (frame IN (SELECT id FROM glimpses_rows))"""
    _refresh(tables, _column(tables, sql))


@projects(FootageRedated)
def _redated(tables: Projector, event: Event[FootageRedated]) -> None:
    footage, by = event.payload.footage, timedelta(seconds=event.payload.seconds)
    sql = f'SELECT footage, number, start, "end" FROM spans_rows WHERE footage {_AMONG}'
    for file, number, *times in tables.execute(sql, footage):
        moved = (datetime.fromisoformat(time) + by for time in times)
        sql = 'UPDATE spans_rows SET start = ?, "end" = ? WHERE footage = ? AND number = ?'
        tables.execute(sql, *moved, file, number)
    frames = clock.frames_moved_with(tables, footage)
    for glimpse in glimpses(tables.execute, f"id {_AMONG} ORDER BY time, id", frames):
        _replace(tables, glimpse, glimpse, None)
    # Withdrawn hours may have shrunk, which frees the frames that were left in them.
    unplaced = "SELECT frame FROM standing_looks EXCEPT SELECT id FROM glimpses_rows"
    _refresh(tables, _column(tables, unplaced))
    sql = f"""SELECT camera, started_at FROM footage_rows WHERE id {_AMONG}
              UNION ALL SELECT camera, time FROM frames_rows WHERE id {_AMONG}"""
    for camera, start in tables.execute(sql, footage, footage):
        for back in (by, timedelta()):
            _mend(tables, camera, datetime.fromisoformat(start) - back)


def _refresh(tables: Projector, frames: Iterable[int]) -> None:
    for frame in sorted(set(frames)):
        rows = tables.execute(
            f"""SELECT f.time, iif(clip.duration, f.region, ''), l.id, l.found, l.detector IS NULL, f.camera
                FROM frames_rows f JOIN looks_rows l ON l.frame = f.id
                LEFT JOIN footage_rows clip ON clip.id = f.footage
                WHERE f.id = ? AND f.role != ? AND l.stands
                AND f.{clock.WELL_DATED} AND NOT {owner.IN_WITHDRAWN_HOURS}""",
            *(frame, SPARE),
        )
        new = next((GlimpseRow(frame, datetime.fromisoformat(time), *rest) for time, *rest in rows), None)
        old = next(iter(glimpses(tables.execute, "id = ?", frame)), None)
        if new != old and (place := new or old):
            _replace(tables, place, old, new)


def _replace(tables: Projector, place: GlimpseRow, old: GlimpseRow | None, new: GlimpseRow | None) -> None:
    Joiner(tables, place.camera, place.time, place.id).replace(old, new)
    tables.later(vote_again, (place.camera, place.time, place.id))


def _mend(tables: Projector, camera: str, time: datetime) -> None:
    """What comes after the last frame that was seen can change a visit's end, but not its frames."""
    ((latest,),) = tables.execute("SELECT max(time) FROM glimpses_rows WHERE camera = ?", camera)
    if latest and datetime.fromisoformat(latest) >= time:
        Joiner(tables, camera, time).mend()
    if latest and not tables.is_rebuilding:
        _sum_up_around(tables, camera, time)


def _sum_up_around(tables: Projector, camera: str, time: datetime) -> None:
    """The visits whose edges a change then may have moved. A rebuild needs none, as it sums up all at its end."""
    # No visit is held past a frame that shows a change, or across a long gap.
    sql = """SELECT id FROM visits_rows WHERE "end" >= coalesce((
                 SELECT max(time) FROM frames_rows WHERE time >= ?2 AND time < ?3 AND camera = ?1
                 AND role NOT IN (?6, 'before', 'end')), ?2)
             AND "end" <= ?5 AND +start <= ?4 AND camera = ?1"""
    times = (time + step for step in (-LONGEST_GAP, timedelta(), _A_LONG_CLIP, _A_LONG_VISIT))
    for visit in _column(tables, sql, camera, *times, SPARE):
        tables.later(sum_up, visit)


def _has_sight(tables: Projector) -> bool:
    return bool(tables.execute("SELECT 1 FROM glimpses_rows LIMIT 1"))


def _column(tables: Projector, sql: str, *parameters: Any) -> list[Any]:
    return [value for (value,) in tables.execute(sql, *parameters)]
