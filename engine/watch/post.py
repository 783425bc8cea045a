"""The watch on one camera: when to look, and what to do when looking fails."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from engine.camera import Glance
from engine.diary import Diary
from engine.models.errors import CapReached, ModelError
from engine.models.settings import OFF
from engine.pipeline.alerts.conditions import camera_down
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.live.worker import fault_of
from engine.pipeline.watch_cost import WATCHING
from engine.vision.seeing.detectors import open_detector
from engine.vision.seeing.interface import Detector, Findings, View
from engine.watch.allowance import Allowance, of_calls, of_seconds
from engine.watch.looking import Looker
from engine.watch.sentry import blind
from engine.watch.stirring import Stirring
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.calls import StepFailed

_APART, _ROUTINE, _ROUTINE_IF_PAID = 1.5, 3.0, 7.0  # seconds from one look to the next
_KEEP_WARM = (
    300.0  # the embedded detector studies the usual view as that changes, and had better not when a fox comes
)
_FIRST_PAUSE, _LONGEST_PAUSE, _PAUSE_IF_CAPPED = 5.0, 300.0, 30.0
_ASKED_LATELY = 0.5
_IF_OWED, _STUCK_AFTER = 60.0, 1800.0
_MOST_FILES = 20
_BLIND_AFTER = 3  # failures in a row


class Detectors:
    """One for each camera. The embedded models take one picture at a time, and their time is counted."""

    def __init__(self, diary: Diary, clock: Callable[[], float] = time.monotonic) -> None:
        self._diary, self._turn = diary, threading.Lock()
        self._embedded: dict[str, Detector] = {}
        self.clock, self.seconds = clock, of_seconds(clock)
        self._waiting: dict[
            str, tuple[tuple[bool, float], float]
        ] = {}  # by camera: its rank, and when it last asked

    def is_next(self, camera: str, rank: tuple[bool, float]) -> bool:
        """The lowest rank goes first. A camera waits here, and so looks at its best picture when its turn comes."""
        now = self.clock()
        self._waiting[camera] = rank, now
        ahead = [
            other
            for other, asked in list(self._waiting.values())
            if other < rank and now - asked < _ASKED_LATELY
        ]
        return not (ahead or self._turn.locked())

    def of(self, camera: str) -> Detector | None:
        diary = self._diary
        if diary.settings.models.detector == OFF:
            return None
        if detector := self._embedded.get(camera):
            return detector
        if (detector := open_detector(diary, camera, purpose=WATCHING)).is_paid:
            return detector  # made afresh, as its question follows the lessons
        return self._embedded.setdefault(camera, _InTurn(detector, self._turn, self.seconds))


class _InTurn:
    is_paid = False

    def __init__(self, detector: Detector, turn: threading.Lock, seconds: Allowance) -> None:
        self.name, self._detector, self._turn, self._seconds = detector.name, detector, turn, seconds

    def detect(self, views: Sequence[View]) -> Iterator[Findings | None]:
        with self._turn:
            began = self._seconds.clock()
            found = list(self._detector.detect(views))
            self._seconds.spend(
                min(self._seconds.clock() - began, _ROUTINE * len(views))
            )  # loading is not looking
        return iter(found)


class WatchPost:
    """`offer` is called as things arrive, and `step` from a thread of its own."""

    def __init__(self, diary: Diary, camera: str, detectors: Detectors) -> None:
        self._diary, self._camera, self._detectors, self._clock = diary, camera, detectors, detectors.clock
        self._calls, self._is_embedded = of_calls(self._clock), diary.settings.models.detector == "local"
        self._stirring = Stirring(diary.settings.scanning(camera))
        self._looker = Looker(diary, camera, lambda: detectors.of(camera), self._calls)
        self._files: deque[Path] = deque(maxlen=_MOST_FILES)
        self._looked = self._paused_until = -float("inf")
        self._failures, self._trouble = 0, ""
        self._can_do_without = False  # what has failed, as the embedded detector needs no other model
        self._busy_since: float | None = None
        self._heard: tuple[float, datetime] | None = None
        self._silence: Alert | None = None

    def offer(self, arrival: Glance | Path) -> None:
        if isinstance(arrival, Path):
            self._files.append(arrival)
            return
        self._heard = self._clock(), arrival.taken_at
        if arrival.jpeg:
            self._stirring.notice(arrival)

    def step(self) -> None:
        is_paused = self._clock() < self._paused_until
        if is_paused and not self._can_do_without:
            return
        self._looker.may_ask, self._busy_since = not is_paused, self._clock()
        try:
            if self._look() and not is_paused:
                self._failures = 0
        except Exception as error:  # torch and the decoders raise kinds of their own
            self._can_do_without = self._is_embedded and isinstance(error, ModelError)
            if isinstance(error, CapReached):  # which has its own alert
                self._paused_until = self._clock() + _PAUSE_IF_CAPPED
            else:
                self._fail(error)
        finally:
            self._busy_since = None

    def troubles(self) -> Iterator[Alert]:
        diary, now, heard, busy_since = self._diary, self._clock(), self._heard, self._busy_since
        if self._failures >= _BLIND_AFTER:
            yield blind(diary, self._trouble)
        if busy_since is not None and now - busy_since > _STUCK_AFTER:
            yield blind(diary, "A look has not finished. Restart `watchbook run`.")
        if heard and now - heard[0] > 60 * max(diary.settings.alerts.camera_down_minutes, 1):
            reason = "Nothing there is being watched."
            self._silence = self._silence or camera_down(diary, self._camera, heard[1], reason)
            yield self._silence
        else:
            self._silence = None

    def _look(self) -> bool:
        """False if there was nothing to look at."""
        arrived = (self._files.popleft() for _ in range(len(self._files)))
        if files := [path for path in arrived if path.exists()]:
            self._looker.take_in(files, lambda: self._allows(is_newcomer=True))
        elif self._is_due() and (stir := self._stirring.take()):
            self._looked = self._clock()
            try:
                if self._looker.look(stir):
                    self._stirring.note_clear(stir)
            except ModelError:
                self._stirring.put_back(stir)
                raise
        else:
            return False
        return True

    def _is_due(self) -> bool:
        if not self._stirring.latest:  # as with a folder, which must not hold a place in the queue
            return False
        held, idle = self._stirring.held, self._clock() - self._looked
        is_known = self._looker.is_satisfied and not self._stirring.cleared_at and idle < _ROUTINE_IF_PAID
        is_newcomer = bool(held and held.is_newcomer and not is_known)
        if self._is_embedded:
            is_due = idle >= (_APART if is_newcomer else _ROUTINE if held else _KEEP_WARM)
        else:
            is_due = bool(held) and idle >= (_APART if is_newcomer else _ROUTINE_IF_PAID)
        is_due = is_due or (self._looker.is_owed and idle >= _IF_OWED)
        if not (is_due and self._allows(is_newcomer=is_newcomer)):
            return False
        return not self._is_embedded or self._detectors.is_next(self._camera, (not is_newcomer, self._looked))

    def _allows(self, *, is_newcomer: bool) -> bool:
        allowance = self._detectors.seconds if self._is_embedded else self._calls
        return allowance.allows(is_newcomer=is_newcomer)

    def _fail(self, error: Exception) -> None:
        diary, fault = self._diary, self._diary.redact(fault_of(error))
        self._paused_until = self._clock() + min(_FIRST_PAUSE * 2 ** min(self._failures, 10), _LONGEST_PAUSE)
        self._failures, self._trouble = self._failures + 1, fault.splitlines()[-1]
        if self._failures <= _BLIND_AFTER:
            diary.report.warn(f"The watch could not look. {fault}")
        if self._failures == _BLIND_AFTER:
            with suppress(WatchbookError, OSError):
                diary.log.append(
                    NewEvent(StepFailed(step="watch", job="watch", reason=self._trouble), diary.now())
                )
