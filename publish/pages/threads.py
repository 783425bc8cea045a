"""Things that keep coming back."""

from collections.abc import Iterator

from events.threads import recurring
from publish.addresses import slug
from publish.edition import Edition, Page
from publish.pages.paging import leaves

_PER_PAGE = 15
_WITH_PICTURES = 12


def thread_pages(edition: Edition) -> Iterator[Page]:
    cards = [card for card in edition.live.cards if card.things is not None]
    threads = []
    for name, places in recurring([card.things or {} for card in cards]).items():
        found, folder = [cards[at] for at in places], f"threads/{slug(name)}/"
        threads.append((found[-1].time, name, f"{folder}index.html", len(found), found[-1]))
        for leaf in leaves(found, folder, _PER_PAGE):
            # Only the newest page has the count, or every mention would change them all.
            summary = None if leaf.newer else (len(found), found[0].day)
            yield Page(leaf.path, "thread.html", leaf.variables() | {"name": name, "summary": summary})
    listed = [thread[1:] for thread in sorted(threads, key=lambda thread: thread[:2], reverse=True)]
    variables = {
        "recent": listed[:_WITH_PICTURES],
        "rest": sorted(each[:3] for each in listed[_WITH_PICTURES:]),
    }
    yield Page("threads/index.html", "threads.html", variables)
