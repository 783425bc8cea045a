"""A picture that is shown to the owner, in the notebook or the console, and the lesson given on it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.diary import Diary
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.marks import Sheet
from events.cameras import SOLE_CAMERA
from events.detections import Lesson, lessons
from events.errors import WatchbookError
from events.payloads.detections import Detection, Label
from events.projections.detections import SAME_PICTURE

Tagged = dict[str, Any]  # kind, name, box and score, as the page has them


@dataclass(frozen=True)
class Slide:
    """A frame, or the picture of a lesson that is on no frame."""

    frame: int | None = None
    image: str = ""
    why: str = ""
    camera: str = SOLE_CAMERA


def words_of(diary: Diary, camera: str) -> dict[str, Any]:
    """The kinds and names to label with."""
    vocabulary = Vocabulary(diary, camera)
    names = [[each.label, vocabulary.kind_of(each.id)] for each in vocabulary.subjects if not each.gone]
    return {
        "kinds": list(dict.fromkeys([*vocabulary.kinds, *(kind for _, kind in names), "person"])),
        "names": names,
    }


def things_of(vocabulary: Vocabulary, found: Sequence[Label | Detection]) -> list[Tagged]:
    return [
        {
            "kind": each.kind,
            "name": vocabulary.words_for(each) if each.subject else "",
            "box": each.box,
            "score": each.score if isinstance(each, Detection) else None,
        }
        for each in found
    ]


def lesson_on(standing: Sequence[Lesson], slide: Slide) -> Lesson | None:
    return next(
        (
            each
            for each in standing
            if (each.frame == slide.frame if slide.frame else each.image == slide.image)
        ),
        None,
    )


def teach_slide(diary: Diary, slide: Slide, things: Sequence[Tagged]) -> tuple[Slide, list[Tagged] | None]:
    """Returns the slide as it now is, and what its lesson said before, if it had one."""
    from engine.owner.teaching.lessons import teach_lessons  # it loads the decoders

    old = lesson_on(lessons(diary.log, slide.camera), slide)
    if not (picture := slide.frame or old):
        raise WatchbookError("That lesson has been taken back.")
    sheet = Sheet()
    for thing in things or [{"kind": "", "name": "", "box": None}]:
        sheet.add("This picture", picture, thing["kind"], thing["name"], list(map(str, thing["box"] or ())))
    taught = teach_lessons(diary, sheet, slide.camera)
    (number,) = *taught.new, *taught.changed, *taught.unchanged
    image = (
        ""
        if slide.frame
        else next(each.image for each in lessons(diary.log, slide.camera) if each.id == number)
    )
    before = things_of(Vocabulary(diary, slide.camera), old.labels) if old else None
    return replace(slide, image=image), before


def unteach_slide(diary: Diary, slide: Slide) -> None:
    from engine.owner.teaching.forgetting import take_back  # it loads the decoders

    if lesson := lesson_on(lessons(diary.log, slide.camera), slide):
        take_back(diary, [(lesson.id, lesson.id)])


def undo_lesson(diary: Diary, number: int) -> None:
    """Of a lesson on a frame. If it replaced another, that one is taught again."""
    if not (row := diary.log.one("SELECT * FROM standing_lessons WHERE id = ? AND frame", number)):
        raise WatchbookError("That lesson has since been changed or taken back, so nothing was undone.")
    old = diary.log.one(
        f"SELECT * FROM lessons WHERE {SAME_PICTURE} AND id < ? ORDER BY id DESC LIMIT 1",
        *(row[column] for column in ("camera", "image", "frame", "fingerprint", "id")),
    )
    if old and not old["withdrawn"]:
        labels = [Label(**label) for label in json.loads(old["labels"])]
        things = things_of(Vocabulary(diary, row["camera"]), labels)
        teach_slide(diary, Slide(old["frame"] or row["frame"], camera=row["camera"]), things)
    else:
        unteach_slide(diary, Slide(row["frame"], camera=row["camera"]))
