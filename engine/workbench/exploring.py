"""What Datasette's own pages show. Each reads a bounded part of the log."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from engine.config.settings import Settings
from engine.config.settings_file import load_settings
from engine.diary import Diary, load_env
from engine.diary.views import views_in
from engine.owner.provenance import provenance_of
from engine.workbench.shown_tables import CAMERA_FAULTS, status_of
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import STANDING, as_entry, entries
from events.log import Log, Row
from events.payload import PAYLOAD_TYPES
from events.payloads.entries import EntryHeld
from events.projections.branches import not_dropped
from events.projections.entries import ENTRIES, HELD
from events.story import Story, branch_names, dropped_names

PASSWORD = "WATCHBOOK_PASSWORD"
SHORTEST_PASSWORD = 12
_LATEST = 6
_NEIGHBOURS = 40
_GIST_KEYS = ("title", "text", "said", "reason", "mood", "item", "name", "purpose", "role", "band", "step")
_LAST_GOOD: dict[Path, tuple[Settings, dict[str, str]]] = {}


@dataclass(frozen=True)
class Neighbour:
    position: int
    type: str
    gist: str


@cache
def folder_of(datasette: Any) -> Path:
    return Path(datasette.get_database("diary").path).resolve().parent


def read_settings(folder: Path) -> str | None:
    """Takes up any edit, or returns its mistake. The last good settings then stay in force."""
    try:
        env = load_env(folder)
        _LAST_GOOD[folder] = load_settings(folder, env), env
    except WatchbookError as error:
        if folder not in _LAST_GOOD:
            raise
        return str(error)
    return None


def zone_of(folder: Path) -> ZoneInfo:
    """As last read, since this is asked for each cell."""
    if folder not in _LAST_GOOD:
        read_settings(folder)
    return _LAST_GOOD[folder][0].place.zone


def opened(datasette: Any) -> Diary:
    read_settings(folder := folder_of(datasette))
    return Diary(folder, *_LAST_GOOD[folder], Log(folder, read_only=True))


def front_page(diary: Diary) -> dict[str, Any]:
    log, story = diary.log, Story(diary.log)
    held = story.rows(HELD, STANDING, columns="position", order="story_time DESC")
    return {
        "mistake": diary.redact(read_settings(diary.folder) or ""),
        "held": [as_entry(story, log.get(row["position"], EntryHeld)) for row in held[:_LATEST]],
        "held_count": len(held),
        "troubles": _troubles(log),
        "has_camera": diary.settings.has_source,
        "site": diary.settings.site,
        "head": diary.log.head(),
        "live": story.branch,
        "branches": branch_names(diary.log),
        "latest": entries(story, last=_LATEST)[::-1],
    }


def _troubles(log: Log) -> list[Row]:
    """Those of the last day in which the cameras were tried, and of the last in which anything was done."""

    def day_before(sql: str) -> datetime:
        (latest,) = next(iter(log.tuples(sql)), [None])
        return (datetime.fromisoformat(latest) if latest else log.clock()) - timedelta(days=1)

    return log.query(
        f"""SELECT max(time) AS time, id, camera, NULL AS step, count(*) AS times,
                   coalesce(nullif(reason, ''), fault) AS reason
            FROM ({CAMERA_FAULTS}) WHERE time > ? GROUP BY camera
            UNION ALL SELECT max(time), id, NULL, step, count(*), reason FROM failures WHERE time > ?
            GROUP BY +step ORDER BY 1 DESC""",
        day_before("SELECT time FROM well_dated_cycles ORDER BY time DESC LIMIT 1"),
        day_before("SELECT recorded_at FROM events ORDER BY position DESC LIMIT 1"),
    )


def last_trace(diary: Diary, number: int, branch: str | None) -> int | None:
    """For an entry that a branch does not have, the position of its last revision or draft."""
    if _has_entry(story := Story(diary.log, branch, with_misdated=True), number):
        return None
    row = diary.log.one(
        f"""SELECT position FROM (
                SELECT position, branch FROM undropped_entries WHERE id = ?1 UNION ALL
                SELECT position, branch FROM held WHERE id = ?1 AND {not_dropped("held")})
            ORDER BY branch = ?2 DESC, position DESC LIMIT 1""",
        number,
        story.branch,
    )
    return row["position"] if row else None


def _has_entry(story: Story, number: int) -> bool:
    return any(story.rows(table, f"id = ? AND {STANDING}", number, columns="id") for table in (ENTRIES, HELD))


def entry_page(diary: Diary, number: int, branch: str | None) -> dict[str, Any]:
    log, story = diary.log, Story(diary.log, branch, with_misdated=True)
    found = provenance_of(story, number, diary.zone, diary.settings.zones)
    entry = found.entry

    def beside(comparison: str, order: str) -> int | None:
        where = f"story_time {comparison} ? AND {STANDING}"
        rows = story.rows(ENTRIES, where, entry.time, columns="id", order=f"story_time {order}", limit=1)
        return rows[0]["id"] if rows else None

    return {
        "found": found,
        "entry": entry,
        "zone": diary.zone,
        "views": views_in(diary),
        "earlier": beside("<", "DESC"),
        "later": beside(">", "ASC"),
        "versions": log.query(
            f"""SELECT position, branch, revision, {status_of("u.position")} AS status
                FROM undropped_entries u WHERE id = ? ORDER BY position""",
            number,
        ),
    }


def event_page(diary: Diary, position: int) -> dict[str, Any]:
    log = diary.log
    if (event := _event(log, position)) is None:
        raise WatchbookError(f"There is no event {position}. The last is {log.head()}.")
    effects = log.query(
        "SELECT effect FROM effects WHERE id = ? ORDER BY effect LIMIT ?", position, _NEIGHBOURS + 1
    )
    frame = event["payload"].get("frame")
    kind = PAYLOAD_TYPES.get(event["type"])
    ((status,),) = log.tuples(f"SELECT {status_of('?1')}", position)
    has_page = bool(status) and event["branch"] not in dropped_names(log)
    return {
        "event": event,
        "status": status,
        "has_page": has_page
        and _has_entry(Story(log, event["branch"], with_misdated=True), event["payload"]["number"]),
        "meaning": " ".join((kind.__doc__ or "").split()) if kind else "",
        "frame": Frames.ever(log).row(frame, "image") if isinstance(frame, int) else None,
        "causes": [_neighbour(log, cause) for cause in json.loads(event["causes"])],
        "effects": [_neighbour(log, row["effect"]) for row in effects[:_NEIGHBOURS]],
        "more_effects": len(effects) > _NEIGHBOURS,
    }


def photo(diary: Diary, image: str) -> bytes:
    path = diary.log.media.path(image)
    if not path.is_file() or not path.resolve().is_relative_to((diary.folder / "media").resolve()):
        raise WatchbookError(
            "This image is not in the diary. The disk quota may have taken it; `watchbook verify` checks."
        )
    return diary.picture(image)


def _event(log: Log, position: int) -> Row | None:
    row = log.one("SELECT * FROM events_with_text WHERE position = ?", position)
    return row and row | {"payload": json.loads(row["payload"])}


def _neighbour(log: Log, position: int) -> Neighbour:
    event = _event(log, position)
    assert event is not None
    texts = (event["payload"].get(key) for key in _GIST_KEYS)
    return Neighbour(
        position, event["type"], next((text for text in texts if text and isinstance(text, str)), "")
    )
