"""One branch's entries, and all that pages look them up by, so that a build need read few of their cards."""

from datetime import date

from pydantic import BaseModel, ConfigDict

from events.threads import Census
from publish.records import Card


class Contents(BaseModel):
    """Entries are named by their places in time order, from 0, and every list of places is in that order."""

    model_config = ConfigDict(defer_build=True)

    positions: list[int] = []
    numbers: list[int] = []
    inherited: set[int] = set()  # from the live branch, where they keep their addresses
    days: dict[date, list[int]] = {}
    unpictured: set[int] = set()
    digests: list[int] = []
    referring: dict[int, list[int]] = {}  # by the number referred to
    citing: dict[date, list[int]] = {}  # by the day of a frame that is cited
    census: Census = Census()
    former_census: Census = Census()  # of the threads that earlier releases made
    sighted: dict[int, list[int]] = {}  # by subject
    surely_sighted: dict[int, list[int]] = {}
    writers: dict[str, int] = {}  # each one's count of entries, the latest to write last; "" for imports
    describers: set[str] = set()
    credits: set[tuple[str, str, str]] = set()

    def add(self, position: int, card: Card, *, inherited: bool = False) -> None:
        place, writer = len(self.positions), card.model or ""
        self.positions.append(position)
        self.numbers.append(card.number)
        self.days.setdefault(card.day, []).append(place)
        if inherited:
            self.inherited.add(place)
        if not card.photo:
            self.unpictured.add(place)
        if card.trigger == "digest":
            self.digests.append(place)
        for number in card.refers:
            self.referring.setdefault(number, []).append(place)
        for day in card.cited_days:
            self.citing.setdefault(day, []).append(place)
        if card.things is not None:
            self.census.add(place, card.things)
            self.former_census.add(place, card.former_things or {})
        for subject in {subject for subject, *_ in card.seen}:
            self.sighted.setdefault(subject, []).append(place)
        for subject in {subject for subject, _, sure, *_ in card.seen if sure}:
            self.surely_sighted.setdefault(subject, []).append(place)
        if not card.by_owner:
            self.writers[writer] = self.writers.pop(writer, 0) + 1
        self.describers.update(card.describers)
        self.credits.update((what, name, address) for what, name, address in card.credits)
