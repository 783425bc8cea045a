"""One form for a tracked object, which Frigate gives in one shape over MQTT and in another over HTTP."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from engine.camera.frigate_api import FrigateSetup
from events.masks import Box

MOST_MESSAGE_BYTES = 10**6
_MOST_ZONES = 100
_PARTS = ("face", "license plate")  # of other objects
_JUNK = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, OSError, RecursionError)


@dataclass(frozen=True)
class TrackedObject:
    id: str
    label: str
    sub_label: str  # It may be a person's name or a plate, so it is never recorded.
    score: float
    start: datetime
    end: datetime | None
    zones: list[str]
    box: Box  # in its snapshot
    box_now: Box | None
    snapshot_at: datetime | None


def from_message(payload: bytes, setup: FrigateSetup) -> TrackedObject | None:
    """None for junk, for another camera's object, and for one that Frigate is not sure of."""
    try:
        after = json.loads(payload)["after"]
        # Frigate keeps no record of what has never moved, such as a stump that it takes for a cat.
        if after["camera"] != setup.name or after["false_positive"] or after.get("position_changes") == 0:
            return None
        snapshot, sizes = after.get("snapshot") or {}, (setup.width, setup.height) * 2
        then, now = (
            _box(*(pixel / size for pixel, size in zip(box, sizes, strict=True)))
            for box in (snapshot.get("box") or after["box"], after["box"])
        )
        taken = snapshot.get("frame_time") or after.get("snapshot_time")
        return _object(after, after["top_score"], after["entered_zones"], then, now, taken)
    except _JUNK:
        return None


def from_listing(row: Any, setup: FrigateSetup) -> TrackedObject | None:
    """None for junk, a false positive, a sound, or an event made by hand."""
    try:
        data = row["data"]
        if row["camera"] != setup.name or row.get("false_positive") or data.get("type", "object") != "object":
            return None
        left, top, width, height = data["box"]
        then, now = _box(left, top, left + width, top + height), None
        if path := data.get("path_data"):  # of the middle of its box's lower edge
            (x, y), _ = path[-1]
            now = _box(x - width / 2, y - height, x + width / 2, y)
        return _object(row, data["top_score"], row["zones"], then, now, data.get("snapshot_frame_time"))
    except _JUNK:
        return None


def time_of(seconds: Any) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(seconds), UTC) if float(seconds) > 0 else None
    except _JUNK:
        return None


def _object(
    fields: Any, score: Any, zones: Any, box: Box | None, now: Box | None, taken: Any
) -> TrackedObject | None:
    label, start, end = _words(fields["label"]), time_of(fields["start_time"]), time_of(fields["end_time"])
    is_sound = re.fullmatch(r"\w[\w.-]{0,63}", fields["id"], re.ASCII) and isinstance(zones, list)
    if not (is_sound and box and start and label and 0 <= score <= 1) or label in _PARTS:
        return None
    sub_label = fields.get("sub_label") or ""
    return TrackedObject(
        id=fields["id"],
        label=label,
        sub_label=str(sub_label[0] if isinstance(sub_label, list) else sub_label),  # with its score, or bare
        score=round(score, 3),
        start=start,
        end=end and max(start, end),
        zones=list(dict.fromkeys(filter(None, map(_words, zones[:_MOST_ZONES])))),
        box=box,
        box_now=now,
        snapshot_at=time_of(taken),
    )


def _words(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split()) if re.fullmatch(r"[\w '-]{1,60}", name) else ""


def _box(*edges: float) -> Box | None:
    left, top, right, bottom = (round(min(1.0, max(0.0, edge)), 3) for edge in edges)
    return (left, top, right, bottom) if left < right and top < bottom else None
