"""How the journal is found and followed: about, search, the feed, the sitemap and llms.txt."""

import uuid
from collections.abc import Iterator

from publish.addresses import diary_id, short_name
from publish.edition import Edition, Page
from publish.pages.search_text import SearchText
from publish.pages.tellings import teller_name, writer_names

_IN_THE_FEED = 20
_PER_SEARCH_FILE = 200
_PER_SITEMAP = 2000


def about_page(edition: Edition, owners_html: str) -> Page:
    cards, contents = edition.live.cards, edition.live.contents
    writers = dict(reversed(contents.writers.items()))
    names = writer_names(edition.tellings)
    variables = {
        "owners_html": owners_html,
        "imported": writers.pop("", 0),
        "writers": [(names[model], count) for model, count in writers.items()],
        "describers": sorted(map(short_name, contents.describers)),
        "since": cards[0].day if cards else None,
        "tellings": [
            (
                teller_name(telling, telling.own, edition.tellings),
                f"{telling.shelf}index.html",
                len(telling.own),
            )
            for telling in edition.others
        ],
        "next_due": edition.next_due,
    }
    return Page("about/index.html", "about.html", variables)


def search_pages(edition: Edition) -> Iterator[Page]:
    """The text goes in scripts, as a page opened from disk may load those and may not fetch."""
    findable = SearchText(edition.masthead.spares_people, bool(edition.masthead.subjects))
    starts = range(0, len(edition.stream), _PER_SEARCH_FILE)
    for number in range(edition.stream.built // _PER_SEARCH_FILE, len(starts)):
        cards = edition.stream[starts[number] : starts[number] + _PER_SEARCH_FILE]
        yield Page(f"search/{number}.js", "search-data.js", {"entries": cards, "findable": findable})
    yield Page("search/index.html", "search.html", {"files": len(starts)})


def feeds(edition: Edition) -> Iterator[Page]:
    diary = uuid.uuid5(uuid.NAMESPACE_URL, f"watchbook:{diary_id(edition.story.log)}")
    latest = edition.stream[: -_IN_THE_FEED - 1 : -1]
    items = [
        (card, uuid.uuid5(diary, card.path).urn, edition.live.earlier(card, card.refers)) for card in latest
    ]
    yield Page("feed.xml", "feed.xml", {"id": diary.urn, "items": items})
    yield Page("llms.txt", "llms.txt", {"entries": latest})


def sitemaps(paths: list[str]) -> Iterator[Page]:
    """Paths that are added at the end leave the earlier files as they are."""
    if len(paths) <= _PER_SITEMAP:
        yield Page("sitemap.xml", "sitemap.xml", {"paths": paths, "is_index": False})
        return
    parts = {f"sitemap-{at // _PER_SITEMAP + 1}.xml": at for at in range(0, len(paths), _PER_SITEMAP)}
    for name, at in parts.items():
        yield Page(name, "sitemap.xml", {"paths": paths[at : at + _PER_SITEMAP], "is_index": False})
    yield Page("sitemap.xml", "sitemap.xml", {"paths": list(parts), "is_index": True})
