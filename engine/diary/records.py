"""Entries and events as programs get them, from `--json` and from `Watchbook`. Keys may be added, never removed."""

from collections.abc import Container
from decimal import Decimal
from difflib import get_close_matches
from typing import Any
from zoneinfo import ZoneInfo

from events.errors import WatchbookError
from events.event import Event
from events.journal import Entry, entries
from events.log import Log
from events.media import relative_path
from events.payload import PAYLOAD_TYPES, Payload
from events.story import Story


def whole_journal(log: Log, branch: str | None) -> tuple[list[Entry], set[int]]:
    """With the entries that a clock which was ahead has kept off the site, and their positions."""
    misdated = {row["id"] for row in log.query("SELECT id FROM misdated")}
    return entries(Story(log, branch, with_misdated=True)), misdated


def entry_record(entry: Entry, zone: ZoneInfo, misdated: Container[int] = ()) -> dict[str, Any]:
    return {
        "number": entry.number,
        "branch": entry.branch,
        "time": entry.time.astimezone(zone).isoformat(timespec="seconds"),
        "title": entry.title,
        "text": entry.text,
        "mood": entry.mood,
        "photo": relative_path(entry.image) if entry.image else None,
        "trigger": entry.trigger,
        "revision": entry.revision,
        "model": None if entry.is_owners else entry.model,
        "edited_by_owner": entry.is_owners or entry.is_renamed,
        "checked": entry.checked,
        "misdated": entry.position in misdated,
    }


def event_record(event: Event[Payload]) -> dict[str, Any]:
    return {
        "position": event.position,
        "type": event.payload.type,
        "version": event.payload.version(),
        "branch": event.branch,
        "key": event.key,
        "occurred_at": event.occurred_at.isoformat(),
        "recorded_at": event.recorded_at.isoformat(),
        "causes": list(event.causes),
        "payload": event.payload.model_dump(mode="json") | _amounts(event.payload),
    }


def _amounts(payload: Payload) -> dict[str, str]:
    """In plain figures, where pydantic would give 2E-8."""
    return {name: f"{value:f}" for name, value in payload if isinstance(value, Decimal)}


def event_type_named(name: str) -> str:
    if name.lower() not in PAYLOAD_TYPES:
        near = get_close_matches(name.lower(), PAYLOAD_TYPES, cutoff=0)
        raise WatchbookError(f"There is no event type {name!r}. The nearest are {', '.join(near)}.")
    return name.lower()
