"""One engine to a diary, and the way for another process to ask it for an entry now."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from engine.pipeline.alerts.notifying import alert_unrecorded
from engine.pipeline.live import watchdog
from engine.pipeline.live.reloading import open_live
from events.deadlines import showing_progress, still_working
from events.errors import WatchbookError

AWAKE = ".awake"  # kept fresh by an engine that is taking its steps, or minding its worker
UNRESPONSIVE = "The engine has stopped responding. Check the disk and any network drive, and restart it."
_POLL_SECONDS = 0.2
_LOCK_SECONDS = 2  # `status` holds the lock for an instant, to see whether anybody else does


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / ".engine.lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # on a read-only disk, where no engine can be at work
        return False


def is_unresponsive(folder: Path) -> bool:
    try:
        return is_running(folder) and time.time() - (folder / AWAKE).stat().st_mtime > watchdog.STALL_SECONDS
    except FileNotFoundError:
        return False


@contextmanager
def sole_engine(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder / ".engine.lock").acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise WatchbookError(
            "An engine is already running on this diary. `watchbook observe` asks it for an entry now."
        ) from None

    def alert() -> None:
        with suppress(WatchbookError, OSError), open_live(folder, read_only=True) as diary:
            diary.report.warn(UNRESPONSIVE)
            alert_unrecorded(diary, UNRESPONSIVE)

    with (
        held,
        showing_progress(folder / AWAKE),
        watchdog.on_stall(folder, alert, signs=(AWAKE,), has_an_end=False),
    ):
        still_working()
        yield


class Requests:
    """A request is a file, so it works from cron, from another container, and on any system."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._asked, self._serving = folder / ".request", folder / ".request-serving"
        self._signalled = False

    def signal(self) -> None:
        self._signalled = True

    @property
    def is_pending(self) -> bool:
        return self._asked.exists() or self._serving.exists()

    def post(self) -> None:
        """Asks, and does not wait."""
        self._asked.touch()

    def ask(self) -> bool:
        """Waits until a running engine has served the request. False if there is none, or it stops first."""
        if not is_running(self._folder):
            return False
        self.post()
        while self._asked.exists() or self._serving.exists():
            if not is_running(self._folder):
                self._asked.unlink(missing_ok=True)
                self._serving.unlink(missing_ok=True)
                return False
            if is_unresponsive(self._folder):
                raise WatchbookError(UNRESPONSIVE)
            time.sleep(_POLL_SECONDS)
        return True

    @contextmanager
    def served(self) -> Iterator[bool]:
        """Requests that arrive together get one cycle between them."""
        still_working()
        is_requested, self._signalled = self._signalled, False
        with suppress(FileNotFoundError):
            self._asked.replace(self._serving)
            is_requested = True
        try:
            yield is_requested
        except Exception:
            self._serving.unlink(missing_ok=True)
            raise
        self._serving.unlink(missing_ok=True)  # not on a signal: the asker then runs the cycle itself
