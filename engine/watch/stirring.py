"""Picks, from one camera's glances, those that are worth a look. Comparing costs a thousandth of looking."""

import threading
from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import cv2
import numpy as np

from engine.camera import Glance
from engine.keyframes.comparing import Patch, colour_distance, compare
from engine.keyframes.pictures import THUMBNAIL, Pixels
from engine.keyframes.settings import KeyframeSettings
from events.masks import Box

_CALM = timedelta(seconds=10)  # what moves after this long is a newcomer
_COMING_IN = timedelta(seconds=5)  # at first it is only half in view
_FAMILIAR_FOR = timedelta(minutes=2)
_OTHER_COLOURS = 0.45
_NO_WORSE = 0.7


@dataclass(frozen=True)
class Stir:
    glance: Glance
    thumbnail: Pixels
    changes: tuple[Box, ...] = ()
    size: float = 0.0  # of what has come since the last look
    is_newcomer: bool = False
    cleared_at: datetime | None = None  # since the last look, the view was as it is with nothing to tell
    is_as_before: bool = False  # nothing has stirred since the last look


class Stirring:
    """Holds the best glance since the last look, so one that shows a passer-by outlasts a busy detector."""

    def __init__(self, settings: KeyframeSettings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self.latest: Stir | None = None
        self.held: Stir | None = None
        self._looked_at: Pixels | None = None
        self._movers: deque[tuple[datetime, Patch]] = deque(maxlen=400)
        self._came_at: datetime | None = None
        self._clear_views: deque[Pixels] = deque(maxlen=3)
        self.cleared_at: datetime | None = None
        self._is_calm = False

    def notice(self, glance: Glance) -> None:
        bgr = cv2.imdecode(np.frombuffer(glance.jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)
        if bgr is None:
            return
        small = cv2.cvtColor(cv2.resize(bgr, THUMBNAIL, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2YCrCb)
        with self._lock:
            before, self.latest = self.latest, Stir(glance, small)
            if before is None or self._looked_at is None:
                self.held = replace(self.latest, is_newcomer=True)
                return
            if any(not compare(view, small, self._settings).patches for view in self._clear_views):
                self._clear(glance.taken_at, small)
                return
            self._follow(glance.taken_at, compare(before.thumbnail, small, self._settings).patches)
            if not (patches := compare(self._looked_at, small, self._settings).patches):
                return
            come = [patch for patch in patches if not patch.vacated]
            is_new = bool(come and self._came_at and abs(glance.taken_at - self._came_at) <= _COMING_IN)
            stir = Stir(
                glance, small, tuple(patch.box for patch in come), sum(patch.area for patch in come), is_new
            )
            held = self.held
            if not held or is_new > held.is_newcomer or stir.size >= _NO_WORSE * held.size:
                self.held = replace(stir, is_newcomer=is_new or bool(held and held.is_newcomer))

    def take(self) -> Stir | None:
        """The one that is held, or else the latest."""
        with self._lock:
            if not (stir := self.held or self.latest):
                return None
            is_since = self.cleared_at and self.cleared_at <= stir.glance.taken_at
            cleared_at, self.cleared_at = (self.cleared_at, None) if is_since else (None, self.cleared_at)
            is_as_before, self.held, self._looked_at = not self.held, None, stir.thumbnail
            return replace(stir, cleared_at=cleared_at, is_as_before=is_as_before)

    def put_back(self, stir: Stir) -> None:
        """Its look failed, and what it shows may have gone since, or be keeping still."""
        with self._lock:
            if not self.held or (stir.is_newcomer, stir.size) > (self.held.is_newcomer, self.held.size):
                self.held = stir

    def note_clear(self, stir: Stir) -> None:
        """It showed nothing that is wished for, so a glance that shows the same needs no look."""
        with self._lock:
            self._clear_views.append(stir.thumbnail)

    def _clear(self, now: datetime, thumbnail: Pixels) -> None:
        self.cleared_at, self._looked_at = self.cleared_at or now, thumbnail
        self._is_calm = True
        if self.held and not self.held.size:  # it was only somebody's leaving
            self.held = None

    def _follow(self, now: datetime, moving: list[Patch]) -> None:
        """Among hens that never keep still, a newcomer is known by its colours."""
        recent = [(at, patch) for at, patch in self._movers if abs(now - at) < _FAMILIAR_FOR]
        was_calm = self._is_calm or not recent or abs(now - recent[-1][0]) > _CALM
        if any(
            was_calm or all(colour_distance(patch, other) > _OTHER_COLOURS for _, other in recent)
            for patch in moving
            if not patch.vacated
        ):
            self._came_at, self._is_calm = now, False
        self._movers.extend((now, patch) for patch in moving)
