import threading
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime

from engine.camera.interface import Gap


class Outages:
    """Makes one gap of any run of failures."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: Gap | None = None
        self._ended: deque[Gap] = deque(maxlen=1000)

    def begin(self, start: datetime, reason: str) -> None:
        with self._lock:
            self._open = Gap(self._open.start if self._open else start.astimezone(UTC), None, reason)

    def end(self, end: datetime) -> None:
        with self._lock:
            if self._open:
                self._ended.append(replace(self._open, end=max(self._open.start, end.astimezone(UTC))))
                self._open = None

    def take(self) -> list[Gap]:
        with self._lock:
            gaps = [*self._ended, *([self._open] if self._open else [])]
            self._ended.clear()
            return gaps
