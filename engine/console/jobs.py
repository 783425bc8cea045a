"""Slow or heavy work, done in child processes, so that pages stay quick and the console stays small."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from engine.base.progress import Reporter
from engine.diary import DiaryTask
from engine.owner.failures import explain_failure
from engine.pipeline.live.reloading import open_live
from engine.pipeline.live.worker import fault_of
from events.errors import WatchbookError
from events.times import utc_now

CHORES = "chores"  # the lane of what follows an act
_IDLE_SECONDS = 90.0
_PATIENCE = 60.0
_MOST_KEPT, _MOST_WAITING = 100, 50
_DIED = "That was stopped, or ran out of memory. Try again."


@dataclass
class Job:
    work: DiaryTask
    said: list[str] = field(default_factory=list)  # notes and warnings, as they come
    result: Any = None
    failure: str = ""
    has_begun: bool = False
    ended_at: datetime | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def is_over(self) -> bool:
        return self.ended.is_set()

    @property
    def warnings(self) -> list[str]:
        return [line.removeprefix("Warning: ") for line in self.said if line.startswith("Warning: ")]


class Jobs:
    """Each lane does one job at a time, in a process that ends when it has been idle for a while."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._lanes: dict[str, queue.Queue[Job]] = {}
        self._jobs: dict[tuple[str, str], Job] = {}

    def start(self, lane: str, key: str, work: DiaryTask) -> Job:
        """`work` is given the diary, and must pickle. One of that key that has not begun will do instead."""
        with self._lock:
            if (job := self._jobs.get((lane, key))) and not job.has_begun:
                return job
            if lane not in self._lanes:
                self._lanes[lane] = queue.Queue()
                threading.Thread(target=self._serve, args=[self._lanes[lane]], daemon=True).start()
            if lane != CHORES and self._lanes[lane].qsize() >= _MOST_WAITING:
                raise WatchbookError("Too much is waiting to be done. Try again in a minute.")
            self._jobs.pop((lane, key), None)
            self._jobs[lane, key] = job = Job(work)
            for old in [name for name, each in self._jobs.items() if each.is_over][:-_MOST_KEPT]:
                del self._jobs[old]
            self._lanes[lane].put(job)
            return job

    def finish(self, lane: str, key: str, work: DiaryTask, seconds: float) -> Job:
        """Waits for it, and raises what it raised."""
        job = self.start(lane, key, work)
        if not job.ended.wait(seconds):
            raise WatchbookError(
                "That is taking longer than it should, and may yet be done. Look again in a minute."
            )
        if job.failure:
            raise WatchbookError(job.failure)
        return job

    def put_off(self, chores: list[DiaryTask]) -> None:
        for chore in chores:
            self.start(CHORES, pickle.dumps(chore).hex(), chore)

    def get(self, lane: str, key: str) -> Job | None:
        return self._jobs.get((lane, key))

    def of(self, lane: str) -> dict[str, Job]:
        """By key, oldest first."""
        with self._lock:
            return {key: job for (own, key), job in self._jobs.items() if own == lane}

    def _serve(self, waiting: "queue.Queue[Job]") -> None:
        while job := waiting.get():
            command = [sys.executable, "-P", "-m", "engine.console.jobs", str(self._folder)]
            try:
                with (
                    subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
                    suppress(queue.Empty),
                ):
                    while True:
                        self._do(job, process)
                        job = waiting.get(timeout=_IDLE_SECONDS)
            except (OSError, EOFError, pickle.PickleError):
                job.has_begun, job.failure = True, _DIED
                job.ended.set()

    def _do(self, job: Job, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        with self._lock:
            job.has_begun = True
        pickle.dump(job.work, process.stdin)
        process.stdin.flush()
        while isinstance(answer := pickle.load(process.stdout), str):
            job.said = [*job.said[-_MOST_KEPT:], answer]
        job.result, job.failure, chores = answer
        self.put_off(chores)
        job.ended_at = utc_now()
        job.ended.set()


class Hearing(Reporter):
    def __init__(self, hear: Callable[[str], object]) -> None:
        self._hear = hear

    def note(self, message: str) -> None:
        self._hear(message)


def _work(folder: Path) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not pass for an answer

    def send(answer: object) -> None:
        with suppress(BrokenPipeError):  # with the console gone, the job is still worth finishing
            answers.write(pickle.dumps(answer))

    with suppress(EOFError, KeyboardInterrupt):
        while work := pickle.load(sys.stdin.buffer):
            diary, chores = None, list[DiaryTask]()
            try:
                with (diary := open_live(folder)):
                    diary.report = Hearing(lambda line, redact=diary.redact: send(redact(line)))  # type: ignore[misc]
                    diary.log.patience, diary.put_off = _PATIENCE, chores
                    send((work(diary), "", chores))
            except Exception as error:
                is_known = isinstance(error, WatchbookError | OSError)
                failure = explain_failure(error) if is_known else fault_of(error).splitlines()[-1]
                send((None, diary.redact(failure) if diary else failure, chores))


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
