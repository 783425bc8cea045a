"""Makes a damaged diary.db afresh from its events and texts, when the damage is to neither."""

import sqlite3
from contextlib import closing
from pathlib import Path

from events import database, schema
from events.errors import DamagedDiary
from events.log import Log
from events.verify import record_faults


def salvage(source: Path, folder: Path) -> None:
    """Writes a whole diary.db in an empty folder, or raises DamagedDiary."""
    try:
        with closing(database.connect_to_read(source.resolve())) as old, Log(folder) as new:
            if not schema.is_created(old):
                raise DamagedDiary("diary.db is empty.")
            last = _last_indexed(old.conn)
            with old.tools.atomic(), new.transaction():
                for table, columns in (("texts", 2), ("events", 10)):
                    rows = old.execute(f"SELECT * FROM {table} NOT INDEXED")
                    new.db.conn.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * columns)})", rows)
                if last > new.head():
                    raise DamagedDiary(f"The events after {new.head()} are missing.")
            if faults := record_faults(new):
                raise DamagedDiary(faults[0])
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not database.is_damage(error):
            raise
        raise DamagedDiary(f"diary.db is damaged: {error}.") from error
    with Log(folder) as new:
        new.rebuild()


def _last_indexed(db: sqlite3.Connection) -> int:
    """The digests show a gap, but not a lost ending. An index that is still whole may."""
    try:
        sql = "SELECT position FROM events INDEXED BY events_by_type ORDER BY type"
        return int(max((position for (position,) in db.execute(sql)), default=0))
    except (sqlite3.DatabaseError, TypeError):
        return 0
