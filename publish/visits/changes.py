"""The hours whose visits may have changed, or may have become public or private, since a place in the log."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

from events.frames import Frames, cameras_in
from events.log import Log
from events.projections.visits_timing import around
from events.times import BEGINNING, END, Interval
from events.visits_vote import REACH

ALL_TIME = Interval(BEGINNING, END)

_NEAR = timedelta(hours=1)  # further than a frame answers for the time after it
_OF_ANY_TIME = ["footage.redated", "clock.came_back", "clock.vindicated", "diary.erased", "subject.corrected"]
_OF_SOME_FRAMES = [
    *("frame.described", "frame.withdrawn", "description.corrected", "sighting.corrected"),
    *("entry.written", "entry.held"),
]
_AMONG = "IN (SELECT value FROM json_each(?))"


def _frames_seen_anew(log: Log, after: int) -> list[int]:
    """Those for which another look or lesson may now be believed."""
    frames = [frame for (frame,) in log.tuples("SELECT frame FROM looks_rows WHERE id > ?", after)]
    if any(log.rows(["lesson.taught", "lessons.withdrawn"], after)):
        sql = "SELECT frame FROM lessons_rows WHERE frame AND (replaced OR withdrawn)"
        frames += [frame for (frame,) in log.tuples(sql)]
    return frames


def hours_changed(log: Log, after: int) -> list[Interval]:
    """In order, and apart from each other."""
    if not log.one("SELECT 1 FROM looks_rows LIMIT 1"):
        return []
    if any(log.rows(_OF_ANY_TIME, after)):
        return [ALL_TIME]
    named = _joined(Interval(each.start - _NEAR, each.end + _NEAR) for each in _named(log, after))
    cameras = cameras_in(log)
    # However far off the next frames are, their visits may have been parted, joined or named otherwise.
    beside = [
        Interval(frame.time, frame.time)
        for each in named
        for camera in cameras
        for side, edge in enumerate((each.start, each.end))
        for frame in around(log.tuples, camera, edge, 0, REACH)[side]
    ]
    return _joined([*named, *beside])


def revisions_in(log: Log, changed: list[Interval]) -> list[int]:
    """On any branch. An entry's threads and empty frames go by what was seen in its hours."""
    sql = 'SELECT position FROM entries_rows WHERE "end" >= ? AND start <= ?'
    return [position for each in changed for (position,) in log.tuples(sql, each.start, each.end)]


def _named(log: Log, after: int) -> Iterator[Interval]:
    frames = [*_frames_seen_anew(log, after), *Frames.ever(log).recorded_in(after, log.head()).ids()]
    for payload in _payloads(log, _OF_SOME_FRAMES, after):
        if "start" in payload:
            yield Interval.of_row(payload)
        else:
            frames += payload.get("frames", [payload.get("frame")])
    revisions = [at for each in _payloads(log, ["entry.withdrawn"], after) for at in each["revisions"]]
    for (stored,) in log.tuples(f"SELECT payload FROM events WHERE position {_AMONG}", revisions):
        if "start" in (payload := json.loads(stored)):  # an imported entry has no hours
            yield Interval.of_row(payload)
            frames += [told["frame"] for told in payload["frames"]]
    for row in Frames.ever(log).numbered(frames).rows("time"):
        yield Interval(*[datetime.fromisoformat(row["time"])] * 2)
    for start, seconds in log.tuples("SELECT started_at, duration FROM footage_rows WHERE id > ?", after):
        yield Interval(began := datetime.fromisoformat(start), began + timedelta(seconds=seconds))


def _payloads(log: Log, types: list[str], after: int) -> Iterator[dict[str, Any]]:
    return (json.loads(row["payload"]) for row in log.rows(types, after))


def _joined(stretches: Iterable[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for each in sorted(stretches):
        if joined and each.start <= joined[-1].end:
            joined[-1] = Interval(joined[-1].start, max(joined[-1].end, each.end))
        else:
            joined.append(each)
    return joined
