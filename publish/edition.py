"""What one build publishes, arranged for the pages to look things up in."""

from bisect import insort
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from events.story import Story
from publish.masthead import Masthead
from publish.records import Card


class Page(NamedTuple):
    """It is made again when the repr of its variables changes, so a template may draw on nothing else."""

    path: str
    template: str
    variables: Mapping[str, Any]


class Telling:
    """One branch's entries. Those that it shares with the live branch keep their addresses there."""

    def __init__(self, branch: str, shelf: str, cards: list[Card]) -> None:
        self.branch, self.shelf, self.cards = branch, shelf, cards
        self.own = [card for card in cards if card.path.startswith(shelf)]
        self.numbered = {card.number: card for card in cards}
        self.days = by_day(cards)
        self.own_days = by_day(self.own) if shelf else self.days

    def earlier(self, card: Card, numbers: Iterable[int]) -> dict[int, Card]:
        """Those of the numbers that name an earlier entry which still stands. Any other stays plain text."""
        found = self.numbered
        return {
            number: found[number] for number in numbers if number in found and found[number].time < card.time
        }


def by_day(cards: Iterable[Card]) -> dict[date, list[Card]]:
    days: dict[date, list[Card]] = {}
    for card in cards:
        days.setdefault(card.day, []).append(card)
    return days


@dataclass
class Edition:
    story: Story
    masthead: Masthead
    live: Telling
    others: Sequence[Telling]
    posts: Sequence[Card]  # the owner's
    next_due: datetime | None

    def __post_init__(self) -> None:
        self.stream = list(self.live.cards)
        for post in self.posts:
            insort(self.stream, post, key=lambda card: card.time)
        self.days = by_day(self.stream) if self.posts else self.live.days

    @property
    def tellings(self) -> list[Telling]:
        return [self.live, *self.others]
