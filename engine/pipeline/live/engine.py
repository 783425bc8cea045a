"""Runs cycles on the schedule, and on request, for as long as it is left to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from engine.camera import Onlooker
from engine.context.schedule import next_due
from engine.diary import Diary
from engine.diary.clock.judging import Comeback, Doubt, judge_clock, vindicated_leap
from engine.diary.clock.settling import settle_clock
from engine.pipeline.alerts.notifying import alert_unrecorded
from engine.pipeline.live.reloading import reload
from engine.pipeline.live.requests import Requests
from engine.pipeline.live.retrying import Retries
from engine.pipeline.live.timekeeping import Timekeeping
from engine.pipeline.live.watching import Watch
from engine.pipeline.live.worker import Errand, WorkerDied, fault_of
from events.payloads.live import Trigger

_PAUSE_AFTER_A_FAULT = timedelta(minutes=5)
_EDITS_NOTICED_IN = timedelta(minutes=1)


@dataclass
class Engine:
    diary: Diary
    perform: Callable[[Errand], int | None]
    on_cycle: Callable[[int], None] = lambda _: None
    onlooker: Callable[[str], Onlooker] | None = None  # for each camera that is watched
    _due: datetime | None = field(default=None, init=False)
    _planned_at: datetime | None = field(default=None, init=False)
    _paused_until: datetime | None = field(default=None, init=False)
    _suspects: list[Path] = field(default_factory=list, init=False)
    _has_alerted: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.watch = Watch(self.diary, records=True, onlooker=self.onlooker)
        self.requests = Requests(self.diary.folder)
        self.retries = Retries(self.diary)
        self.timekeeping = Timekeeping(self.diary, self.watch)

    def step(self) -> None:
        """Does what is due now, if anything. Nothing short of a signal gets out of here."""
        now = self.diary.now()
        if self._paused_until and timedelta() < self._paused_until - now <= _PAUSE_AFTER_A_FAULT:
            return
        try:
            with self.requests.served() as is_requested:
                if not self._keep_time():
                    return
                if is_requested or self._is_due(now):
                    self._cycle("request" if is_requested else "timer")
                elif self.retries.are_due(now):
                    self._cycle("timer" if self.retries.owed == "picture" else None, is_retry=True)
                elif self._suspects:
                    self.perform(Errand([self._suspects.pop(0)]))
                elif files := self.watch.arrivals():
                    self._send(Errand(files))
        except Exception as error:  # a full disk, or a fault of ours: neither may end years of watching
            self._survive(error)

    def _keep_time(self) -> bool:
        """False while cycles must wait for the clock."""
        log, jump = self.diary.log, self.timekeeping.jump()
        verdict = judge_clock(log)
        if isinstance(verdict, Doubt):
            self.timekeeping.wait(verdict, jump)
            return False
        self.timekeeping.carry_on(jump)
        if isinstance(verdict, Comeback) or vindicated_leap(log):
            if files := self.watch.arrivals(up_to_now=True):  # the leap's last clips are misdated too
                self._send(Errand(files))
            settle_clock(self.diary, -jump if jump < timedelta() else None)
            self._planned_at = None
        return True

    def _is_due(self, now: datetime) -> bool:
        # The wall clock is read afresh at each step, so a sleep or a correction is noticed at once.
        if self._planned_at is None or not timedelta() <= now - self._planned_at < _EDITS_NOTICED_IN:
            reload(self.diary)  # the next cycle reports what is broken
            self._due, self._planned_at = next_due(self.diary), now
            self.retries.plan()
        return self._due is not None and self._due <= self.diary.now()

    def _cycle(self, trigger: Trigger | None, *, is_retry: bool = False) -> None:
        """With no trigger, the last one is resumed."""
        self._planned_at = None
        reload(self.diary)
        try:
            if trigger:
                cycle = self._send(replace(self._look(trigger), is_retry=is_retry))
            else:
                cycle = self.perform(Errand([], is_retry=True))
        finally:
            self.retries.count_a_try()
        self.retries.plan()
        if cycle:
            self.on_cycle(cycle)
        self._has_alerted = False

    def _look(self, trigger: Trigger) -> Errand:
        files = self.watch.arrivals(up_to_now=True)
        return Errand(files, trigger, self.watch.pictures())

    def _send(self, errand: Errand) -> int | None:
        """After a full disk the files are offered again. After a crash, which one may have caused, singly."""
        try:
            cycle = self.perform(errand)
        except WorkerDied:
            self._suspects += errand.files
            self.watch.forget_arrivals()
            raise
        self.watch.forget_arrivals()
        return cycle

    def _survive(self, error: Exception) -> None:
        fault = self.diary.redact(fault_of(error))
        self._paused_until = self.diary.now() + _PAUSE_AFTER_A_FAULT
        self.diary.report.warn(f"{fault}\nTrying again in five minutes.")
        if not self._has_alerted:
            self._has_alerted = alert_unrecorded(self.diary, fault.splitlines()[-1])
