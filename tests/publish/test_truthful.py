"""Pages say who wrote a text, what it rests on and when it changed, and the owner's links lead somewhere."""

import os
import re
from datetime import UTC, datetime

from engine.exchange.publishing.owners_files import read_owners_work
from events.payloads.owner import DescriptionCorrected
from events.payloads.seeing import DescriptionAmended
from tests.publish.book import Parsed, crawl, files_in, jpeg_of
from tests.support.history import add_fork, hour


def rebuilt(book):
    assert book.build(quick=True) == []
    assert files_in(book.site) == book.built_afresh()


def updated(book):
    return [
        datetime.fromisoformat(at)
        for at in re.findall("<updated>(.*?)<", (book.site / "feed.xml").read_text())
    ]


def write(book, now, **pages):
    (folder := book.log.folder / "pages").mkdir(exist_ok=True)
    for name, text in pages.items():
        (folder / f"{name}.md").write_text(text)
    book.owners, problems = read_owners_work(book.log.folder, UTC, now)
    assert problems == []


def test_side_by_side_each_text_is_labelled_from_its_own_entry(book):
    for at in (9, 12, 13, 14):
        book.entry(at, model="lab:nib" if at == 13 else "lab:pen")
    add_fork(book.log, "other", "main", hour(11))
    book.entry(12, branch="other", model="lab:quill")
    book.entry(13, branch="other", model="far:nib")
    book.entry(14, branch="other", model="lab:quill", checked="owner")
    book.choose(branches=["other"])
    rebuilt(book)
    assert re.findall(r'class="teller"[^>]*>(.*?)<', book.page("days/2025-06-01/compare")) == [
        *("pen", "pen", "pen", "quill", "nib (lab)", "nib (far)", "pen", "the owner")
    ]
    assert ">quill, nib (far) and the owner<" in book.page("days/2025-06-01")
    assert "written by nib (far)" in book.page("tellings/other/entries/3")


def test_context_is_shown_whole_as_no_line_of_it_is_recorded(book):
    book.entry(9, "It was all rain, and it was wet.")
    book.build()
    assert "Sunrise was at 04:43.<br>\nWeather: light rain" in book.page("entries/1")


def test_a_correction_or_an_edit_shows_in_the_evidence_and_the_feed(book):
    frames = [book.frame(hour(at)) for at in (9, 10, 11)]
    book.add(DescriptionCorrected(frames=[frames[2].frame], text="A hen, surely."))
    for at, frame in enumerate(frames, 9):
        book.entry(at, frames=[frame])
    rebuilt(book)
    assert updated(book) == [hour(11), hour(11), hour(10), hour(9)]
    fixed = book.add(DescriptionCorrected(frames=[frames[0].frame], text="A stump."))
    book.add(DescriptionAmended(frame=frames[1].frame, description=frames[1].description, text="A run."))
    rebuilt(book)
    for number, is_corrected in enumerate([True, True, False], 1):
        page = book.page(f"entries/{number}")
        assert ("Corrected since" in page, "The camera saw this" in page) == (is_corrected, not is_corrected)
    assert updated(book)[1] == hour(11) and updated(book)[3] == fixed.recorded_at.replace(microsecond=0)
    edit = book.entry(11, "Mine.", frames=frames[2:], revision=2, checked="owner")
    rebuilt(book)
    assert updated(book)[:2] == [edit.recorded_at.replace(microsecond=0)] * 2


def test_a_days_page_has_links_and_tappable_sentences(book):
    book.entry(9)
    book.entry(10, "A hen came. It was so in entry 1.")
    rebuilt(book)
    page = Parsed(book.page("days/2025-06-01"))
    ids = page.values("id")
    assert len(ids) == len(set(ids)) and {"why-1-1", "why-2-2"} <= set(page.values("popovertarget")) <= set(
        ids
    )
    assert 'title="Hour 9">entry 1</a>' in book.page("days/2025-06-01")


def test_the_owners_links_reach_headings_queries_days_of_posts_and_files(book):
    book.entry(9)
    links = (
        "[a](#The-Run) [b](box.md#é-b-1) [c](/search/?q=hen) [d](/days/2025-07-04) [e](plan.PDF) [f](run.jpg)"
    )
    box = "## É, *b*\n\n## É, b\n\n[x](/pages/plan.PDF#page=2) [y](gone.pdf) [z](../secret.pdf)"
    write(book, hour(9999), box=box, post=f"---\ndate: 2025-07-04\n---\n{links}\n\n## The run")
    for name, content in {
        "pages/plan.PDF": b"%PDF-1.4",
        "secret.pdf": b"%PDF-secret",
        "pages/run.jpg": jpeg_of(1),
    }.items():
        (book.log.folder / name).write_bytes(content)
    assert [each.split()[1] for each in book.build()] == ["gone.pdf", "../secret.pdf"]
    found = [
        link.removeprefix("../../") for link in re.findall(r'href="([^"]*)">[a-f]<', book.page("posts/post"))
    ]
    assert found[:4] == [
        *("posts/post/index.html#the-run", "pages/box/index.html#%C3%A9-b-1"),
        *("search/index.html?q=hen", "days/2025-07-04/index.html"),
    ]
    assert (book.site / found[4]).read_bytes() == b"%PDF-1.4" and (book.site / found[5]).is_file()
    assert 'id="the-run"' in book.page("posts/post") and 'id="é-b-1"' in book.page("pages/box")
    assert "PDF-secret" not in book.everything() and "Secret Camera" not in book.everything()


def test_a_post_waits_for_its_time_and_then_lies_between_its_neighbours(book):
    book.entry(9)
    write(book, hour(10), box="See [the news](news.md).", news="---\ndate: 2025-06-01 12:00\n---\nChicks!")
    rebuilt(book)
    assert "Chicks" not in book.everything()
    os.utime(book.log.folder / "pages/news.md", (hour(12.5).timestamp(),) * 2)
    write(book, hour(13))
    rebuilt(book)
    assert updated(book)[:2] == [hour(12.5)] * 2 and "posts/news" in book.page("pages/box")
    book.entry(14)
    rebuilt(book)
    assert re.findall(r"</small> (.*?)</a>", book.page("posts/news")) == ["Hour 9", "Hour 14"]
    assert all("</small> News</a>" in book.page(f"entries/{number}") for number in (1, 2)) and crawl(
        book.site
    )
