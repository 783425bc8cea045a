"""The hours that the owner has withdrawn, which no branch may tell again."""

from collections.abc import Iterable

from events.frames import Frames
from events.log import Log
from events.payloads.entries import EntryWritten
from events.projections.owner import IN_WITHDRAWN_HOURS, digested_in
from events.times import Interval

# The events by which the owner takes something back.
REMOVALS = [
    "description.corrected",
    "entries.edited",
    "entry.withdrawn",
    "frame.withdrawn",
    "lesson.taught",
    "lessons.withdrawn",
    "sighting.corrected",
    "subject.corrected",
    "subject.note_corrected",
]
_REVISIONS = """(SELECT id, position, start, "end" FROM entries_rows
    UNION ALL SELECT id, position, start, "end" FROM held_rows WHERE NOT removed)"""


def is_withdrawn(log: Log, interval: Interval) -> bool:
    sql = 'SELECT 1 FROM withdrawn_hours WHERE start = ? AND "end" = ?'
    return bool(log.one(sql, interval.start, interval.end))


def withdrawn_numbers(log: Log) -> set[int]:
    return {row["id"] for row in log.query("SELECT id FROM withdrawn_hours")}


def in_withdrawn_hours(log: Log, frames: Iterable[int]) -> set[int]:
    rows = Frames.ever(log).numbered(frames).rows(f"id, {IN_WITHDRAWN_HOURS} AS barred")
    return {row["id"] for row in rows if row["barred"]}


def tells_withdrawn_hours(log: Log, entry: EntryWritten) -> bool:
    frames = [told.frame for told in entry.frames]
    return entry.number in withdrawn_numbers(log) or bool(in_withdrawn_hours(log, frames))


def tellings_of(log: Log, number: int, frames: list[int]) -> dict[int, int]:
    """Every branch's revisions and held drafts that have this number or tell these frames, with their numbers."""
    rows = log.query(
        f"""SELECT id, position FROM {_REVISIONS} WHERE id = ? OR position IN (
                SELECT position FROM told_rows WHERE id IN (SELECT value FROM json_each(?)))""",
        number,
        frames,
    )
    return {row["position"]: row["id"] for row in rows}


def digests_of(log: Log, numbers: Iterable[int]) -> dict[int, int]:
    """The revisions of digests that were written from these entries, with their numbers."""
    wanted = set(numbers)
    rows = log.query(
        f"""SELECT id, position FROM {_REVISIONS} WHERE start = "end" AND position NOT IN withdrawn_entries
            EXCEPT SELECT id, position FROM entries_rows WHERE model IS NULL"""
    )
    drafts = {row["position"]: log.get(row["position"], EntryWritten).payload for row in rows}
    return {at: draft.number for at, draft in drafts.items() if wanted & digested_in(draft)}
