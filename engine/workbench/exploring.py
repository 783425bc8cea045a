"""What Datasette's own pages show. Each reads a bounded part of the log."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.diary import Diary
from engine.diary.views import views_in
from engine.owner.provenance import provenance_of
from engine.pipeline.live.reloading import open_live
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import STANDING, entries
from events.log import Log, Row
from events.payload import PAYLOAD_TYPES
from events.projections.entries import ENTRIES
from events.story import Story, branch_names

PASSWORD = "WATCHBOOK_PASSWORD"
_LATEST = 6
_NEIGHBOURS = 40
_GIST_KEYS = ("title", "text", "said", "reason", "mood", "item", "name", "purpose", "role", "band", "step")


@dataclass(frozen=True)
class Neighbour:
    position: int
    type: str
    gist: str


def folder_of(datasette: Any) -> Path:
    return Path(datasette.get_database("diary").path).resolve().parent


def opened(datasette: Any) -> Diary:
    """A half-made edit to diary.toml does not take the pages down, if the engine has a good version."""
    return open_live(folder_of(datasette), read_only=True)


def front_page(diary: Diary) -> dict[str, Any]:
    story = Story(diary.log)
    return {
        "site": diary.settings.site,
        "head": diary.log.head(),
        "live": story.branch,
        "branches": branch_names(diary.log),
        "latest": entries(story, last=_LATEST)[::-1],
    }


def entry_page(diary: Diary, number: int, branch: str | None) -> dict[str, Any]:
    log, story = diary.log, Story(diary.log, branch)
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
            "SELECT position, branch, revision FROM undropped_entries WHERE id = ? ORDER BY position", number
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
    return {
        "event": event,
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
