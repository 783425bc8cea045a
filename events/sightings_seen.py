"""The sightings that detections amount to. They are facts that every branch shares, and need no description."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from math import inf
from typing import Any, Literal

from events.cameras import SOLE_CAMERA
from events.flock import Flock, first_lessons, flocks
from events.kinds import ANIMAL, BIRD, VEHICLE, stock_kind, words_for
from events.story import Story
from events.times import BEGINNING

_POSSIBLE = 0.15  # the least odds at which a box may be a subject
_ONE_OF_THEM = 0.75  # the least that those odds come to, for it to be one of them
_STRANGER = 0.5  # odds that come to less are of nobody who was taught
_UNCOUNTED = (ANIMAL, BIRD, VEHICLE)  # any two birds are not the two on the roster
_IN_STORY = "g.found AND g.time <= ? AND g.look <= ? AND g.id NOT IN (SELECT id FROM owners_sightings_rows)"
_AT_ONCE = 50


@dataclass(frozen=True)
class Sighting:
    frame: int
    time: datetime
    subjects: list[int]  # several when it is one of them
    sure: bool
    by: Literal["owner", "detector", "keeper"]
    camera: str = SOLE_CAMERA


@dataclass(frozen=True)
class _Head:
    kind: str
    named: int | None
    odds: dict[int, float]
    by: str
    look: int

    @property
    def may_be(self) -> frozenset[int]:
        if self.named is not None:
            return frozenset([self.named])
        possible = {subject: odds for subject, odds in self.odds.items() if odds >= _POSSIBLE}
        return frozenset(possible if sum(possible.values()) >= _ONE_OF_THEM else ())

    @property
    def is_familiar(self) -> bool:
        return self.named is not None or sum(self.odds.values()) >= _STRANGER


def all_there(guesses: Sequence[Collection[int]]) -> set[int]:
    """Given who each animal in a frame may be: two that are each Ink or Soot are Ink and Soot."""
    groups = [set(guess) for guess in guesses if guess]
    return {id for group in groups if 1 < len(group) <= sum(each <= group for each in groups) for id in group}


class SeenSightings:
    def __init__(self, story: Story) -> None:
        self._story, self._log = story, story.log

    def where(self, condition: str, *parameters: Any) -> Iterator[Sighting]:
        """The condition is on `g.id` and `g.time`, which are the frame's."""
        rows = self._log.tuples(
            f"""SELECT g.id, g.time, d.kind, n.subject, d.odds, d."by", d.look FROM glimpses_rows g
                CROSS JOIN detections_rows d ON d.look = g.look
                LEFT JOIN namings_rows n ON n.frame = g.id AND n.number = d.number
                WHERE {condition} AND {_IN_STORY} ORDER BY g.time, g.id""",
            *parameters,
            self._story.at,
            self._story.up_to,
        )
        for (frame, time), found in groupby(rows, lambda row: row[:2]):
            heads = [
                _Head(kind, named, {int(id): each for id, each in json.loads(odds).items()}, *source)
                for _, _, kind, named, odds, *source in found
            ]
            yield from self._in_frame(frame, datetime.fromisoformat(time), heads)

    def latest(self, subject: int, after: datetime = BEGINNING) -> datetime | None:
        """When the subject was last surely seen, if that was after the time given."""
        if not self._log.one("SELECT 1 FROM glimpses_rows LIMIT 1"):
            return None
        flock = next((each for each in reversed(self._flocks) if subject in each.members), None)
        kinds = words_for(flock.kind) if flock else []
        fewest = min((len(each.members) for each in self._flocks if subject in each.members), default=1)
        # The frames that could show it: it is named, or has odds in company, or enough of its kind are there.
        likely = """(EXISTS (SELECT 1 FROM namings_rows n WHERE n.frame = g.id AND n.subject = ?)
            OR g.found > 1 AND EXISTS (
                SELECT 1 FROM detections_rows d WHERE d.look = g.look AND json_extract(odds, ?) >= ?)
            OR g.found >= ? AND ? <= (SELECT count(*) FROM detections_rows d
                WHERE d.look = g.look AND lower(kind) IN (SELECT value FROM json_each(?))))"""
        given = subject, f'$."{subject}"', _POSSIBLE, fewest, fewest, kinds
        place, count = (self._story.at, self._story.up_to), 1
        while rows := self._log.tuples(
            f"""SELECT g.time, g.id FROM glimpses_rows g WHERE g.time > ? AND (g.time, g.id) < (?, ?)
                AND g.found AND {likely} ORDER BY g.time DESC, g.id DESC LIMIT ?""",
            *(after, *place, *given, count),
        ):
            found = self.where("g.id IN (SELECT value FROM json_each(?))", [id for _, id in rows])
            if times := [each.time for each in found if each.sure and subject in each.subjects]:
                return max(times)
            place, count = rows[-1], _AT_ONCE
        return None

    def _in_frame(self, frame: int, time: datetime, heads: list[_Head]) -> Iterator[Sighting]:
        by: Literal["owner", "detector"] = "owner" if heads[0].by == "owner" else "detector"
        sure = {head.named for head in heads if head.named is not None}
        sure |= all_there([head.may_be for head in heads])
        for flock in self._flocks:
            if flock.start <= time < flock.end and self._is_whole(flock, heads):
                sure |= flock.members
        yield from (Sighting(frame, time, [subject], True, by) for subject in sorted(sure))
        for unsure in dict.fromkeys(head.may_be - sure for head in heads):
            if unsure:
                yield Sighting(frame, time, sorted(unsure), False, by)

    def _is_whole(self, flock: Flock, heads: list[_Head]) -> bool:
        """A box that is like nobody who was taught can only be a member who was not."""
        if flock.kind in _UNCOUNTED or len(heads) < len(flock.members):
            return False
        kin = [head for head in heads if (stock_kind(head.kind) or head.kind.casefold()) == flock.kind]
        kin = [head for head in kin if head.named is None or head.named in flock.members]
        unfamiliar = [head for head in kin if not head.is_familiar and head.by in ("taught", "detector")]
        # One with no odds is either unclear or utterly unlike them, so it counts only in familiar company.
        strangers = sum(bool(head.odds) or len(unfamiliar) == len(kin) for head in unfamiliar)
        untaught = strangers and sum(self._taught.get(id, inf) > heads[0].look for id in flock.members)
        return len(kin) - strangers + min(strangers, untaught) >= len(flock.members)

    @cached_property
    def _flocks(self) -> list[Flock]:
        return list(flocks(self._story))

    @cached_property
    def _taught(self) -> dict[int, int]:
        return first_lessons(self._log)
