"""What every camera offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

from events.errors import WatchbookError

Clock = Callable[[], datetime]
Trouble = Literal["down", "black", "grey", "ended", "setup"]


class CameraError(WatchbookError):
    """Its message is safe to log: it holds no address and no secret."""

    def __init__(self, message: str, kind: Trouble = "down") -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class Shot:
    jpeg: bytes = field(repr=False)  # Upright, with no EXIF, at most 1080 high.
    taken_at: datetime  # UTC


@dataclass(frozen=True)
class Glance(Shot):
    """One of the pictures that a watched camera gives every second or two. A blank one has no JPEG."""

    is_recorded: bool = False


class Onlooker(Protocol):
    """Is shown footage as it arrives, from a feed's own thread, which it must not hold up."""

    def glance(self, glance: Glance) -> None: ...

    def file(self, path: Path) -> None:
        """One that has just been finished in a camera's folder."""


@dataclass(frozen=True)
class Gap:
    start: datetime
    end: datetime | None  # None while it lasts.
    reason: str


class Feed(Protocol):
    """Footage that arrives by itself, in a background thread from `start` to `stop`."""

    ours: bool  # We recorded the files, so the quota may delete them.

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def cut(self) -> None:
        """Waits, at most for the timeout, until `take` covers up to now."""

    def take(self) -> list[Path]:
        """Complete files not handed over yet. The first call also gives those already there."""

    def gaps(self) -> list[Gap]:
        """Outages since the last call. One that lasts comes each time, with the same start."""

    def grab(self) -> Shot:
        """As `Camera.grab`, without opening a camera that is being recorded a second time."""


class Camera(Protocol):
    kind: str  # Never the address. "http" gives way to what the first response shows it to be.

    def grab(self, back: int = 0) -> Shot:
        """A fresh picture, or CameraError, within the timeout. A folder can go `back` by so many from its newest."""

    def feed(
        self, folder: Path, is_wanted: Callable[[], bool], onlooker: Onlooker | None = None
    ) -> Feed | None:
        """None if there is nothing to record or show. `is_wanted`, of recording, is called from the feed's thread."""
