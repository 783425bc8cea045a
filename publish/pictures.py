"""Photos as they are published: masked, in a few widths, each within a weight, and with no metadata."""

import io
from collections.abc import Iterator
from functools import lru_cache, partial

from PIL import Image

from events.errors import DamagedDiary
from events.frames import masks_on
from events.log import Log
from events.masks import masked
from events.media import HOW_TO_MEND
from publish.masthead import Masthead
from publish.output import File, StandIn, key_of
from publish.sparing import blurred, blurs_for

THUMB, MEDIUM, LARGE = 320, 720, 1400
# With these, a large photo, a strip of thumbnails and the page around them stay under 300 kB.
_MOST_BYTES = {THUMB: 10_000, MEDIUM: 60_000, LARGE: 150_000}
_QUALITIES = (80, 68, 55)
_ALL = ((0.0, 0.0, 1.0, 1.0),)
_KEY = "1"  # raise this when the encoding changes

SizedImage = tuple[str, int, int]  # a stored image, with its width and height


class Pictures:
    def __init__(self, log: Log, masthead: Masthead) -> None:
        self.problems: list[str] = []
        self._media, self._masks_on = (
            log.media,
            lru_cache(maxsize=256)(partial(masks_on, log, masthead.masks)),
        )
        self._blurs_for = lru_cache(maxsize=256)(partial(blurs_for, log, masthead))
        self._masked = lru_cache(maxsize=1)(self._hidden)

    def _hidden(self, image: str) -> bytes:
        blurs = self._blurs_for(image)
        return masked(
            blurred(self._media.get(image), _ALL if blurs is None else blurs), self._masks_on(image)
        )

    def path(self, picture: SizedImage, width: int = LARGE) -> str:
        # New masks make new addresses, so that no cache goes on showing the old picture.
        masks = [*self._masks_on(picture[0]), *(self._blurs_for(picture[0]) or ())]
        name = picture[0][:20] + (f"-{key_of(repr(masks))[:6]}" if masks else "")
        return (
            f"previews/{name}-{width}.jpg" if width < picture[1] and width < LARGE else f"photos/{name}.jpg"
        )

    def widths(self, picture: SizedImage) -> dict[str, int]:
        """The address and true width of each size, for `srcset`."""
        return {self.path(picture, width): min(width, picture[1]) for width in _MOST_BYTES}

    def files(self, picture: SizedImage, widest: int) -> Iterator[File]:
        for width in _MOST_BYTES:
            yield File(self.path(picture, width), _KEY, partial(self.make, picture, width))
            if width >= widest or width >= picture[1]:
                return

    def make(self, picture: SizedImage, width: int) -> bytes:
        try:
            return fitted(Image.open(io.BytesIO(self._masked(picture[0]))), width)
        except (DamagedDiary, OSError):
            self.problems.append(
                f"{self._media.path(picture[0])} is missing or damaged, so the site shows grey in its place. "
                f"{HOW_TO_MEND}"
            )
            return StandIn(fitted(Image.new("RGB", picture[1:], "grey"), THUMB))


def fitted(picture: Image.Image, width: int) -> bytes:
    """As a JPEG no wider than `width`. A busy picture gives up quality, and then size, to meet its weight."""
    most_bytes, width = _MOST_BYTES[width], min(width, picture.width)
    shape = picture.height / picture.width
    picture.draft("RGB", (width, max(1, round(width * shape))))
    picture = picture.convert("RGB")
    while True:
        sized = picture.resize((width, max(1, round(width * shape))), Image.Resampling.BICUBIC)
        sized.info.clear()
        for quality in _QUALITIES:
            jpeg = io.BytesIO()
            sized.save(jpeg, "JPEG", quality=quality, optimize=True)
            if jpeg.tell() <= most_bytes or width == 1:
                return jpeg.getvalue()
        width = max(1, width * 4 // 5)
