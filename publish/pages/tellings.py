"""The same hours as different models told them."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from events.visits_words import listed
from publish.addresses import comparison_path, day_path, names_for, short_name
from publish.edition import Edition, Page, Telling
from publish.records import Card


class Choice(NamedTuple):
    name: str
    path: str


def writer_names(tellings: Sequence[Telling]) -> dict[str, str]:
    return names_for(model for telling in tellings for model in telling.contents.writers)


def _names(told: Sequence[tuple[Telling, Sequence[Card]]], among: Sequence[Telling]) -> list[str]:
    """Each goes by whoever wrote these entries, and by its branch too if another's are by the same."""
    known = writer_names(among)
    names = [
        listed(list(dict.fromkeys(_writer(card, known) for card in cards))) or short_name(telling.branch)
        for telling, cards in told
    ]
    return [
        f"{name} ({short_name(telling.branch)})"
        if any(name == other and cards != its for other, (_, its) in zip(names, told, strict=True))
        else name
        for name, (telling, cards) in zip(names, told, strict=True)
    ]


def _writer(card: Card, known: Mapping[str, str]) -> str:
    return "the owner" if card.by_owner else known[card.model] if card.model else "an earlier journal"


def teller_name(telling: Telling, cards: Sequence[Card], among: Sequence[Telling]) -> str:
    """A whole telling goes by its latest model."""
    told = [(telling, cards), *((other, other.own) for other in among if other is not telling)]
    latest = [
        (each, list(islice((card for card in reversed(own) if card.model and not card.by_owner), 1)))
        for each, own in told
    ]
    return _names(latest, among)[0]


def switch_for_entry(edition: Edition, card: Card) -> list[Choice]:
    """Empty unless there is a choice."""
    told = [
        (telling, [other])
        for telling in (edition.tellings if edition.others else ())
        if (other := telling.numbered(card.number)) and other.path.startswith(telling.shelf)
    ]
    if len(told) < 2:
        return []
    return [
        Choice(name, cards[0].path)
        for name, (_, cards) in zip(_names(told, edition.tellings), told, strict=True)
    ]


def _tellers_of(edition: Edition, day: date) -> list[tuple[Telling, list[Card]]]:
    told = [(telling, telling.on(day)) for telling in edition.tellings if day in telling.own_days]
    return told if len(told) > 1 else []


def switch_for_day(edition: Edition, day: date) -> list[Choice]:
    told = [
        (telling, [card for card in cards if card.path.startswith(telling.shelf)])
        for telling, cards in _tellers_of(edition, day)
    ]
    return [
        Choice(name, day_path(day, each.shelf))
        for name, (each, _) in zip(_names(told, edition.tellings), told, strict=True)
    ]


def comparisons(edition: Edition) -> Iterator[Page]:
    days = {day for telling in edition.others for day in telling.own_days}
    for day in sorted(days if edition.is_whole else days & edition.new_days):
        if not (told := _tellers_of(edition, day)):
            continue
        every = sorted((card for _, cards in told for card in cards), key=lambda card: card.time)
        rows = [
            [
                (card, telling.earlier(card, card.refers)) if (card := telling.numbered(number)) else None
                for telling, _ in told
            ]
            for number in dict.fromkeys(card.number for card in every)
        ]
        tellers = [telling for telling, _ in told]
        writers = [
            _names(
                [(each, cell[:1] if cell else ()) for each, cell in zip(tellers, row, strict=True)],
                edition.tellings,
            )
            for row in rows
        ]
        variables = {"day": day, "switch": switch_for_day(edition, day), "rows": rows, "writers": writers}
        yield Page(comparison_path(day), "compare.html", variables)
