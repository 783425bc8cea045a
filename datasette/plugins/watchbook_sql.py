"""Full-text search, and the SQL functions that the canned queries use."""

# mypy: allow-untyped-decorators

import json
import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from anyio.to_thread import run_sync
from datasette import hookimpl
from datasette.filters import FilterArguments

from engine.memory.visits import ask_about_visits
from engine.workbench import log_search, shown_tables
from engine.workbench.exploring import folder_of, opened, read_settings, zone_of
from engine.workbench.typed_times import day_typed, midnight
from events.errors import WatchbookError
from events.frames import Frames
from events.roster import Subject, roster
from events.sightings import sightings_in
from events.story import Story
from events.times import stamp

_SEARCHES = re.compile(r"_search=|^/diary/last_seen.*subject=|matching\s*\(", re.IGNORECASE)
_MATCHES = "in (select value from json_each(matching(:search)))"
_CORRECTED = f"(select id from corrections where position {_MATCHES})"
# The index has a description as it was first given, before any amendment or correction.
_DESCRIBED = f"""(select id from descriptions where id {_MATCHES} and correction is null
    and (id not in (select json_extract(payload, '$.description') from events where type = 'description.amended')
         or has_words(text, :search)))"""
_OWN_WORDS = {
    "claims": f"id {_MATCHES} and has_words(text || ' ' || coalesce(fault, ''), :search)",
    "descriptions": f"(id in {_DESCRIBED} or frame in {_CORRECTED})",
    "frames": f"(description_id in {_DESCRIBED} or id in {_CORRECTED})",
}


def _folded(name: str | None) -> str:
    """Without letter case, accents or spare spaces."""
    letters = unicodedata.normalize("NFKD", str(name or "").replace("’", "'")).casefold()
    return " ".join("".join(each for each in letters if not unicodedata.combining(each)).split())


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
        names = [each.label for each in roster(Story(diary.log)) if _folded(each.label) == _folded(subject)]
        subject = names[0] if len(names) == 1 else subject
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
    folder = folder_of(datasette)

    def local(form: str, moment: str | None) -> str | None:
        return moment and datetime.fromisoformat(moment).astimezone(zone_of(folder)).strftime(form)

    def day_start(day: str | None, days_later: int) -> str | None:
        try:
            zone = zone_of(folder)
            return stamp(midnight(day_typed(str(day), zone) + timedelta(days_later), zone))
        except (ValueError, OverflowError):
            return None

    shown_tables.overlay(conn)
    conn.create_function("local_day", 1, partial(local, "%Y-%m-%d"), deterministic=True)
    conn.create_function("local_time", 1, partial(local, "%Y-%m-%d %H:%M:%S"), deterministic=True)
    conn.create_function("day_start", 2, day_start, deterministic=True)
    conn.create_function("folded", 1, _folded, deterministic=True)
    conn.create_function("has_words", 2, log_search.has_words, deterministic=True)
    conn.create_function("matching", -1, lambda *given: log_search.matching(folder, *map(str, given)))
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
            if asked.startswith("/diary"):
                await run_sync(read_settings, folder_of(datasette))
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
    clause = _OWN_WORDS.get(table, f"{column} {_MATCHES}")
    return FilterArguments([clause], {"search": words}, [f'search matches "{words}"'], {"search": words})


@hookimpl
def extra_template_vars(table: str | None, datasette: Any) -> dict[str, Any]:
    return {"supports_search": bool(table and _searched_by(datasette, table))}
