"""Times that are put right. These handlers alone change versioned rows, and they are rare enough to scan."""

from datetime import datetime, timedelta
from typing import Any

from events.event import Event
from events.payloads.clock import ClockCameBack, ClockVindicated, FootageRedated, IntervalsReopened
from events.projection import TABLES, Projector, Table, projects
from events.times import BEGINNING, Interval

# The id is that of the `clock.came_back`.
LEAPS = Table("leaps", {"id": "INTEGER", "time": "TEXT", "ahead_by": "REAL", "measured": "INTEGER"})
# The id is an event's position. `was` is the time that a call or failure had before it was brought back.
MISDATED = Table("misdated", {"id": "INTEGER", "leap": "INTEGER", "was": "TEXT"})
# The id is the position of a revision that no longer stands. Its row stays, so that the next is counted from it.
RETIRED_ENTRIES = Table("retired_entries", {"id": "INTEGER", "leap": "INTEGER"})
# The id is the footage's.
REDATED = Table("redated", {"id": "INTEGER", "asked": "TEXT"})

WELL_DATED = "id NOT IN (SELECT id FROM misdated_rows)"
OWNERS_TABLES = ("notes", "profiles", "owners_acts", "allowances")
KEEPERS_TABLES = ("keepers_names", "subject_notes", "items", "requests")

_TIMED = {"cycles": "time", "frames": "time", "footage": "started_at"}
_BROUGHT_BACK = ("model_calls", "failures")
_TOLD_IN = ("entries", "held")
_AMONG = "IN (SELECT value FROM json_each(?))"
_OF_LEAP = "id IN (SELECT id FROM misdated_rows WHERE leap = ?)"


@projects(ClockCameBack)
def _came_back(tables: Projector, event: Event[ClockCameBack]) -> None:
    back, leap, now = event.payload, event.position, event.occurred_at
    tables.put(LEAPS, id=leap, time=now, ahead_by=back.ahead_by, measured=back.measured)

    def mark(table: str, id: str, time: str, was: str = "NULL", unless: str = "0") -> None:
        tables.execute(
            f"""INSERT OR IGNORE INTO misdated_rows SELECT {id}, ?, {was} FROM {table}_rows
                WHERE {id} > ? AND {time} > ? AND NOT ({unless})""",
            *(leap, back.after, now),
        )

    for table, time in _TIMED.items():
        mark(table, "id", time)
    for table in _TOLD_IN:  # a digest has no footage to re-date, and its day will come again
        tables.execute(
            f"""INSERT OR IGNORE INTO retired_entries_rows SELECT position, ?1 FROM {table}_rows
                WHERE position > ?2 AND story_time > ?3 AND start = "end"
                AND position NOT IN (SELECT position FROM entries_rows WHERE model IS NULL)""",
            *(leap, back.after, now),
        )
    frameless = " UNION ".join(f'SELECT position FROM {table}_rows WHERE start = "end"' for table in _TOLD_IN)
    for table in (name for name, each in TABLES.items() if each.versioned):
        mark(table, "position", "story_time", unless=f"branch IS NULL OR position IN ({frameless})")
    for table in _BROUGHT_BACK:
        mark(table, "id", "time", was="time")
        for id, time in tables.execute(f"SELECT id, time FROM {table}_rows WHERE {_OF_LEAP}", leap):
            guess = datetime.fromisoformat(time) - timedelta(seconds=back.ahead_by)
            tables.update(TABLES[table], id, time=min(guess, now))
    tables.execute("UPDATE intervals_rows SET outcome = 'misdated' WHERE outcome IS NULL AND start > ?", now)
    tables.execute(f"UPDATE owners_acts_rows SET date = min(date, ?) WHERE position {_AMONG}", now, back.acts)
    _take_effect(tables, back.acts, back.effective)


@projects(ClockVindicated)
def _vindicated(tables: Projector, event: Event[ClockVindicated]) -> None:
    leap = event.payload.came_back
    for table in _BROUGHT_BACK:
        was = f"(SELECT was FROM misdated_rows m WHERE m.id = {table}_rows.id)"
        tables.execute(f"UPDATE {table}_rows SET time = {was} WHERE {_OF_LEAP}", leap)
    tables.execute(
        """UPDATE intervals_rows SET outcome = NULL WHERE outcome = 'misdated' AND "end" <= ?""",
        event.occurred_at,
    )
    for marks in (MISDATED, RETIRED_ENTRIES):
        tables.execute(f"DELETE FROM {marks.stored} WHERE leap = ?", leap)
    tables.execute("DELETE FROM leaps_rows WHERE id = ?", leap)
    _take_effect(tables, event.payload.acts, event.payload.effective)


def _take_effect(tables: Projector, acts: list[int], effective: datetime) -> None:
    for table in OWNERS_TABLES:
        tables.execute(f"UPDATE {table}_rows SET story_time = ? WHERE position {_AMONG}", effective, acts)


@projects(FootageRedated)
def _redated(tables: Projector, event: Event[FootageRedated]) -> None:
    move = event.payload

    def shift(table: str, column: str, key: str, values: list[int]) -> None:
        sql = f"SELECT DISTINCT {key}, {column} FROM {table}_rows WHERE {key} {_AMONG}"
        for id, time in tables.execute(sql, values):
            moved = datetime.fromisoformat(time) + timedelta(seconds=move.seconds)
            tables.execute(
                f"UPDATE {table}_rows SET {column} = ? WHERE {key} = ? AND {column} = ?", moved, id, time
            )

    frames = frames_moved_with(tables, move.footage)
    revisions = _retire(tables, move.retired, move.withdrawn)
    for number in move.withdrawn:
        _keep_withdrawn(tables, event, number, frames)
    _dissolve(tables, move.dissolved, timedelta(seconds=move.seconds))
    shift("footage", "started_at", "id", move.footage)
    shift("frames", "time", "id", frames)
    shift("owners_sightings", "time", "id", frames)
    shift("sightings", "time", "frame", frames)
    tables.execute(f"UPDATE sightings_rows SET story_time = time WHERE frame {_AMONG}", frames)
    for table in (*KEEPERS_TABLES, *OWNERS_TABLES):
        tables.execute(f"DELETE FROM {table}_rows WHERE position {_AMONG}", move.dropped)
        shift(table, "story_time", "position", move.carried)
    sightings = _column(tables, f"SELECT position FROM sightings_rows WHERE frame {_AMONG}", frames)
    mended = [*move.footage, *frames, *revisions, *sightings, *move.carried]
    tables.execute(f"DELETE FROM misdated_rows WHERE id {_AMONG}", mended)
    for cycle in move.cycles:  # it stays out of the schedule for good
        tables.put(MISDATED, id=cycle)
    tables.execute(
        f"""DELETE FROM intervals_rows WHERE (start, "end") IN (
                SELECT since, time FROM cycles_rows WHERE id {_AMONG})
            AND NOT EXISTS (SELECT 1 FROM frames_rows WHERE start <= time AND time < "end" AND id NOT {_AMONG})""",
        move.cycles,
        frames,
    )
    tables.execute(  # reminders that have been acted on
        """DELETE FROM failures_rows WHERE job IN (SELECT 'clock:ahead:' || id FROM leaps_rows l WHERE NOT EXISTS (
               SELECT 1 FROM misdated_rows m JOIN footage_rows f ON f.id = m.id WHERE m.leap = l.id))"""
    )
    for footage in move.footage:
        tables.put(REDATED, id=footage, asked=move.asked)


def frames_moved_with(tables: Projector, footage: list[int]) -> list[int]:
    """A frame that came from no file is named as its own footage."""
    return _column(tables, f"SELECT id FROM frames_rows WHERE coalesce(footage, id) {_AMONG}", footage)


def _retire(tables: Projector, numbers: list[int], withdrawn: list[int]) -> list[int]:
    revisions = []
    for table in _TOLD_IN:
        revisions += _column(tables, f"SELECT position FROM {table}_rows WHERE id {_AMONG}", numbers)
        # So that whatever is told of those hours next comes after it.
        first = "(SELECT start FROM entry_numbers_rows n WHERE n.id = v.id)"
        tables.execute(f"UPDATE {table}_rows AS v SET story_time = {first} WHERE id {_AMONG}", numbers)
    for revision in revisions:
        tables.put(RETIRED_ENTRIES, id=revision)
    # The rows stay, so that to withdraw the new telling of a frame is to withdraw the old one too.
    tables.execute(
        f"UPDATE told_rows SET removed = 1, entry = NULL, story_time = ? WHERE entry {_AMONG}",
        BEGINNING,
        sorted({*numbers} - {*withdrawn}),
    )
    tables.execute(
        f"DELETE FROM keeping_done_rows WHERE CAST(substr(id, instr(id, ':') + 1) AS INTEGER) {_AMONG}",
        revisions,
    )
    return revisions


def _dissolve(tables: Projector, numbers: list[int], by: timedelta) -> None:
    for number in numbers:
        instant = _hours_of(tables, number).end + by
        _rebound(tables, number, Interval(instant, instant), instant)


def _keep_withdrawn(tables: Projector, event: Event[FootageRedated], number: int, moved: list[int]) -> None:
    """The withdrawal follows its frames. Of hours that it leaves empty, it keeps only the last instant."""
    hours, move = _hours_of(tables, number), event.payload
    within = f"SELECT id FROM frames_rows WHERE time >= ? AND time < ? AND id {_AMONG}"
    for frame in _column(tables, within, hours.start, hours.end, moved):
        tables.put_version(TABLES["told"], event, id=frame, entry=number, story_time=BEGINNING, removed=True)
    rest = Interval(hours.end - timedelta(microseconds=1), hours.end)
    tables.execute(  # a rejected draft has no row yet
        'INSERT OR IGNORE INTO withdrawn_hours_rows (id, start, "end", named) VALUES (?, ?, ?, 0)',
        *(number, rest.start, rest.end),
    )
    if number in move.retired:
        tables.update(TABLES["withdrawn_hours"], number, **vars(rest))
        _rebound(tables, number, rest, hours.end + timedelta(seconds=move.seconds))


def _hours_of(tables: Projector, number: int) -> Interval:
    (bounds,) = tables.execute('SELECT start, "end" FROM entry_numbers_rows WHERE id = ?', number)
    return Interval(*map(datetime.fromisoformat, bounds))


def _rebound(tables: Projector, number: int, hours: Interval, story_time: datetime) -> None:
    tables.update(TABLES["entry_numbers"], number, **vars(hours))
    for table in _TOLD_IN:
        tables.update(TABLES[table], number, **vars(hours), story_time=story_time)


@projects(IntervalsReopened)
def _reopened(tables: Projector, event: Event[IntervalsReopened]) -> None:
    for interval in event.payload.intervals:
        tables.put(TABLES["intervals"], **interval.model_dump(), tries=0)


def _column(tables: Projector, sql: str, *parameters: Any) -> list[Any]:
    return [value for (value,) in tables.execute(sql, *parameters)]
