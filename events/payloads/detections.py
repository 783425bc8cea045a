"""What is in a picture, by a detector's account and by the owner's. All are shared facts."""

from typing import Literal

from events.cameras import SOLE_CAMERA
from events.masks import Box
from events.payload import Erasable, Payload, Record, Text

# The most believed comes first.
Witness = Literal["owner", "taught", "detector", "vision"]


class Detection(Record):
    """One thing in one picture."""

    kind: str
    box: Box | None  # None only where the owner did not say where it is
    score: float
    by: Witness
    subject: int | None = None  # who it is, if this picture alone makes that sure
    odds: dict[int, float] = {}  # how likely each taught subject is; what they leave of 1 is a stranger's


class FrameSeen(Payload, type="frame.seen"):
    """All that a detector found in a frame. It supersedes an earlier look, and occurs at the frame's time."""

    frame: int
    detector: str
    detections: Erasable[Detection]
    showing: float = 0.0  # from 0 to 1: how large, whole and well exposed they are
    reused_from: int | None = None  # an earlier frame that showed the same, so this one was not looked at


class Label(Record):
    kind: str
    subject: int | None = None
    box: Box | None = None  # None means somewhere in the picture


class LessonTaught(Payload, type="lesson.taught"):
    """The owner says all that is in a picture. It replaces an earlier lesson on the same picture or frame."""

    image: str
    labels: Erasable[Label]
    camera: str = SOLE_CAMERA
    frame: int | None = None  # set if the picture is one of the diary's frames
    file: Text = ""
    fingerprint: str = ""  # of that file, which stays the same picture under other masks

    def images(self) -> list[str]:
        return [self.image]


class LessonsWithdrawn(Payload, type="lessons.withdrawn"):
    """The owner took lessons back. The images in `deleted` leave the media store."""

    lessons: list[int]
    deleted: list[str] = []
