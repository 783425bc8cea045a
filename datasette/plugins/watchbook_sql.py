"""Full-text search, and the SQL functions that the canned queries use."""

# mypy: allow-untyped-decorators

import json
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from anyio.to_thread import run_sync
from datasette import hookimpl
from datasette.filters import FilterArguments

from engine.memory.visits import ask_about_visits
from engine.workbench import log_search
from engine.workbench.exploring import folder_of, opened
from events.errors import WatchbookError
from events.frames import Frames
from events.roster import Subject, roster
from events.sightings import sightings_in
from events.story import Story
from events.times import stamp

_SEARCHES = re.compile(r"_search=|^/diary/last_seen.*subject=|matching\s*\(", re.IGNORECASE)


def _roster(datasette: Any) -> str:
    with opened(datasette) as diary:
        story = Story(diary.log)
        return json.dumps(
            [
                {
                    "name": s.label,
                    "looks": s.looks,
                    "seen": s.last_seen and stamp(s.last_seen),
                    "frame": _last_frame(story, s),
                }
                for s in roster(story)
            ]
        )


def _last_frame(story: Story, subject: Subject) -> int | None:
    """Another camera may have a frame of the same moment."""
    then = Frames(story.log).at(subject.last_seen).ids() if subject.last_seen else []
    showing = [each.frame for each in sightings_in(story, then) if each.sure and subject.id in each.subjects]
    return next(iter([*showing, *then]), None)


def _visits_of(datasette: Any, kind: str, subject: str, zone: str, since: str | None) -> str:
    """The total, and then each visit, newest first."""
    with opened(datasette) as diary:
        start = datetime.fromisoformat(since) if since else None
        try:
            found = ask_about_visits(diary, Story(diary.log), start, kind=kind, subject=subject, zone=zone)
        except WatchbookError as error:
            return json.dumps([{"what": str(error)}])
    visits = [{"what": found.line(each), "frame": next(iter(each.frames), None)} for each in found.visits]
    return json.dumps([{"what": found.total if visits else "No visit fits."}, *reversed(visits)])


@hookimpl
def prepare_connection(conn: Any, database: str, datasette: Any) -> None:
    if database != "diary":
        return
    with opened(datasette) as diary:
        zone = diary.zone

    def local_day(moment: str | None) -> str | None:
        return moment and datetime.fromisoformat(moment).astimezone(zone).date().isoformat()

    def day_start(day: str | None, days_later: int) -> str | None:
        try:
            return stamp(
                datetime.combine(date.fromisoformat(str(day).strip()) + timedelta(days_later), time(), zone)
            )
        except (ValueError, OverflowError):
            return None

    conn.create_function("local_day", 1, local_day, deterministic=True)
    conn.create_function("day_start", 2, day_start, deterministic=True)
    conn.create_function("matching", -1, lambda *given: log_search.matching(diary.folder, *map(str, given)))
    conn.create_function("roster", 0, partial(_roster, datasette))
    conn.create_function("visits_of", 4, partial(_visits_of, datasette))


@hookimpl
def asgi_wrapper(datasette: Any) -> Callable[[Any], Any]:
    def wrap(app: Any) -> Any:
        async def indexed(scope: Any, receive: Any, send: Any) -> None:
            # Beforehand, as the first indexing of a long diary would outlast a query's time limit.
            asked = scope.get("path", "") + unquote_plus(
                scope.get("query_string", b"").decode(errors="replace")
            )
            if _SEARCHES.search(asked):
                await run_sync(log_search.catch_up, folder_of(datasette))
            await app(scope, receive, send)

        return indexed

    return wrap


def _searched_by(datasette: Any, table: str | None) -> str | None:
    """The column that holds the position of the event whose text is a row's."""
    column: str | None = datasette.table_metadata("diary", table).get("searched_by")
    return column


@hookimpl
def filters_from_request(request: Any, table: str, datasette: Any) -> Any:
    words, column = request.args.get("_search", "").strip(), _searched_by(datasette, table)
    if not (words and column):
        return None
    clause = f"{column} in (select value from json_each(matching(:search)))"
    return FilterArguments([clause], {"search": words}, [f'search matches "{words}"'], {"search": words})


@hookimpl
def extra_template_vars(table: str | None, datasette: Any) -> dict[str, Any]:
    return {"supports_search": bool(table and _searched_by(datasette, table))}
