"""A running engine's watch on the clock. Unlike a command, it can see the clock jump, and by how much."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from engine.camera.clip_files import finish
from engine.diary import Diary
from engine.diary.clock.judging import FIRST_POSSIBLE, LEAP, Doubt
from engine.diary.clock.offsets import offset_text
from engine.diary.clock.settling import ClockIsWrong, require_clock
from engine.pipeline.alerts.notifying import alert_unrecorded
from engine.pipeline.live.sources import all_recordings
from engine.pipeline.live.watching import Watch
from events.event import NewEvent
from events.payloads.calls import StepFailed

_SLIGHT = timedelta(minutes=1)  # a time server makes corrections of this size, and they need nobody
_BETWEEN_ALERT_TRIES = timedelta(minutes=5)


def time_of_boot() -> float:
    """By the wall clock, so it changes when that is set. On Linux a suspend leaves it as it was."""
    boot_clock = getattr(time, "CLOCK_BOOTTIME", None)
    return time.time() - (time.clock_gettime(boot_clock) if boot_clock else time.monotonic())


@dataclass
class Timekeeping:
    diary: Diary
    watch: Watch
    booted: Callable[[], float] = time_of_boot
    _last_booted: float | None = field(default=None, init=False)
    _is_waiting: bool = field(default=False, init=False)
    _complained_at: datetime | None = field(default=None, init=False)
    _has_alerted: bool = field(default=False, init=False)

    def jump(self) -> timedelta:
        """How far the clock has been set since this was last asked."""
        before, self._last_booted = self._last_booted, self.booted()
        return timedelta(seconds=0 if before is None else round(self._last_booted - before))

    def wait(self, doubt: Doubt, jump: timedelta) -> None:
        if doubt.earliest - doubt.now < _SLIGHT and not doubt.is_unset:
            return
        if not self._is_waiting:
            self._is_waiting = True
            self._stop_recording(jump)
        if self._complained_at and abs(doubt.now - self._complained_at) < _BETWEEN_ALERT_TRIES:
            return
        is_first, self._complained_at = self._complained_at is None, doubt.now
        try:
            require_clock(self.diary)
        except ClockIsWrong as wrong:
            if is_first:
                self.diary.report.warn(str(wrong))
            self._has_alerted = self._has_alerted or alert_unrecorded(self.diary, str(wrong))

    def carry_on(self, jump: timedelta) -> None:
        now = self.diary.now()
        if self._is_waiting:
            self.diary.report.note("The clock has caught up, so cycles carry on.")
        elif jump > LEAP and now - jump >= FIRST_POSSIBLE:
            reason = (
                f"The clock jumped by {offset_text(jump)}, to {now.astimezone(self.diary.zone):%Y-%m-%d %H:%M}. "
                "The diary takes that as the true time. If it is not, set the clock, and the diary will follow."
            )
            self.diary.log.append(NewEvent(StepFailed(step="clock", job="clock:jumped", reason=reason), now))
            self.diary.report.warn(reason)
        self._is_waiting, self._complained_at, self._has_alerted = False, None, False

    def _stop_recording(self, jump: timedelta) -> None:
        """Clips are named by the clock. Those that it has just misnamed would be told as late footage."""
        has_fallen = jump < timedelta()
        scanned = set(all_recordings(self.diary)).difference(self.watch.arrivals() if has_fallen else ())
        self.watch.stop()
        for clip in set(all_recordings(self.diary)) - scanned if has_fallen else ():
            if (start := datetime.fromisoformat(clip.stem)) <= self.diary.now():
                with suppress(OSError):
                    finish(clip, (start - jump).timestamp())
