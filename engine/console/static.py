"""Styles, scripts and icons. They say nothing of the diary, so they need no login."""

import hashlib
import io
import mimetypes
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

import publish
from engine.console.guard import TurnedAway

_OWN, _JOURNALS = Path(__file__).with_name("assets"), Path(publish.__file__).with_name("assets")
_FILES = {path.name: path for path in (_JOURNALS / "style.css", _JOURNALS / "icon.svg", *_OWN.iterdir())}
_TYPES = {".js": "text/javascript", ".webmanifest": "application/manifest+json"}
_ICONS = {"icon-192.png": 192, "icon-512.png": 512}


def static_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES and name not in _ICONS:
        raise TurnedAway(404, "There is no such file.")
    content = _icon(_ICONS[name]) if name in _ICONS else _FILES[name].read_bytes()
    headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()[:16]}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(
        content, headers=headers, media_type=_TYPES.get(Path(name).suffix) or mimetypes.guess_type(name)[0]
    )


@cache
def _icon(size: int) -> bytes:
    """A lens. A home screen takes no SVG."""
    from PIL import Image, ImageDraw

    icon = Image.new("RGB", (1024, 1024), "#9a4220")
    for radius, colour in ((300, "#fbf8f2"), (230, "#9a4220"), (110, "#fbf8f2")):
        ImageDraw.Draw(icon).circle((512, 512), radius, colour)
    icon.resize((size, size), Image.Resampling.LANCZOS).save(png := io.BytesIO(), "PNG")
    return png.getvalue()
