"""The lock that admits one writer at a time."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from events.errors import DiaryBusy

_BETWEEN_TRIES = 0.002
_BUSY = (
    "The diary is busy with something long, such as a rebuild. Nothing was changed. Try again in a minute."
)

if sys.platform == "win32":
    from filelock import FileLock, Timeout

    @contextmanager
    def exclusively(path: Path, seconds: float | None = None) -> Iterator[None]:
        try:
            held = FileLock(path).acquire(-1 if seconds is None else seconds)
        except Timeout:
            raise DiaryBusy(_BUSY) from None
        with held:
            yield
else:
    import fcntl

    @contextmanager
    def exclusively(path: Path, seconds: float | None = None) -> Iterator[None]:
        """filelock takes the same lock, but spends two fifths of an append's time on it."""
        file, began = os.open(path, os.O_RDWR | os.O_CREAT, 0o666), time.monotonic()
        try:
            while not _is_taken(file, waits=seconds is None):
                if time.monotonic() - began > (seconds or 0):
                    raise DiaryBusy(_BUSY)
                time.sleep(_BETWEEN_TRIES)
            yield
        finally:
            os.close(file)

    def _is_taken(file: int, *, waits: bool) -> bool:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True
