"""Gathers Frigate's objects into visits. Those of a kind are one visit if they were in view together."""

from datetime import datetime, timedelta

from events.event import Event
from events.payloads.detections import FrameSeen, LessonsWithdrawn, LessonTaught
from events.payloads.frigate import FrigateTracked
from events.projection import Projector, projects
from events.projections import visits  # noqa: F401  Its handlers run first.
from events.projections.frigate_tracks import object_key
from events.projections.visits_joining import Joiner
from events.projections.visits_timing import is_withdrawn_between

_REFOUND = timedelta(seconds=2)  # Frigate loses sight of a thing, and then tracks it under a new id


@projects(FrigateTracked)
def _tracked(tables: Projector, event: Event[FrigateTracked]) -> None:
    _gather(tables, object_key(event.payload.camera, event.payload.object))


@projects(FrameSeen)
def _seen(tables: Projector, event: Event[FrameSeen]) -> None:
    _looked_at(tables, [event.payload.frame])


@projects(LessonTaught)
def _taught(tables: Projector, event: Event[LessonTaught]) -> None:
    sql = "SELECT frame FROM lessons_rows WHERE frame = ? OR (replaced AND image = ?)"
    _looked_at(tables, [frame for (frame,) in tables.execute(sql, event.payload.frame, event.payload.image)])


@projects(LessonsWithdrawn)
def _taken_back(tables: Projector, event: Event[LessonsWithdrawn]) -> None:
    sql = "SELECT frame FROM lessons_rows WHERE id IN (SELECT value FROM json_each(?))"
    _looked_at(tables, [frame for (frame,) in tables.execute(sql, event.payload.lessons)])


def _looked_at(tables: Projector, frames: list[int]) -> None:
    for frame in frames:
        for (key,) in tables.execute("SELECT object FROM frigate_frames_rows WHERE id = ?", frame):
            # A region of its own, so that another object's name has no vote on this one's.
            tables.execute("UPDATE glimpses_rows SET region = ? WHERE id = ?", key, frame)
            _gather(tables, key)


def _gather(tables: Projector, key: str) -> None:
    ((camera, *times),) = tables.execute(
        'SELECT camera, start, "end" FROM frigate_objects_rows WHERE id = ?', key
    )
    start, end = map(datetime.fromisoformat, times)
    parts = tables.execute(
        """SELECT o.id = ?, p.visit, p.time FROM frigate_objects_rows o
           CROSS JOIN frigate_frames_rows f ON f.object = o.id CROSS JOIN visit_parts_rows p ON p.frame = f.id
           WHERE o.camera = ? AND o."end" >= ? AND o.start <= ? ORDER BY p.time, p.frame, p.number""",
        *(key, camera, start - _REFOUND, end + _REFOUND),
    )
    times_of = {visit: datetime.fromisoformat(time) for _, visit, time in parts}
    if own := sorted({visit for is_own, visit, _ in parts if is_own}):
        _Gatherer(tables, camera, start).gather(own, times_of)


class _Gatherer(Joiner):
    def gather(self, own: list[int], near: dict[int, datetime]) -> None:
        """`near` has the object's own visits and those beside them, each with the time of a frame."""
        for visit in own:
            for other in near:
                is_fit = (
                    other != visit
                    and self._tally(visit)
                    and self._tally(other)
                    and self._may_join(visit, other)
                )
                if is_fit and not is_withdrawn_between(self._query, *sorted((near[visit], near[other]))):
                    self._merge(visit, other)
                    visit = visit if self._tally(visit) else other
        self._save({*own, *self._tallies})
