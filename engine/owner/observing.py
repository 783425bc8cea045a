"""One cycle, now."""

import sqlite3

from engine.diary import Diary
from engine.models.settings import OFF
from engine.owner.failures import explain_failure
from engine.pipeline.alerts.notifying import alert_unrecorded
from engine.pipeline.alerts.sending import send_pressing
from engine.pipeline.live.cycle import run_cycle
from engine.pipeline.live.outcome import CycleOutcome, outcome_of
from engine.pipeline.live.requests import Requests
from engine.pipeline.live.rolls import call_due_rolls
from engine.pipeline.live.watchdog import ending_if_hung
from engine.pipeline.live.watching import Watch, kinds_of_source
from engine.pipeline.watch_cost import WATCHING
from engine.vision.seeing.detectors import open_detector
from events.database import disk_fault, is_disk_fault
from events.errors import WatchbookError


def observe(diary: Diary, *, force: bool, reuse: bool = False) -> CycleOutcome:
    """A running engine is asked to do it."""
    kinds_of_source(diary)  # a mistake in the settings is said at once, and is no cycle
    return outcome_of(diary.log, _cycle(diary, Watch(diary, records=False), force=force, reuse=reuse))


def _cycle(diary: Diary, watch: Watch, *, force: bool, reuse: bool) -> int:
    try:
        head = diary.log.head()
        if not Requests(diary.folder).ask():
            with ending_if_hung(diary):
                _call_rolls(diary, watch)
                files = watch.arrivals(up_to_now=True)
                return run_cycle(diary, files, watch.pictures, "request" if force else "timer", reuse=reuse)
    except (WatchbookError, OSError, sqlite3.DatabaseError) as error:
        fault = disk_fault(diary.log.path, error) if is_disk_fault(error) else error
        alert_unrecorded(diary, diary.redact(explain_failure(fault)))
        raise fault from None
    finally:
        watch.stop()
    served = diary.log.one("SELECT id FROM cycles WHERE id > ? AND trigger = 'request'", head)
    if served is None:
        raise WatchbookError("The running engine could not begin a cycle. See what it printed.")
    return int(served["id"])


def _call_rolls(diary: Diary, watch: Watch) -> None:
    """Under cron, a roll call is taken by the first cycle after its time."""
    if diary.settings.roll_calls:
        has_detector = diary.settings.models.detector != OFF
        call_due_rolls(
            diary,
            watch.grab,
            lambda camera: open_detector(diary, camera, purpose=WATCHING) if has_detector else None,
        )
        send_pressing(diary)
