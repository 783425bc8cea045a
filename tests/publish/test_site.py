import io
import re
from xml.etree import ElementTree

import feedparser
import pytest
from PIL import Image

from events.masks import Masks
from events.payloads.branches import BranchChosen
from events.payloads.entries import EntryHeld, EntryImported, EntryReflected
from events.payloads.live import ImagesPruned
from events.payloads.owner import FrameWithdrawn
from publish.pages import finding
from tests.publish.book import HOSTILE, Parsed, crawl, files_in, jpeg_of
from tests.support.history import add_fork, hour


def test_every_page_is_reachable_and_each_entry_is_listed_once(book):
    for at in range(30):
        book.entry(at * 24 * 13, seen=["A white van." if at % 3 else "Nobody."])
    book.entry(9000, frames=[], trigger="digest", title="That week")
    assert book.build() == []
    pages = crawl(book.site)
    assert set(pages) == set(book.site.rglob("*.html"))
    lists = [book.page(""), *map(book.page, book.site.glob("page/*"))]
    listed = [int(n) for page in lists for n in re.findall(r'<h\d><a href="[./]*entries/(\d+)/', page)]
    assert len(lists) == 3 and sorted(listed) == list(range(1, 32))
    assert "Sunday, 1 June 2025 · 01:00" in book.page("entries/1")
    assert "Seen in 20 entries" in book.page("threads/white-van") and "That week" in book.page("digests")


def test_an_empty_diary_has_a_whole_site(book):
    book.choose(subjects="hens")
    book.build()
    assert set(crawl(book.site)) == set(book.site.rglob("*.html"))
    assert not feedparser.parse((book.site / "feed.xml").read_bytes()).bozo


def test_on_this_day_looks_back_from_the_last_entry(book):
    for days in (0, 200, 358, 365):
        book.entry(days * 24, title=f"Day {days}")
    book.build()
    text = " ".join(Parsed(book.page("on-this-day")).text.split())
    assert re.search("A week ago · 25 May 2026 .*Day 358.* A year ago · 1 June 2025 .*Day 0", text)
    assert "Day 200" not in text and 'days/2026-06-01/index.html">2026<' in book.page("days/2025-06-01")


def test_text_from_outside_stays_text(book):
    book.choose(
        title=HOSTILE, tagline=HOSTILE, branches=[HOSTILE], url="https://example.org/", all_frames=True
    )
    text = f"{HOSTILE} \x0b\ufffe"
    for at in range(2):
        entry = book.entry(at, text, title=text, seen=[f"A white van {text}"], model=f"lab:{HOSTILE}")
    book.add(EntryReflected(entry=entry.position, mood=HOSTILE, photo=None))
    book.add(EntryImported(number=9, title=text, text=text, trigger="owner"), hour(5))
    add_fork(book.log, HOSTILE, "main", hour(0))
    book.entry(0, text, title=text, branch=HOSTILE)
    book.build()
    (feed,) = {ElementTree.parse(book.site / "feed.xml").getroot()}
    in_the_feed = [Parsed(content.text) for content in feed.iterfind(".//{*}content")]
    for page in [*crawl(book.site).values(), *in_the_feed]:
        assert HOSTILE in page.text
        assert not [link for link in page.values("src", "href") if "example.invalid" in link]
        assert all(
            found["src"].endswith(("site.js", "search.js")) for tag, found in page.tags if tag == "script"
        )
    assert "By the owner" not in book.everything()
    assert "<" not in (book.site / "search/0.js").read_text() + (book.site / "llms.txt").read_text()


def test_what_is_held_withdrawn_or_unlisted_is_nowhere(book):
    book.choose(all_frames=True, url="https://example.org/")
    gone = book.entry(0, "Withdrawn words.", title="Withdrawn title", seen=["A withdrawn white van."])
    kept = book.entry(1, "A hen came. As in entry 1.", seen=["A white van.", "A withdrawn frame."])
    book.entry(2, "Held words.", seen=["A held frame."], kind=EntryHeld)
    later = [*kept.payload.frames, book.frame(hour(1.9), "A held late frame.")]
    book.entry(1, "Held revision.", frames=later, revision=2, kind=EntryHeld)
    book.entry(5, frames=[], trigger="digest", photo=gone.payload.photo)
    add_fork(book.log, "unlisted", "main", hour(0))
    book.entry(1, "Unlisted words.", branch="unlisted", model="lab:unlisted")
    book.build()
    (book.site / "CNAME").write_text("mine")
    book.withdraw(gone)
    book.add(FrameWithdrawn(frames=[kept.payload.frames[1].frame]))
    book.build()
    published = "".join(
        c.decode() for n, c in files_in(book.site).items() if not n.endswith((".js", ".css", ".jpg"))
    )
    cached = (book.log.folder / "cache/site.db").read_bytes().decode(errors="replace")
    searchable = (book.site / "search/0.js").read_text()
    assert not re.search("withdrawn|held |unlisted", published + cached + searchable, re.IGNORECASE)
    assert [path.stem for path in book.site.glob("photos/*")] == [book.image_of(kept.payload.frames[0])[:20]]
    assert (book.site / "CNAME").exists() and not (book.site / "entries/1").exists()
    assert "A source of this sentence is not published." in book.page("entries/2")
    crawl(book.site)


def test_references_become_links_with_backlinks_and_other_numbers_do_not(book):
    book.entry(0, title="The van")
    book.entry(1, "As in Observation #1, not entry 3 or #99. I am her #1 fan. <b>", title="Again", claims=[])
    book.entry(2)
    book.build()
    assert (
        '<p>As in <a href="../../entries/1/index.html" title="The van">Observation #1</a>, '
        "not entry 3 or #99. I am her #1 fan. &lt;b&gt;</p>"
    ) in book.page("entries/2")
    assert re.search(
        r'Mentioned later in.*<a href="../../entries/2/index.html">Again', book.page("entries/1"), re.S
    )
    assert "Mentioned later" not in book.page("entries/3")


def test_an_imported_entry_keeps_its_layout_and_its_markup_reaches_no_excerpt(book):
    book.entry(0)
    text = (
        "**Dusk**, as in [Observation #1](/posts/old) and [the news](https://example.org/a).\n\n"
        "---\n\n### The scene\n\n- a cart\n\n[Mood]: calm\n\n[this](javascript:alert(1))"
    )
    book.add(EntryImported(number=7, title="Old", text=text), hour(3))
    book.entry(5)
    book.build()
    page = book.page("entries/7")
    words = "Dusk, as in Observation #1 and the news (https://example.org/a)."
    assert words in Parsed(page).text and '<a href="../../entries/1/index.html">Observation #1</a>' in page
    for markup in ("<strong>Dusk</strong>", "<hr>", '<p class="subhead">The scene</p>', "<li>a cart</li>"):
        assert markup in page and markup in book.page("days/2025-06-01")
    assert not [link for link in Parsed(page).values("href") if ":" in link]
    assert "<p>[Mood]: calm</p>" in page and f"{words} The scene a cart" in book.page("")
    assert f"{words} The scene a cart" in (book.site / "search/0.js").read_text()


def test_marking_sentences_leaves_the_text_whole(book):
    text = "One came.  One came. “Two,” I said.\n\nA dragon flew.\nThen none."
    book.entry(0, text)
    book.build()
    paragraphs = re.findall("<p>(<label.*?)</p>", book.page("entries/1"), re.S)
    assert "\n\n".join(Parsed(each).text for each in paragraphs) == text.replace(
        "flew.", "flew. [unsupported]"
    )
    assert "[unsupported]" in book.page("days/2025-06-01")
    assert (
        "dragon" not in book.page("entries/1").partition("<body")[0] + (book.site / "search/0.js").read_text()
    )
    assert "[unsupported]" in (book.site / "feed.xml").read_text()


@pytest.mark.parametrize("all_frames", [False, True])
def test_other_frames_are_public_only_if_the_owner_says_so(book, all_frames):
    book.choose(all_frames=all_frames)
    frames = book.entry(0, seen=["The photo.", "The pruned one.", "The other one."]).payload.frames
    photo, pruned, other = map(book.image_of, frames)
    book.add(ImagesPruned(deleted=[pruned]))
    book.log.remove_deleted_images()
    assert book.build() == []
    assert {path.stem for path in book.site.rglob("*.jpg")} == {photo[:20], *[other[:20]] * all_frames}
    assert "01:05</time> The pruned one." in book.page("entries/1")
    assert "01:10</time> The other one." in book.page("entries/1")


def test_every_size_of_a_photo_is_bare_and_takes_a_new_mask(book):
    book.entry(0, frames=[book.frame(hour(0), size=(1600, 900))], weather=True)
    book.add(EntryImported(number=5, title="", text="Old.", image=book.log.media.put(jpeg_of(1))), hour(3))
    book.build()
    assert not re.search("Secret Camera|rtsp:|51.48|04:43", book.everything())
    before = set(book.site.rglob("*.jpg"))
    book.choose(masks=Masks(((0, 0, 0.5, 0.5),)))
    book.build()
    pictures = {path: Image.open(io.BytesIO(path.read_bytes())) for path in book.site.rglob("*.jpg")}
    assert sorted(picture.width for picture in pictures.values()) == [64, 320, 720, 1400]
    assert not before & pictures.keys()
    for picture in pictures.values():
        assert (
            picture.convert("L").crop((0, 0, picture.width * 0.45, picture.height * 0.45)).getextrema()[1]
            < 16
        )


def test_a_lost_photo_is_reported_and_comes_back(book):
    path = book.log.media.path(book.image_of(book.entry(0).payload.frames[0]))
    jpeg = path.read_bytes()
    path.write_bytes(jpeg[:40])
    (problem,) = book.build()
    assert "missing or damaged" in problem and crawl(book.site)
    path.write_bytes(jpeg)
    assert book.build() == [] and files_in(book.site) == book.built_afresh()


def test_weather_is_shown_and_credited(book):
    book.entry(0)
    book.build()
    assert "Open-Meteo" not in book.everything()
    book.entry(1, "The rain is light.", weather=True)
    book.choose(fahrenheit=True)
    book.build()
    assert "light rain, 65°F" in book.page("entries/2") and "Weather: light rain" in book.page("entries/2")
    assert all("https://open-meteo.com/" in page.values("href") for page in crawl(book.site).values())
    assert "https://open-meteo.com/" in (book.site / "feed.xml").read_text()


def test_feed_ids_outlast_a_revision_a_new_title_a_move_and_a_change_of_branch(book):
    def feed():
        book.build()
        parsed = feedparser.parse((book.site / "feed.xml").read_bytes())
        assert parsed.version == "atom10" and not parsed.bozo
        return parsed

    book.entry(0)
    book.entry(1)
    before = feed()
    add_fork(book.log, "other", "main", hour(1))
    book.entry(1, title="Told again", branch="other", revision=2)
    book.add(BranchChosen(), branch="other")
    book.choose(title="Garden", url="https://example.org/hens/")
    after = feed()
    assert [each.id for each in after.entries] == [each.id for each in before.entries]
    assert after.feed.id == before.feed.id and after.entries[0].id != after.entries[1].id
    assert after.entries[0].title == "Told again"
    assert after.entries[0].link == "https://example.org/hens/entries/2/index.html"


def test_the_sitemap_and_social_cards_name_real_files(book, monkeypatch):
    monkeypatch.setattr(finding, "_PER_SITEMAP", 4)
    url = "https://example.org/hens/"
    book.choose(url=url)
    for at in range(3):
        book.entry(at)
    book.build()

    def listed(name):
        return [
            loc.text.removeprefix(url) for loc in ElementTree.parse(book.site / name).iterfind(".//{*}loc")
        ]

    addresses = [address for part in listed("sitemap.xml") for address in listed(part)]
    assert {"", "entries/1/", "entries/3/"} < set(addresses) and all(map(book.page, addresses))
    cards = {found.get("property"): found.get("content") for _, found in Parsed(book.page("entries/2")).tags}
    assert cards["og:title"] == "Hour 1" and (book.site / cards["og:image"].removeprefix(url)).is_file()
    assert f"[Hour 2]({url}entries/3/index.html)" in (book.site / "llms.txt").read_text()


def test_a_listed_branch_adds_only_what_it_told_itself(book):
    name = "local:/home/sam/models/quill"
    book.entry(0)
    book.entry(24)
    add_fork(book.log, name, "main", hour(20))
    book.entry(24, "As in entry 1.", branch=name, model=name)
    book.entry(72, branch=name, model=name)
    book.choose(branches=[name, "mian"])
    assert book.build() == [f"[site] branches lists 'mian', which is no branch. Branches: main, {name}."]
    assert set(crawl(book.site)) == set(book.site.rglob("*.html"))
    assert {path.name for path in book.site.glob("tellings/quill-*/entries/*")} == {"2", "3"}
    assert "Told by" not in book.page("entries/1") and ">quill</a>" in book.page("entries/2")
    assert "sam" not in re.findall(r"\w+", book.everything())
