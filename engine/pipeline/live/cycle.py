"""One whole cycle: capture, write, publish, tidy and alert. A part that fails stops none of the others."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from engine.config.prompts import PromptError
from engine.context.schedule import last_cycle, next_slot
from engine.diary import Diary
from engine.diary.clock.settling import remind_of_leaps, require_clock, settle_clock
from engine.diary.recipe import Recipe
from engine.exchange.publishing import deploy_site, publish_site
from engine.pipeline.alerts.lookout import look_out, note_entries
from engine.pipeline.alerts.notifying import clear_unrecorded
from engine.pipeline.alerts.sending import send_alerts, send_pressing
from engine.pipeline.extras import write_extras
from engine.pipeline.frigate import frigate_cameras
from engine.pipeline.live.backlog import describe_the_latest, tell_backlog, waiting_intervals
from engine.pipeline.live.capturing import capture, take_footage
from engine.pipeline.live.opening import begin_cycle, open_seer, see_for_a_cycle, see_undecided
from engine.pipeline.live.quota import keep_quota
from engine.pipeline.live.reloading import recipes_to_try, reload, report_broken_edit
from engine.pipeline.live.sources import check_wishes
from engine.pipeline.live.watching import Shots
from engine.pipeline.run import Run
from engine.vision.describe import Describer
from engine.vision.seeing.see import Seer
from engine.writing.narration import Narration
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.calls import StepFailed
from events.payloads.live import CycleEnded, Trigger
from events.projections.live import MOST_TRIES


@dataclass
class _Failures:
    diary: Diary
    reasons: list[str] = field(default_factory=list)

    @contextmanager
    def noted(self, step: str) -> Iterator[None]:
        log, head = self.diary.log, self.diary.log.head()
        try:
            yield
        except (WatchbookError, OSError) as error:
            self.reasons.append(reason := self.diary.redact(str(error)))
            if not log.one("SELECT 1 FROM failures WHERE id > ? AND step = ?", head, step):
                log.append(NewEvent(StepFailed(step=step, job=step, reason=reason), self.diary.now()))


def run_cycle(
    diary: Diary,
    files: Sequence[Path],
    grab: Callable[[], Shots],
    trigger: Trigger,
    *,
    reuse: bool = False,
    is_retry: bool = False,
) -> int:
    """Returns the cycle's id. Raises only if the log cannot be written, or the clock is behind it."""
    with diary.sole_run():
        require_clock(diary)
        for problem in reload(diary):
            report_broken_edit(diary, problem)
        try:
            check_wishes(diary)
        except WatchbookError as error:
            report_broken_edit(diary, str(error), stays=False)
        seer = open_seer(diary)
        scan_arrivals(diary, files, seer)
        settle_clock(diary)
        require_clock(diary)  # a scan is long enough for the clock to be set
        captured = capture(diary, grab, reuse=reuse)
        if frigate_cameras(diary):
            from engine.pipeline.frigate.following import catch_up  # its clients are slow to import

            catch_up(diary)  # after the picture, to which it gives Frigate's look
        if seer:
            seer.in_hand = {
                each.tried.frame: each.jpeg for each in captured if each.tried.frame and each.jpeg
            }
        cycle = begin_cycle(diary, trigger, captured, see_for_a_cycle(seer) if seer else ())
        _finish(diary, cycle.position, cycle.occurred_at, seer, is_retry=is_retry)
    return cycle.position


def resume_cycle(diary: Diary) -> int | None:
    """Does the last cycle's work again, with no new picture. What is already done costs nothing."""
    with diary.sole_run():
        settle_clock(diary)
        require_clock(diary)
        if (cycle := last_cycle(diary.log, diary.now())) is None:
            return None
        _finish(diary, cycle["id"], diary.now(), open_seer(diary), is_retry=True)
    return int(cycle["id"])


def _finish(diary: Diary, cycle: int, began: datetime, seer: Seer | None, *, is_retry: bool) -> None:
    failures = _Failures(diary)
    with failures.noted("write"):
        # Retries come minutes apart, and would use up the few tries of a job that a model has garbled.
        failures.reasons += _write(diary, began, seer, most_tries=1 if is_retry else MOST_TRIES)
    with failures.noted("publish"):
        publish_site(diary, quick=True)
    for name, step in (("deploy", deploy_site), ("quota", keep_quota)):
        with failures.noted(name):
            step(diary)
    ended = CycleEnded(cycle=cycle, failure="\n".join(dict.fromkeys(failures.reasons)))
    diary.log.append(NewEvent(ended, diary.now(), causes=[cycle]))
    clear_unrecorded(diary)
    remind_of_leaps(diary)
    send_alerts(diary)


def scan_arrivals(diary: Diary, files: Sequence[Path], seer: Seer | None) -> None:
    if files:
        try:
            take_footage(diary, files)
            # It looks while the clips are there. A paid one waits, to pick the best.
            if seer and not seer.detector.is_paid:
                see_undecided(seer)
        finally:
            keep_quota(diary)  # which may be what lets the next try succeed


def _write(diary: Diary, began: datetime, seer: Seer | None, most_tries: int) -> list[str]:
    following = next_slot(began, diary.settings)

    def must_pause() -> bool:
        return following is not None and diary.now() >= following

    for recipe in recipes_to_try(diary):
        try:
            return _narrate(diary, recipe, seer, must_pause, most_tries)
        except PromptError as error:
            report_broken_edit(diary, str(error))
    return ["No version of the prompts could be used."]


def _narrate(
    diary: Diary, recipe: Recipe, seer: Seer | None, must_pause: Callable[[], bool], most_tries: int
) -> list[str]:
    describer, narration = Describer(diary, recipe), Narration(diary, recipe)
    run = Run(diary, describer, [narration], seer)
    if (
        diary.settings.alerts.watch_for
    ):  # first, as the writer may be slow or down, or have days to catch up on
        describe_the_latest(run, most_tries)
        look_out(diary, recipe)
        send_pressing(diary)
    tell_backlog(run, must_pause, most_tries)
    if not run.stopped:
        look_out(diary, recipe)
        if not waiting_intervals(diary.log):
            write_extras(narration, diary.now(), most_tries)
    note_entries(diary)
    return run.new_failures
