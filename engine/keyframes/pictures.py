"""The two sizes a picture is kept in: a thumbnail to score, and a JPEG to describe."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

Pixels = NDArray[Any]

THUMBNAIL = (128, 72)  # Every shape is squeezed to this, so areas are fractions of the frame.
JPEG_HEIGHT = 512
JPEG_QUALITY = 85

_PLANAR = {"yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
_FULL_RANGE = 2
_BT709 = 1
_LEVELS = np.arange(256)
_STRETCH = (
    np.dstack([(_LEVELS - 16) * 255 / 219, *[(_LEVELS - 128) * 255 / 224 + 128] * 2])
    .round()
    .clip(0, 255)
    .astype(np.uint8)
)
_BT709_TO_BGR = np.array(
    [[1, 0, 1.8556, -237.52], [1, -0.4681, -0.1873, 83.89], [1, 1.5748, 0, -201.57]], np.float32
)


@dataclass(frozen=True)
class Sample:
    time: float  # Seconds from the start of the clip.
    thumbnail: Pixels  # Upright, full-range YCrCb.


@dataclass(frozen=True)
class Photo:
    jpeg: bytes
    width: int
    height: int


def thumbnail_of_frame(frame: VideoFrame, turns: int) -> Pixels:
    """`turns` counts the quarter turns, anticlockwise, that set the frame upright."""
    return _shrink_frame(frame, THUMBNAIL, turns, rows_per_pixel=3)


def photo_of_frame(frame: VideoFrame, turns: int, pixel_aspect: float) -> Photo:
    width, height = frame.width * pixel_aspect, float(frame.height)
    size = jpeg_size(height, width) if turns % 2 else jpeg_size(width, height)
    small = _shrink_frame(frame, size, turns)
    if frame.colorspace == _BT709:
        return photo_of(cv2.transform(small, _BT709_TO_BGR))
    return photo_of(cv2.cvtColor(small, cv2.COLOR_YCrCb2BGR))


def jpeg_size(width: float, height: float) -> tuple[int, int]:
    scale = min(1.0, JPEG_HEIGHT / height)
    return round(width * scale), round(height * scale)


def photo_of(bgr: Pixels) -> Photo:
    _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return Photo(jpeg.tobytes(), bgr.shape[1], bgr.shape[0])


def _shrink_frame(frame: VideoFrame, size: tuple[int, int], turns: int, rows_per_pixel: int = 0) -> Pixels:
    """Shrinks the decoder's own planes, so that no full-size picture is ever converted or copied."""
    if frame.format.name not in _PLANAR:
        frame = frame.reformat(format="yuvj420p", dst_color_range="JPEG")
    if turns % 2:
        size = size[::-1]
    planes = []
    for plane in frame.planes:
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
        if rows_per_pixel:  # A few rows average out the noise as well as all of them.
            step = max(1, plane.height // (size[1] * rows_per_pixel))
            rows = rows[step // 2 :: step]
        planes.append(_resize(rows, size))
    small = cv2.merge([planes[0], planes[2], planes[1]])
    if frame.color_range != _FULL_RANGE and not frame.format.name.startswith("yuvj"):
        small = cv2.LUT(small, _STRETCH)
    return np.ascontiguousarray(np.rot90(small, turns))


def _resize(plane: Pixels, size: tuple[int, int]) -> Pixels:
    # Area averaging is several times faster by a whole factor, so it does only that part.
    across, down = max(1, plane.shape[1] // size[0]), max(1, plane.shape[0] // size[1])
    if across * down > 1:
        whole = (plane.shape[1] // across, plane.shape[0] // down)
        plane = cv2.resize(plane[: whole[1] * down, : whole[0] * across], whole, interpolation=cv2.INTER_AREA)
    return cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR)
