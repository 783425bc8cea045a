"""Makes sure that an HLS playlist is live. FFmpeg would play a dead one's last segment as if it were new."""

import re
import time
from collections.abc import Callable

import httpx

from engine.camera.reader.refusals import ended

_VARIANT = re.compile(r"^#EXT-X-STREAM-INF:(.*)\n(?:\s*#.*\n)*\s*(\S.*)", re.MULTILINE)
_POLL = 0.5


def live_playlist(
    url: httpx.URL, text: str, fetch: Callable[[httpx.URL], tuple[httpx.URL, str]], height: int
) -> httpx.URL:
    """The address of one variant, once it has gained a segment."""
    if variants := _VARIANT.findall(text):
        _, address = max(variants, key=lambda variant: _merit(variant[0], height))
        url, text = fetch(url.join(address.strip()))
    first = _progress(text)
    while "#EXT-X-ENDLIST" not in text:
        if _progress(text) != first:
            return url
        time.sleep(_POLL)
        _, text = fetch(url)
    raise ended()


def _merit(attributes: str, wanted: int) -> tuple[bool, bool, int]:
    """The tallest that fits, else the smallest. One with no size may be only sound."""
    size = re.search(r"RESOLUTION=\d+x(\d+)", attributes)
    height = int(size[1]) if size else 0
    return bool(size), height <= wanted, height if height <= wanted else -height


def _progress(text: str) -> int:
    """How many segments there have been. Their addresses may change with each request."""
    dropped = re.search(r"#EXT-X-MEDIA-SEQUENCE:\s*(\d+)", text)
    return (int(dropped[1]) if dropped else 0) + text.count("#EXTINF")
