"""Finds what differs between two thumbnails, discounting light, noise and burned-in text."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from engine.keyframes.lighting import middle, outlines, relight
from engine.keyframes.pictures import Pixels
from engine.keyframes.settings import KeyframeSettings
from events.masks import Box

LEAST_AREA = 0.003  # Of the frame, at sensitivity 1. A hen is about 0.01.
_LEAST_CHANGE = 16  # Of 255.
_SPOT = 0.25  # Of the least area.
_BEYOND_LIGHT = 60
_TEXT_BAND = 0.22  # Cameras write the time within this of the top or the bottom.
_MOST_PATCHES = 12
_SMALL, _WIDE = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)


@dataclass(frozen=True, slots=True)
class Patch:
    """One connected area that changed."""

    area: float  # Of the frame.
    box: Box
    cut_off: float  # How much of a side lies along the frame's edge: 0 if whole, about 1 if half out.
    vacated: bool  # The outline is in the earlier picture: something left, rather than came.
    colours: bytes  # Shares of 255, by shade and hue.


@dataclass(frozen=True)
class Difference:
    patches: list[Patch]
    labels: Pixels  # 1 where the first patch is, 2 for the second, and 0 elsewhere.
    expected: Pixels  # The scene, in the picture's light.
    spotless: bool = False  # Nothing differs, not even a shadow or a part of a mover too small to count.

    @property
    def area(self) -> float:
        return sum(patch.area for patch in self.patches)


def compare(
    scene: Pixels, picture: Pixels, settings: KeyframeSettings, *, shadows: bool = False
) -> Difference:
    """The patches where `picture` differs from `scene`, largest first.

    With `shadows`, a patch counts even if local light could explain it.
    """
    height, width = picture.shape[:2]
    watched = watched_pixels(settings.ignore, width, height)
    least = LEAST_AREA / settings.sensitivity * width * height
    labels = np.zeros((height, width), np.uint8)
    expected, change = scene, _change(scene, picture)
    if (faint := np.count_nonzero(change > _LEAST_CHANGE // 2)) < least:
        return Difference([], labels, scene, bool(np.count_nonzero(change > _LEAST_CHANGE) < _SPOT * least))
    if faint > change.size // 5:
        expected = relight(scene, picture)
        change = _change(expected, picture)
    threshold = max(_LEAST_CHANGE / min(2, settings.sensitivity) ** 0.5, 4 * middle(change[::3, ::3]))
    changed = (change > min(threshold, 40)).view(np.uint8) & watched
    if (count := cv2.countNonZero(changed)) < least:
        return Difference([], labels, expected, count < _SPOT * least)

    # Specks and the hairlines of a shaken camera go; the pieces of one mover join up.
    solid = cv2.dilate(cv2.erode(changed, _SMALL[:2, :2], anchor=(0, 0)), _SMALL[:2, :2], anchor=(1, 1))
    count, joined, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(solid, _WIDE))
    areas = np.bincount(joined[solid > 0], minlength=count)
    before, after = outlines(expected), outlines(picture)
    patches: list[Patch] = []
    for label in np.argsort(-areas, kind="stable")[:_MOST_PATCHES]:
        if areas[label] < max(1, least):
            break
        left, top, across, down = stats[label, :4]
        window = np.s_[top : top + down, left : left + across]
        mask = solid[window] & (joined[window] == label)
        x, y, across, down = cv2.boundingRect(mask)
        x, y = x + int(left), y + int(top)
        tight = solid[y : y + down, x : x + across]
        sides = [(x == 0, tight[:, 0]), (x + across == width, tight[:, -1])]
        sides += [(y == 0, tight[0]), (y + down == height, tight[-1])]
        cut_off = sum(float(side.mean()) for touches, side in sides if touches)
        rim = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _SMALL)
        was, now = cv2.mean(before[window], rim)[0], cv2.mean(after[window], rim)[0]
        box = (x / width, y / height, (x + across) / width, (y + down) / height)
        if _is_text(box, was, now) and not _is_body(expected[window], picture[window], mask):
            continue
        if not shadows and _is_shading(change[window], before[window], after[window], mask, rim):
            continue
        colours = _colours(picture[window][mask > 0], picture)
        patches.append(Patch(int(areas[label]) / labels.size, box, cut_off, was > 1.4 * now, colours))
        labels[window][mask > 0] = len(patches)
    return Difference(patches, labels, expected)


@lru_cache(maxsize=8)
def watched_pixels(ignore: tuple[Box, ...], width: int, height: int) -> Pixels:
    watched = np.ones((height, width), np.uint8)
    for left, top, right, bottom in ignore:
        rows = slice(int(top * height), int(np.ceil(bottom * height)))
        watched[rows, int(left * width) : int(np.ceil(right * width))] = 0
    return watched


def colour_distance(a: Patch, b: Patch) -> float:
    """0 for the same mix of colours, 1 for none in common."""
    return sum(abs(x - y) for x, y in zip(a.colours, b.colours, strict=True)) / 510


def _change(a: Pixels, b: Pixels) -> Pixels:
    luma, red, blue = cv2.split(cv2.absdiff(a, b))
    return cv2.max(luma, cv2.add(red, blue))


def _is_shading(change: Pixels, before: Pixels, after: Pixels, mask: Pixels, rim: Pixels) -> bool:
    """A mover brings an outline of its own. Light fades out, or stops at edges that were already there."""
    depth = cv2.mean(change, mask)[0]
    if depth > _BEYOND_LIGHT:
        return False
    if cv2.mean(cv2.morphologyEx(change, cv2.MORPH_GRADIENT, _SMALL), rim)[0] < max(11, 0.45 * depth):
        return True
    stronger, weaker = cv2.max(before, after)[rim > 0], cv2.min(before, after)[rim > 0]
    return bool((stronger > 1.7 * weaker + 8).mean() < 0.2)


def _is_text(box: Box, edges_before: float, edges_after: float) -> bool:
    """A clock is a low strip by the top or bottom, with hard edges both before and after it ticks."""
    _, top, _, bottom = box
    in_band = (bottom <= _TEXT_BAND or top >= 1 - _TEXT_BAND) and bottom - top < 0.2
    return in_band and min(edges_before, edges_after) > max(25, 0.55 * max(edges_before, edges_after))


def _is_body(before: Pixels, after: Pixels, mask: Pixels) -> bool:
    """Whether a patch has a solid middle. Changing digits leave strokes, some lighter and some darker."""
    shift = after.astype(np.int16) - before
    coloured = np.abs(shift[:, :, 1:]).sum(axis=2) > _LEAST_CHANGE
    reach = np.ones((max(3, round(cv2.countNonZero(mask) ** 0.5 / 2)),) * 2, np.uint8)
    return any(
        cv2.erode(mask & way.view(np.uint8), reach, borderType=cv2.BORDER_CONSTANT, borderValue=0).any()
        for way in (coloured, shift[:, :, 0] > 0, shift[:, :, 0] < 0)
    )


def _colours(pixels: Pixels, picture: Pixels) -> bytes:
    """Each pixel is shared between neighbouring bins, so that a slight change of light moves little."""
    values = pixels[:: 1 + len(pixels) // 256].astype(np.float32)
    shade = values[:, 0] / (middle(picture[::6, ::6, 0]) + 16)
    red, blue = values[:, 1] - 128, values[:, 2] - 128
    hues = np.stack([red, -red, blue, -blue]).clip(6, 36) - 6
    hues /= np.maximum(30, hues.sum(axis=0))
    shades = (1 - np.abs(shade.clip(0.1, 1.6) - np.array([[0.1], [0.6], [1.1], [1.6]])) * 2).clip(0)
    shares = np.concatenate([(shades * (1 - hues.sum(axis=0))).mean(axis=1), hues.mean(axis=1)])
    return bytes((shares * 255).round().astype(np.uint8))
