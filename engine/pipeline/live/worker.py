"""Does the engine's heavy work in a process of its own, so that between cycles the engine holds little
memory, and so that a decoder or model that crashes does not end the watch."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from engine.base.importing import importing_for_good
from engine.diary import Diary
from engine.pipeline.alerts.hangs import alert_to_a_hung_model, record_hang
from engine.pipeline.live.reloading import open_live, reload
from engine.pipeline.live.watchdog import HUNG, PROGRESS, on_stall
from engine.pipeline.live.watching import Shots
from events.deadlines import showing_progress, still_working
from events.errors import WatchbookError
from events.payloads.live import Trigger

_SECONDS_TO_STOP = 10


class WorkerDied(WatchbookError):
    pass


@dataclass(frozen=True)
class Errand:
    """Files to scan and, with a trigger, a cycle to run on the pictures that were just taken."""

    files: list[Path]
    trigger: Trigger | None = None
    seen: Shots = field(default_factory=dict)
    is_retry: bool = False  # with no trigger, the last cycle is resumed

    def run(self, diary: Diary) -> int | None:
        """Returns the cycle's id."""
        from engine.pipeline.live.cycle import (  # these load the decoders
            resume_cycle,
            run_cycle,
            scan_arrivals,
        )
        from engine.pipeline.live.opening import open_seer

        if self.trigger:
            return run_cycle(diary, self.files, self.seen.copy, self.trigger, is_retry=self.is_retry)
        scan_arrivals(diary, self.files, open_seer(diary))
        return resume_cycle(diary) if self.is_retry else None


class Worker:
    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._process: subprocess.Popen[bytes] | None = None

    def perform(self, errand: Errand) -> int | None:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", "-m", "engine.pipeline.live.worker", str(self._diary.folder)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process, has_hung = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            has_hung.set()
            process.kill()

        try:
            with on_stall(self._diary.folder, give_up, meanwhile=still_working):
                pickle.dump(errand, process.stdin)
                process.stdin.flush()
                answer: int | str | None = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError):
            self.stop()
            if has_hung.is_set():
                record_hang(self._diary, HUNG)
                raise WorkerDied(HUNG) from None
            raise WorkerDied(
                "The engine's worker crashed, or ran out of memory. "
                "If it goes on, run `watchbook doctor`, or use a smaller model or `resolution`."
            ) from None
        # An embedded model takes longer to load than to use, so its process is kept.
        if not self._diary.settings.models.has_embedded:
            self.stop()
        if isinstance(answer, str):
            raise WatchbookError(answer)
        return answer

    def stop(self) -> None:
        """Stopping anywhere is safe, as every step can be run again."""
        if process := self._process:
            self._process = None
            process.terminate()
            try:
                process.communicate(timeout=_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()


def fault_of(error: Exception) -> str:
    """A fault of ours comes with its traceback."""
    is_known = isinstance(error, WatchbookError | OSError)
    return (str(error) if is_known else "".join(traceback.format_exception(error))).strip() or repr(error)


def _serve(folder: Path) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not pass for an answer
    if hasattr(os, "nice"):
        os.nice(10)  # recording and the watch come first
    diary = None
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), showing_progress(folder / PROGRESS):
        while errand := pickle.load(sys.stdin.buffer):
            answer: int | str | None
            try:
                if diary is None:
                    with importing_for_good():
                        import_module("engine.pipeline.live.cycle")
                    diary = open_live(folder)
                reload(diary)
                answer = errand.run(diary)
                alert_to_a_hung_model(diary)
            except Exception as error:
                answer = fault_of(error)
            answers.write(pickle.dumps(answer))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
