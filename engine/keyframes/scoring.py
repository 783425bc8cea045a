"""Scores each sample against the scene at rest. Never opens a file, so it can be rerun as settings move."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np

from engine.keyframes.comparing import Difference, Patch, compare
from engine.keyframes.leavings import WATCHED_FOR, is_deserted, lies_still
from engine.keyframes.lighting import is_blank, outlines, relight, shared_outlines, switched_mode
from engine.keyframes.pictures import THUMBNAIL, Pixels, Sample
from engine.keyframes.settings import KeyframeSettings

SETTLE = 60.0  # Seconds without moving, after which a thing is part of the scene.
_SETTLE_VACATED = 4.0
_LOOK_AHEAD = 10  # Samples consulted to see behind whatever is in the first one.
_REMEMBERED = 60  # Samples of lone movers.
_WHOLESALE = 0.35
_MARGIN = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, slots=True)
class Score:
    time: float
    patches: tuple[Patch, ...] = ()
    new_view: bool = False  # The first look at the scene, or at the scene in another light.
    scene: Pixels | None = None  # The scene at rest; kept only where activity starts or stops.
    settles: bool = False  # A mover in it has been still for so long that it now joins the scene.
    lag: float = 0.0  # The sample's.
    spotless: bool = False

    @property
    def change(self) -> float:
        """The share of the frame that differs from the scene at rest. Above zero is activity."""
        return sum(patch.area for patch in self.patches)


class Scorer:
    """Follows one clip, and learns what the camera sees when nothing is happening."""

    scene: Pixels
    last_picture: Pixels

    def __init__(self, settings: KeyframeSettings) -> None:
        self._settings = settings
        self._last_time: float | None = None
        self._kept: Pixels | None = None
        self._still_for: Pixels = np.zeros(THUMBNAIL[::-1], np.float32)

    def score(self, samples: Iterable[Sample]) -> Iterator[Score]:
        """One score a sample, holding at most a minute of samples in memory."""
        remaining = iter(samples)
        ahead: deque[Sample] = deque()
        was_active = differed = False
        movers: tuple[Patch, ...] = ()
        alone: deque[Patch] = deque(maxlen=_REMEMBERED)

        def look_ahead(sample: Sample, seconds: float) -> list[Sample]:
            until = sample.time + seconds
            while (ahead[-1] if ahead else sample).time < until and (later := next(remaining, None)):
                ahead.append(later)
            return list(ahead)

        while sample := (ahead.popleft() if ahead else next(remaining, None)):
            picture, new_view = sample.thumbnail, self._last_time is None
            if not new_view:
                if _is_glare(self.scene, picture):
                    yield Score(
                        sample.time, scene=self._scene_to_keep() if was_active else None, lag=sample.lag
                    )
                    was_active = False
                    continue
                difference = compare(self.scene, picture, self._settings)
                new_view = is_relit(self.scene, picture, difference)
            if new_view:
                self.scene = _emptied(sample, look_ahead(sample, SETTLE), self._settings)
                self.last_picture, self._last_time = picture, sample.time
                difference = compare(self.scene, picture, self._settings)
            elif is_deserted(difference.patches, movers, alone) and lies_still(
                picture, difference, look_ahead(sample, WATCHED_FOR), self._settings
            ):
                self.scene = difference.expected.copy()
                cv2.copyTo(picture, cv2.dilate(difference.labels, _MARGIN), self.scene)
                difference = Difference([], np.zeros_like(difference.labels), self.scene)
            # A departure is activity once; the gap that it leaves is not.
            active = any(not patch.vacated or not differed for patch in difference.patches)
            differed = bool(difference.patches)
            kept = self._scene_to_keep() if new_view or active != was_active else None
            movers = tuple(difference.patches) if active else ()
            settles = self._learn(sample, difference)
            yield Score(sample.time, movers, new_view, kept, settles, sample.lag, difference.spotless)
            if not active:
                alone.clear()
            elif len(movers) == 1:
                alone.append(movers[0])
            was_active = active

    def _scene_to_keep(self) -> Pixels:
        """Scores share one copy for as long as it stays true, so a long clip does not fill memory."""
        if self._kept is None or cv2.norm(self._kept, self.scene, cv2.NORM_INF) > 12:
            self._kept = self.scene
        return self._kept

    def _learn(self, sample: Sample, difference: Difference) -> bool:
        """Says whether a mover has become part of the scene."""
        settled = False
        now, elapsed = sample.thumbnail, max(0.0, sample.time - (self._last_time or 0.0))
        known = difference.expected
        weight = min(0.5, 0.15 * elapsed)  # Light is followed at once; the rest, slowly.
        learnt = cv2.addWeighted(known, 1 - weight, now, weight, 0)
        self._still_for = np.where(difference.labels > 0, self._still_for + elapsed, 0)
        if difference.patches:
            covered = cv2.dilate(difference.labels, _MARGIN)
            cv2.copyTo(known, covered, learnt)
            moved = cv2.absdiff(now, self.last_picture)[:, :, 0] > 20
            for label, patch in enumerate(difference.patches, 1):
                inside = difference.labels == label
                if moved[inside].mean() > 0.1:
                    self._still_for[inside] = 0
                elif self._still_for[inside].mean() > (_SETTLE_VACATED if patch.vacated else SETTLE):
                    cv2.copyTo(now, (covered == label).view(np.uint8), learnt)
                    settled |= not patch.vacated
        self.scene, self.last_picture, self._last_time = learnt, now, sample.time
        return settled


def score_against(scene: Pixels, sample: Sample, settings: KeyframeSettings) -> Score | None:
    """Scores an extra sample against a scene already known; None if the light makes that meaningless."""
    difference = compare(scene, sample.thumbnail, settings)
    if _is_glare(scene, sample.thumbnail) or is_relit(scene, sample.thumbnail, difference):
        return None
    active = not all(patch.vacated for patch in difference.patches)
    movers = tuple(difference.patches) if active else ()
    return Score(sample.time, movers, lag=sample.lag, spotless=difference.spotless)


def is_relit(scene: Pixels, picture: Pixels, difference: Difference) -> bool:
    """Whether the light has changed too much for `scene` to be compared with any longer."""
    if switched_mode(scene, picture):
        return True
    if difference.area < _WHOLESALE:
        return False
    return is_blank(scene) or shared_outlines(scene, picture) > 0.6


def _is_glare(scene: Pixels, picture: Pixels) -> bool:
    # On plain ground, a blank picture of the same shade is just the ground.
    if is_blank(picture):
        return abs(cv2.mean(picture)[0] - cv2.mean(scene)[0]) > 40 and not is_blank(scene)
    return False


def _emptied(first: Sample, later: list[Sample], settings: KeyframeSettings) -> Pixels:
    """The first picture with its movers painted out, from later pictures that show the ground behind."""
    scene = first.thumbnail
    spread = later[:: max(1, len(later) // _LOOK_AHEAD)]
    seen = []
    for sample in chain(spread, later[-1:] if later and later[-1] is not spread[-1] else []):
        difference = compare(scene, sample.thumbnail, settings)
        if not _is_glare(scene, sample.thumbnail) and not is_relit(scene, sample.thumbnail, difference):
            seen.append((sample.thumbnail, difference))
    emptied, painted = scene.copy(), np.zeros(scene.shape[:2], bool)
    clearest = []
    for index, (picture, difference) in enumerate(seen):
        for label, patch in enumerate(difference.patches, 1):
            inside = difference.labels == label
            # What comes back to the same pixels was ground all along, hidden by something plainer.
            if patch.vacated and all((d.labels[inside] > 0).mean() > 0.3 for _, d in seen[index:]):
                clearest.append((_roughness(picture, inside), index, label))
    for _, index, label in sorted(clearest):
        picture, difference = seen[index]
        area = (cv2.dilate((difference.labels == label).view(np.uint8), _MARGIN) > 0) & ~painted
        emptied[area] = relight(picture, scene)[area]
        painted |= area
    return emptied


def _roughness(picture: Pixels, inside: Pixels) -> float:
    return cv2.mean(outlines(picture), cv2.dilate(inside.view(np.uint8), _MARGIN))[0]
