"""The watch's own process. The engine starts it afresh whenever the settings change."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from engine.base.progress import Reporter, T
from engine.camera import CameraError, Glance, Shot
from engine.diary import Diary
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.frigate import frigate_cameras
from engine.pipeline.frigate.following import follow
from engine.pipeline.live.reloading import open_live
from engine.pipeline.live.rolls import call_due_rolls
from engine.pipeline.live.worker import fault_of
from engine.watch.post import Detectors, WatchPost
from engine.watch.sentry import Tiding
from engine.watch.telling import Teller

_TICK = 0.1
_PAUSE_AFTER_A_FAULT = 30.0
_BETWEEN_ROLL_CHECKS = 5.0
_LONGEST_GRAB = 620.0  # a camera's `timeout` is at most 600


class Duties:
    def __init__(self, diary: Diary, to_engine: BinaryIO) -> None:
        self._diary, self._to_engine, self._detectors = diary, to_engine, Detectors(diary)
        self._grabbed: queue.SimpleQueue[tuple[str, Shot | CameraError]] = queue.SimpleQueue()
        self._posts: dict[str, WatchPost] = {}
        self.stopping = threading.Event()

    def begin(self) -> list[threading.Thread]:
        """Returns the threads that have a goodbye to say."""
        diary, services = self._diary, list[Callable[[Diary, threading.Event], None]]()
        self._repeat(Teller(diary, self._troubles, time.monotonic).step, _TICK)
        if diary.settings.roll_calls:
            self._repeat(self._call_rolls, _BETWEEN_ROLL_CHECKS)
        if frigate_cameras(diary):
            services.append(follow)
        if diary.settings.home_assistant.enabled:
            from engine.home_assistant.bridge import serve

            services.append(serve)
        return [_started(partial(service, open_live(diary.folder), self.stopping)) for service in services]

    def receive(self, tiding: Tiding) -> None:
        camera, arrival = tiding
        if not isinstance(arrival, Glance | Path):
            self._grabbed.put((camera, arrival))
            return
        if camera not in self._posts:
            self._posts[camera] = WatchPost(self._diary, camera, self._detectors)
            self._repeat(self._posts[camera].step, _TICK)
        self._posts[camera].offer(arrival)

    def _troubles(self) -> Iterator[Alert]:
        return (alert for post in list(self._posts.values()) for alert in post.troubles())

    def _call_rolls(self) -> None:
        call_due_rolls(self._diary, self._grab, self._detectors.of)

    def _grab(self, camera: str) -> Shot:
        """An answer may be left over from a question that timed out, or that an earlier watch asked."""
        while not self._grabbed.empty():
            self._grabbed.get()
        pickle.dump(camera, self._to_engine)
        whose = None
        try:
            while whose != camera:
                whose, answer = self._grabbed.get(timeout=_LONGEST_GRAB)
        except queue.Empty:
            raise CameraError("The engine did not answer.") from None
        if isinstance(answer, CameraError):
            raise answer
        return answer

    def _repeat(self, step: Callable[[], None], pause: float) -> None:
        def run() -> None:
            while not self.stopping.wait(pause):
                try:
                    step()
                except Exception as error:  # a full disk, or a fault of ours: neither may end the watch
                    self._diary.report.warn(self._diary.redact(fault_of(error)))
                    self.stopping.wait(_PAUSE_AFTER_A_FAULT)

        _started(run)


def _started(work: Callable[[], None]) -> threading.Thread:
    (thread := threading.Thread(target=work, daemon=True)).start()
    return thread


class _NoProgress(Reporter):
    """Or each file of a watched folder would leave a line."""

    def track(self, items: Iterable[T], label: str, total: int) -> Iterator[T]:
        return iter(items)


def _serve(folder: Path) -> None:
    to_engine = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(
        sys.stderr.fileno(), sys.stdout.fileno()
    )  # whatever a library prints must not pass for a question
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the engine says when to stop
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    diary = open_live(folder)
    diary.report = _NoProgress()
    duties, services = Duties(diary, to_engine), []
    with suppress(EOFError, KeyboardInterrupt, pickle.UnpicklingError):
        services = duties.begin()
        while True:
            duties.receive(pickle.load(sys.stdin.buffer))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    duties.stopping.set()
    for service in services:
        service.join(3)
    os._exit(0)  # stopping anywhere is safe, and a thread may be waiting on a model


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
