"""The true shape of a picture that was stored squeezed."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from engine.keyframes.limits import MAX_ASPECT

if TYPE_CHECKING:
    from av import VideoStream
    from PIL.Image import Image

AUTO, STORED = "auto", "stored"

# Recorders' "N" and "Lite" modes keep every second column, and say nothing of it or claim square pixels.
# Only exact sizes count, so that a doorbell or a camera on its side is left alone.
# Substreams such as 640x480, 704x576 and 960x576 may hold either shape, so they need the setting.
_HALF_WIDTH = [(640, 720), (944, 1080), (960, 1080), (960, 1088), (1280, 1440), (1440, 1620), (1920, 2160)]
_SQUEEZED = {
    **dict.fromkeys([*_HALF_WIDTH, (1280, 1520), (1344, 1520), (1280, 2160)], 16 / 9),
    **dict.fromkeys([(1024, 1536), (1280, 1944), (1296, 1944), (352, 480), (352, 576)], 4 / 3),
    **dict.fromkeys([(704, 240), (704, 288), (720, 240), (720, 288)], 4 / 3),  # One field of analogue video.
}


def checked_aspect(typed: object) -> str:
    """The setting in its one spelling. Raises ValueError if it is no shape."""
    text = re.sub(r"\s*[:/x×]\s*", ":", str(typed).strip().lower()).replace(",", ".")
    with suppress(ValueError, ZeroDivisionError):
        if text in (AUTO, STORED) or 1 / MAX_ASPECT <= _ratio(text) <= MAX_ASPECT:
            return text
    raise ValueError(f'give the width and height of the view, such as "16:9", or "{AUTO}" or "{STORED}"')


def true_size(
    stored: tuple[int, int], pixel: Fraction | float | None, on_its_side: bool, aspect: str
) -> tuple[float, float]:
    """Upright. `pixel` is a pixel's width over its height, where the file states that."""
    width, height = stored
    across = float(width)
    if aspect == AUTO and pixel and pixel != 1 and 0.25 <= pixel <= 4:
        across = width * float(pixel)
    elif aspect == AUTO and stored in _SQUEEZED:
        across = height * _SQUEEZED[stored]
    elif aspect not in (AUTO, STORED):
        across = height / _ratio(aspect) if on_its_side else height * _ratio(aspect)
    return (height, across) if on_its_side else (across, height)


def pixel_of_video(stream: "VideoStream") -> Fraction | None:
    """Once a frame has been decoded, since most cameras state it inside the video and not in its container."""
    return stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio


def pixel_of_still(image: "Image") -> float | None:
    """A still states its pixels' shape as how many of them fill a length, across and down."""
    info = image.info
    across, down = info.get("jfif_density") or info.get("aspect") or info.get("dpi") or (0, 0)
    return float(down / across) if across else None


def _ratio(aspect: str) -> float:
    width, colon, height = aspect.partition(":")
    return float(width) / (float(height) if colon else 1)
