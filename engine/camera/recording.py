"""Keeps a reader recording, or glancing for an onlooker, through outages, a full disk and kills."""

import shutil
import threading
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from engine.camera.clip_files import finished_clips, recover
from engine.camera.interface import CameraError, Clock, Gap, Glance, Onlooker, Shot
from engine.camera.outages import Outages
from engine.camera.process import Reader, ReaderJob, ReaderMessage, checked, offset_of, shot_of, silence
from events.deadlines import under_its_own_deadline

POLL = 0.25
FIRST_RETRY = 1.0
LAST_RETRY = 60.0
LAST_RETRY_IF_REFUSED = 600.0  # Cameras lock out wrong passwords, and YouTube those who ask often.
STEADY = 30.0  # A connection that lasted this long starts the backoff afresh.
MIN_FREE_BYTES = 200 * 10**6  # Left for the diary itself.
_GRACE = 5.0


class _Connection:
    """A running reader, and the questions that other threads have put to it."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._changed = threading.Condition()
        self._asked = 0
        self._answers: dict[str, ReaderMessage] = {}
        self._is_over = False

    @under_its_own_deadline()
    def ask(self, order: str, seconds: float) -> ReaderMessage | None:
        """None if the time or the connection runs out. One answer serves all who asked before it."""
        with self._changed:
            self._asked = number = self._asked + 1
            self._reader.send({"order": order, "number": number})

            def is_answered() -> bool:
                return bool(self._answers.get(order, {}).get("number", 0) >= number)

            self._changed.wait_for(lambda: is_answered() or self._is_over, seconds)
            return self._answers[order] if is_answered() else None

    def answer(self, message: ReaderMessage) -> None:
        with self._changed:
            self._answers[message["order"]] = message
            self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            self._is_over = True
            self._changed.notify_all()


class Recorder:
    ours = True

    def __init__(
        self,
        job: ReaderJob,
        clock: Clock,
        is_wanted: Callable[[], bool],
        grab_within: Callable[[float], Shot],
        shuns_retries: bool,
        onlooker: Onlooker | None = None,
    ) -> None:
        self._job, self._clock, self._is_wanted, self._grab_within = job, clock, is_wanted, grab_within
        self._shuns_retries, self._onlooker = shuns_retries, onlooker
        self._folder = Path(job.folder)
        self._outages = Outages()
        self._handed: set[str] = set()
        self._stopping = threading.Event()
        self._device = threading.Lock()  # Held by whoever has the camera open.
        self._connection: _Connection | None = None
        self._thread: threading.Thread | None = None
        self._is_snapshot = False
        self._covered_until = clock()

    def start(self) -> None:
        if self._thread:
            return
        with suppress(CameraError, OSError), self._own_folder():  # The thread will meet it too, and say.
            pass
        self._stopping.clear()
        self._thread = threading.Thread(target=self._run, name="camera-recorder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(_GRACE + 10)
            self._thread = None

    def cut(self) -> None:
        if connection := self._connection:
            connection.ask("cut", self._job.timeout)

    def take(self) -> list[Path]:
        clips = finished_clips(self._folder)
        new = [clip for clip in clips if clip.name not in self._handed]
        self._handed = {clip.name for clip in clips}
        return new

    def gaps(self) -> list[Gap]:
        return self._outages.take()

    def grab(self) -> Shot:
        deadline = time.monotonic() + self._job.timeout
        while (left := deadline - time.monotonic()) > 0:
            if connection := self._connection:
                if answer := connection.ask("grab", left):
                    return shot_of(checked(answer), self._clock())
            elif self._device.acquire(timeout=min(left, POLL)):
                try:
                    return self._grab_within(deadline - time.monotonic())
                finally:
                    self._device.release()
        raise silence(self._job.timeout)

    def _run(self) -> None:
        delay, retry_at = FIRST_RETRY, 0.0
        while not (self._stopping.is_set() or self._is_snapshot):
            began = time.monotonic()
            try:
                self._covered_until = self._clock()
                if not ((keeps := self._is_wanted()) or self._onlooker):
                    self._outages.end(self._clock())
                    delay, retry_at = FIRST_RETRY, 0.0
                elif began >= retry_at and self._device.acquire(blocking=False):
                    try:
                        self._record(keeps)
                    finally:
                        self._device.release()
            except Exception as error:  # Nobody is there to catch it, and recording must go on.
                failure = _explained(error)
                self._outages.begin(self._covered_until, str(failure))
                if time.monotonic() - began > self._job.timeout + STEADY:
                    delay = FIRST_RETRY
                retry_at = time.monotonic() + delay
                is_refused = failure.kind != "down" or self._shuns_retries
                delay = min(2 * delay, LAST_RETRY_IF_REFUSED if is_refused else LAST_RETRY)
            self._stopping.wait(POLL)
        self._outages.end(self._clock())

    def _record(self, keeps: bool) -> None:
        with self._own_folder() if keeps else nullcontext():
            self._check_space(keeps)
            offset = offset_of(self._clock())
            reader = Reader(replace(self._job, clock_offset=offset, folder=self._job.folder * keeps))
            self._connection = connection = _Connection(reader)
            try:
                self._follow(reader, connection, offset, keeps)
            finally:
                reader.close(_GRACE)
                if keeps:
                    recover(self._folder)
                self._connection = None
                connection.end()

    def _follow(self, reader: Reader, connection: _Connection, offset: float, keeps: bool) -> None:
        heard = time.monotonic()
        while not self._stopping.is_set() and self._is_wanted() == keeps:
            message = reader.receive(POLL) or {}
            now = self._clock()
            if "order" in message:
                connection.answer(message)
            elif "glance" in message and self._onlooker:
                self._onlooker.glance(Glance(b64decode(message["glance"]), now, message["is_recorded"]))
            elif checked(message).get("source") == "snapshot":  # It was down when `feed` asked.
                self._is_snapshot = True
                return
            elif "recording" in message:
                heard, self._covered_until = time.monotonic(), now
                self._outages.end(now)
                self._check_space(keeps)
                if abs(offset_of(now) - offset) > 1:
                    offset = offset_of(now)
                    reader.send({"clock_offset": offset})
            if time.monotonic() - heard > self._job.timeout:
                raise silence(self._job.timeout)

    @contextmanager
    def _own_folder(self) -> Iterator[None]:
        """Without the lock, recovery could take another process's open clip for a leftover."""
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self._folder / ".lock").acquire(timeout=0)
        except Timeout:
            raise CameraError("Another Watchbook is recording into the same folder. Stop one.") from None
        with held:
            recover(self._folder)
            yield

    def _check_space(self, keeps: bool) -> None:
        if keeps and shutil.disk_usage(self._folder).free < MIN_FREE_BYTES:
            raise CameraError(
                "The disk is full, so recording has paused. Free some space, or lower `quota_gb` under [camera]."
            )


def _explained(error: Exception) -> CameraError:
    if isinstance(error, CameraError):
        return error
    if isinstance(error, OSError):
        return CameraError(f"Clips cannot be saved ({error.strerror}). Check the disk and its permissions.")
    return CameraError(f"Recording failed with {type(error).__name__}. It will be tried again.")
