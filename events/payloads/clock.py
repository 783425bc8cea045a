"""Wrong clocks, and what was done about them. All are shared facts."""

from events.payload import Payload, UtcTime
from events.payloads.live import Span


class ClockCameBack(Payload, type="clock.came_back"):
    """The clock had leapt ahead. What followed position `after`, and is dated later than this, is misdated.

    The owner's `acts` of that time reach writers from `effective`.
    """

    after: int
    ahead_by: float  # seconds; a guess unless `measured`
    measured: bool
    acts: list[int]
    effective: UtcTime


class ClockVindicated(Payload, type="clock.vindicated"):
    """The clock has gone forward again, so what `came_back` called misdated was right after all."""

    came_back: int
    acts: list[int]
    effective: UtcTime


class FootageRedated(Payload, type="footage.redated"):
    """These files and their frames move by `seconds`. Entries are named by number, and all else by position.

    The `retired` entries leave every branch, to be told again. The `dissolved` among them lose their hours too,
    which only a wrong clock had. Frames of `withdrawn` entries stay untold.
    A frame that has no file is listed in `footage` by its own id.
    """

    footage: list[int]
    seconds: float
    asked: str  # the offset or time that the owner gave, so that the same command moves nothing twice
    cycles: list[int]
    retired: list[int]
    dissolved: list[int]
    withdrawn: list[int]
    carried: list[int]  # the keeper's and the owner's acts that move along
    dropped: list[int]  # what the keeper concluded from the old entries


class Reopened(Span):
    trigger: str


class IntervalsReopened(Payload, type="intervals.reopened"):
    """Re-dated footage came into these intervals, or left them, so they wait to be told."""

    intervals: list[Reopened]
