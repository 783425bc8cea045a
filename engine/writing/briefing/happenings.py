"""An interval's visits, cut to its hours and gathered by who came."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from engine.diary.calls.fitting import clip
from engine.memory.views import ONE_VIEW, Views
from engine.writing.briefing.sittings import sittings_among
from engine.writing.briefing.strangers import with_strangers_apart
from events.frames import Frames
from events.frigate import zones_by_frame
from events.kinds import lineage
from events.log import Log
from events.payloads.footage import SPARE
from events.times import Interval
from events.visits import Visit, Zones
from events.visits_wanted import Wanted, find_visits
from events.visits_words import way, who

_INSTANT = timedelta(microseconds=1)
A_CROWD = 4  # of so many, the detector usually misses some
_AT_AN_EDGE = timedelta(seconds=1.5)
_A_STAY = 120  # seconds; in a shorter visit, a zone is only passed through
_MOST_NAMED, _LONGEST_NAME = 6, 40


@dataclass(frozen=True)
class Happening:
    visit: Visit  # no more of it than falls in the interval
    names: tuple[str, ...]
    who: str
    was_there: bool = False  # when the interval began
    is_still_there: bool = False
    came_unseen: bool = False  # a clip began with it in view
    is_of_stills: bool = False  # so its edges are only the first and last picture in which it was found
    zone: str = ""  # if it is the part of another happening that was spent there
    view: str = ""  # what its camera looks at, if there are several
    kept_to: str = ""  # a zone in which one visitor spent all of it

    @property
    def way(self) -> str:
        return way(self.visit)


@dataclass(frozen=True)
class Company:
    """One subject's happenings on one camera, or those of one kind that have no single name."""

    kind: str
    name: str
    happenings: list[Happening]

    @property
    def view(self) -> str:
        return self.happenings[0].view

    @property
    def camera(self) -> str:
        return self.happenings[0].visit.camera

    @property
    def seconds(self) -> float:
        return sum(each.visit.seconds for each in self.happenings)

    @property
    def is_of_stills(self) -> bool:
        return all(each.is_of_stills for each in self.happenings)

    @property
    def most_at_once(self) -> int:
        return max(each.visit.count for each in self.happenings)

    @property
    def most_told(self) -> int:
        """One still among several may be a miscount."""
        counts = sorted(len(each.members) for one in self.happenings for each in one.visit.course)
        return counts[-2:][0] if counts and self.is_of_stills else self.most_at_once


def happenings_in(
    log: Log,
    interval: Interval,
    names: Mapping[int, str],
    zones: Zones,
    views: Views = ONE_VIEW,
    flocks: Mapping[str, int] | None = None,
) -> list[Happening]:
    """Earliest first. Nothing after the interval is known. `flocks` has how many of each kind are on the roster."""
    wanted = Wanted(interval.start, interval.end, as_of=interval.end - _INSTANT)
    within: dict[str, list[int]] = {}  # by camera
    for row in Frames(log).between(interval.start, interval.end).rows("id, camera, role"):
        if row["role"] != SPARE:
            within.setdefault(row["camera"], []).append(row["id"])
    frames = {frame for own in within.values() for frame in own}

    def happening(visit: Visit, zone: str = "") -> Happening:
        subjects = [each for each in visit.subjects if each in names][:_MOST_NAMED]
        named = {each: clip(names[each], _LONGEST_NAME) for each in subjects}
        was_there = visit.start < interval.start
        cut = replace(
            visit,
            start=max(visit.start, interval.start),
            came_from=None if was_there else visit.came_from,
            frames=[frame for frame in visit.frames if frame in frames],
        )
        clips = clips_of(visit)
        is_at_the_end = (
            clips.end - visit.end < _AT_AN_EDGE if clips else within[visit.camera][-1] in visit.frames
        )
        is_still_there = not visit.went_to and (is_at_the_end or interval.end - visit.end < _AT_AN_EDGE)
        came_unseen = bool(clips and not visit.came_from and visit.start - clips.start < _AT_AN_EDGE)
        called = "at least " * (visit.count >= A_CROWD and not named) + who(visit, named)
        edges = was_there, is_still_there, came_unseen, not (clips or zones_by_frame(log, visit.frames))
        return Happening(cut, tuple(named.values()), called, *edges, zone, views.get(visit.camera, ""))

    def clips_of(visit: Visit) -> Interval | None:
        """From the start of its first clip to the end of its last. Stills have no such edges."""
        ids = [
            row["footage"]
            for row in Frames(log).numbered(visit.frames[:1] + visit.frames[-1:]).rows("footage")
        ]
        sql = "SELECT started_at, duration FROM footage WHERE duration AND id IN (SELECT value FROM json_each(?))"
        spans = sorted((datetime.fromisoformat(start), length) for start, length in log.tuples(sql, ids))
        return Interval(spans[0][0], spans[-1][0] + timedelta(seconds=spans[-1][1])) if spans else None

    def visits(wanted: Wanted) -> list[Visit]:
        found = (_since(visit, interval.start, frames) for visit in find_visits(log, wanted, zones))
        return [visit for visit in found if visit]

    found: list[Happening] = []
    everyone = visits(wanted)
    for visit in (
        part
        for camera, own in within.items()
        for sitting in sittings_among([each for each in everyone if each.camera == camera], own)
        for part in with_strangers_apart(log, sitting, (flocks or {}).get(lineage(sitting.kind)[0], 0))
    ):
        hours = replace(wanted, start=max(visit.start, interval.start), end=visit.end + _INSTANT)
        if visit.count == 1 < len(visit.subjects):  # they took each other's place, and were never together
            turns = (part for subject in visit.subjects for part in visits(replace(hours, subject=subject)))
            wholes = [happening(turn) for turn in turns if turn.id == visit.id]
        else:
            wholes = [happening(visit)]
        stays = [
            happening(part, zone)
            for zone in (visit.zones if visit.seconds >= _A_STAY else [])
            for part in visits(replace(hours, zone=zone))
            if part.id == visit.id
        ]
        found += [replace(whole, kept_to=_kept_to(whole, stays)) for whole in wholes]
        found += [
            stay
            for stay in stays
            if stay.visit.count < visit.count or _is_shorter(stay.visit, visit, interval.start)
        ]
    return sorted(found, key=lambda each: each.visit.start)


def _is_shorter(stay: Visit, visit: Visit, start: datetime) -> bool:
    return stay.end < visit.end or stay.start > max(visit.start, start)


def _kept_to(whole: Happening, stays: list[Happening]) -> str:
    """Of several visitors, a stay shows only that one of them was there."""
    throughout = (each.zone for each in stays if not _is_shorter(each.visit, whole.visit, whole.visit.start))
    return next(throughout, "") if whole.visit.count == 1 else ""


def _since(visit: Visit, start: datetime, frames: set[int]) -> Visit | None:
    """Who was there before the interval may have gone by then."""
    course = [each for each in visit.course if each.frame in frames]
    if not course or visit.start >= start:
        return visit if course else None
    subjects = {subject for each in course for _, subject in each.members if subject is not None}
    return replace(visit, count=max(len(each.members) for each in course), subjects=sorted(subjects))


def companies_of(happenings: list[Happening]) -> list[Company]:
    """In the order that they first came."""
    groups: dict[tuple[str, str, str], list[Happening]] = {}
    for each in happenings:
        if not each.zone:
            name = each.names[0] if len(each.names) == each.visit.count == 1 else ""
            groups.setdefault((each.visit.kind, name, each.visit.camera), []).append(each)
    return [Company(kind, name, group) for (kind, name, _), group in groups.items()]
