"""Reads visits. Zones are applied as they are read, so one that is drawn today holds for the past too."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import groupby, pairwise

from events.frigate import company_of, zones_by_frame
from events.log import Log, Row
from events.masks import Box
from events.projections.visits_timing import path_of
from events.times import BEGINNING, END, Interval, stamp
from events.visits_vote import area, shared_area

Zones = Mapping[str, Mapping[str, Box]]  # by camera, and then by name

_ONE_STRIDE = timedelta(seconds=2.1)  # the scanner's samples are no further apart


@dataclass(frozen=True)
class Whereabouts:
    """Where a visit's members were at one time: by a frame, or by the scanner's path between frames."""

    time: datetime
    frame: int | None
    members: list[tuple[Box | None, int | None]]  # each with its subject
    entered: Sequence[str] = ()  # Frigate's zones, of which only the names are known


@dataclass(frozen=True)
class Visit:
    id: int  # it may change when the visit's frames do
    camera: str
    start: datetime
    end: datetime
    kind: str
    count: int  # the most at once
    subjects: list[int]
    frames: list[int]
    came_from: str | None  # a zone; or left, right, top or bottom of the picture; or unknown
    went_to: str | None
    zones: list[str]
    course: list[Whereabouts] = field(default_factory=list, repr=False, compare=False)

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


def visits_between(
    log: Log,
    start: datetime = BEGINNING,
    end: datetime = END,
    zones: Zones | None = None,
    kinds: list[str] | None = None,
    last: int | None = None,
) -> list[Visit]:
    """Those with any part from `start` up to, but not including, `end`. Earliest first."""
    sql = """SELECT * FROM visits_rows WHERE "end" >= ?1 AND +start < ?2
             AND (?3 IS NULL OR kind IN (SELECT value FROM json_each(?3))) ORDER BY +start, id"""
    with log.snapshot():
        rows = log.query(sql, start, end, kinds)
        return [_visit(log, row, zones or {}) for row in rows[-(last or 0) :]]


def placed(log: Log, visit: Visit, zones: Zones) -> Visit:
    """With its zones and the scanner's path, for a visit that was read without them. It may have been cut short."""
    return _visit(log, vars(visit) | {"start": stamp(visit.start), "end": stamp(visit.end)}, zones)


def visits_showing(log: Log, frames: Iterable[int], zones: Zones) -> list[Visit]:
    """Those that any of these frames belongs to. Earliest first."""
    sql = """SELECT * FROM visits_rows WHERE id IN (
                 SELECT visit FROM visit_parts_rows WHERE frame IN (SELECT value FROM json_each(?)))
             ORDER BY +start, id"""
    with log.snapshot():
        return [_visit(log, row, zones) for row in log.query(sql, list(frames))]


def has_visits(log: Log, up_to: datetime = END) -> bool:
    return bool(log.one("SELECT 1 FROM visits_rows WHERE start <= ? LIMIT 1", up_to))


def named_in(log: Log, frames: Iterable[int]) -> dict[int, list[int | None]]:
    """A subject or None for each standing detection, as `detections_in` orders them, after the vote."""
    named: dict[int, list[int | None]] = {}
    for frame, number, subject in log.tuples(
        """SELECT l.frame, d.number, n.subject FROM standing_looks l LEFT JOIN detections_rows d ON d.look = l.id
           LEFT JOIN namings_rows n ON n.frame = l.frame AND n.number = d.number
           WHERE l.frame IN (SELECT value FROM json_each(?)) ORDER BY l.frame, d.number""",
        list(frames),
    ):
        named.setdefault(frame, []).extend([] if number is None else [subject])
    return named


def is_in(box: Box | None, zone: Box) -> bool:
    """Half of the box is in the zone, or it covers half of a zone that is smaller."""
    return box is not None and 0 < shared_area(box, zone) >= min(area(box), area(zone)) / 2


def zones_of(course: Iterable[Whereabouts], zones: Mapping[str, Box]) -> list[str]:
    """In the order that they were entered."""
    names: list[str] = []
    for each in course:
        names += each.entered
        names += (name for box, _ in each.members for name, zone in zones.items() if is_in(box, zone))
    return list(dict.fromkeys(names))


def subjects_of(course: Iterable[Whereabouts]) -> list[int]:
    return sorted({subject for each in course for _, subject in each.members if subject is not None})


def _visit(log: Log, row: Row, by_camera: Zones) -> Visit:
    hours, zones = Interval.of_row(row), by_camera.get(row["camera"], {})
    course = _course(log, row, hours)

    def way(side: str | None, end: Whereabouts) -> str | None:
        """A zone by the edge, such as a gate, says more than the edge does."""
        drawn = zones_of([replace(end, entered=())], zones)
        return next(iter(drawn), side) if len(end.members) == 1 and side else side

    return Visit(
        **{name: row[name] for name in ("id", "camera", "kind", "count")},
        **vars(hours),
        subjects=subjects_of(course),
        frames=[each.frame for each in course if each.frame is not None],
        came_from=way(row["came_from"], course[0]),
        went_to=way(row["went_to"], course[-1]),
        zones=zones_of(course, zones),
        course=course,
    )


def _course(log: Log, row: Row, hours: Interval) -> list[Whereabouts]:
    parts = log.tuples(
        """SELECT p.time, p.frame, region, found, box, subject FROM visit_parts_rows p
           JOIN glimpses_rows g ON g.id = p.frame LEFT JOIN namings_rows USING (frame, number)
           WHERE visit = ? AND p.time BETWEEN ? AND ? ORDER BY p.time, p.frame""",
        *(row["id"], hours.start, hours.end),
    )
    course, shared = [], {""}
    regions: dict[str, set[int | None]] = {}
    for (time, frame, region, found), rows in groupby(parts, lambda part: part[:4]):
        members = [(json.loads(box or "null"), subject) for *_, box, subject in rows]
        course.append(Whereabouts(datetime.fromisoformat(time), frame, members))
        regions.setdefault(region, set()).update(subject for _, subject in members)
        if len(members) < found:
            shared.add(region)
    course = _with_frigates(log, course)
    # The path is of the largest mover, so it is this visit's only where nothing else was seen.
    for region in regions.keys() - shared:
        subject = regions[region].pop() if len(regions[region]) == 1 else None
        path = _filled_in(path_of(log.tuples, region, hours))
        course += [Whereabouts(time, None, [(box, subject)]) for time, box in path]
    return sorted(course, key=lambda each: (each.time, each.frame or 0))


def _with_frigates(log: Log, course: list[Whereabouts]) -> list[Whereabouts]:
    """A look of Frigate's is of one object. Those that were there with it are counted in, with no names."""
    places = {each.frame: each for each in course if each.frame}
    if not (entered := zones_by_frame(log, places)):
        return course
    for frame, others in company_of(log, entered).items():
        own = places[frame].members
        more = [(places[other].members[0][0], None) for other in others[len(own) - 1 :]]
        places[frame] = replace(places[frame], members=[*own, *more], entered=entered[frame])
    return list(places.values())


def _filled_in(path: list[tuple[datetime, Box]]) -> list[tuple[datetime, Box]]:
    """With the halfway points, since a walker can cross a whole zone between two samples."""
    return path + [
        (
            then + (now - then) / 2,
            ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2, (a[3] + b[3]) / 2),
        )
        for (then, a), (now, b) in pairwise(path)
        if now - then <= _ONE_STRIDE
    ]
