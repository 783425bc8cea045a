"""The timer's work. All are shared facts."""

from typing import Literal

from events.payload import Payload, Record, Text, UtcTime

Trigger = Literal["timer", "request"]
Outcome = Literal[
    "told",  # written, or held
    "brief",  # quiet, and told in a few words
    "quiet",  # passed over
    "empty",  # it has no frame to tell
    "failed",  # the models answered with nothing usable; it is tried three times
]


class Span(Record):
    start: UtcTime
    end: UtcTime


class CameraTried(Record):
    camera: str
    frame: int | None = None
    picture: str = ""
    fault: str = ""
    reason: Text = ""
    has_footage: bool = False  # since the last cycle, which stands in for a picture


class CycleBegan(Payload, type="cycle.began"):
    """The camera was looked through, and these intervals now wait to be told."""

    trigger: Trigger
    since: UtcTime
    intervals: list[Span]
    frame: int | None = None
    picture: str = ""  # the hash of what the camera sent; empty if an earlier capture was reused
    fault: str = ""  # down, black, grey, frozen, ended or setup
    reason: Text = ""
    watched: float = 0  # seconds of daylight that this cycle saw
    cameras: list[CameraTried] = []  # the fields above are those of the first with a picture, if any has one


class IntervalTried(Payload, type="interval.tried"):
    """What became of a waiting interval. An outage is no try, and is recorded as `step.failed`."""

    start: UtcTime
    end: UtcTime
    outcome: Outcome
    telling: int


class CycleEnded(Payload, type="cycle.ended"):
    """A cycle is over. `failure` is what went wrong after its capture. A retry ends it again."""

    cycle: int
    failure: Text = ""


class WishChecked(Payload, type="wish.checked"):
    """Whether an entry's frames show something that the owner asked to be told about."""

    entry: int
    wish: Text
    frame: int | None


class WishMet(Payload, type="wish.met"):
    """A camera showed something that the owner asked to be told about. It occurs at the frame's time."""

    wish: Text
    camera: str
    frame: int
    seen: Text  # "a fox", or the description
    by: Literal["detector", "description", "model"]  # who said that this is what was wished for
    start: UtcTime  # of the visit or the frames that it stands for
    end: UtcTime
    is_news: bool  # it is not the same visit as the last, nor within the cooling-off time


class AlertSent(Payload, type="alert.sent"):
    """The owner was told. `about` names the cause, which is told once."""

    about: str
    message: Text
    frame: int | None = None  # whose picture went with it


class ImagesPruned(Payload, type="images.pruned"):
    """The disk quota removed these images. Their frames and descriptions stand."""

    deleted: list[str]
