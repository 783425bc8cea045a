"""The page of each entry, the lists of them, and the addresses that earlier live branches published."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime

from events.journal import STANDING
from events.projections.entries import ENTRIES
from events.story import Story, once_live
from events.times import BEGINNING
from publish.addresses import FRONT, entry_path
from publish.edition import Cards, Edition, Page, Telling
from publish.pages.paging import leaves
from publish.pages.tellings import switch_for_entry, teller_name
from publish.records import Card

PER_PAGE = 9
_MOST_BACKLINKS = 20


def entry_pages(edition: Edition, subjects: dict[int, tuple[str, str]]) -> Iterator[Page]:
    """`subjects` has each subject's name and address, by its id."""
    stream = edition.stream
    in_stream = {place: at for at, place in enumerate(stream.places)} if edition.posts else {}
    for telling in edition.tellings:
        cards = telling.cards
        for at in _places_due(telling, edition.visited_anew):
            card = cards[at]
            seen = {subject for subject, _, sure, *_ in card.seen if sure and not telling.shelf}
            referring = telling.at(telling.contents.referring.get(card.number, ()))
            later = referring[bisect_right(referring, card.time, key=_time) :]
            variables = {
                "entry": edition.with_visits(card),
                "shelf": telling.shelf,
                "earlier": telling.earlier(card, (*card.refers, *card.cites)),
                "referring": later[-_MOST_BACKLINKS:],
                **(_beside(cards, at) if telling.shelf else _beside(stream, in_stream.get(at, at))),
                "switch": switch_for_entry(edition, card),
                "subjects": [subjects[subject] for subject in sorted(seen & subjects.keys())],
            }
            yield Page(card.path, "entry.html", variables)
    for at in (at for place, at in in_stream.items() if place < 0):
        yield Page(stream[at].path, "post.html", {"entry": stream[at], **_beside(stream, at)})


def _beside(cards: Cards, at: int) -> dict[str, Card | None]:
    return {"previous": cards[at - 1] if at else None, "next": cards[at + 1] if at + 1 < len(cards) else None}


def _places_due(telling: Telling, visited_anew: set[date]) -> list[int]:
    """Those of the new entries, the one before them, those that they refer to, and those whose evidence is new."""
    cards = telling.cards
    places = {telling.places.get(number) for card in telling.own.new for number in card.refers}
    places.update(place for day in visited_anew for place in telling.contents.citing.get(day, ()))
    places.update(range(max(0, cards.built - 1), len(cards)))
    return sorted(place for place in places - telling.contents.inherited if place is not None)


def _time(card: Card) -> datetime:
    return card.time


def redirects(edition: Edition) -> Iterator[Page]:
    """Each leads to the next entry in time, so a new entry changes only those that follow the last."""
    story, cards = edition.story, edition.live.cards
    since = BEGINNING if edition.is_whole else cards[cards.built - 1].time
    for branch in sorted(once_live(story.log) - {story.branch}):
        former = Story(story.log, branch, even_if_dropped=True)
        for row in former.rows(ENTRIES, f"story_time >= ? AND {STANDING}", since, columns="id, story_time"):
            if row["id"] not in edition.live.places and not story.row(ENTRIES, row["id"]):
                after = bisect_left(cards, datetime.fromisoformat(row["story_time"]), key=_time)
                target = cards[min(after, len(cards) - 1)].path if cards else FRONT
                yield Page(entry_path(row["id"]), "moved.html", {"target": target})


def lists(edition: Edition) -> Iterator[Page]:
    """The front page comes last."""
    for telling in edition.others:
        words = {
            "heading": f"As told by {teller_name(telling, telling.own, edition.tellings)}",
            "blurb": "Another telling of the same camera's days.",
        }
        for leaf in leaves(telling.own, telling.shelf, PER_PAGE):
            yield Page(leaf.path, "list.html", leaf.variables() | words)
    words = {"heading": "Weekly digests", "blurb": "Each week, looked back on."}
    digests = edition.live.at(edition.live.contents.digests)
    for leaf in leaves(digests, "digests/", PER_PAGE) if digests else ():
        yield Page(leaf.path, "list.html", leaf.variables() | words)
    for leaf in leaves(edition.stream, "", PER_PAGE):
        if leaf.newer:
            yield Page(leaf.path, "list.html", leaf.variables() | {"heading": "Earlier entries", "blurb": ""})
        else:
            lead = next(iter(leaf.cards), None)
            visits = edition.visited[max(edition.visited)] if edition.visited else None
            front = {
                "entries": [*map(edition.with_visits, leaf.cards[:1]), *leaf.cards[1:]],
                "visits": None if visits and lead and visits.day < lead.day else visits,
                "earlier": edition.live.earlier(lead, (*lead.refers, *lead.cites)) if lead else {},
                "switch": switch_for_entry(edition, lead) if lead else [],
                "next_due": edition.next_due,
            }
            yield Page(leaf.path, "index.html", leaf.variables() | front)
