import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from events.log import Log
from tests.publish.book import Book

TEXTS = {
    "One": "A car stopped in power\u2011save mode at 9:05. I can't say why.",
    "Two": "Two cars and some foxes passed a white\u202fvan.",
    "Three": "A caravan stood on a carpet of leaves. Who cares for the news?",
    "Four": "In June the geese save their power. A white gate, and a van.",
}
FINDS = {
    "car": ["Two", "One"],
    "cars": ["Two", "One"],
    '"car"': ["One"],
    "car*": ["Three", "Two", "One"],
    "stop": ["One"],
    "fox": ["Two"],
    "leaf": ["Three"],
    "goose": ["Four"],
    "power-save": ["One"],
    "“white van”": ["Two"],
    "9:05": ["One"],
    "june": ["Four"],
    "2025": [],
    "can": [],
    "new": [],
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with Log(tmp_path_factory.mktemp("search")) as log:
        log.db.execute("PRAGMA synchronous = OFF")
        book = Book(log)
        for at, (title, text) in enumerate([*TEXTS.items(), *[("Dull", "Drizzle.")] * 25]):
            book.entry(at, text, title=title, frames=[])
        book.build()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((book.site / "search/index.html").as_uri())
        expect(page.get_by_role("searchbox")).to_be_focused()
        yield page


def test_whole_words_are_found_and_dates_are_not(page):
    for query, titles in FINDS.items():
        page.get_by_role("searchbox").fill(query)
        expect(page.get_by_role("status")).to_contain_text(f"{len(titles) or 'No'} entr")
        expect(page.locator(".results h2"), query).to_have_text(titles)
    page.get_by_role("searchbox").fill("power-save")
    expect(page.locator("mark")).to_have_text("power\u2011save")


def test_back_finds_the_results_as_they_were_left(page):
    page.get_by_role("searchbox").fill("drizzle")
    page.get_by_role("button", name="Show earlier").click()
    expect(links := page.locator(".results a")).to_have_count(25)
    links.last.click()
    page.wait_for_url("**/entries/5/*")
    page.go_back()
    expect(links).to_have_count(25)
    expect(page.get_by_role("searchbox")).to_have_value("drizzle")
    expect(links.last).to_be_in_viewport()


def test_people_who_are_spared_are_not_in_the_index(tmp_path):
    text = "A fox came. A woman in green passed. They say she limps. The grey cardigan was back. Rain fell."
    with Log(tmp_path) as log:
        (book := Book(log)).entry(0, text, title="The man with the red cap")
        book.build()
        assert text in (book.site / "search/0.js").read_text()
        book.choose(spares_people=True)
        book.build()
    index = (book.site / "search/0.js").read_text()
    assert '"A fox came. Rain fell."' in index and "red cap" not in index
