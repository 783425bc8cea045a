"""Makes a shot's JPEG, and refuses one that shows nothing."""

import io
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image, ImageOps, ImageStat

from engine.camera.interface import CameraError
from engine.keyframes.errors import BadFootage
from engine.keyframes.limits import MAX_JPEG_PIXELS, MAX_STILL_PIXELS, check_size

if TYPE_CHECKING:
    from av import VideoFrame

MAX_HEIGHT = 1080
_QUALITY = 90
_GRID = (64, 36)  # Coarse enough to average out a sensor's noise.
_FLAT = 3  # Levels of 255 either side of the usual one.
_MIN_DETAIL = 0.004  # The share of cells that must stand out.
_CAPTION_ROWS = 4  # At the top and bottom, where cameras print their clock even on a dead picture.
_DARK = 40


def jpeg_of_file(file: Path | io.BytesIO) -> bytes:
    try:
        with Image.open(file, formats=["JPEG", "PNG", "WEBP"]) as image:
            check_size(*image.size, MAX_STILL_PIXELS if image.format in ("PNG", "WEBP") else MAX_JPEG_PIXELS)
            image.draft("RGB", (MAX_HEIGHT, MAX_HEIGHT))
            upright = ImageOps.exif_transpose(image)
    except BadFootage as error:
        raise CameraError(f"The camera's picture cannot be used: {error}.", "setup") from None
    except Image.DecompressionBombError:
        raise CameraError("The camera's picture is too large. Lower its resolution.", "setup") from None
    except (OSError, SyntaxError, ValueError):
        raise CameraError("The camera's picture is damaged or unfinished. Check its connection.") from None
    if upright.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        upright = upright.point(lambda level: level / 256)
    return jpeg_of(upright)


def jpeg_of_frame(frame: "VideoFrame", stated_aspect: Fraction | None = None) -> bytes:
    pixel_aspect = float(stated_aspect) if stated_aspect and 0.25 <= stated_aspect <= 4 else 1
    turns = round(frame.rotation / 90) % 4
    scale = min(1, MAX_HEIGHT / (frame.width * pixel_aspect if turns % 2 else frame.height))
    width, height = round(frame.width * pixel_aspect * scale), round(frame.height * scale)
    image = frame.to_image(width=width, height=height, interpolation="AREA")  # type: ignore[no-untyped-call]
    return jpeg_of(image.rotate(90 * turns, expand=True))


def jpeg_of(image: Image.Image) -> bytes:
    image = image.convert("RGB")
    if image.height > MAX_HEIGHT:
        width = max(1, round(image.width * MAX_HEIGHT / image.height))
        image = image.resize((width, MAX_HEIGHT), Image.Resampling.LANCZOS)
    refuse_blank(image)
    image.info.clear()  # Pillow would carry a comment over.
    out = io.BytesIO()
    image.save(out, "JPEG", quality=_QUALITY)
    return out.getvalue()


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
