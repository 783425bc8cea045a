"""The front page, a page for each entry and event, and the photos."""

# mypy: allow-untyped-decorators

from collections.abc import Callable
from typing import Any, TypeVar

from anyio.to_thread import run_sync
from datasette import Response, handle_exception, hookimpl
from datasette.views.base import DatasetteError

from engine.diary import Diary
from engine.workbench import exploring
from events.errors import DamagedDiary, DiskFault, WatchbookError
from events.projection import TABLES

T = TypeVar("T")
_UNREADABLE = (DamagedDiary, DiskFault)

# With rich, Datasette prints a traceback and its variables for every 404. A real fault still gets a plain one.
handle_exception.rich = None


async def _read(datasette: Any, work: Callable[[Diary], T]) -> T:
    def reading() -> T:
        with exploring.opened(datasette) as diary, diary.log.snapshot():
            return work(diary)

    try:
        return await run_sync(reading)
    except WatchbookError as error:
        # Not NotFound, which at "/" redirects to an empty address.
        raise DatasetteError(str(error), status=503 if isinstance(error, _UNREADABLE) else 404) from None


async def _page(datasette: Any, request: Any, template: str, work: Callable[[Diary], dict[str, Any]]) -> Any:
    context = await _read(datasette, work) | {"described": datasette.metadata("databases")["diary"]}
    return Response.html(await datasette.render_template(template, context, request))


async def _front(datasette: Any, request: Any) -> Any:
    return await _page(datasette, request, "front.html", exploring.front_page)


async def _entry(datasette: Any, request: Any) -> Any:
    number, branch = int(request.url_vars["number"]), request.args.get("branch")
    if position := await _read(datasette, lambda diary: exploring.last_trace(diary, number, branch)):
        return Response.redirect(datasette.urls.path(f"/diary/events/{position}"))
    return await _page(
        datasette, request, "entry.html", lambda diary: exploring.entry_page(diary, number, branch)
    )


async def _event(datasette: Any, request: Any) -> Any:
    position = int(request.url_vars["position"])
    return await _page(datasette, request, "event.html", lambda diary: exploring.event_page(diary, position))


async def _photo(datasette: Any, request: Any) -> Any:
    jpeg = await _read(datasette, lambda diary: exploring.photo(diary, request.url_vars["image"]))
    headers = {"Cache-Control": "private, max-age=60", "X-Content-Type-Options": "nosniff"}
    return Response(jpeg, headers=headers, content_type="image/jpeg")


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    return [
        (r"^/$", _front),
        (r"^/-/entry/(?P<number>[0-9]{1,18})$", _entry),
        (r"^/diary/events/(?P<position>[0-9]{1,18})$", _event),
        (r"^/-/media/(?P<image>[0-9a-f]{64})\.jpg$", _photo),
    ]


@hookimpl
def get_metadata() -> dict[str, Any]:
    """Hides the tables that views stand for."""
    hidden = ["projection_schema", *(table.stored for table in TABLES.values())]
    return {"databases": {"diary": {"tables": {name: {"hidden": True} for name in hidden}}}}
