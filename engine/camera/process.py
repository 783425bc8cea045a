"""Starts a reader process and talks to it, in lines of JSON."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from base64 import b64decode
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from engine.camera.interface import CameraError, Shot
from engine.keyframes.shape import AUTO
from events.deadlines import under_its_own_deadline

ReaderMessage = dict[str, Any]

_COMMAND = [sys.executable, "-m", "engine.camera.reader"]
_ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class ReaderJob:
    """Sent on standard input, since anyone on the machine can read a command line."""

    task: Literal["grab", "record", "identify"]
    kind: str
    reader: str
    address: str = field(repr=False)
    secrets: list[str] = field(repr=False)
    timeout: float
    width: int
    height: int
    clip_seconds: float
    cookies: str | None
    folder: str = ""  # With none, "record" only glances.
    glances: bool = False
    part: str = ""  # Which of the cameras in a recorder's folder.
    back: int = 0  # How many pictures before a folder's newest.
    clock_offset: float = 0.0  # The engine's clock less the system's.
    aspect: str = AUTO


class Reader:
    def __init__(self, job: ReaderJob) -> None:
        try:
            self._process = subprocess.Popen(
                _COMMAND,
                cwd=_ROOT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # FFmpeg and yt-dlp print addresses there.
                start_new_session=True,
            )
        except OSError as error:
            raise CameraError(
                f"The camera's reader could not start ({error.strerror}). Check the free memory."
            ) from None
        self._messages: queue.SimpleQueue[ReaderMessage] = queue.SimpleQueue()
        self._sending = threading.Lock()
        self._listener = threading.Thread(target=self._listen, name="camera-reader", daemon=True)
        self._listener.start()
        self.send(asdict(job))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, message: ReaderMessage) -> None:
        assert self._process.stdin
        with self._sending, suppress(OSError, ValueError):  # `receive` tells of a reader that has gone.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, seconds: float) -> ReaderMessage | None:
        try:
            return self._messages.get(timeout=max(0, seconds))
        except queue.Empty:
            return None

    def close(self, grace: float = 0) -> None:
        """A reader takes the end of its input as the order to close its clip and go."""
        assert self._process.stdin
        try:
            with self._sending, suppress(OSError):
                self._process.stdin.close()
            self._listener.join(grace)
        finally:
            if self._process.returncode is None:
                with suppress(OSError):
                    if sys.platform == "win32":
                        self._process.kill()
                    else:
                        os.killpg(self._process.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):  # A hung driver or mount outlasts even a kill.
                self._process.wait(2)
            self._listener.join(1)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines, suppress(ValueError):
            for line in lines:
                self._messages.put(json.loads(line))
        stopped = "The camera's reader stopped unexpectedly. If that lasts, check the free memory."
        self._messages.put({"error": stopped, "kind": "down"})


@under_its_own_deadline()
def run_job(job: ReaderJob, seconds: float) -> ReaderMessage:
    """The one answer to a job."""
    with Reader(job) as reader:
        answer = reader.receive(seconds)
    if answer is None:
        raise silence(job.timeout)
    return checked(answer)


def checked(message: ReaderMessage) -> ReaderMessage:
    if "error" in message:
        raise CameraError(message["error"], message["kind"])
    return message


def silence(seconds: float) -> CameraError:
    return CameraError(
        f"The camera sent no new picture for {seconds:g} seconds. Check that it is on and connected, "
        "or raise `timeout` under [camera]."
    )


def shot_of(answer: ReaderMessage, now: datetime) -> Shot:
    own = answer.get("taken_at")
    return Shot(b64decode(answer["jpeg"]), datetime.fromtimestamp(own, UTC) if own else now.astimezone(UTC))


def offset_of(now: datetime) -> float:
    return now.timestamp() - time.time()
