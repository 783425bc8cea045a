"""The engine's end of the watch: it keeps that process going, and passes it what the cameras give."""

import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from engine.camera import CameraError, Glance, Shot
from engine.config.settings import Settings
from engine.diary import Diary
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.frigate import frigate_cameras
from events.event import NewEvent
from events.payloads.calls import StepFailed

# A camera, and what it gave: unasked, a glance or a new file; when asked, a picture or why there is none.
Tiding = tuple[str, Glance | Path | Shot | CameraError]

_MOST_WAITING = 64  # tidings; beyond these the oldest go, and files wait for the next cycle
_TICK, _STEADY, _LONGEST_WAIT = 0.5, 600.0, 300.0
_CRASHED = "The watch crashed, or ran out of memory, and was started again."


@dataclass(frozen=True)
class _Onlooker:
    camera: str
    pass_on: Callable[[Tiding], None]

    def glance(self, glance: Glance) -> None:
        self.pass_on((self.camera, glance))

    def file(self, path: Path) -> None:
        self.pass_on((self.camera, path))


class Sentry:
    """It has a thread of its own, as the engine's is taken up for as long as a cycle lasts."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._waiting: deque[Tiding] = deque(maxlen=_MOST_WAITING)
        self._has_news, self._stopping = threading.Event(), threading.Event()
        self._process: subprocess.Popen[bytes] | None = None
        self._thread: threading.Thread | None = None

    def onlooker(self, camera: str) -> _Onlooker:
        return _Onlooker(camera, self._pass_on)

    def start(self, grab: Callable[[str], Shot]) -> None:
        self._thread = threading.Thread(target=self._run, args=[grab], name="sentry", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if process := self._process:
            process.terminate()
        if self._thread:
            self._thread.join(10)

    def _pass_on(self, tiding: Tiding) -> None:
        self._waiting.append(tiding)
        self._has_news.set()

    def _run(self, grab: Callable[[str], Shot]) -> None:
        crashes = 0
        while not self._stopping.wait(min(_TICK * 4**crashes, _LONGEST_WAIT) if crashes else 0.01):
            began, has_crashed = time.monotonic(), True
            if not is_needed(self._diary):
                self._stopping.wait(2)
                continue
            with suppress(OSError):
                has_crashed = self._keep_going(grab)
            crashes = min(9, 1 + crashes * (time.monotonic() - began < _STEADY)) if has_crashed else 0
            if has_crashed and not self._stopping.is_set():
                self._complain(is_lasting=crashes >= 3)

    def _keep_going(self, grab: Callable[[str], Shot]) -> bool:
        """Until the settings change. Returns whether it crashed."""
        diary, basis = self._diary, _basis(self._diary)
        command = [sys.executable, "-P", "-m", "engine.watch.process", str(diary.folder)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin
            self._process = process
            threading.Thread(target=self._answer, args=[process.stdout, grab], daemon=True).start()
            try:
                while process.poll() is None and _basis(diary) == basis and not self._stopping.is_set():
                    self._has_news.wait(_TICK)
                    self._has_news.clear()
                    while self._waiting:
                        pickle.dump(self._waiting.popleft(), process.stdin)
                        process.stdin.flush()
                return process.poll() is not None
            finally:
                process.terminate()

    def _answer(self, asked: IO[bytes], grab: Callable[[str], Shot]) -> None:
        """Only the engine may open a camera that it is recording."""
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            while camera := pickle.load(asked):
                try:
                    self._pass_on((camera, grab(camera)))
                except CameraError as error:
                    self._pass_on((camera, error))
                except Exception as error:  # or no later roll call would get an answer
                    self._pass_on((camera, CameraError(f"Taking it failed with {type(error).__name__}.")))

    def _complain(self, *, is_lasting: bool) -> None:
        diary = self._diary
        diary.report.warn(_CRASHED)
        with suppress(Exception):  # the disk or the log may be the cause, and this thread must go on
            diary.log.append(NewEvent(StepFailed(step="watch", job="watch", reason=_CRASHED), diary.now()))
        if is_lasting:
            with suppress(Exception):
                from engine.pipeline.alerts.sending import send_pressing  # it loads the decoders

                send_pressing(diary, [blind(diary, "It keeps crashing. Run `watchbook doctor`.")])


def is_needed(diary: Diary) -> bool:
    settings = diary.settings
    return bool(
        settings.alerts.watch_for
        or settings.roll_calls
        or settings.home_assistant.enabled
        or frigate_cameras(diary)
    )


def blind(diary: Diary, reason: str) -> Alert:
    """Once a day at most."""
    return Alert(
        f"blind:{diary.now().astimezone(diary.zone):%Y-%m-%d}", f"The watch is blind. {reason}", True
    )


def _basis(diary: Diary) -> tuple[Settings, object]:
    return diary.settings, diary.env
