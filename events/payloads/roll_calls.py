"""Counts that were taken at a set time. They are shared facts."""

from typing import Literal

from events.cameras import SOLE_CAMERA
from events.payload import Payload, Text, UtcTime

RollOutcome = Literal[
    "all",  # as many as were expected
    "short",
    "unsure",
    "counted",  # no number was expected
]


class RollCalled(Payload, type="roll.called"):
    """One count, over several pictures. A roll call that is short or unsure is followed by more."""

    name: str
    outcome: RollOutcome
    message: Text
    due: UtcTime | None = None  # the same for all the counts of one roll call
    camera: str = SOLE_CAMERA
    kind: str = ""
    count: int | None = None  # None if it is unsure
    doubt: str = ""  # why: picture, frozen, setup, detector, cap, counts, stranger or untaught
    expected: int | None = None
    frame: int | None = None
    cited: list[int] = []  # the frames in which the missing were last seen
    is_news: bool = True
    is_repeat: bool = False  # it found what an earlier count had, and names that one's frame
