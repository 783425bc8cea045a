"""People's heads are blurred, and a photo that could not be checked is not published."""

import io
import re
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from engine.owner.care.doctor import examine
from events.payloads.detections import LessonsWithdrawn, LessonTaught
from tests.publish.book import Book, files_in
from tests.publish.test_hugo import blog  # noqa: F401
from tests.support.console import Served
from tests.support.history import hour
from tests.support.seeing import found, record_seen

WALKER, SITTER = (0.4, 0.1, 0.5, 0.9), (0.3, 0.4, 0.7, 0.8)
HEAD, LEGS, SKY = (0.41, 0.1, 0.49, 0.3), (0.41, 0.6, 0.49, 0.9), (0.75, 0.05, 0.95, 0.35)


@pytest.fixture
def book(lab):
    lab.configure(privacy={"people": "private"})
    with lab.open() as diary:
        yield Book(diary.log)


def told(book, description, *detections, is_seen=True, at=12):
    frame = book.frame(hour(at), description, (640, 360), noisy=True)
    if is_seen:
        record_seen(book.log, frame.frame, *detections)
    book.entry(at, frames=[frame])
    return frame


def photos(folder):
    return [
        Image.open(io.BytesIO(content)).convert("L")
        for path, content in files_in(folder).items()
        if path.endswith((".jpg", ".webp"))
    ]


def is_blurred(photo, box):
    patch = photo.crop([round(edge * side) for edge, side in zip(box, photo.size * 2, strict=True)])
    return np.abs(np.diff(np.asarray(patch, dtype=float))).mean() < 1


def test_only_the_head_of_somebody_upright_is_blurred_in_every_copy(lab, blog, book):  # noqa: F811
    told(book, "A man walks by.", found("person", WALKER))
    lab.run("publish")
    for folder in (book.site, blog / "content"):
        assert photos(folder) and all(is_blurred(each, HEAD) for each in photos(folder))
        assert not any(is_blurred(each, LEGS) or is_blurred(each, SKY) for each in photos(folder))


def test_somebody_who_is_not_upright_is_blurred_whole(lab, book):
    told(book, "A woman sits.", found("person", SITTER))
    lab.run("publish")
    assert photos(book.site) and all(is_blurred(each, SITTER) for each in photos(book.site))


def test_a_taught_kind_of_person_is_blurred_too(lab, book):
    told(book, "The gate is open.", found("postman", WALKER))
    lab.run("publish")
    assert photos(book.site) and all(is_blurred(each, HEAD) for each in photos(book.site))


def test_taking_back_a_lesson_brings_back_the_blur_that_it_lifted(lab, book):
    frame = told(book, "The gate is open.", found("person", WALKER))
    lesson = book.add(LessonTaught(image=book.image_of(frame), frame=frame.frame, labels=[]))
    book.choose(spares_people=True)
    book.build()
    assert photos(book.site) and not any(is_blurred(each, HEAD) for each in photos(book.site))
    book.add(LessonsWithdrawn(lessons=[lesson.position]))
    book.build()
    assert photos(book.site) and all(is_blurred(each, HEAD) for each in photos(book.site))
    assert files_in(book.site) == book.built_afresh()


def test_a_photo_that_only_a_lesson_had_checked_goes_with_the_lesson(lab, book):
    frame = told(book, "The gate is open.", is_seen=False)
    lesson = book.add(LessonTaught(image=book.image_of(frame), frame=frame.frame, labels=[]))
    book.choose(spares_people=True)
    book.build()
    assert photos(book.site)
    book.add(LessonsWithdrawn(lessons=[lesson.position]))
    book.build()
    assert not photos(book.site)


def test_a_hen_is_left_alone(lab, book):
    told(book, "A hen, and no people.", found("hen", WALKER))
    lab.run("publish")
    assert photos(book.site) and not any(is_blurred(each, HEAD) for each in photos(book.site))


@pytest.mark.parametrize(
    ("description", "detections", "is_seen"),
    [
        ("A hen.", [], False),
        ("A man walks by.", [], True),
        ("A man and a woman walk by.", [found("person", WALKER)], True),
        ("Some people walk by.", [found("person", WALKER)], True),
        ("A man walks by.", [found("person", None)], True),
    ],
)
def test_a_photo_is_held_back_unless_everybody_in_it_has_a_box(lab, book, description, detections, is_seen):
    told(book, description, *detections, is_seen=is_seen)
    lab.run("publish")
    assert not photos(book.site) and "Hour 12" in lab.site_text()


def test_an_area_that_the_detector_ignores_is_blurred(lab, book):
    lab.configure(keyframes={"ignore": [list(SKY)]})
    told(book, "A hen.", found("hen", WALKER))
    lab.run("publish")
    assert photos(book.site) and all(is_blurred(each, SKY) for each in photos(book.site))


def test_going_private_takes_the_sharp_photos_off_the_site(lab, book):
    lab.configure(privacy={"people": "shown"})
    told(book, "A man walks by.", found("person", WALKER))
    lab.run("publish")
    assert photos(book.site) and not any(is_blurred(each, HEAD) for each in photos(book.site))
    with lab.open() as diary:
        assert 'people = "private"' in next(examine(diary, "privacy")).detail
    lab.configure(privacy={"people": "private"})
    lab.run("publish")
    assert photos(book.site) and all(is_blurred(each, HEAD) for each in photos(book.site))


def test_a_journal_of_text_alone_has_no_photos(lab, blog, book):  # noqa: F811
    told(book, "A hen.", found("hen", WALKER))
    lab.run("publish")
    lab.configure(site={"photos": False})
    lab.run("publish")
    assert not photos(book.site) and not photos(blog / "content") and "<img" not in lab.site_text()


def test_the_owner_sees_a_held_entrys_pictures_as_readers_will_before_accepting_it(lab, server):
    lab.configure(models={"detector": "vision"}, privacy={"people": "private", "approval": True})
    walker = {"bbox_2d": [0, 0, 900, 900], "kind": "person", "label": "", "sure": True}
    server.answers["detect"] = {"things": [walker]}
    server.queue("describe", "A man walks by.", "Three women walk by.")  # the second has too few boxes
    lab.tell("2025-06-01T09:00", "2025-06-01T09:05", "2025-06-01T09:10")
    assert "Waiting page" in lab.run("held").stdout
    with closing(Served(lab.folder)) as console:
        (address,) = re.findall('src="(/pictures/published/.*?)"', console.get("/waiting").text)
        previewed = console.get(address).content
    lab.run("held", "accept", 1)
    assert [photo.read_bytes() for photo in lab.folder.glob("site/photos/*")] == [previewed]
