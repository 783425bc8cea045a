"""Picks visits by kind, subject and zone, and cuts each down to the time for which that was true."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby

from events.kinds import lineage
from events.log import Log
from events.projections.visits_timing import LONGEST_GAP, glimpses, held_until
from events.times import BEGINNING, END
from events.visits import Visit, Whereabouts, Zones, is_in, subjects_of, visits_between, zones_of

_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Wanted:
    start: datetime = BEGINNING
    end: datetime = END
    kind: str | None = None  # a broad one takes in the narrower
    subject: int | None = None
    zone: str | None = None
    as_of: datetime = END  # nothing later is known


def find_visits(log: Log, wanted: Wanted, zones: Zones) -> list[Visit]:
    """A hen that goes into the nest box three times, in one visit, gives three."""
    with log.snapshot():
        kinds = None if wanted.kind is None else [k for k in kinds_seen(log) if _is_a(k, wanted.kind)]
        visits = visits_between(log, wanted.start, min(wanted.end, wanted.as_of + _INSTANT), zones, kinds)
        known = (_as_of(visit, wanted.as_of, zones) for visit in visits)
        parts = (part for visit in known if visit for part in _parts(log, visit, wanted, zones))
        within = [part for part in parts if part.end >= wanted.start and part.start < wanted.end]
    return sorted(within, key=lambda visit: visit.start)


def kinds_seen(log: Log) -> list[str]:
    return [kind for (kind,) in log.tuples("SELECT DISTINCT kind FROM visits_rows ORDER BY kind")]


def _is_a(kind: str, wanted: str) -> bool:
    exact = lineage(" ".join(wanted.split()))[0]
    return any(exact in (each, f"{each}s", f"{each}es") or each == f"{exact}s" for each in lineage(kind))


def _as_of(visit: Visit, moment: datetime, zones: Zones) -> Visit | None:
    if visit.end <= moment:
        return visit
    course = [each for each in visit.course if each.time <= moment]
    is_seen = any(each.frame for each in course)
    return replace(_over(visit, course, zones), end=moment, went_to=None) if is_seen else None


def _over(visit: Visit, course: list[Whereabouts], zones: Zones) -> Visit:
    return replace(
        visit,
        course=course,
        count=max(len(each.members) for each in course),
        subjects=subjects_of(course),
        frames=[each.frame for each in course if each.frame],
        zones=zones_of(course, zones.get(visit.camera, {})),
    )


def _parts(log: Log, visit: Visit, wanted: Wanted, zones: Zones) -> Iterator[Visit]:
    if wanted.subject is None and wanted.zone is None:
        yield visit
        return
    # Among several, the path is of nobody in particular. It can show that a zone was entered, but no more.
    course = [each for each in visit.course if each.frame or visit.count == 1 or wanted.subject is None]
    for first, last in _runs(course, [_fitting(each, visit, wanted, zones) for each in course]):
        fitting = (_fitting(each, visit, wanted, zones) for each in course[first : last + 1])
        part = _over(visit, [each for each in fitting if each and each.members], zones)
        if first > 0:
            part = replace(part, start=course[first].time, came_from=None)
        if last + 1 < len(course):
            part = replace(part, end=min(_until(log, course[last]), course[last + 1].time), went_to=None)
        yield part


def _fitting(place: Whereabouts, visit: Visit, wanted: Wanted, zones: Zones) -> Whereabouts | None:
    """With only the members that are wanted. None if there is no telling, as when they have no names."""
    zone = zones.get(visit.camera, {}).get(wanted.zone or "")
    is_anywhere = wanted.zone is None or wanted.zone in place.entered
    there = [each for each in place.members if is_anywhere or (zone and is_in(each[0], zone))]
    sure = [each for each in there if wanted.subject in (None, each[1])]
    is_doubtful = any(subject is None for _, subject in there) or (not place.frame and visit.count > 1)
    return None if is_doubtful and not sure else replace(place, members=sure)


def _runs(course: list[Whereabouts], fitting: list[Whereabouts | None]) -> Iterator[tuple[int, int]]:
    """The first and last of each unbroken run. Doubt breaks one only if it lasts."""
    told = [(at, bool(each.members)) for at, each in enumerate(fitting) if each]
    for fits, run in groupby(told, lambda each: each[1]):
        if fits:
            first, *rest = (at for at, _ in run)
            last = first
            for at in rest:
                if at > last + 1 and course[at].time - course[last].time > LONGEST_GAP:
                    yield first, last
                    first = at
                last = at
            yield first, last


def _until(log: Log, place: Whereabouts) -> datetime:
    stills = glimpses(log.tuples, "id = ? AND region = ''", place.frame)
    return held_until(log.tuples, stills[0]) if stills else place.time
