from events.payloads.detections import Label, LessonsWithdrawn, LessonTaught
from events.payloads.entries import EntryHeld
from events.payloads.keeping import SubjectAdded, SubjectSighted
from events.times import BEGINNING
from tests.publish.book import Parsed, crawl, files_in
from tests.support.coop import request
from tests.support.history import hour
from tests.support.seeing import found, record_seen


def test_a_keepers_pages(coop):
    lab = coop.lab
    lab.configure(site={"donate": "https://example.org/give"})
    review = {
        "concerns": ["The water is low."],
        "requests": [request("layer pellets", 6), request("straw", 2)],
    }
    coop.cycle("2025-06-14T09:00", "A brown hen pecks.", sure=["Rusty"], review=review)
    coop.cycle("2025-06-15T16:30", "A brown hen sleeps.", sure=["Rusty"])
    lab.run("budget", "purchase", "straw", "2.50")
    lab.run("budget", "donate", "4", "--note", "From Mrs Private")
    lab.run("publish")
    pages = {path.parent.name: page for path, page in crawl(lab.folder / "site").items()}

    def text(name):
        return " ".join(pages[name].text.split())

    def rusty():
        return Parsed((lab.folder / "site/subjects/1/index.html").read_text())

    assert "Last seen Sunday, June 15, 2025 · 4:30 PM Rusty brown hen" in " ".join(rusty().text.split())
    assert [tag for tag, _ in rusty().tags].count("circle") == 2 and "A brown hen sleeps." in rusty().values(
        "alt"
    )
    assert "Not seen yet Ink" in text("subjects") and "The water is low." in text("concerns")
    assert "$11.50 left" in text("budget") and "layer pellets pending" in text("budget")
    assert "Purchases straw $2.50" in text("budget") and "Private" not in lab.site_text()
    assert "$2.50" in text("budget").partition("straw purchased")[2].partition("Purchases")[0]
    assert "about $6.00" in text("budget") and "$2.00" not in text("budget")
    assert "https://example.org/give" in pages["budget"].values("href")
    lab.run("withdraw", "entry", 2)
    assert "Last seen Saturday" in rusty().text and "sleeps" not in lab.site_text()


def test_a_hens_chart_counts_sightings_that_share_a_dot(book):
    book.choose(subjects="hens")
    rusty = book.add(SubjectAdded(name="Rusty", looks="hen", effective=BEGINNING)).position
    for minute in range(7):
        record_seen(book.log, book.frame(hour(9 + minute / 60)).frame, found("hen", subject=rusty))
    book.entry(9, frames=[])
    book.build()
    assert "7 sure and 0 unsure" in book.page("subjects/1") and book.page("subjects/1").count("<circle") == 1


def test_a_hen_with_only_unsure_sightings_is_not_called_unseen(book):
    book.choose(subjects="hens")
    rusty = book.add(SubjectAdded(name="Rusty", looks="hen", effective=BEGINNING)).position
    entry = book.entry(9)
    book.add(SubjectSighted(entry=entry.position, frame=entry.payload.photo, subjects=[rusty], sure=False))
    book.build()
    assert all("No sure sighting yet" in book.page(path) for path in ("subjects", "subjects/1"))


def test_a_hens_page_follows_what_is_seen_in_frames_that_no_entry_tells(book):
    def dateline():
        book.build(quick=True)
        assert files_in(book.site) == book.built_afresh()
        return " ".join(Parsed((book.site / "subjects/1/index.html").read_text()).text.split())

    book.choose(subjects="hens")
    rusty, _ = (
        book.add(SubjectAdded(name=name, looks="hen", effective=BEGINNING)).position
        for name in ("Rusty", "Ink")
    )
    book.entry(9)
    book.entry(10)
    book.entry(11, kind=EntryHeld)
    early, late, held = (book.frame(hour(at)) for at in (9.999, 10.001, 11.5))
    record_seen(book.log, late.frame, found("hen", odds={rusty: 0.7}))
    record_seen(book.log, held.frame, found("hen", subject=rusty))
    assert "Not seen yet" in dateline()
    record_seen(book.log, early.frame, found("hen", subject=rusty))  # its vote reaches into the next entry
    assert "· 11:00 Rusty" in dateline()
    lesson = book.add(LessonTaught(image=book.image_of(late), labels=[Label(kind="crow")], frame=late.frame))
    assert "· 10:59 Rusty" in dateline()
    book.add(LessonsWithdrawn(lessons=[lesson.position]))
    assert "· 11:00 Rusty" in dateline()
