"""Notices a cycle that has hung. One that is merely slow shows signs of life, such as each append."""

import faulthandler
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from engine.diary import Diary
from engine.pipeline.alerts.hangs import alert_to_a_hung_model, record_hang
from engine.pipeline.alerts.notifying import alert_unrecorded
from events.deadlines import OutOfTime, showing_progress, within

PROGRESS = ".progress"
STALL_SECONDS = 20 * 60.0
MOST_SECONDS = 24 * 3600.0  # even with progress; a backlog loses nothing by being cut short
_LOOKS_A_STALL = 40
_SECONDS_TO_TELL = 120
_SIGNS_OF_PROGRESS = (PROGRESS,)  # not the log, which the watch appends to even while a cycle hangs
_FROZEN = ".frozen"
HUNG = (
    f"A cycle made no progress for {STALL_SECONDS / 60:.0f} minutes, or ran for a whole day, and was stopped. "
    "Nothing is lost. If it happens again, check the disk and any network drive, and run `watchbook doctor`."
)


@contextmanager
def on_stall(
    folder: Path,
    act: Callable[[], None],
    *,
    meanwhile: Callable[[], None] = lambda: None,
    signs: tuple[str, ...] = _SIGNS_OF_PROGRESS,
    has_an_end: bool = True,
) -> Iterator[None]:
    """Calls `act`, from another thread, each time that none of the files in `signs` has changed for too long.

    Only changes are counted, so a clock that is set makes no difference.
    """
    over, pause = threading.Event(), STALL_SECONDS / _LOOKS_A_STALL

    def watch() -> None:
        began, seen, idle = time.monotonic(), _times_of(folder, signs), 0
        while not over.wait(pause):
            meanwhile()
            before, seen = seen, _times_of(folder, signs)
            idle = idle + 1 if seen == before else 0
            if idle == _LOOKS_A_STALL or (has_an_end and time.monotonic() - began > MOST_SECONDS):
                act()

    watcher = threading.Thread(target=watch, name="watchdog", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join(_SECONDS_TO_TELL)


def _times_of(folder: Path, names: tuple[str, ...]) -> dict[str, int]:
    times = {}
    for name in names:
        with suppress(OSError):
            times[name] = (folder / name).stat().st_mtime_ns
    return times


@contextmanager
def ending_if_hung(diary: Diary) -> Iterator[None]:
    """For a cycle in this process. A hang is told to the owner, and ends the process, which frees its locks."""

    def give_up() -> None:
        try:
            print(f"Error: {HUNG}", file=sys.stderr, flush=True)
            with suppress(OutOfTime):  # whatever hung the cycle may hang this too
                within(_SECONDS_TO_TELL, lambda: _tell(diary))
        finally:
            os._exit(1)

    with (
        showing_progress(diary.folder / PROGRESS),
        _ending_if_frozen(diary) as put_off,
        on_stall(diary.folder, give_up, meanwhile=put_off),
    ):
        yield
        alert_to_a_hung_model(diary)


@contextmanager
def _ending_if_frozen(diary: Diary) -> Iterator[Callable[[], None]]:
    """C code that never lets go of the interpreter stops the watchdog's thread too, but not faulthandler's.

    That can only leave a traceback and exit, so it is the next cycle that tells the owner.
    """
    with ExitStack() as stack:
        try:
            trace = stack.enter_context((diary.folder / _FROZEN).open("a"))
        except OSError:  # the cycle will say what is wrong with the disk
            trace = None
        if trace and trace.tell():
            _tell(diary)
            trace.truncate(0)

        def put_off() -> None:
            if trace:
                faulthandler.dump_traceback_later(STALL_SECONDS + _SECONDS_TO_TELL, exit=True, file=trace)

        stack.callback(faulthandler.cancel_dump_traceback_later)
        put_off()
        yield put_off


def _tell(diary: Diary) -> None:
    alert_unrecorded(diary, HUNG)
    record_hang(diary, HUNG)
