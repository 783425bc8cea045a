"""What the camera saw. All are shared facts. A frame's id is the position of its `frame.captured`."""

from events.payload import Moment, Payload, Record, Text


class Activity(Record):
    """Seconds from the start of the clip."""

    start: float
    end: float


class FootageScanned(Payload, type="footage.scanned"):
    """A clip or still was read. It occurs when the footage starts."""

    fingerprint: str
    path: Text
    time_source: str
    duration: float
    activity: list[Activity] = []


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
    score: float = 0.0
    signature: str = ""

    def images(self) -> list[str]:
        return [self.image]


class FramesChosen(Payload, type="frames.chosen"):
    """Which of an interval's new frames are worth describing and telling."""

    start: Moment
    end: Moment
    chosen: list[int]
    passed_over: list[int]
