"""The tables as Datasette shows them. These views live in one connection, so the diary is not written to."""

import sqlite3

from events.projection import TABLES

_AMOUNTS = {"cost", "amount", "weekly"}  # stored as text to stay exact, which sorts 8 above 64


def _later(table: str, condition: str = "1") -> str:
    return f"""EXISTS (SELECT 1 FROM {table}_rows w WHERE w.id = v.id AND w.branch IS v.branch
               AND w.position > v.position AND {condition})"""


_WITHDRAWN = "v.position IN (SELECT id FROM withdrawn_entries)"
_RETIRED = "v.position IN (SELECT id FROM retired_entries)"
_ENTRY_STATUS = f"""CASE WHEN {_WITHDRAWN} THEN 'withdrawn' WHEN {_RETIRED} OR {_later("entries")} THEN 'replaced'
    ELSE 'standing' END"""
_HELD_STATUS = f"""CASE WHEN v.removed OR {_later("held", "w.removed")}
        THEN iif({_WITHDRAWN}, 'withdrawn', 'settled')
    WHEN {_WITHDRAWN} THEN 'rejected' WHEN {_RETIRED} OR {_later("held")} THEN 'replaced' ELSE 'held' END"""


def status_of(position: str) -> str:
    """SQL for what has become of the revision or held draft at a position. It is NULL for any other event."""
    return f"""coalesce((SELECT {_ENTRY_STATUS} FROM entries_rows v WHERE v.position = {position}),
                        (SELECT {_HELD_STATUS} FROM held_rows v WHERE v.position = {position}
                         AND v.id = (SELECT json_extract(payload, '$.number')
                                     FROM events e WHERE e.position = {position})))"""


def _of_event(field: str) -> str:
    return f"""(SELECT body FROM events e JOIN texts ON hash = json_extract(payload, '$.{field}."$text"')
                WHERE e.position = v.position)"""


_OCCURRED = "(SELECT occurred_at FROM events e WHERE e.position = v.position)"
_OF_REVISION = {"status": "(SELECT " + status_of("own") + " FROM (SELECT v.id AS own))"}
# By view, the columns that follow its id.
_ADDED = {
    "entries": {"status": _ENTRY_STATUS},
    "undropped_entries": {"status": _ENTRY_STATUS},
    "held": {"status": _HELD_STATUS, "title": _of_event("title"), "text": _of_event("text")},
    "claims": _OF_REVISION,
    "reflections": _OF_REVISION,
    "memories": _OF_REVISION,
    "descriptions": {"correction": "(SELECT text FROM corrections c WHERE c.id = v.frame)"},
    "notes": {"time": _OCCURRED},
    "profiles": {"time": _OCCURRED},
}
# Each camera's own, as a cycle has a fault only when all have. The names are found without reading every try.
CAMERA_FAULTS = """
    SELECT c.id, c.time, t.camera, t.fault, t.reason FROM cycles_rows c CROSS JOIN camera_tries t
    WHERE t.id = c.id AND t.fault != '' AND t.camera IN (
        WITH RECURSIVE names(name) AS (
            SELECT min(camera) FROM camera_tries_rows UNION ALL
            SELECT (SELECT min(camera) FROM camera_tries_rows WHERE camera > name) FROM names WHERE name NOT NULL)
        SELECT name FROM names)"""


def overlay(connection: sqlite3.Connection) -> None:
    priced = [name for name, table in TABLES.items() if _AMOUNTS & set(table.columns)]
    for view in {*priced, *_ADDED}:
        names = [row[1] for row in connection.execute(f"PRAGMA main.table_info({view})")]
        columns = [f"CAST({name} AS REAL) AS {name}" if name in _AMOUNTS else f'"{name}"' for name in names]
        columns[1:1] = [f"{sql} AS {name}" for name, sql in _ADDED.get(view, {}).items()]
        connection.execute(f"CREATE TEMP VIEW {view} AS SELECT {', '.join(columns)} FROM main.{view} v")
    connection.execute(f"CREATE TEMP VIEW camera_faults AS {CAMERA_FAULTS}")
