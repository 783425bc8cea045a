"""A folder that someone else's recorder drops files into. Nothing in it is ever changed."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from engine.camera.completeness import looks_finished
from engine.camera.interface import CameraError, Clock, Gap, Onlooker, Shot
from engine.camera.listing import footage_in
from engine.camera.outages import Outages
from engine.camera.process import ReaderJob

SETTLE = 2.0  # Seconds without a change, for a file that looks finished.
SETTLE_IF_UNSURE = 60.0  # A recorder may buffer for many seconds between writes.
RESCAN = 60.0  # A network drive reports no changes.
_TICK = 0.25
_NEWS_FOR = 15 * 60.0  # Seconds. An older file is a backlog, which nobody is waiting to hear of.
_REST = 20  # However large the folder, listing it takes at most one part in this of the time.


class WatchedFolder:
    """Changes only prompt a listing, so a lost or doubled notice costs nothing."""

    ours = False

    def __init__(
        self, job: ReaderJob, clock: Clock, grab: Callable[[], Shot], onlooker: Onlooker | None
    ) -> None:
        self._folder, self._part, self._timeout = Path(job.address), job.part, job.timeout
        self._clock, self._grab, self._onlooker = clock, grab, onlooker
        self._outages = Outages()
        self._seen: set[int] = set()  # Hashes of versions, since a recorder keeps many thousands of files.
        self._waiting: dict[Path, tuple[int, float]] = {}  # Each file's version, and since when.
        self._changed = threading.Condition()
        self._ready: dict[Path, None] = {}
        self._shown: dict[Path, None] = {}  # The onlooker scans these, so they are handed over only at a cut.
        self._cut_at = self._listed_at = self._settled_to = -1.0
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._has_taken = False

    def start(self) -> None:
        if not self._thread:
            self._stopping.clear()
            self._thread = threading.Thread(target=self._run, name="camera-folder", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(self._timeout)
            self._thread = None

    def cut(self) -> None:
        """The open file is not ours to close. This waits for those that are finished."""
        with self._changed:
            self._cut_at = asked = time.monotonic()
            if self._thread:
                self._changed.wait_for(lambda: self._settled_to >= asked, self._timeout)
            self._ready, self._shown = self._ready | self._shown, {}

    def take(self) -> list[Path]:
        if not self._has_taken:
            self.cut()
        with self._changed:
            ready, self._ready, self._has_taken = list(self._ready), {}, True
        return ready

    def gaps(self) -> list[Gap]:
        return self._outages.take()

    def grab(self) -> Shot:
        return self._grab()

    def _run(self) -> None:
        is_stale, rest_until, finished_by = True, 0.0, 0.0
        for has_changed in self._ticks():
            now = time.monotonic()
            is_stale = is_stale or has_changed or now - self._listed_at > RESCAN
            is_asked = self._cut_at > self._listed_at
            if is_asked or (is_stale and now >= rest_until):
                self._list()
                is_stale, self._listed_at = False, now
                rest_until = now + _REST * (time.monotonic() - now)
            if is_asked:
                finished_by = time.monotonic() + SETTLE
            is_overdue = time.monotonic() >= finished_by
            if not self._settle() or is_overdue:  # A busy folder always has something settling.
                with self._changed:
                    self._settled_to = self._listed_at
                    self._changed.notify_all()

    def _ticks(self) -> Iterator[bool]:
        """Whether anything changed, a few times a second until stopped."""
        while not self._stopping.is_set():
            # A folder that is mounted or made anew needs a new watch.
            identity = self._identity()
            with suppress(OSError, RuntimeError):  # It is missing, or the system has no watches left.
                for changes in watchfiles.watch(
                    self._folder,
                    watch_filter=None,
                    debounce=round(_TICK * 1000),
                    rust_timeout=round(_TICK * 1000),
                    yield_on_timeout=True,
                    stop_event=self._stopping,
                    ignore_permission_denied=True,
                ):
                    yield bool(changes)
                    if self._identity() != identity:
                        break
            while not self._stopping.wait(_TICK):
                yield True
                if self._identity() != identity:
                    break

    def _identity(self) -> tuple[int, int] | None:
        try:
            status = self._folder.stat()
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def _list(self) -> None:
        present = set()
        try:
            for path, status in footage_in(self._folder, self._part):
                present.add(version := _version(path, status))
                if version not in self._seen and path not in self._waiting:
                    # Unlike the modification time, a copy cannot carry this one over.
                    quiet = max(0, time.time() - max(status.st_ctime, status.st_mtime))
                    self._waiting[path] = version, time.monotonic() - quiet
        except CameraError as error:
            self._outages.begin(self._clock(), str(error))
            return
        self._outages.end(self._clock())
        if present:  # An empty folder may be a drive that is not mounted just now.
            self._seen &= present

    def _settle(self) -> bool:
        """Hands on the files that are complete. Says whether any is about to be."""
        is_soon = False
        for path, (version, since) in list(self._waiting.items()):
            quiet = time.monotonic() - since
            try:
                status = path.stat()
                if (current := _version(path, status)) != version:
                    self._waiting[path] = current, time.monotonic()
                    continue
                if quiet < SETTLE_IF_UNSURE and not looks_finished(path):
                    continue
            except OSError:
                del self._waiting[path]
                continue
            if quiet < SETTLE:
                is_soon = True
                continue
            del self._waiting[path]
            self._seen.add(version)
            if status.st_size:
                is_news = time.time() - status.st_mtime < _NEWS_FOR
                with self._changed:
                    (self._shown if self._onlooker and is_news else self._ready)[path] = None
                if self._onlooker and is_news:
                    self._onlooker.file(path)
        return is_soon


def _version(path: Path, status: os.stat_result) -> int:
    return hash((str(path), status.st_size, status.st_mtime_ns))
