"""Makes a shot's JPEG, and refuses one that shows nothing."""

import io
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import ExifTags, Image, ImageOps, ImageStat

from engine.camera.interface import CameraError
from engine.keyframes.errors import BadFootage
from engine.keyframes.limits import MAX_JPEG_PIXELS, MAX_STILL_PIXELS, check_size
from engine.keyframes.shape import AUTO, pixel_of_still, true_size

if TYPE_CHECKING:
    from av import VideoFrame

MAX_HEIGHT = 1080
GLANCE_HEIGHT = 720  # The detectors scale a picture down to about this.
_QUALITY = 90
_GRID = (64, 36)  # Coarse enough to average out a sensor's noise.
_FLAT = 3  # Levels of 255 either side of the usual one.
_MIN_DETAIL = 0.004  # The share of cells that must stand out.
_CAPTION_ROWS = 4  # At the top and bottom, where cameras print their clock even on a dead picture.
_DARK = 40


def jpeg_of_file(file: Path | io.BytesIO, aspect: str = AUTO) -> bytes:
    try:
        with Image.open(file, formats=["JPEG", "PNG", "WEBP"]) as image:
            check_size(*image.size, MAX_STILL_PIXELS if image.format in ("PNG", "WEBP") else MAX_JPEG_PIXELS)
            on_its_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            size = _fitted(*true_size(image.size, pixel_of_still(image), on_its_side, aspect))
            image.draft("RGB", size[::-1] if on_its_side else size)
            upright = ImageOps.exif_transpose(image)
    except BadFootage as error:
        raise CameraError(f"The camera's picture cannot be used: {error}.", "setup") from None
    except Image.DecompressionBombError:
        raise CameraError("The camera's picture is too large. Lower its resolution.", "setup") from None
    except (OSError, SyntaxError, ValueError):
        raise CameraError("The camera's picture is damaged or unfinished. Check its connection.") from None
    if upright.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        upright = upright.point(lambda level: level / 256)
    return jpeg_of(upright.convert("RGB").resize(size, Image.Resampling.LANCZOS))


def jpeg_of_frame(
    frame: "VideoFrame", pixel: Fraction | None = None, aspect: str = AUTO, most: int = MAX_HEIGHT
) -> bytes:
    turns = round(frame.rotation / 90) % 4
    size = _fitted(*true_size((frame.width, frame.height), pixel, turns % 2 == 1, aspect), most)
    width, height = size[::-1] if turns % 2 else size
    image = frame.to_image(width=width, height=height, interpolation="AREA")  # type: ignore[no-untyped-call]
    return jpeg_of(image.rotate(90 * turns, expand=True))


def jpeg_of(image: Image.Image) -> bytes:
    image = image.convert("RGB").resize(_fitted(*image.size), Image.Resampling.LANCZOS)
    refuse_blank(image)
    image.info.clear()  # Pillow would carry a comment over.
    out = io.BytesIO()
    image.save(out, "JPEG", quality=_QUALITY)
    return out.getvalue()


def _fitted(width: float, height: float, most: int = MAX_HEIGHT) -> tuple[int, int]:
    scale = min(1, most / height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def refuse_blank(image: Image.Image) -> None:
    across, down = _GRID
    cells = image.resize(_GRID, Image.Resampling.BOX).convert("L")
    cells = cells.crop((0, _CAPTION_ROWS, across, down - _CAPTION_ROWS))
    usual = ImageStat.Stat(cells).median[0]
    counts = cells.histogram()
    if 1 - sum(counts[max(0, usual - _FLAT) : usual + _FLAT + 1]) / sum(counts) >= _MIN_DETAIL:
        return
    if usual < _DARK:
        raise CameraError(
            "The camera's picture is black. Check its lens, its night light and its cable.", "black"
        )
    raise CameraError("The camera's picture is one flat shade. Check its lens, or restart it.", "grey")
