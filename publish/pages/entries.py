"""The page of each entry, the lists of them, and the addresses that earlier live branches published."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from events.journal import STANDING
from events.projections.entries import ENTRIES
from events.story import Story, once_live
from publish.addresses import FRONT, entry_path
from publish.edition import Edition, Page, Telling
from publish.pages.paging import leaves
from publish.pages.tellings import switch_for_entry, teller_name
from publish.records import Card

PER_PAGE = 9
_MOST_BACKLINKS = 20


def entry_pages(edition: Edition, subjects: dict[int, tuple[str, str]]) -> Iterator[Page]:
    """`subjects` has each subject's name and address, by its id."""
    for telling in edition.tellings:
        referring, cards = _backlinks(telling), telling.cards
        for at, card in enumerate(cards):
            if card.path.startswith(telling.shelf):
                seen = {subject for subject, _, sure, _ in card.seen if sure and not telling.shelf}
                variables = {
                    "entry": card,
                    "shelf": telling.shelf,
                    "earlier": telling.earlier(card, (*card.refers, *card.cites)),
                    "referring": referring.get(card.number, [])[-_MOST_BACKLINKS:],
                    "previous": cards[at - 1] if at else None,
                    "next": cards[at + 1] if at + 1 < len(cards) else None,
                    "switch": switch_for_entry(edition, card),
                    "subjects": [subjects[subject] for subject in sorted(seen & subjects.keys())],
                }
                yield Page(card.path, "entry.html", variables)
    for post in edition.posts:
        yield Page(post.path, "post.html", {"entry": post})


def _backlinks(telling: Telling) -> dict[int, list[Card]]:
    referring = defaultdict(list)
    for card in telling.cards:
        for number in telling.earlier(card, card.refers) if card.refers else ():
            referring[number].append(card)
    return referring


def redirects(edition: Edition) -> Iterator[Page]:
    story, cards = edition.story, edition.live.cards
    if not (formerly := sorted(once_live(story.log) - {story.branch})):
        return
    own = {row["id"] for row in story.rows(ENTRIES, columns="id")}
    for branch in formerly:
        for row in Story(story.log, branch).rows(ENTRIES, STANDING, columns="id, story_time"):
            if row["id"] not in own:
                after = bisect_left(cards, datetime.fromisoformat(row["story_time"]), key=lambda c: c.time)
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
    digests = [card for card in edition.live.cards if card.trigger == "digest"]
    for leaf in leaves(digests, "digests/", PER_PAGE) if digests else ():
        yield Page(leaf.path, "list.html", leaf.variables() | words)
    for leaf in leaves(edition.stream, "", PER_PAGE):
        if leaf.newer:
            yield Page(leaf.path, "list.html", leaf.variables() | {"heading": "Earlier entries", "blurb": ""})
        else:
            lead = next(iter(leaf.cards), None)
            front = {
                "earlier": edition.live.earlier(lead, (*lead.refers, *lead.cites)) if lead else {},
                "switch": switch_for_entry(edition, lead) if lead else [],
                "next_due": edition.next_due,
            }
            yield Page(leaf.path, "index.html", leaf.variables() | front)
