"""Which visits readers may be told of. Withdrawn hours and frames are in no visit to begin with."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby

from events.beings import beings_in
from events.claims import causes_of
from events.folding import name_key
from events.frames import DESCRIPTION, Frames
from events.journal import STANDING
from events.kinds import stock_kind
from events.masks import Box
from events.projections.entries import ENTRIES
from events.story import Story
from events.times import Interval
from events.visits import Visit, Whereabouts, subjects_of, zones_of
from events.visits_vote import area, shared_area
from events.visits_within import placed_within
from publish.masthead import Masthead

_REJECTED = """SELECT start, "end" FROM withdrawn_entries w CROSS JOIN events e ON e.position = w.id
    CROSS JOIN held_rows h ON h.id = json_extract(e.payload, '$.number') AND h.position = w.id
    WHERE NOT removed AND w.id NOT IN (SELECT id FROM retired_entries_rows)"""
_IS_CORRECTED = "f.id IN (SELECT id FROM corrections_rows)"
_AMONG = "IN (SELECT value FROM json_each(?))"


class PublicVisits:
    """Some hours are guarded: all of them under approval, and else those of a rejected draft.

    In those, a frame is public only if the entry that stands for its time was drafted after it was seen.
    """

    def __init__(self, story: Story, masthead: Masthead, since: datetime) -> None:
        """It will be asked about nothing before `since`."""
        self._story, self._log, self._masthead, self._since = story, story.log, masthead, since

    def within(self, hours: Interval) -> list[Visit]:
        guarded = [hours] if self._masthead.approval else _parts_in(hours, self._rejected)
        told = self._told_in(hours) if guarded else []
        closed = [gap for each in guarded for gap in _gaps(each, [each for _, each in told])]
        visits = [
            visit
            for stretch in _gaps(hours, closed)
            for visit in placed_within(self._log, stretch, self._masthead.zones)
        ]
        unapproved = {frame for at, each in told for frame in self._seen_since(at, _parts_in(each, guarded))}
        parts = (part for visit in visits for part in self._parts(visit, unapproved))
        return sorted(
            (part for part in parts if not self._is_corrected_away(part)), key=lambda part: part.start
        )

    def among(self, visits: list[Visit], hours: Interval) -> list[Visit]:
        """Those of these hours' visits of which nothing is kept from readers."""
        if not (visits and (self._masthead.approval or self._masthead.masks or self._rejected)):
            return visits
        public = {(visit.id, visit.count, *visit.subjects, *visit.frames) for visit in self.within(hours)}
        return [
            visit for visit in visits if (visit.id, visit.count, *visit.subjects, *visit.frames) in public
        ]

    @cached_property
    def _rejected(self) -> list[Interval]:
        return [Interval.of_row(row) for row in self._log.query(_REJECTED)]

    @cached_property
    def _told(self) -> list[tuple[int, Interval]]:
        standing = f'"end" > ? AND start < "end" AND {STANDING}'
        rows = self._story.rows(
            ENTRIES, standing, self._since, columns='position, start, "end"', order='"end"'
        )
        return [(row["position"], Interval.of_row(row)) for row in rows]

    @cached_property
    def _longest(self) -> timedelta:
        return max((each.end - each.start for _, each in self._told), default=timedelta())

    def _told_in(self, hours: Interval) -> list[tuple[int, Interval]]:
        first, last = (
            bisect_right(self._told, time, key=lambda told: told[1].end)
            for time in (hours.start, hours.end + self._longest)
        )
        return self._told[first:last]

    def _seen_since(self, revision: int, stretches: list[Interval]) -> Iterator[int]:
        drafted = min([revision, *causes_of(self._log, [revision], "entry.held")])
        sql = """SELECT id FROM glimpses_rows g WHERE time >= ? AND time < ?
                 AND NOT EXISTS (SELECT 1 FROM looks_rows l WHERE l.frame = g.id AND l.id < ?)"""
        for each in stretches:
            yield from (frame for (frame,) in self._log.tuples(sql, each.start, each.end, drafted))

    def _parts(self, visit: Visit, unapproved: set[int]) -> Iterator[Visit]:
        """What is left of it without those frames, and without whatever lies under today's masks."""
        course = [
            replace(place, members=[each for each in place.members if not self._is_masked(each[0], visit)])
            for place in visit.course
        ]
        places = (place for place in course if place.members or place.frame)
        for is_public, run in groupby(places, lambda at: bool(at.members) and at.frame not in unapproved):
            kept = list(run)
            if is_public and any(place.frame for place in kept):
                part = self._over(visit, kept)
                if kept[0] is not course[0]:
                    part = replace(part, start=kept[0].time, came_from=None)
                yield part if kept[-1] is course[-1] else replace(part, end=kept[-1].time, went_to=None)

    def _over(self, visit: Visit, course: list[Whereabouts]) -> Visit:
        return replace(
            visit,
            course=course,
            count=max(len(place.members) for place in course),
            subjects=subjects_of(course),
            frames=[place.frame for place in course if place.frame],
            zones=zones_of(course, self._masthead.zones.get(visit.camera, {})),
        )

    def _is_masked(self, box: Box | None, visit: Visit) -> bool:
        masks = self._masthead.masks.of(visit.camera)
        return box is not None and 0 < sum(shared_area(box, mask) for mask in masks) >= area(box) / 2

    def _is_corrected_away(self, visit: Visit) -> bool:
        """The owner has rewritten every description of it, and left it out of them all."""
        if not self._log.one(f"SELECT 1 FROM corrections_rows WHERE id {_AMONG}", visit.frames):
            return False
        columns = f"{DESCRIPTION} AS text, {_IS_CORRECTED} AS corrected, description_id"
        rows = Frames(self._log).numbered(visit.frames).rows(columns)
        return not any(
            self._speaks_of(row["text"], visit) if row["corrected"] else row["description_id"] for row in rows
        )

    def _speaks_of(self, text: str, visit: Visit) -> bool:
        sql = f"SELECT name FROM profiles WHERE name != '' AND subject {_AMONG}"
        words = [name for (name,) in self._log.tuples(sql, visit.subjects)]
        words += [] if stock_kind(visit.kind) else [visit.kind]  # a taught kind, such as an egg
        return any(name_key(word) in name_key(text) for word in words) or any(
            being.may_be(visit.kind) and not being.is_denied for being in beings_in(text)
        )


def _parts_in(hours: Interval, others: list[Interval]) -> list[Interval]:
    return [
        Interval(max(hours.start, each.start), min(hours.end, each.end))
        for each in others
        if each.start < hours.end and hours.start < each.end
    ]


def _gaps(hours: Interval, taken: list[Interval]) -> Iterator[Interval]:
    start = hours.start
    for each in [*sorted(_parts_in(hours, taken)), Interval(hours.end, hours.end)]:
        if start < each.start:
            yield Interval(start, each.start)
        start = max(start, each.end)
