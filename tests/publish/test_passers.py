"""What a site's words and times tell of people, when they are private."""

import re
from html import unescape

import pytest

from events.payloads.entries import ContextRecorded, EntryImported
from events.payloads.owner import DescriptionCorrected
from events.people import tells_of_people
from events.story import Story
from publish.hugo import export_posts
from tests.publish import book as books
from tests.publish.book import crawl, files_in
from tests.publish.test_visits import described, visit, walk, words
from tests.support.history import hour
from tests.support.seeing import found
from tests.support.visiting import add_still

LOOKS = (
    "A woman in a grey cardigan walks past a white van, limping. The hair is auburn. Her red umbrella is up."
)
PRIVATE = re.compile(
    r"cardigan|auburn|umbrella|limp|woman|(?<![\d:])1[34]:(?!00)\d\d|seconds|left to right", re.IGNORECASE
)
GIVEN = (
    "Sunday, 1 June 2025, 13:37 (midday, weekend).\nSunset is at 21:08, in 71 minutes.\nWeather: light rain."
)


@pytest.fixture
def street(book, monkeypatch):
    """On two days, somebody passes at 13:17 and walks a dog at 13:41. A fox comes at 19:23."""
    monkeypatch.setattr(books, "ContextRecorded", lambda **given: ContextRecorded(**given | {"text": GIVEN}))
    book.choose(url="https://example.org/", all_frames=True)
    for day in (0, 24):
        start = day * 3600
        empty = described(book, add_still(book.log, start + 16 * 60), "An empty street.")
        first, second = walk(book, start + 17 * 60)
        add_still(book.log, start + 41 * 60, found("person"), found("dog", (0.7, 0.7, 0.9, 0.9)))
        for later in (20, 40):
            add_still(book.log, start + 41 * 60 + later)
        frames = [described(book, first, LOOKS), empty, described(book, second, "Something auburn.")]
        book.entry(day + 12.2, "A neighbour in yellow went by. The rain fell.", frames=frames, title="Noon")
        fox = described(book, visit(book, start + 6 * 3600 + 23 * 60, "fox"), "A red fox.")
        book.entry(day + 18.25, "A fox came.", frames=[fox], title="Dusk")
    book.entry(50, "A week.", frames=[], photo=frames[0].frame, trigger="digest")
    return book


def leaks(folder):
    texts = {
        name: unescape(unescape(each.decode()))
        for name, each in files_in(folder).items()
        if name.endswith((".html", ".xml", ".txt", ".md")) or "search/" in name
    }
    return {(name, word) for name, text in texts.items() for word in PRIVATE.findall(f"{name} {text}")}


def test_turning_it_on_takes_looks_and_minutes_off_the_whole_site_and_hugo(street, tmp_path):
    def publish():
        assert street.build(quick=True) == []
        cache = street.log.folder / "cache/site.db"
        assert export_posts(Story(street.log), street.masthead, cache, tmp_path / "blog", "posts", {}) == []
        return leaks(street.site), leaks(tmp_path / "blog")

    for before in publish():
        assert {"cardigan", "13:17", "left to right"} <= {word for _, word in before}
    assert {"grey-cardigan", "person"} <= {path.name for path in (street.site / "threads").iterdir()}
    street.choose(spares_people=True)
    assert publish() == (set(), set())
    assert files_in(street.site) == street.built_afresh() and crawl(street.site)
    assert not {"grey-cardigan", "person"} & {path.name for path in (street.site / "threads").iterdir()}
    day, entry = words(street), words(street, "entries/1")
    assert "People 2 visits in the afternoon" in day and "afternoon People were seen, with a dog." in day
    assert "1 June 2025 · afternoon" in entry and "A neighbour in yellow went by." in entry
    assert "Somebody was seen. There was also a white van." in entry and "1 June 2025 (midday" in entry
    assert "19:23 A fox" in day and "· 19:15" in words(street, "entries/2")
    assert "19:23" in words(street, "threads/red-fox")
    assert "In the afternoon" in (tmp_path / "blog/content/posts/entry-1/index.md").read_text()


def test_with_no_detector_the_words_of_a_description_a_correction_or_an_import_decide(book):
    book.choose(spares_people=True, photos=False)
    book.entry(12.2, seen=["A figure in a cardigan."])
    hen = book.entry(13.2, seen=["A hen tucks her head in."]).payload.frames[0]
    book.add(EntryImported(number=9, title="Old", text="A man went by."), hour(36.3))
    book.build()
    assert "Somebody may have been seen." in words(book, "entries/1")
    assert "14:12 A hen tucks her head in." in words(book, "entries/2")
    book.add(DescriptionCorrected(frames=[hen.frame], text="That is a woman with auburn hair."))
    book.build(quick=True)
    assert {name for name, _ in leaks(book.site)} <= {"feed.xml"}  # which says when the owner corrected it
    assert not re.search("auburn|14:12|<img ", book.everything())
    assert files_in(book.site) == book.built_afresh()


@pytest.mark.parametrize(
    ("text", "tells"),
    [
        ("Two joggers.", True),
        ("She has long hair.", True),
        ("A man\u2011sized passer\u2011by.", True),
        ("No people are in view.", False),
        ("A fox with a thick coat licks his paw.", False),
        ("Adult hens crowd round the feeder.", False),
        ("A couple of cars under a uniform sky.", False),
        ("A hen wearing a leg band.", False),
    ],
)
def test_what_gives_a_person_away(text, tells):
    assert tells_of_people(text) is tells
