import shutil
import threading
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from events.log import Log
from events.payloads.budget import BudgetConfigured, BudgetRequested
from events.payloads.entries import EntryImported
from events.payloads.keeping import ItemOpened, SubjectAdded, SubjectSighted
from events.times import BEGINNING
from publish.owners import OwnersWork, Writing
from publish.pages import finding
from publish.preview import preview_server
from tests.publish.book import HOSTILE, Book
from tests.support.history import add_fork, hour
from tests.support.seeing import found
from tests.support.visiting import add_still

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
TEXT = "A white van stopped. It was so in entry 1. I wonder why. The rain is light. A dragon flew."
LATEST = "entries/25"
KINDS = [
    *(
        "",
        LATEST,
        "page/1",
        "days/2025-06-25",
        "days/2025-06-25/compare",
        "archive",
        "on-this-day",
        "digests",
    ),
    *("threads", "threads/white-van", "subjects", "subjects/1", "concerns", "budget", "about", "search"),
    *("pages/box", "posts/hello", "tellings/quill", "days/2025-06-26"),
]
each_width = pytest.mark.parametrize("width", [PHONE, DESKTOP], ids=["phone", "desktop"])
expect.set_options(timeout=60_000)


def fill(book):
    hen = book.add(SubjectAdded(name="Rusty", looks="brown hen", effective=BEGINNING)).position
    book.add(
        BudgetConfigured(weekly=10, currency="GBP", carry_over=False, week_starts=0, effective=BEGINNING)
    )
    book.entry(0, f"The Café Noël opened, and 鶏が来た. {HOSTILE}", title="The first", seen=["A white van."])
    for day in range(1, 24):
        book.entry(day * 24, seen=["A white van." if day % 2 else "A hen."])
    # The worst case for weight: many frames, and noise, which JPEG cannot shrink.
    frames = [book.frame(hour(576), "The photo.", (1440, 810), noisy=True)]
    frames += [
        book.frame(hour(576 + n / 12), f"Van number {n}.", (400, 225), noisy=True) for n in range(1, 10)
    ]
    last = book.entry(576, TEXT, frames=frames, title="The van", weather=True, checked="unchecked").position
    book.add(SubjectSighted(entry=last, frame=frames[1].frame, subjects=[hen], sure=True))
    book.add(ItemOpened(entry=last, kind="concern", text="The water is low."))
    book.add(BudgetRequested(entry=last, item="straw", priority="low", reason="It is wet.", cost=Decimal(3)))
    for name in ("quill", "nib"):
        add_fork(book.log, name, "main", hour(570))
        book.entry(576, f"The {name} saw a van.", frames=frames, branch=name, model=f"lab:{name}", title=name)
    book.entry(300, "A week of vans.", frames=[], trigger="digest")
    book.add(EntryImported(number=99, title="W" * 80, text="w" * 300), hour(570))
    for count in range(30):  # on the last entry's day, and on the next, which has none
        visitor = found("hen", subject=hen) if count % 3 else found("w" * 40 if count % 2 else "fox")
        add_still(book.log, 3600 * (570 + count), visitor)
    writings = [
        Writing(
            Path("box.md"),
            "The box",
            f"A *Pi*.\n\n{'| Temperature ' * 6}\n{'|-' * 6}\n{'| unbreakable ' * 6}",
        ),
        Writing(Path("hello.md"), "Hello", "Hi.", hour(560)),
    ]
    book.owners = OwnersWork(writings)
    book.choose(all_frames=True, branches=["quill", "nib"], subjects="hens", donate="https://example.org/")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with Log(tmp_path_factory.mktemp("read")) as log, pytest.MonkeyPatch.context() as patch:
        patch.setattr(finding, "_PER_SEARCH_FILE", 5)
        log.db.execute("PRAGMA synchronous = OFF")
        fill(book := Book(log))
        assert book.build(next_due=datetime(2025, 6, 25, 9, tzinfo=UTC)) == []
    return book.site


@pytest.fixture(scope="module")
def served(folder):
    """Under a sub-path."""
    with preview_server(folder.parent, 0, lambda: None) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def reader(browser, served, folder):
    """Opens a page: from disk on a desktop, and else over HTTP. Errors and outside requests fail the test."""
    faults, pages = [], []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    def open_page(path, width, **options):
        pages.append(page := browser.new_page(viewport=width, has_touch=width is PHONE, **options))
        page.home = served if width is PHONE else folder.as_uri()
        page.set_default_timeout(60_000)
        page.route(lambda url: not url.startswith(page.home), refuse)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("response", lambda response: response.ok or faults.append(response.url))
        go(page, path)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert faults == []


def go(page, path):
    page.goto("/".join(filter(None, [page.home, path, "index.html"])))


def follow(page, name, heading, **options):
    page.get_by_role("link", name=name, **options).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def tap(page, words):
    sentence = page.locator(".sentence", has_text=words)
    # On its last line: if it wraps, the top left of its box belongs to the sentence before.
    sentence.click(position={"x": 4, "y": sentence.bounding_box()["height"] - 10})
    return page.get_by_role("dialog")


@each_width
def test_reading_with_no_script(reader, width):
    page = reader("", width, java_script_enabled=False)
    expect(page.locator(".due")).to_have_text("The next entry is due Wed 25 Jun, 10:00.")
    follow(page, "The van", "The van")
    expect(tap(page, "I wonder")).to_contain_text("The narrator’s musing")
    page.keyboard.press("Escape")
    follow(page, "entry 1", "The first")
    follow(page, "Later", "Hour 24")
    follow(page, "Archive", "Archive")
    follow(page, "25", "Wednesday, 25 June 2025", exact=True)
    follow(page, "Side by side", "Wednesday, 25 June 2025")
    expect(page.locator(".columns h3:visible")).to_have_text(["The van", "quill", "nib"])


def test_catching_up_and_following_from_a_phone(reader):
    page = reader("", PHONE)
    follow(page, "Catch up", "Tuesday, 24 June 2025")
    follow(page, "Later", "Wednesday, 25 June 2025")
    expect(page.locator(".prose")).to_contain_text("A dragon flew. [unsupported]")
    follow(page, "The van", "The van")
    expect(page.get_by_role("banner")).to_contain_text("A small yard.")
    assert page.locator(".turn").bounding_box()["y"] < page.locator(".saw").bounding_box()["y"]
    follow(page, "Follow by feed", "About this journal")
    expect(page.locator(".address")).to_have_text(f"{page.home}/feed.xml")


def test_on_a_phone_a_days_sentences_open_a_table_keeps_its_words_and_the_theme_button_has_no_row(reader):
    page = reader("days/2025-06-25", PHONE)
    expect(tap(page, "I wonder")).to_contain_text("The narrator’s musing")
    go(page, "pages/box")
    assert page.locator("td").first.bounding_box()["height"] < 50
    assert page.locator(".theme").bounding_box()["y"] < page.locator(".masthead nav").bounding_box()["y"]


def test_large_text_on_a_small_phone_breaks_no_figure_and_scrolls_no_page_sideways(reader):
    page = reader("", {"width": 320, "height": 640})
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 28}})
    lines = """part => { const range = new Range(); range.selectNodeContents(part);
                         return range.getClientRects().length }"""
    for path in KINDS:
        go(page, path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
        assert {part.evaluate(lines) for part in page.locator(".purse p b, .month th").all()} <= {1}, path
    expect(page.locator("html")).to_have_css("font-size", "28px")
    expect(page.locator(".skip")).not_to_be_in_viewport()


@each_width
def test_a_sentence_shows_what_it_rests_on(reader, width):
    page = reader(LATEST, width)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expected = {
        "It was so": "The first",
        "The rain": "Weather: light rain",
        "A dragon": "nothing to back this",
        "A white van": "01:45 Van number 9.",
    }
    for words, evidence in expected.items():
        page.keyboard.press("Escape")
        page.locator(".sentence", has_text=words).evaluate("sentence => sentence.click()")
        expect(page.get_by_role("dialog")).to_contain_text(evidence)
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 400)
    sentence, sheet = page.locator(".asked").bounding_box(), page.get_by_role("dialog").bounding_box()
    assert sentence["y"] + sentence["height"] <= sheet["y"] or sentence["x"] + sentence["width"] <= sheet["x"]
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Van number 2").click()
    expect(page.get_by_role("dialog")).to_contain_text("Frame 3 of 10")


def test_the_evidence_and_the_theme_work_by_keyboard(reader):
    page = reader(LATEST, DESKTOP, color_scheme="light")
    page.get_by_role("link", name="Side by side").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("The camera saw this")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="What sentence 1 rests on")).to_be_focused()
    page.get_by_role("button", name="light and dark").press("Enter")
    go(page, "")
    expect(page.locator("body")).to_have_css("background-color", "rgb(26, 25, 23)")
    expect(page.locator(".due")).to_contain_text("was due")


@each_width
def test_switching_models_and_setting_two_side_by_side(reader, width):
    page = reader(LATEST, width)
    follow(page, "quill", "quill")
    expect(tap(page, "The quill saw")).to_contain_text("Van number 9.")
    page.keyboard.press("Escape")
    follow(page, "pen", "The van", exact=True)
    follow(page, "Side by side", "Wednesday, 25 June 2025")
    expect(page.locator(".columns h3:visible")).to_have_text(["The van", "quill"])
    page.get_by_label("Left").select_option(label="nib")
    left, right = (page.get_by_text(f"The {name} saw").bounding_box() for name in ("nib", "quill"))
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]


@each_width
def test_search(reader, width):
    page = reader("search", width)
    box, titles = page.get_by_role("searchbox"), page.locator(".results h2")
    for query in ("CAFE noel", "“café noël” open", "鶏", "<script>alert("):
        box.fill("zebra")
        expect(page.get_by_role("status")).to_have_text("No entries found.")
        box.fill(query)
        expect(titles).to_have_text(["The first"])
    expect(page.locator(".results")).to_contain_text("<script>alert(1)</script>")
    box.fill("hen")
    expect(titles).to_have_count(20)
    page.get_by_role("button", name="Show earlier").click()
    expect(page.get_by_role("status")).to_have_text("23 entries found.")
    box.fill("cafe")
    page.reload()
    expect(page.locator("mark")).to_have_text("Café")
    follow(page, "The first", "The first")


def test_the_heaviest_entry_is_under_300_kb(reader, folder):
    page, sizes = reader("about", PHONE, device_scale_factor=3), []
    page.on(
        "request", lambda request: sizes.append((folder / request.url.partition("/site/")[2]).stat().st_size)
    )
    go(page, LATEST)
    page.get_by_role("contentinfo").scroll_into_view_if_needed()
    page.wait_for_function("[...document.images].every(image => image.complete || !image.checkVisibility())")
    assert max(sizes) > 100_000 and len(sizes) > 11 and sum(sizes) < 300_000


def test_pictures_that_are_slow_to_come_move_no_text(reader):
    page, waiting = reader("about", PHONE), []
    page.route("**/*.jpg", lambda route: waiting.append(route))
    heights = "[...document.images].filter(image => image.checkVisibility()).map(image => image.clientHeight)"
    for path in ("index.html", "days/2025-06-25/index.html"):
        page.goto(f"{page.home}/{path}", wait_until="domcontentloaded")
        expect(page.locator("img").first).to_have_css("display", "block")
        assert min(page.evaluate(heights)) > 50, path
    page.unroute_all(behavior="ignoreErrors")


def faults_in(page, **options):
    found = (
        Axe()
        .run(page, options={"resultTypes": ["violations"], "preload": False, **options})
        .response["violations"]
    )
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in found]


def test_axe_finds_nothing_and_no_page_scrolls_sideways(reader):
    phone, desktop = reader("", PHONE, color_scheme="dark"), reader("", DESKTOP, color_scheme="light")
    for at, path in enumerate([*KINDS, "entries/99"]):
        go(phone, path)
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        if at % 2:  # the markup is the same at both widths, so they take turns
            go(desktop, path)
        assert faults_in(desktop if at % 2 else phone) == [], path


def test_every_look_is_legible_in_both_themes(reader):
    page = reader(LATEST, DESKTOP)
    page.emulate_media(reduced_motion="reduce")
    page.locator(".sentence.unsupported").evaluate("sentence => sentence.click()")
    for look in ("linen", "brass", "meadow"):
        for theme in ("light", "dark"):
            page.evaluate(
                "chosen => Object.assign(document.documentElement.dataset, chosen)",
                {"look": look, "theme": theme},
            )
            assert faults_in(page, runOnly=["color-contrast", "aria-dialog-name"]) == [], (look, theme)
