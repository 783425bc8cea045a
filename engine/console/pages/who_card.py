"""One frame, and what the owner has said of it so far. That travels in the address, until all is said."""

from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from engine.diary import Diary
from engine.owner.teaching.marks import box_from, is_hidden
from events.detections import detections_in, lessons
from events.errors import WatchbookError
from events.frames import Frames
from events.log import Row
from events.masks import Box
from events.payloads.detections import Detection, Label
from events.withdrawals import in_withdrawn_hours

STALE = "That picture has been taught, seen again or withdrawn since this page was opened. Tap Skip to go on."
_USUAL_SIZE = 0.35  # of the picture, until a lesson has a box


@dataclass(frozen=True)
class Spot:
    """What a question is about."""

    key: str  # a find's number, or the edges of a box that the owner made
    box: Box | None
    guess: str = ""


@dataclass(frozen=True)
class CropCard:
    frame: Row
    look: int  # the account of the frame that the finds are from
    finds: list[Spot]
    said: tuple[str, ...] = ()  # each is a spot's key, a subject and a kind, with "|" between

    @classmethod
    def of(cls, diary: Diary, frame: int) -> Self | None:
        log = diary.log
        row = Frames(log).stored().row(frame, "id, time, camera, width, height")
        if not row or in_withdrawn_hours(log, [frame]):
            return None
        look, masks = look_at(diary, frame), diary.masks().of(row["camera"])
        found: list[Detection] = detections_in(log, [frame]).get(frame, [])
        finds = [Spot(str(number), each.box, each.kind) for number, each in enumerate(found)]
        return cls(row, look, [each for each in finds if not is_hidden(each.box, masks)])

    def spot(self, key: str) -> Spot:
        if "," in key and (box := box_from(key.split(","))):
            return Spot(key, box)
        if find := next((each for each in self.finds if each.key == key), None):
            return find
        raise WatchbookError(STALE)

    def told(self, *answers: str) -> Self:
        return replace(self, said=(*self.said, *answers))

    @property
    def answers(self) -> dict[Spot, Label]:
        """A label with no kind says that nothing is there."""
        answers = {}
        for each in self.said:
            key, subject, kind, *_ = *each.split("|", 2), "", ""
            spot, id = self.spot(key), int(subject) if subject.isdecimal() and len(subject) < 19 else None
            answers[spot] = Label(kind=kind, subject=id, box=spot.box)
        return answers

    @property
    def labels(self) -> list[Label]:
        return [label for label in self.answers.values() if label.kind]

    @property
    def unanswered(self) -> list[Spot]:
        answers = self.answers
        return [each for each in self.finds if each not in answers]


def look_at(diary: Diary, frame: int) -> int:
    row = diary.log.one("SELECT id FROM standing_looks WHERE frame = ?", frame)
    return int(row["id"]) if row else 0


def usual_size(diary: Diary, camera: str) -> tuple[float, float]:
    """The width and height of the box that a tap makes."""
    labels = [label for lesson in lessons(diary.log, camera) for label in lesson.labels]
    boxes = [each.box for each in labels if each.box and each.subject] or [
        each.box for each in labels if each.box
    ]
    if not boxes:
        return _USUAL_SIZE, _USUAL_SIZE
    return median(box[2] - box[0] for box in boxes), median(box[3] - box[1] for box in boxes)
