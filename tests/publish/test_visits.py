import random
import re

import pytest

from events.event import NewEvent
from events.masks import Masks
from events.payloads.checking import Citation, Claim
from events.payloads.clock import FootageRedated
from events.payloads.detections import Label, LessonsWithdrawn, LessonTaught
from events.payloads.entries import EntryHeld, EntryWritten, ToldFrame
from events.payloads.keeping import SightingCorrected, SubjectAdded, SubjectCorrected
from events.payloads.owner import DescriptionCorrected, FrameWithdrawn
from events.payloads.seeing import FrameDescribed
from events.times import BEGINNING
from publish import rendering, site
from publish.owners import OwnersWork
from publish.visits import public
from tests.publish.book import HOSTILE, Parsed, crawl, files_in
from tests.support.history import hour
from tests.support.seeing import found, record_seen
from tests.support.visiting import add_clip, add_still

# Times are seconds from noon, UTC, on 1 June, which is 13:00 on the site.
DAY, HOUR = "days/2025-06-01", 3600
LEFT, RIGHT = (0, 0.3, 0.1, 0.9), (0.9, 0.3, 1, 0.9)


def words(book, path=DAY):
    return " ".join(Parsed(book.page(path)).text.split())


def visit(book, seconds, kind, **about):
    """One still, and an empty one after it."""
    frame = add_still(book.log, seconds, found(kind, **about))
    for later in (20, 40):
        add_still(book.log, seconds + later)
    return frame


def walk(book, seconds):
    path = [(step, (step / 8, 0.3, step / 8 + 0.125, 0.9)) for step in range(8)]
    span = {"start": 0, "end": 7, "region": f"walk {seconds}", "path": path}
    return add_clip(
        book.log, seconds, 10, [span], {step: [found("person", path[step][1])] for step in (2, 5)}
    )


def described(book, frame, text):
    position = book.add(FrameDescribed(frame=frame, text=text, model="lab:eyes")).position
    return ToldFrame(frame=frame, description=position)


def resting_on(*frames):
    sources = [Citation(kind="frame", id=frame) for frame in frames]
    return [Claim(paragraph=0, text="A hen came.", kind="seen", sources=sources)]


def accept(book, held):
    written = EntryWritten.model_validate(held.payload.model_dump())
    return book.log.append(NewEvent(written, held.occurred_at, None, "main", [held.position]))


def rebuilt(book):
    assert book.build(quick=True) == []
    assert files_in(book.site) == book.built_afresh()
    return book.everything()


def panel(book, number=1):
    return re.search(r'id="why-1".*?</div>', book.page(f"entries/{number}"), re.DOTALL)[0]


def test_a_day_with_no_entry_has_a_page_of_visits_that_readers_can_reach(book):
    book.choose(subjects="hens", zones={"main": {"nest box": (0.2, 0.2, 0.7, 0.8)}})
    rusty = book.add(SubjectAdded(name="Rusty", looks="brown", effective=BEGINNING)).position
    for seconds in (0, 120, 240):
        add_still(book.log, seconds, found("hen", subject=rusty, by="owner"), found("hen", RIGHT))
    add_still(book.log, 300)
    book.build()
    assert book.site / DAY / "index.html" in crawl(book.site)
    assert "No entry, but 1 visit." in words(book)
    assert "13:00 Rusty and another hen, for 4 minutes, at the nest box." in words(book)
    assert "Rusty recognised between 13:00 and 13:04" in words(book)
    assert "Hens 1 visit between 13:00 and 13:04, up to two at once" in words(book, "")
    assert f"{DAY}/index.html" in book.page("archive")
    book.choose(subjects="")
    assert "Rusty" not in rebuilt(book) and "Two hens" in words(book)


def test_the_drawing_puts_each_visit_at_its_time(book):
    visit(book, -3 * HOUR, "fox")
    for seconds in range(0, HOUR, 300):
        add_still(book.log, seconds, found("cat"))
    book.build()
    assert re.findall(r">(\d\d:00)</text>", book.page(DAY)) == ["10:00", "11:00", "12:00", "13:00", "14:00"]
    assert Parsed(book.page(DAY)).values("d") == ["M0 10v-10h1v10z", "M72 10v-10h23v10z"]


def test_five_hundred_visits_are_summed_up_and_the_odd_one_out_is_still_told(book):
    with book.log.transaction():
        for count in range(499):
            span = {"start": 0, "end": 4, "region": str(count)}
            add_clip(book.log, -12 * HOUR + count * 150, 10, [span], {2: [found("car")]})
        visit(book, 9.5 * HOUR, "fox")
    book.build()
    text = words(book)
    assert "Cars 499 visits between 01:00 and 21:45" in text and "Foxes 1 visit at 22:30" in text
    assert "02:00 In this hour, 24 visits by cars." in text and "22:30 A fox." in text
    assert book.page(DAY).count("<li>") == 2 + 22 and len(book.page(DAY)) < 9000


def test_a_visit_over_midnight_is_told_on_each_day(book):
    for seconds in range(10 * HOUR, 12 * HOUR + 1, 300):
        add_still(book.log, seconds, found("cat"))
        book.build(quick=True)
    rebuilt(book)
    assert "23:00 A cat, for 60 minutes." in words(book)
    assert "00:00 A cat, for 60 minutes." in words(book, "days/2025-06-02")


def test_a_lesson_that_joins_two_long_visits_joins_them_on_the_day_before_too(book):
    both = found("hen", LEFT), found("fox", RIGHT)
    *earlier, last = (add_still(book.log, seconds, *both) for seconds in range(10 * HOUR, 14 * HOUR, 500))
    for frame in earlier:
        record_seen(book.log, frame, found("hen", LEFT), found("animal", RIGHT))
    rebuilt(book)
    assert "2 visits" in words(book)
    labels = [Label(kind="hen", box=LEFT), Label(kind="hen", box=RIGHT)]
    book.add(
        LessonTaught(image=book.image_of(ToldFrame(frame=last, description=0)), labels=labels, frame=last)
    )
    rebuilt(book)
    assert "Two hens" in words(book)


def test_many_kinds_share_a_lane(book):
    for at, kind in enumerate(["hen", "chicken", "hen", "fox", "cat", "dog", "rat", "deer", "car", "person"]):
        visit(book, 600 * at, kind)
    book.build()
    assert "Hens 3 visits" in words(book) and book.page(DAY).count("<path") == 6
    assert "Others 1 visit by a deer, 1 by a car and 1 by a person" in words(book)


def test_names_kinds_and_zones_stay_text(book):
    book.choose(subjects="hens", zones={"main": {HOSTILE: (0, 0, 1, 1)}})
    named = book.add(SubjectAdded(name=HOSTILE, looks="odd", effective=BEGINNING)).position
    book.entry(12, claims=resting_on(visit(book, 0, HOSTILE, subject=named, by="owner")))
    book.build()
    assert HOSTILE in words(book) and HOSTILE in words(book, "entries/1")
    assert "<script>alert" not in book.everything()


def test_withdrawn_frames_and_hours_leave_the_timeline_and_an_emptied_day_goes(book):
    fox, _ = visit(book, 0, "fox"), visit(book, HOUR, "badger")
    entry = book.entry(13)
    assert "A fox" in rebuilt(book) and "A badger" in words(book)
    book.withdraw(entry)
    assert "badger" not in rebuilt(book).lower()
    book.add(FrameWithdrawn(frames=[fox]))
    assert "fox" not in rebuilt(book).lower() and not (book.site / DAY).exists()


def test_under_approval_a_visit_waits_for_its_entry_and_late_footage_for_the_next_revision(book):
    book.choose(approval=True)
    visit(book, 0, "fox")
    visit(book, HOUR, "badger")
    held = book.entry(12, kind=EntryHeld)
    assert "fox" not in rebuilt(book).lower() and not (book.site / DAY).exists()
    visit(book, 1800, "weasel")  # after the draft that the owner read
    accept(book, held)
    assert "A fox" in (everything := rebuilt(book))
    assert "badger" not in everything.lower() and "weasel" not in everything.lower()
    accept(book, book.entry(12, kind=EntryHeld, revision=2))
    assert "A weasel" in rebuilt(book)
    book.choose(approval=False)
    assert "A badger" in rebuilt(book)


@pytest.mark.parametrize("choice", [{"approval": True}, {"masks": Masks(((0, 0, 1, 1),))}])
def test_no_thread_tells_of_a_visit_that_the_timeline_keeps_back(book, choice):
    for at in (0, 1):
        book.entry(12 + at, seen=["Straw."])
        visit(book, at * HOUR + 600, "fox")
    assert "threads/fox" in rebuilt(book)
    book.choose(**choice)
    assert "fox" not in rebuilt(book).lower()


def test_under_approval_a_visit_ends_with_the_approved_hours(book):
    book.choose(approval=True)
    for seconds in range(1800, 2 * HOUR, 300):
        add_still(book.log, seconds, found("cat"), *[found("cat", LEFT)] * (seconds >= HOUR))
    book.entry(12)
    book.build()
    assert "13:30 A cat, for 30 minutes." in words(book) and "two" not in words(book).lower()


def test_a_held_draft_leaves_its_visits_public_and_a_rejected_one_does_not(book):
    visit(book, 0, "fox")
    visit(book, HOUR, "badger")
    held = book.entry(12, kind=EntryHeld)
    assert "A fox" in rebuilt(book)
    book.withdraw(held)
    assert "fox" not in rebuilt(book).lower() and "A badger" in words(book)


def test_a_new_mask_hides_what_was_seen_under_it(book):
    visit(book, 0, "person", box=LEFT)
    add_still(book.log, HOUR, found("cat", LEFT), found("cat", RIGHT))
    assert "Two cats" in rebuilt(book)
    book.choose(masks=Masks(((0, 0, 0.3, 1),)))
    rebuilt(book)
    assert "A cat" in words(book) and "People" not in words(book)


@pytest.mark.parametrize(
    ("text", "stays"), [("An empty yard.", False), ("No person is there.", False), ("A man waves.", True)]
)
def test_a_visitor_whom_the_owner_has_corrected_away_is_not_told(book, text, stays):
    first, _ = walk(book, 0)
    described(book, first, "A person walks.")
    rebuilt(book)
    book.add(DescriptionCorrected(frames=[first], text=text))
    assert ("A person, for 7 seconds" in rebuilt(book)) == stays


def test_a_sentence_may_rest_on_a_visit_whose_frames_were_never_described(book):
    frames = walk(book, 300)
    book.entry(12, claims=resting_on(frames[0]))
    book.entry(40)
    rebuilt(book)
    assert "The detector saw: a person, 13:05, for 7 seconds, from left to right." in panel(book)
    assert "not published" not in panel(book)
    record_seen(book.log, frames[0], found("person"), found("person", LEFT))
    rebuilt(book)
    assert "The detector saw: two people" in panel(book)
    book.add(FrameWithdrawn(frames=frames))
    rebuilt(book)
    assert "detector" not in panel(book) and "not published" in panel(book)


def test_a_described_frame_has_its_visit_beside_it_on_the_front_page_too(book):
    book.entry(12, frames=[described(book, walk(book, 300)[0], "A man in a hat.")])
    book.build()
    for path in ("", "entries/1"):
        assert re.search("The detector saw: a person, 13:05.* A man in a hat.", words(book, path))


def tiles(book):
    strip = book.page("entries/1").partition('class="saw"')[2]
    return re.findall(r"<figcaption>.*?</time> (.*?)\s*(?:<em>.*?)?</figcaption>", strip)


def test_of_the_frames_found_empty_one_is_shown(book):
    texts = [
        "A hen.",
        "Straw.",
        "Straw and a door.",
        "A fox that was missed.",
        "Straw, by the words.",
        "Sun.",
    ]
    seen = [[found("hen")], [], [], [], [found("hen")], []]
    frames = [described(book, add_still(book.log, 60 * n, *seen[n]), text) for n, text in enumerate(texts)]
    book.entry(12, frames=frames, claims=resting_on(*(told.frame for told in frames[1:3])))
    rebuilt(book)
    assert tiles(book) == ["A hen.", "Straw.", "A fox that was missed.", "Straw, by the words."]
    assert panel(book).count("<figure>") == 1 and "not published" not in panel(book)
    lesson = book.add(
        LessonTaught(image=book.image_of(frames[5]), labels=[Label(kind="hen")], frame=frames[5].frame)
    )
    rebuilt(book)
    assert tiles(book)[-1] == "Sun."
    book.add(LessonsWithdrawn(lessons=[lesson.position]))
    rebuilt(book)
    assert "Sun." not in tiles(book)


def test_with_no_detector_repeated_denials_and_repeated_words_go(book):
    none = "No people or animals are visible."
    book.entry(0, seen=["A van.", "A van.", none, "The gate is open.", f"A lawn. {none}", none, "A van."])
    book.build()
    assert tiles(book) == ["A van.", none, "The gate is open.", "A van."]
    assert "Who came" not in book.everything()


def test_an_owners_copy_of_an_older_template_still_works(book):
    older = "{% macro text(entry, earlier, root, tappable=false) %}{{ (entry | prose(earlier)).grounds | length }}"
    older += "{% endmacro %}{% macro strip(frames, root) %}{{ frames | length }}{% endmacro %}"
    archive = "{% for m in months %}{% for n in m.counts.values() %}{{ 1 / n }}{% endfor %}{% endfor %}"
    book.owners = OwnersWork(templates={"evidence.html": older, "archive.html": archive})
    book.entry(12, claims=resting_on(visit(book, 0, "fox")))
    visit(book, 40 * 24 * HOUR, "fox")
    assert book.build() == []


def test_a_new_visit_reads_its_own_day_and_makes_a_few_pages(book, monkeypatch):
    for day in range(20):
        book.entry(12 + 24 * day, claims=resting_on(visit(book, day * 24 * HOUR, "fox")))
    book.build()
    read, made, within, render = [], [], public.placed_within, rendering._render
    monkeypatch.setattr(public, "placed_within", lambda *given: read.append(given[1]) or within(*given))
    monkeypatch.setattr(rendering, "_render", lambda e, page: made.append(page.path) or render(e, page))
    monkeypatch.setattr(site, "sync", None)
    book.build(quick=True)
    assert read == made == []
    visit(book, 20 * 24 * HOUR, "cat")
    book.build(quick=True)
    assert [hours.end.day for hours in read] == [20, 21]
    assert {path.removesuffix("index.html") for path in made} == {
        *("", "archive/", "archive/2025/", "days/2025-06-20/", "days/2025-06-21/")
    }


@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_to_visits_a_quick_build_gives_the_bytes_of_a_full_one(book, seed):
    dice, log = random.Random(seed), book.log
    book.choose(subjects="hens", approval=seed % 3 == 1, zones={"main": {"door": LEFT}})
    rusty = book.add(SubjectAdded(name="Rusty", looks="brown", effective=BEGINNING)).position
    frames, lessons, drafts = [], [], []

    def company():
        kinds = [
            found("hen", odds={rusty: 0.7}),
            found("hen", subject=rusty),
            found("animal", LEFT),
            found("fox"),
        ]
        return dice.sample(kinds, dice.randint(0, 2))

    def stills():  # about midnight, where a change reaches into another day
        start = 11 * HOUR + dice.randrange(3) * 24 * HOUR + dice.randint(-1500, 900)
        frames.extend(add_still(log, start + 170 * step, *company()) for step in range(4))

    def teach():
        frame, labels = dice.choice(frames), [Label(kind=each.kind) for each in company()]
        image = book.image_of(ToldFrame(frame=frame, description=0))
        lessons.append(book.add(LessonTaught(image=image, labels=labels, frame=frame)).position)

    def draft(kind):
        at, claims = 22 + dice.randrange(2) + 24 * dice.randrange(3), resting_on(*dice.sample(frames, 2))
        drafts.append(book.entry(at, claims=claims, kind=kind, revision=len(drafts) + 1))

    def redate():
        footage = log.one("SELECT footage FROM frames WHERE id = ?", dice.choice(frames))["footage"]
        none = {name: [] for name in ("cycles", "retired", "dissolved", "withdrawn", "carried", "dropped")}
        book.add(FootageRedated(footage=[footage], seconds=24 * HOUR, asked="", **none))

    steps = [
        *(stills, stills, teach, redate, lambda: draft(EntryWritten), lambda: draft(EntryHeld)),
        lambda: frames.extend(walk(book, 11 * HOUR - 4 + dice.randrange(3) * 24 * HOUR)),
        lambda: record_seen(log, dice.choice(frames), *company()),
        lambda: book.add(LessonsWithdrawn(lessons=[dice.choice(lessons)])),
        lambda: book.add(FrameWithdrawn(frames=[dice.choice(frames)])),
        lambda: book.add(DescriptionCorrected(frames=[dice.choice(frames)], text="Rust alone.")),
        lambda: book.add(SightingCorrected(frame=dice.choice(frames), subjects=[rusty])),
        lambda: book.add(SubjectCorrected(subject=rusty, name="Rust", effective=hour(1))),
        lambda: book.withdraw(dice.choice(drafts)),
    ]
    for step in [stills, stills, teach, steps[4], steps[4], *dice.sample(steps, len(steps))]:
        step()
        rebuilt(book)
    crawl(book.site)
