import random
import re
import shutil
import sqlite3
from decimal import Decimal

import pytest

from events.log import Log
from events.masks import Masks
from events.payloads.branches import BranchChosen
from events.payloads.budget import BudgetConfigured, MoneyMoved
from events.payloads.entries import EntryHeld, EntryReflected
from events.payloads.footage import FrameCaptured
from events.payloads.keeping import SightingCorrected, SubjectAdded, SubjectCorrected, SubjectSighted
from events.payloads.live import ImagesPruned
from events.payloads.owner import DescriptionCorrected, FrameWithdrawn
from events.payloads.seeing import FrameDescribed
from events.times import BEGINNING
from publish import catalogue, output, rendering, site
from publish.owners import OwnersWork, Writing
from publish.pages import entries, finding, threads
from tests.publish.book import Book, crawl, files_in
from tests.support.history import add_fork, hour

SIGHTS = ["A white van stops.", "A grey cat sits.", "A hen limps.", "Nobody is there."]


def changes(book, dice):
    """Every kind of thing that can happen to a diary, and bears on its site."""
    hen = book.add(SubjectAdded(name="Rusty", looks="brown", effective=BEGINNING)).position
    book.add(BudgetConfigured(weekly=10, currency="GBP", carry_over=True, week_starts=0, effective=BEGINNING))
    hours, told = dice.sample(range(0, 900, 9), 40), {}

    def write(at=None, **fields):
        at = hours.pop() if at is None else at
        text = f"A hen came. It was so in entry {dice.randint(1, len(told) + 1)}."
        entry = book.entry(at, text, seen=dice.sample(SIGHTS, 2), **fields)
        if not fields.keys() & {"kind", "branch"}:
            told[at] = entry

    for _ in range(4):
        write()
    add_fork(book.log, "other", "main", hour(450))

    def entry():
        return told[dice.choice(list(told))]

    def frame():
        return dice.choice(entry().payload.frames)

    def reflect():
        chosen = entry()
        book.add(EntryReflected(entry=chosen.position, mood="glad", photo=chosen.payload.frames[1].frame))

    def prune_and_capture_again():
        image = book.image_of(frame())
        book.add(ImagesPruned(deleted=[image]))
        book.build()
        book.add(FrameCaptured(image=image, width=64, height=36, role="peak"))

    def digest_and_redescribe():
        borrowed = frame().frame
        book.entry(hours.pop(), frames=[], photo=borrowed, trigger="digest")
        book.build()
        book.add(FrameDescribed(frame=borrowed, text="Described afresh.", model="lab:eyes"))

    return [
        write,
        lambda: write(dice.choice(list(told)), revision=2),
        lambda: write(dice.choice(list(told)), revision=3, kind=EntryHeld),
        lambda: write(max(told), branch="other", model="lab:quill"),
        reflect,
        prune_and_capture_again,
        digest_and_redescribe,
        lambda: book.withdraw(entry()),
        lambda: book.add(FrameWithdrawn(frames=[frame().frame])),
        lambda: book.add(DescriptionCorrected(frames=[frame().frame], text="A red fox waits.")),
        lambda: book.add(ImagesPruned(deleted=[book.image_of(frame())])),
        lambda: book.add(
            SubjectSighted(entry=entry().position, frame=frame().frame, subjects=[hen], sure=True)
        ),
        lambda: book.add(SightingCorrected(frame=frame().frame, subjects=[hen])),
        lambda: book.add(SubjectCorrected(subject=hen, name="Rust", effective=hour(1))),
        lambda: book.add(MoneyMoved(kind="purchase", amount=Decimal(3), item="straw", effective=hour(2))),
        lambda: book.choose(masks=Masks(((0, 0, 0.3, 0.3),))),
        lambda: book.choose(all_frames=not book.masthead.all_frames),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_an_incremental_build_gives_the_bytes_of_a_full_one(book, seed):
    dice = random.Random(seed)
    book.choose(subjects="hens", branches=["other", "main"], all_frames=not seed, url="https://example.org/")
    steps = changes(book, dice)
    book.build()
    for step in [*dice.sample(steps, len(steps)), lambda: book.add(BranchChosen(), branch="other")]:
        step()
        book.build(quick=True)
        assert files_in(book.site) == book.built_afresh(), step
    crawl(book.site)


@pytest.mark.parametrize("quick", [False, True])
def test_a_new_entry_reads_one_record_and_makes_a_few_pages(book, monkeypatch, quick):
    for at in range(60):
        book.entry(at * 6)
    book.build()
    read, made, record_of, render = [], [], catalogue.record_of, rendering._render
    monkeypatch.setattr(
        catalogue, "record_of", lambda s, e, **k: read.append(e.number) or record_of(s, e, **k)
    )
    monkeypatch.setattr(rendering, "_render", lambda e, page: made.append(page.path) or render(e, page))
    book.build(quick=quick)
    assert read == made == []
    book.entry(355, "As in entry 3.")
    book.build(quick=quick)
    assert read == [61]
    assert {path for path in made if path.startswith(("entries", "days", "page"))} == {
        *("entries/3/index.html", "entries/60/index.html", "entries/61/index.html"),
        "days/2025-06-15/index.html",
    }


def test_a_quick_build_looks_at_no_older_page(book, monkeypatch):
    for at in range(60):
        book.entry(at * 6, seen=[SIGHTS[at % 2]])
    book.build()
    book.entry(360, seen=SIGHTS[:1])
    looked_at, size = [], output._size
    monkeypatch.setattr(output, "_size", lambda path: looked_at.append(path) or size(path))
    book.build(quick=True)
    numbered = re.findall(r"site/(?:entries|page|days|threads/grey-cat)/[\w-]+", " ".join(looked_at))
    assert {name.removeprefix("site/") for name in numbered} == {
        *("entries/60", "entries/61", "page/5", "days/2025-06-15", "days/2025-06-16")
    }


class Killed(BaseException):
    pass


def test_a_build_stopped_at_any_file_leaves_a_whole_site_and_the_next_finishes(book, monkeypatch):
    first, replace = book.entry(0), output.replace
    book.entry(30, "As in entry 1.")
    book.build()
    book.withdraw(first)
    book.entry(60, "As in entry 2.")
    allowed = []

    def replace_one_and_die(path, content):
        if not allowed:
            raise Killed
        allowed.pop()
        replace(path, content)

    monkeypatch.setattr(output, "replace", replace_one_and_die)
    stops = 0
    while True:
        allowed.append(1)
        try:
            book.build(quick=True)
            break
        except Killed:
            stops += 1
            crawl(book.site)
    monkeypatch.undo()
    assert stops > 10 and files_in(book.site) == book.built_afresh()


def test_lost_and_cut_files_and_a_damaged_cache_are_mended(book):
    book.entry(0)
    book.build()
    whole, cache = files_in(book.site), book.log.folder / "cache/site.db"
    next(book.site.glob("photos/*")).unlink()
    (book.site / "entries/1/index.html").write_text("")
    cache.write_bytes(b"no database" * 100)
    book.build()
    assert files_in(book.site) == whole
    with sqlite3.connect(cache) as db:
        db.execute("DELETE FROM bodies")
    (book.site / "index.html").unlink()
    book.build()
    assert files_in(book.site) == whole


def test_a_cache_of_another_log_is_not_believed(book, tmp_path):
    book.entry(0, "The first log.")
    book.build()
    (tmp_path / "restored").mkdir()
    (book.log.folder / "cache").rename(tmp_path / "restored/cache")
    with Log(tmp_path / "restored") as log:
        other = Book(log)
        other.entry(0, "The second log.")
        other.build()
        assert "second log" in other.everything() and "first log" not in other.everything()


def test_a_quick_build_after_each_new_entry_gives_the_bytes_of_a_full_one(book, monkeypatch, tmp_path):
    for module, name in [(entries, "PER_PAGE"), (threads, "_PER_PAGE"), (finding, "_PER_SEARCH_FILE")]:
        monkeypatch.setattr(module, name, 2)
    monkeypatch.setattr(finding, "_PER_SITEMAP", 12)
    dice, amended, amend = random.Random(0), [], site.amend
    monkeypatch.setattr(site, "amend", lambda *arguments: amended.append(amend(*arguments)))
    book.choose(subjects="hens", branches=["main"], url="https://example.org/")
    hen = book.add(SubjectAdded(name="Rusty", looks="brown", effective=BEGINNING)).position
    for at in (0, 30, 55, 100):
        book.entry(at)
    add_fork(book.log, "other", "main", hour(20))
    book.add(BranchChosen(), branch="other")
    post = Writing(tmp_path / "news.md", "News", "See [this](/entries/1).", hour(90))
    page = Writing(tmp_path / "best.md", "Best", "[One](/entries/6), [two](/entries/15).")
    book.owners = OwnersWork([post, page])
    book.build()
    hours = [22, 33, 57, 58, 80, 95, 103, 104, 130, 160, 800, 8760, 8762, 8790, 8791, 8900]
    for count, at in enumerate(hours):
        seen = [dice.choice(SIGHTS[:2]), "A red fox waits." if count < 9 else "Nobody is there."]
        text, kind = f"As in entry {dice.randint(1, count + 6)}.", "digest" if count % 5 == 4 else "timer"
        entry = book.entry(at, text, seen=seen, branch="other", trigger=kind)
        frame = entry.payload.frames[0].frame
        seen = SubjectSighted(entry=entry.position, frame=frame, subjects=[hen], sure=count % 3 > 0)
        book.add(seen, entry.occurred_at, branch="other")
        book.build(quick=True)
        assert files_in(book.site) == book.built_afresh(), at
    assert len(amended) >= len(hours) - 4


def test_a_quick_build_trusts_neither_a_stand_in_nor_a_folder_that_has_gone(book):
    photo = book.log.media.path(book.image_of(book.entry(0).payload.frames[0]))
    jpeg = photo.read_bytes()
    photo.unlink()
    for at in range(1, 4):
        book.entry(at * 24)
        assert book.build(quick=True)
    photo.write_bytes(jpeg)
    assert not book.build(quick=True) and files_in(book.site) == book.built_afresh()
    shutil.rmtree(book.site)
    book.build(quick=True)
    assert files_in(book.site) == book.built_afresh()
