"""What the camera saw. All are shared facts. A frame's id is the position of its `frame.captured`."""

from events.cameras import SOLE_CAMERA
from events.masks import Box
from events.payload import Payload, Record, Text, UtcTime

# The role of a picture that the watch kept of a moment that a recording shows too. It is in no entry or visit.
SPARE = "spare"


class Activity(Record):
    """Seconds from the start of the clip."""

    start: float
    end: float
    region: str = ""  # Shared by the parts of a region that crosses clips.
    path: list[tuple[float, Box]] = []  # Where the largest mover was, whenever it had moved.
    stays: bool = False  # It ends because the mover kept still and became part of the scene.


class Ending(Record):
    """How a file left the scene, for the next file to carry on from. Pictures are signatures: tiny images, as text."""

    last: Text
    scene: Text  # At rest, with no mover in it.
    shown_at: UtcTime  # When a frame was last kept.
    region: str = ""  # Still open, if any.
    subject: str = ""  # Its latest mover, and the clearest picture of that so far.
    peak: Text = ""
    held_for: float = 0.0  # Seconds the mover has stood still.


class FootageScanned(Payload, type="footage.scanned"):
    """A clip or still was read. It occurs when the footage starts."""

    fingerprint: str
    path: Text
    time_source: str
    duration: float
    activity: list[Activity] = []
    ending: Ending | None = None
    camera: str = SOLE_CAMERA


class FootageSkipped(Payload, type="footage.skipped"):
    """A file could not be read. It is tried again if it changes."""

    fingerprint: str
    path: Text
    reason: Text


class FrameCaptured(Payload, type="frame.captured"):
    """A keyframe was stored. It occurs at the moment shown."""

    image: str
    width: int
    height: int
    role: str
    footage: int | None = None
    offset: float = 0.0
    score: float = 0.0  # How clearly it shows something that came: about the share of the frame it fills.
    signature: Text = ""
    region: str = ""
    subject: str = ""  # Peaks of one mover, from successive clips, share this. It is nobody on a roster.
    changes: list[Box] = []  # Where a clip's peak differs from the scene at rest, largest first.
    camera: str = SOLE_CAMERA

    def images(self) -> list[str]:
        return [self.image]


class FramesChosen(Payload, type="frames.chosen"):
    """Which of an interval's new frames are worth describing and telling."""

    start: UtcTime
    end: UtcTime
    chosen: list[int]
    passed_over: list[int]
