"""What the site's words and times may tell of people, in a diary that keeps them private."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from events.detections import detections_in
from events.journal import Entry, Frame
from events.kinds import lineage
from events.log import Log
from events.people import is_a_person, people_told_of, tells_of_people
from events.threads_words import hints_at_people, impersonal_things_in
from events.times import Interval
from events.visits import Visit
from events.visits_words import listed

PARTS_OF_THE_DAY = {0: "early hours", 5: "morning", 12: "afternoon", 17: "evening", 22: "late evening"}
_AN_HOUR = timedelta(hours=1)
_GO_WITH_PEOPLE = ("dog", "horse", "bicycle", "motorcycle")


class Coarse(datetime):
    """It sorts as the moment that it is, but readers get only its part of the day, and programs its hour."""

    @classmethod
    def of(cls, time: datetime) -> "Coarse":
        return cls.fromisoformat(time.isoformat())


@dataclass(frozen=True)
class People:
    """Those of one entry."""

    spared: Mapping[int, Frame] = field(default_factory=dict)  # the frames that show any, as readers get them
    stays: Sequence[Interval] = ()
    are_there: bool = False

    def were_near(self, time: datetime) -> bool:
        """The frames on either side would tell when somebody passed between them."""
        return any(stay.start - _AN_HOUR < time < stay.end + _AN_HOUR for stay in self.stays)


def people_in(log: Log, entry: Entry, frames: Sequence[Frame], visits: Sequence[Visit]) -> People:
    spared = {frame.id: frame for frame in _spared(log, [*frames, *filter(None, [entry.photo])])}
    stays = [Interval(frame.time, frame.time) for frame in frames if frame.id in spared]
    stays += [Interval(visit.start, visit.end) for visit in visits if is_a_person(visit.kind)]
    # An imported entry has only its words to go by.
    return People(spared, stays, bool(stays) or (not entry.model and tells_of_people(entry.text)))


def start_of_hour(time: datetime, zone: ZoneInfo) -> datetime:
    return time.astimezone(zone).replace(minute=0, second=0, microsecond=0)


def start_of_part(time: datetime, zone: ZoneInfo) -> Coarse:
    local = start_of_hour(time, zone)
    first = max(hour for hour in PARTS_OF_THE_DAY if hour <= local.hour)
    return Coarse.of(local.replace(hour=first, fold=0).astimezone(UTC))


def passers_among(visits: Sequence[Visit]) -> list[Visit]:
    """People's visits, and those of whatever they led or rode, which would time them as well."""
    kinds = set(filter(is_a_person, {visit.kind for visit in visits}))
    frames = {frame for visit in visits if visit.kind in kinds for frame in visit.frames}
    return [
        visit
        for visit in visits
        if visit.kind in kinds
        or (lineage(visit.kind)[0] in _GO_WITH_PEOPLE and not frames.isdisjoint(visit.frames))
    ]


def _spared(log: Log, frames: Sequence[Frame]) -> Iterator[Frame]:
    """Those that show somebody. None of the description is kept, as any sentence of it may go on about them."""
    found = detections_in(log, [frame.id for frame in frames])
    for frame in frames:
        said = frame.description
        is_sure = people_told_of(said) or any(is_a_person(each.kind) for each in found.get(frame.id, ()))
        if is_sure or hints_at_people(said):
            words = "Somebody was seen." if is_sure else "Somebody may have been seen."
            if others := impersonal_things_in(said):
                words += f" There was also {listed(others)}."
            yield replace(frame, description=words, corrected=False)
