"""The two sizes a picture is kept in: a thumbnail to score, and a JPEG to describe."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

Pixels = NDArray[Any]

cv2.setNumThreads(0)  # Files and frames already run side by side; its own threads would only spin.

THUMBNAIL = (128, 72)  # Every shape is squeezed to this, so areas are fractions of the frame.
JPEG_HEIGHT = 512
JPEG_QUALITY = 85

_PLANAR = {"yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
_FULL_RANGE = 2
_BT709 = 1
_LEVELS = np.arange(256)
_STRETCH = [
    levels.round().clip(0, 255).astype(np.uint8)
    for levels in ((_LEVELS - 16) * 255 / 219, *[(_LEVELS - 128) * 255 / 224 + 128] * 2)
]
_BT709_TO_BGR = np.array(
    [[1, 0, 1.8556, -237.52], [1, -0.4681, -0.1873, 83.89], [1, 1.5748, 0, -201.57]], np.float32
)


@dataclass(frozen=True)
class Sample:
    time: float  # Seconds from the start of the clip.
    thumbnail: Pixels  # Upright, full-range YCrCb.
    lag: float = 0.0  # Seconds since the last I-frame, all of which must be decoded to see it again.


@dataclass(frozen=True)
class Photo:
    jpeg: bytes
    width: int
    height: int


@dataclass(frozen=True)
class Planes:
    """A frame as the decoder left it. Shrinking these means no full-size picture is converted or copied."""

    planes: list[Pixels]  # Y, Cr, Cb
    full_range: bool
    is_bt709: bool

    @classmethod
    def of(cls, frame: VideoFrame) -> "Planes":
        if frame.format.name not in _PLANAR:
            frame = frame.reformat(format="yuvj420p", dst_color_range="JPEG")
        y, cb, cr = (
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        )
        full_range = frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")
        return cls([y, cr, cb], full_range, frame.colorspace == _BT709)

    def reduced(self, factor: int) -> "Planes":
        return replace(self, planes=[_reduce(plane, factor, factor) for plane in self.planes])

    def thumbnail(self, turns: int) -> Pixels:
        """`turns` counts the quarter turns, anticlockwise, that set the frame upright."""
        rows = 3 * THUMBNAIL[0 if turns % 2 else 1]  # These few average out the noise as well as all would.
        steps = [max(1, len(plane) // rows) for plane in self.planes]
        thinned = [plane[step // 2 :: step] for plane, step in zip(self.planes, steps, strict=True)]
        return replace(self, planes=thinned)._upright(THUMBNAIL, turns)

    def photo(self, size: tuple[int, int], turns: int) -> Photo:
        picture = self._upright(size, turns)
        if self.is_bt709:
            return photo_of(cv2.transform(picture, _BT709_TO_BGR))
        return photo_of(cv2.cvtColor(picture, cv2.COLOR_YCrCb2BGR))

    def _upright(self, size: tuple[int, int], turns: int) -> Pixels:
        planes = [_resize(plane, size[::-1] if turns % 2 else size) for plane in self.planes]
        if not self.full_range:
            planes = [cv2.LUT(plane, table) for plane, table in zip(planes, _STRETCH, strict=True)]
        return np.ascontiguousarray(np.rot90(cv2.merge(planes), turns))


def jpeg_size(width: float, height: float) -> tuple[int, int]:
    scale = min(1.0, JPEG_HEIGHT / height)
    return round(width * scale), round(height * scale)


def photo_of(bgr: Pixels) -> Photo:
    _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return Photo(jpeg.tobytes(), bgr.shape[1], bgr.shape[0])


def _resize(plane: Pixels, size: tuple[int, int]) -> Pixels:
    # Area averaging is several times faster by a whole factor, so it does only that part.
    plane = _reduce(plane, max(1, plane.shape[1] // size[0]), max(1, plane.shape[0] // size[1]))
    return cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR)


def _reduce(plane: Pixels, across: int, down: int) -> Pixels:
    width, height = plane.shape[1] // across, plane.shape[0] // down
    return cv2.resize(plane[: height * down, : width * across], (width, height), interpolation=cv2.INTER_AREA)
