"""Pictures, always under today's masks."""

import io

from starlette.responses import Response

from engine.console.asking import Asked, Way
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import entry_numbered
from events.story import Story

_WIDEST = 1400


def jpeg_response(jpeg: bytes, width: int = 0) -> Response:
    if width:
        from PIL import Image

        picture = Image.open(io.BytesIO(jpeg))
        picture.thumbnail((min(width, _WIDEST), _WIDEST))
        picture.convert("RGB").save(smaller := io.BytesIO(), "JPEG", quality=82)
        jpeg = smaller.getvalue()
    return Response(jpeg, media_type="image/jpeg")


def _frame(asked: Asked) -> Response:
    if not (row := Frames(asked.diary.log).stored().row(asked.number("frame"), "image")):
        raise WatchbookError("That picture has left the diary.")
    return jpeg_response(asked.diary.picture(row["image"]), asked.number("width", 0))


def _as_published(asked: Asked) -> Response:
    from engine.exchange.publishing.building import masthead_of
    from publish.pictures import LARGE, Pictures

    if not (row := Frames(asked.diary.log).stored().row(asked.number("frame"), "image, width, height")):
        raise WatchbookError("That picture has left the diary.")
    pictures = Pictures(asked.diary.log, masthead_of(asked.diary))
    return jpeg_response(pictures.make((row["image"], row["width"], row["height"]), LARGE))


def _entrys(asked: Asked) -> Response:
    """An imported entry's photo is no frame."""
    if not (image := entry_numbered(Story(asked.diary.log), asked.number("number")).image):
        raise WatchbookError("That entry has no photo.")
    return jpeg_response(asked.diary.picture(image), asked.number("width", 0))


WAYS = [
    Way("/pictures/frames/{frame}", _frame),
    Way("/pictures/published/{frame}", _as_published),
    Way("/pictures/entries/{number}", _entrys),
]
