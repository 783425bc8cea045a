"""Runs cycles on the schedule, and on request, for as long as it is left to."""

import ctypes
import gc
import platform
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from engine.care.alerts import alert_unrecorded
from engine.diary import Diary
from engine.live.cycle import run_cycle
from engine.live.opening import Trigger
from engine.live.reloading import reload
from engine.live.requests import Requests
from engine.live.schedule import next_due
from engine.live.watching import Watch
from events.errors import WatchbookError

_PAUSE_AFTER_A_FAULT = timedelta(minutes=5)
_EDITS_NOTICED_IN = timedelta(minutes=1)


def _hand_back_memory() -> None:
    """glibc keeps what decoding has freed, which a small computer could use between cycles."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@dataclass
class Engine:
    diary: Diary
    on_cycle: Callable[[int], None] = lambda _: None
    _due: datetime | None = field(default=None, init=False)
    _planned_at: datetime | None = field(default=None, init=False)
    _paused_until: datetime | None = field(default=None, init=False)
    _last_fault: str = field(default="", init=False)

    def __post_init__(self) -> None:
        self.watch = Watch(self.diary, records=True)
        self.requests = Requests(self.diary.folder)

    def step(self) -> None:
        """Does what is due now, if anything. Nothing short of a signal gets out of here."""
        now = self.diary.now()
        if self._paused_until and timedelta() < self._paused_until - now <= _PAUSE_AFTER_A_FAULT:
            return
        try:
            with self.requests.served() as is_requested:
                if is_requested or self._is_due(now):
                    self._cycle("request" if is_requested else "timer")
                    _hand_back_memory()
                elif self.watch.gather():
                    _hand_back_memory()
        except Exception as error:  # a full disk, or a fault of ours: neither may end years of watching
            self._survive(error)

    def _is_due(self, now: datetime) -> bool:
        # The wall clock is read afresh at each step, so a sleep or a correction is noticed at once.
        if self._planned_at is None or not timedelta() <= now - self._planned_at < _EDITS_NOTICED_IN:
            reload(self.diary)  # the next cycle reports what is broken
            self._due, self._planned_at = next_due(self.diary), now
        return self._due is not None and self._due <= self.diary.now()

    def _cycle(self, trigger: Trigger) -> None:
        self._planned_at = None
        self.on_cycle(run_cycle(self.diary, self.watch, trigger))
        self._last_fault = ""

    def _survive(self, error: Exception) -> None:
        is_known = isinstance(error, WatchbookError | OSError)
        fault = self.diary.redact(str(error) if is_known else "".join(traceback.format_exception(error)))
        self._paused_until = self.diary.now() + _PAUSE_AFTER_A_FAULT
        self.diary.report.warn(f"{fault}\nTrying again in five minutes.")
        if not self._last_fault:
            alert_unrecorded(self.diary, fault.strip().splitlines()[-1] if fault.strip() else repr(error))
        self._last_fault = fault or "unknown"
