"""Shows a diary's photos in Datasette, and hides the tables that its views stand for."""

import re
from pathlib import Path
from typing import Any

from datasette import Response, hookimpl
from markupsafe import Markup

from events.media import MediaStore

_IMAGE = "[0-9a-f]{64}"


async def _photo(datasette: Any, request: Any) -> Any:
    path = MediaStore(Path(datasette.get_database("diary").path).parent).path(request.url_vars["image"])
    if not path.is_file():
        return Response.text("This image is not in the diary.", status=404)
    return Response(path.read_bytes(), content_type="image/jpeg")


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    return [(rf"^/-/media/(?P<image>{_IMAGE})\.jpg$", _photo)]


@hookimpl
def render_cell(value: Any, column: str, datasette: Any) -> Markup | None:
    if column != "image" or not isinstance(value, str) or not re.fullmatch(_IMAGE, value):
        return None
    url = datasette.urls.path(f"/-/media/{value}.jpg")
    return Markup('<a href="{0}"><img src="{0}" width="200" alt="Frame" loading="lazy"></a>').format(url)


@hookimpl
def get_metadata() -> dict[str, Any]:
    import events.projections  # noqa: F401  Fills TABLES.
    from events.projection import TABLES

    hidden = ["projection_schema", *(table.stored for table in TABLES.values())]
    return {"databases": {"diary": {"tables": {name: {"hidden": True} for name in hidden}}}}
