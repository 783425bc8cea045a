import io
import re
from xml.etree import ElementTree

import feedparser
import pytest
from PIL import Image

from events.payloads.branches import BranchChosen
from events.payloads.live import ImagesPruned
from events.payloads.owner import FrameWithdrawn
from events.payloads.telling import EntryHeld, EntryImported, EntryReflected
from publish.pages import finding
from tests.publish.yard import HOSTILE, Parsed, crawl, files_in, jpeg_of
from tests.support.history import add_fork, hour


def test_every_page_is_reachable_and_each_entry_is_listed_once(yard):
    for at in range(30):
        yard.entry(at * 24 * 13, seen=["A white van." if at % 3 else "Nobody."])
    yard.entry(9000, frames=[], trigger="digest", title="That week")
    assert yard.build() == []
    pages = crawl(yard.site)
    assert set(pages) == set(yard.site.rglob("*.html"))
    lists = [yard.page(""), *map(yard.page, yard.site.glob("page/*"))]
    listed = [int(n) for page in lists for n in re.findall(r'<h\d><a href="[./]*entries/(\d+)/', page)]
    assert len(lists) == 3 and sorted(listed) == list(range(1, 32))
    assert "Sunday, 1 June 2025 · 01:00" in yard.page("entries/1")
    assert "Seen in 20 entries" in yard.page("threads/white-van") and "That week" in yard.page("digests")


def test_an_empty_diary_has_a_whole_site(yard):
    yard.choose(subjects="hens")
    yard.build()
    assert set(crawl(yard.site)) == set(yard.site.rglob("*.html"))
    assert not feedparser.parse((yard.site / "feed.xml").read_bytes()).bozo


def test_on_this_day_looks_back_from_the_last_entry(yard):
    for days in (0, 200, 358, 365):
        yard.entry(days * 24, title=f"Day {days}")
    yard.build()
    text = " ".join(Parsed(yard.page("on-this-day")).text.split())
    assert re.search("A week ago · 25 May 2026 .*Day 358.* A year ago · 1 June 2025 .*Day 0", text)
    assert "Day 200" not in text and 'days/2026-06-01/index.html">2026<' in yard.page("days/2025-06-01")


def test_text_from_outside_stays_text(yard):
    yard.choose(
        title=HOSTILE, tagline=HOSTILE, branches=[HOSTILE], url="https://example.org/", all_frames=True
    )
    text = f"{HOSTILE} \x0b\ufffe"
    for at in range(2):
        entry = yard.entry(at, text, title=text, seen=[f"A white van {text}"], model=f"lab:{HOSTILE}")
    yard.add(EntryReflected(entry=entry.position, mood=HOSTILE, photo=None))
    yard.add(EntryImported(number=9, title=text, text=text, trigger="owner"), hour(5))
    add_fork(yard.log, HOSTILE, "main", hour(0))
    yard.entry(0, text, title=text, branch=HOSTILE)
    yard.build()
    (feed,) = {ElementTree.parse(yard.site / "feed.xml").getroot()}
    in_the_feed = [Parsed(content.text) for content in feed.iterfind(".//{*}content")]
    for page in [*crawl(yard.site).values(), *in_the_feed]:
        assert HOSTILE in page.text
        assert not [link for link in page.values("src", "href") if "example.invalid" in link]
        assert all(
            found["src"].endswith(("site.js", "search.js")) for tag, found in page.tags if tag == "script"
        )
    assert "By the owner" not in yard.everything()
    assert "<" not in (yard.site / "search/0.js").read_text() + (yard.site / "llms.txt").read_text()


def test_what_is_held_withdrawn_or_unlisted_is_nowhere(yard):
    yard.choose(all_frames=True, url="https://example.org/")
    gone = yard.entry(0, "Withdrawn words.", title="Withdrawn title", seen=["A withdrawn white van."])
    kept = yard.entry(1, "A hen came. As in entry 1.", seen=["A white van.", "A withdrawn frame."])
    yard.entry(2, "Held words.", seen=["A held frame."], kind=EntryHeld)
    later = [*kept.payload.frames, yard.frame(hour(1.9), "A held late frame.")]
    yard.entry(1, "Held revision.", frames=later, revision=2, kind=EntryHeld)
    add_fork(yard.log, "unlisted", "main", hour(0))
    yard.entry(1, "Unlisted words.", branch="unlisted", model="lab:unlisted")
    yard.build()
    (yard.site / "CNAME").write_text("mine")
    yard.withdraw(gone)
    yard.add(FrameWithdrawn(frames=[kept.payload.frames[1].frame]))
    yard.build()
    published = "".join(
        c.decode() for n, c in files_in(yard.site).items() if not n.endswith((".js", ".css", ".jpg"))
    )
    cached = (yard.log.folder / "cache/site.db").read_bytes().decode(errors="replace")
    searchable = (yard.site / "search/0.js").read_text()
    assert not re.search("withdrawn|held |unlisted", published + cached + searchable, re.IGNORECASE)
    assert [path.stem for path in yard.site.glob("photos/*")] == [yard.image_of(kept.payload.frames[0])[:20]]
    assert (yard.site / "CNAME").exists() and not (yard.site / "entries/1").exists()
    assert "A source of this sentence is not published." in yard.page("entries/2")
    crawl(yard.site)


def test_references_become_links_with_backlinks_and_other_numbers_do_not(yard):
    yard.entry(0, title="The van")
    yard.entry(1, "As in Observation #1, not entry 3 or #99. I am her #1 fan. <b>", title="Again", claims=[])
    yard.entry(2)
    yard.build()
    assert (
        '<p>As in <a href="../../entries/1/index.html" title="The van">Observation #1</a>, '
        "not entry 3 or #99. I am her #1 fan. &lt;b&gt;</p>"
    ) in yard.page("entries/2")
    assert re.search(
        r'Mentioned later in.*<a href="../../entries/2/index.html">Again', yard.page("entries/1"), re.S
    )
    assert "Mentioned later" not in yard.page("entries/3")


def test_marking_sentences_leaves_the_text_whole(yard):
    text = "One came.  One came. “Two,” I said.\n\nA dragon flew.\nThen none."
    yard.entry(0, text)
    yard.build()
    paragraphs = re.findall("<p>(<label.*?)</p>", yard.page("entries/1"), re.S)
    assert "\n\n".join(Parsed(each).text for each in paragraphs) == text.replace(
        "flew.", "flew. [unsupported]"
    )
    assert "dragon" not in yard.page("days/2025-06-01") + (yard.site / "search/0.js").read_text()
    assert "[unsupported]" in (yard.site / "feed.xml").read_text()


@pytest.mark.parametrize("all_frames", [False, True])
def test_other_frames_are_public_only_if_the_owner_says_so(yard, all_frames):
    yard.choose(all_frames=all_frames)
    frames = yard.entry(0, seen=["The photo.", "The pruned one.", "The other one."]).payload.frames
    photo, pruned, other = map(yard.image_of, frames)
    yard.add(ImagesPruned(deleted=[pruned]))
    yard.log.remove_deleted_images()
    assert yard.build() == []
    assert {path.stem for path in yard.site.rglob("*.jpg")} == {photo[:20], *[other[:20]] * all_frames}
    assert "01:05</time> The pruned one." in yard.page("entries/1")
    assert "01:10</time> The other one." in yard.page("entries/1")


def test_every_size_of_a_photo_is_bare_and_takes_a_new_mask(yard):
    yard.entry(0, frames=[yard.frame(hour(0), size=(1600, 900))], weather=True)
    yard.add(EntryImported(number=5, title="", text="Old.", image=yard.log.media.put(jpeg_of(1))), hour(3))
    yard.build()
    assert not re.search("Secret Camera|rtsp:|51.48|04:43", yard.everything())
    before = set(yard.site.rglob("*.jpg"))
    yard.choose(masks=[(0, 0, 0.5, 0.5)])
    yard.build()
    pictures = {path: Image.open(io.BytesIO(path.read_bytes())) for path in yard.site.rglob("*.jpg")}
    assert sorted(picture.width for picture in pictures.values()) == [64, 320, 720, 1400]
    assert not before & pictures.keys()
    for picture in pictures.values():
        assert (
            picture.convert("L").crop((0, 0, picture.width * 0.45, picture.height * 0.45)).getextrema()[1]
            < 16
        )


def test_a_lost_photo_is_reported_and_comes_back(yard):
    path = yard.log.media.path(yard.image_of(yard.entry(0).payload.frames[0]))
    jpeg = path.read_bytes()
    path.write_bytes(jpeg[:40])
    (problem,) = yard.build()
    assert "missing or damaged" in problem and crawl(yard.site)
    path.write_bytes(jpeg)
    assert yard.build() == [] and files_in(yard.site) == yard.built_afresh()


def test_weather_is_shown_and_credited(yard):
    yard.entry(0)
    yard.build()
    assert "Open-Meteo" not in yard.everything()
    yard.entry(1, "The rain is light.", weather=True)
    yard.choose(fahrenheit=True)
    yard.build()
    assert "light rain, 65°F" in yard.page("entries/2") and "Weather: light rain" in yard.page("entries/2")
    assert all("https://open-meteo.com/" in page.values("href") for page in crawl(yard.site).values())
    assert "https://open-meteo.com/" in (yard.site / "feed.xml").read_text()


def test_feed_ids_outlast_a_revision_a_new_title_a_move_and_a_change_of_branch(yard):
    def feed():
        yard.build()
        parsed = feedparser.parse((yard.site / "feed.xml").read_bytes())
        assert parsed.version == "atom10" and not parsed.bozo
        return parsed

    yard.entry(0)
    yard.entry(1)
    before = feed()
    add_fork(yard.log, "other", "main", hour(1))
    yard.entry(1, title="Told again", branch="other", revision=2)
    yard.add(BranchChosen(), branch="other")
    yard.choose(title="Garden", url="https://example.org/hens/")
    after = feed()
    assert [each.id for each in after.entries] == [each.id for each in before.entries]
    assert after.feed.id == before.feed.id and after.entries[0].id != after.entries[1].id
    assert after.entries[0].title == "Told again"
    assert after.entries[0].link == "https://example.org/hens/entries/2/index.html"


def test_the_sitemap_and_social_cards_name_real_files(yard, monkeypatch):
    monkeypatch.setattr(finding, "_PER_SITEMAP", 4)
    url = "https://example.org/hens/"
    yard.choose(url=url)
    for at in range(3):
        yard.entry(at)
    yard.build()

    def listed(name):
        return [
            loc.text.removeprefix(url) for loc in ElementTree.parse(yard.site / name).iterfind(".//{*}loc")
        ]

    addresses = [address for part in listed("sitemap.xml") for address in listed(part)]
    assert {"", "entries/1/", "entries/3/"} < set(addresses) and all(map(yard.page, addresses))
    cards = {found.get("property"): found.get("content") for _, found in Parsed(yard.page("entries/2")).tags}
    assert cards["og:title"] == "Hour 1" and (yard.site / cards["og:image"].removeprefix(url)).is_file()
    assert f"[Hour 2]({url}entries/3/index.html)" in (yard.site / "llms.txt").read_text()


def test_a_listed_branch_adds_only_what_it_told_itself(yard):
    name = "local:/home/sam/models/quill"
    yard.entry(0)
    yard.entry(24)
    add_fork(yard.log, name, "main", hour(20))
    yard.entry(24, "As in entry 1.", branch=name, model=name)
    yard.entry(72, branch=name, model=name)
    yard.choose(branches=[name, "mian"])
    assert yard.build() == [f"[site] branches lists 'mian', which is no branch. Branches: main, {name}."]
    assert set(crawl(yard.site)) == set(yard.site.rglob("*.html"))
    assert {path.name for path in yard.site.glob("tellings/quill-*/entries/*")} == {"2", "3"}
    assert "Told by" not in yard.page("entries/1") and ">quill</a>" in yard.page("entries/2")
    assert "sam" not in re.findall(r"\w+", yard.everything())
