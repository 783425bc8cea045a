"""A day's visits, drawn and in words. Its size is bounded, however many there were."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

from events.kinds import PERSON, lineage
from events.people import is_a_person
from events.visits import Visit
from events.visits_words import listed, number, particulars, plural, roughly, who
from publish.passers import start_of_part
from publish.visits.days import VisitedDay
from publish.wording import Wording, count

_SLOTS, _HEIGHT = 96, 10  # of a lane's drawing
_LOWEST = 4
_ALL_ALIKE = 3  # bars are of one height unless some slot has more visits than this
_SPANS = (4, 8, 12, 16, 24)  # hours; each has whole ones for quarters
_MOST_KINDS, _MOST_NAMES, _MOST_ZONES = 6, 8, 3
_ALL_LISTED = 10  # up to this many visits have a line each
_LISTED_IN_AN_HOUR = 2


class Lane(NamedTuple):
    label: str
    words: str
    outline: str  # an SVG path
    is_named: bool = False  # of one subject, and not of a kind


class Line(NamedTuple):
    time: datetime
    words: str


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    hours: list[int]  # that part the drawing into quarters
    lines: list[Line]
    is_summed: bool
    width: int = _SLOTS
    height: int = _HEIGHT


def timeline_of(day: VisitedDay, wording: Wording, zone: ZoneInfo, views: Mapping[str, str]) -> Timeline:
    visits, recognised = day.record.visits, day.record.recognised
    passers = [_by_the_hour(visit, zone) for visit in day.record.passers]
    axis = _Axis.around([time for visit in [*visits, *passers] for time in (visit.start, visit.end)], zone)
    kinds = [
        (_opening(plural(kind)) + where, there)
        for kind, alike in _by_kind(visits).items()
        for where, there in _by_view(alike, views).items()
    ]
    most_lanes = _MOST_KINDS * (2 if views else 1)
    shown = kinds if len(kinds) <= most_lanes else kinds[: most_lanes - 1]
    groups = [(label, _summary(group, wording, zone), group) for label, group in shown]
    if rest := [visit for _, group in kinds[len(shown) :] for visit in group]:
        groups.append(("Others", _tally(rest, views), rest))
    for where, there in _by_view([each for each in passers if each.kind == PERSON], views).items():
        parts = [wording.clock(part) for part in sorted({start_of_part(each.start, zone) for each in there})]
        # One bar for each hour, so that the drawing does not count them either.
        hourly = list({(visit.start, visit.end): visit for visit in there}.values())
        groups.append((f"People{where}", f"{count(len(there), 'visit')} in the {listed(parts)}", hourly))
    loads = [axis.load((visit.start, visit.end) for visit in group) for *_, group in groups]
    most = max(max(load.values(), default=0) for load in loads)
    lanes = [
        Lane(label, words, _outline(load, most))
        for (label, words, _), load in zip(groups, loads, strict=True)
    ]
    for subject in [subject for subject in recognised if subject in day.names][:_MOST_NAMES]:
        times = recognised[subject]
        outline = _outline(axis.load((time, time) for time in times), most=1)
        words = f"recognised {_between(times[0], times[-1], wording)}"
        lanes.append(Lane(day.names[subject], words, outline, is_named=True))
    hours = list(range(axis.first, axis.first + axis.hours + 1, axis.hours // 4))
    lines = lines_of(visits, day.names, zone, views, day.record.passers)
    return Timeline(lanes, hours, lines, len(visits) > _ALL_LISTED)


def _by_the_hour(visit: Visit, zone: ZoneInfo) -> Visit:
    """The whole of the hour in which it began."""
    start = _hour_of(visit.start, zone)
    kind = PERSON if is_a_person(visit.kind) else visit.kind
    return replace(visit, kind=kind, start=start, end=start + timedelta(minutes=59, seconds=59))


def _lines_on(passers: Sequence[Visit], zone: ZoneInfo, views: Mapping[str, str]) -> Iterator[Line]:
    """One for each part of the day."""
    for part, run in groupby(passers, lambda visit: start_of_part(visit.start, zone)):
        for where, there in _by_view(list(run), views).items():
            led = [visit for visit in there if not is_a_person(visit.kind)]
            people = "Somebody was" if len(there) - len(led) <= 1 and there[0].count == 1 else "People were"
            kinds = [
                who(each[0], {}) if len(each) == 1 else plural(kind) for kind, each in _by_kind(led).items()
            ]
            company = f", with {listed(kinds)}" if led else ""
            yield Line(part, f"{people} seen{where}{company}.")


def lines_of(
    visits: Sequence[Visit],
    names: Mapping[int, str],
    zone: ZoneInfo,
    views: Mapping[str, str],
    passers: Sequence[Visit],
) -> list[Line]:
    """One for each visit. If there are many, a busy hour has one in all."""
    lines = list(_lines_on(passers, zone, views))
    for hour, run in groupby(visits, lambda visit: _hour_of(visit.start, zone)):
        within = list(run)
        if len(visits) > _ALL_LISTED and len(within) > _LISTED_IN_AN_HOUR:
            known = [names[each] for each in sorted({s for v in within for s in v.subjects} & names.keys())]
            among = f", with {listed(known)} among them" if known else ""
            lines.append(Line(hour, f"In this hour, {_tally(within, views)}{among}."))
            continue
        for visit in within:
            visitor = who(visit, names)
            visitor = visitor if names.keys() & set(visit.subjects) else _opening(visitor)
            lines.append(
                Line(visit.start, f"{', '.join([visitor + _where(visit, views), *particulars(visit)])}.")
            )
    return sorted(lines, key=lambda line: line.time)


@dataclass(frozen=True)
class _Axis:
    """By the clock on the wall, so that the hours stand where a reader expects them."""

    first: int
    hours: int
    zone: ZoneInfo

    @classmethod
    def around(cls, times: Sequence[datetime], zone: ZoneInfo) -> "_Axis":
        hours = [time.astimezone(zone).hour for time in times]
        needed = max(hours) + 1 - min(hours)
        span = next(each for each in _SPANS if each >= needed)
        return cls(max(0, min(min(hours) - (span - needed) // 2, 24 - span)), span, zone)

    def load(self, stretches: Iterable[tuple[datetime, datetime]]) -> Counter[int]:
        """How many of them touch each slot."""
        load = Counter[int]()
        for stretch in stretches:
            first, last = sorted(map(self._slot, stretch))  # the clocks may have gone back
            load.update(range(first, last + 1))
        return load

    def _slot(self, time: datetime) -> int:
        local = time.astimezone(self.zone)
        seconds = (local.hour - self.first) * 3600 + local.minute * 60 + local.second
        return seconds * _SLOTS // (self.hours * 3600)


def _outline(load: Counter[int], most: int) -> str:
    """A bar wherever there was a visit. On a busy day, it is taller where there were more."""

    def height_at(slot: int) -> int:
        share = (load[slot] - 1) / (most - 1) if most > _ALL_ALIKE else 1
        return load[slot] and _LOWEST + round((_HEIGHT - _LOWEST) * share)

    bars, left = [], 0
    for height, run in groupby(map(height_at, range(_SLOTS))):
        width = len(list(run))
        bars += [f"M{left} {_HEIGHT}v-{height}h{width}v{height}z"] * bool(height)
        left += width
    return "".join(bars)


def _by_kind(visits: Sequence[Visit]) -> dict[str, list[Visit]]:
    """The commonest first. Hens and chickens are one kind, under its commoner spelling."""
    groups: dict[str, list[Visit]] = {}
    for visit in visits:
        groups.setdefault(lineage(visit.kind)[0], []).append(visit)
    ordered = sorted(groups.values(), key=len, reverse=True)
    return {Counter(visit.kind for visit in group).most_common(1)[0][0]: group for group in ordered}


def _by_view(visits: Sequence[Visit], views: Mapping[str, str]) -> dict[str, list[Visit]]:
    groups: dict[str, list[Visit]] = {}
    for visit in visits:
        groups.setdefault(_where(visit, views), []).append(visit)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _where(visit: Visit, views: Mapping[str, str]) -> str:
    return f" in {views[visit.camera]}" if visit.camera in views else ""


def _summary(visits: Sequence[Visit], wording: Wording, zone: ZoneInfo) -> str:
    start, end = visits[0].start, max(visit.end for visit in visits)
    seconds, most = sum(visit.seconds for visit in visits), max(visit.count for visit in visits)
    parts = [f"{count(len(visits), 'visit')} {_between(start, end, wording)}"]
    if len(visits) > 1 and seconds >= 60:
        parts.append(f"{roughly(seconds)} in all")
    if most > 1:
        parts.append(f"up to {number(most)} at once")
    hours = Counter(_hour_of(visit.start, zone) for visit in visits).most_common(2)
    if len(visits) > _ALL_LISTED and len(hours) > 1 and hours[0][1] > hours[1][1]:
        parts.append(f"busiest from {wording.clock(hours[0][0])}")
    zones = Counter(zone for visit in visits for zone in visit.zones).most_common(_MOST_ZONES)
    places = [f"{f'{times:,} ' * (len(visits) > 1)}at the {zone}" for zone, times in zones]
    return ", ".join([*parts, *places])


def _tally(visits: Sequence[Visit], views: Mapping[str, str]) -> str:
    return "; ".join(_tally_of_kinds(there) + where for where, there in _by_view(visits, views).items())


def _tally_of_kinds(visits: Sequence[Visit]) -> str:
    """Such as "41 visits by cars and 1 by a fox". The same visitor may have come twice, so none are counted."""
    kinds = list(_by_kind(visits).items())
    parts = [
        (len(each), who(each[0], {}) if len(each) == 1 else plural(kind))
        for kind, each in kinds[:_MOST_KINDS]
    ]
    if rest := sum(len(each) for _, each in kinds[_MOST_KINDS:]):
        parts.append((rest, "others"))
    (times, first), *others = parts
    return listed([f"{count(times, 'visit')} by {first}", *(f"{n:,} by {kind}" for n, kind in others)])


def _between(start: datetime, end: datetime, wording: Wording) -> str:
    first, last = wording.clock(start), wording.clock(end)
    return f"at {first}" if first == last else f"between {first} and {last}"


def _hour_of(time: datetime, zone: ZoneInfo) -> datetime:
    local = time.astimezone(zone)
    return time - timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)


def _opening(words: str) -> str:
    return words[:1].upper() + words[1:]
