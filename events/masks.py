"""Blacks out the parts of a picture that are not ours to keep."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from events.cameras import SOLE_CAMERA

# Left, top, right and bottom, as fractions of the upright picture.
Box = tuple[float, float, float, float]

_QUALITY = 88
DARK = 8  # what JPEG makes of black
BLOCK = 16  # pixels; a mask on JPEG's own grid stays flat black, with no trace of what was there


@dataclass(frozen=True)
class Masks:
    """All of a diary's: those that hold for every camera, and each camera's own."""

    shared: tuple[Box, ...] = ()
    own: Mapping[str, tuple[Box, ...]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.shared) or any(self.own.values())

    def of(self, *cameras: str) -> tuple[Box, ...]:
        """A camera with no table came out of the folder that [camera] names, so it has that one's."""
        own = (box for name in cameras for box in self.own.get(name, self.own.get(SOLE_CAMERA, ())))
        return tuple(dict.fromkeys([*self.shared, *own]))

    def with_(self, more: "Masks") -> "Masks":
        own = {name: (*self.own.get(name, ()), *more.own.get(name, ())) for name in {**self.own, **more.own}}
        return Masks(
            tuple(dict.fromkeys([*self.shared, *more.shared])),
            {name: tuple(dict.fromkeys(boxes)) for name, boxes in own.items()},
        )


NO_MASKS = Masks()


def masked(jpeg: bytes, masks: Sequence[Box]) -> bytes:
    """A picture that is already masked comes back unchanged, so masking twice costs no quality."""
    if not masks:
        return jpeg
    from PIL import Image, ImageDraw  # settings import `Box`, and every command loads them

    picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
    areas = [_pixels(mask, *picture.size) for mask in masks]
    if all(max(picture.crop(area).convert("L").tobytes()) <= DARK for area in areas):
        return jpeg
    for left, top, right, bottom in areas:
        ImageDraw.Draw(picture).rectangle((left, top, right - 1, bottom - 1), "black")
    result = io.BytesIO()
    picture.save(result, "JPEG", quality=_QUALITY)
    return result.getvalue()


def _pixels(mask: Box, width: int, height: int) -> tuple[int, int, int, int]:
    left, top, right, bottom = mask
    return (
        math.floor(left * width / BLOCK) * BLOCK,
        math.floor(top * height / BLOCK) * BLOCK,
        min(width, math.ceil(right * width / BLOCK) * BLOCK),
        min(height, math.ceil(bottom * height / BLOCK) * BLOCK),
    )
