"""The stored format: the two tables that hold the truth. Everything else is projected from them."""

from events.database import Database
from events.errors import DamagedDiary, NewerDiary

FORMAT = 1
APPLICATION_ID = 0x57424F4B  # "WBOK"

_STATEMENTS = [
    """CREATE TABLE events (
        position INTEGER PRIMARY KEY,
        type TEXT NOT NULL,
        version INTEGER NOT NULL,
        branch TEXT,
        key TEXT UNIQUE,
        occurred_at TEXT NOT NULL,
        recorded_at TEXT NOT NULL,
        causes TEXT NOT NULL,
        payload TEXT NOT NULL,
        digest TEXT NOT NULL
    )""",
    "CREATE INDEX events_by_type ON events (type)",
    # A NULL body is the tombstone of an erased text.
    "CREATE TABLE texts (hash TEXT PRIMARY KEY, body TEXT)",
    "CREATE TABLE projection_schema (fingerprint TEXT NOT NULL)",
    *(
        f"""CREATE TRIGGER {table}_refuse_{verb.lower()} BEFORE {verb} ON {table}
            BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"""
        for table in ("events", "texts")
        for verb in ("UPDATE", "DELETE")
    ),
    # INSERT OR REPLACE deletes without firing delete triggers.
    """CREATE TRIGGER events_refuse_replace BEFORE INSERT ON events
       WHEN EXISTS (SELECT 1 FROM events WHERE position = NEW.position OR key = NEW.key)
       BEGIN SELECT RAISE(ABORT, 'events is append-only'); END""",
    # Swaps one {"$text":"<32 hex digits>"} for its text each round. Inside a JSON string the quotes
    # would be escaped, so text that imitates the mark is left alone.
    """CREATE VIEW events_with_text AS
       SELECT position, type, version, branch, key, occurred_at, recorded_at, causes, (
           WITH RECURSIVE filled(json, mark) AS (
               SELECT payload, instr(payload, '{"$text":"')
               UNION ALL
               SELECT
                   substr(json, 1, mark - 1)
                       || json_quote((SELECT body FROM texts WHERE hash = substr(json, mark + 10, 32)))
                       || substr(json, mark + 44),
                   CASE instr(substr(json, mark + 44), '{"$text":"') WHEN 0 THEN 0 ELSE
                       instr(substr(json, mark + 44), '{"$text":"') + mark - 1 + length(
                           json_quote((SELECT body FROM texts WHERE hash = substr(json, mark + 10, 32))))
                   END
               FROM filled WHERE mark > 0
           ) SELECT json FROM filled WHERE mark = 0
       ) AS payload FROM events""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
]


def is_created(db: Database) -> bool:
    """False for an empty database. Raises for one that this version must not touch."""
    (application, version, tables) = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return False
    if application != APPLICATION_ID:
        raise DamagedDiary("diary.db is another program's database. Move it away, or use another folder.")
    if version > FORMAT:
        raise NewerDiary(f"Its format is {version}")
    return True


def create(db: Database) -> None:
    for statement in _STATEMENTS:
        db.execute(statement)
