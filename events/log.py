"""The event log of one diary folder."""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import events.projections  # noqa: F401  Registers every event type and projection.
from events import database, schema
from events.database import Database
from events.deadlines import still_working
from events.errors import DamagedDiary, DiaryBusy, DiskFault
from events.event import Event, NewEvent
from events.locking import exclusively
from events.media import MediaStore
from events.payload import Payload, decode, encode, text_filler, text_hash
from events.projection import Projector, fingerprint, sql_values
from events.projections.images import LOST
from events.times import stamp, utc_now

P = TypeVar("P", bound=Payload)
Row = dict[str, Any]

COLUMNS = ("position", "type", "version", "branch", "key", "occurred_at", "recorded_at", "causes", "payload")
WRITE_LOCK = ".write.lock"
_PAGE = 1000
_WAL_BYTES = 16_000_000  # kept between checkpoints; a rebuild needs far more for a while


def chain_digest(previous: str, row: Row) -> str:
    """Ties an event to all before it, so that `verify` notices one that was edited or removed."""
    return text_hash(json.dumps([previous, *(row[column] for column in COLUMNS)]))[:16]


def _is_current(db: Database) -> bool:
    if not schema.is_created(db):
        return False
    return db.execute("SELECT fingerprint FROM projection_schema").fetchall() == [(fingerprint(),)]


class Log:
    """Safe to share between threads. Any number of processes may hold one on the same folder."""

    def __init__(
        self,
        folder: Path,
        *,
        read_only: bool = False,
        as_found: bool = False,
        clock: Callable[[], datetime] = utc_now,
    ) -> None:
        """`as_found` is for copying: it is read-only, and leaves old or damaged projections as they are."""
        self.folder = folder.resolve()
        self.path = self.folder / database.FILE_NAME
        self.media = MediaStore(self.folder)
        self.clock = clock
        self.patience: float | None = None  # seconds to wait for another writer
        self._read_only = read_only or as_found
        self._thread_lock = threading.RLock()
        self._is_writing = False
        self._filler = text_filler(self._text)
        is_current = None
        try:
            with self._naming_disk_faults():
                is_current = self._inspect(as_found)
                self._open(is_current=is_current)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # Once the file has been read, a mistake in a projection's own SQL must not pass for damage.
            if not (database.is_damage(error) if is_current is None else database.is_corruption(error)):
                raise
            advice = database.HOW_TO_RESTORE if as_found else database.HOW_TO_RECOVER
            raise DamagedDiary(f"{self.path} is damaged ({error}). {advice}") from error

    def _inspect(self, as_found: bool) -> bool:
        # Read-only, so that a diary which we must refuse is left exactly as it was.
        is_there = self.path.exists()
        if is_there and self.path.stat().st_size:  # SQLite deletes the write-ahead log of an empty file
            with closing(database.connect_to_read(self.path)) as db:
                if schema.is_created(db):
                    return as_found or _is_current(db)
        has_a_past = self.media.holds_any() or (is_there and (self.folder / "site").is_dir())
        if has_a_past or as_found:
            raise DamagedDiary(
                f"{self.path} is {'empty' if is_there else 'missing'}, so the diary's entries are not there. "
                f"{database.HOW_TO_RESTORE} To begin again from entry 1, move media/ and site/ away."
            )
        return False

    def _open(self, *, is_current: bool) -> None:
        if self._read_only and not is_current:
            self._open_outdated()
            return
        if self._read_only:
            self._use(database.connect_to_read(self.path))
            return
        # SQLite would open a read-only disk without a word, and fail only at the first write.
        os.close(os.open(self.folder / WRITE_LOCK, os.O_RDWR | os.O_CREAT, 0o666))
        self._use(database.connect(self.path, "mode=rwc"))
        try:
            self.db.execute("PRAGMA synchronous = FULL")
            self.db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
            if not is_current:
                self._prepare()
        except BaseException:
            self.db.close()
            raise

    def _open_outdated(self) -> None:
        """Where the projections cannot be rebuilt in place, a private copy is read."""
        try:
            Log(self.folder).close()
        except DiskFault:
            if not self.path.exists() or not self.path.stat().st_size:
                raise
            self._use(database.temporary(":memory:"))
            with closing(database.connect_to_read(self.path)) as found:
                found.conn.backup(self.db.conn)
            with self.db.tools.atomic():
                self._projector.project_afresh(self.read())
        else:
            self._use(database.connect_to_read(self.path))

    def _use(self, db: Database) -> None:
        self.db, self._projector = db, Projector(db)

    @contextmanager
    def _naming_disk_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            is_forbidden = isinstance(error, PermissionError) and str(error.filename).endswith(WRITE_LOCK)
            if not (is_forbidden or database.is_disk_fault(error)):
                raise
            raise database.disk_fault(self.path, error) from error

    def _prepare(self) -> None:
        with self._sole_writer():
            self.db.tools.enable_wal()
            with self.transaction():
                if not schema.is_created(self.db):
                    schema.create(self.db)
                if not _is_current(self.db):
                    self.rebuild()

    def close(self) -> None:
        with self._thread_lock:
            if not self._read_only:
                with (
                    suppress(OSError, DiaryBusy),
                    self._sole_writer(),
                ):  # the last connection to close checkpoints
                    self.db.close()
            self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        with self._thread_lock:
            was_writing = self._is_writing
            with nullcontext() if was_writing else exclusively(self.folder / WRITE_LOCK, self.patience):
                self._is_writing = True
                try:
                    yield
                finally:
                    self._is_writing = was_writing

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock: state read inside stays true until the commit. Call no model here."""
        if self._read_only:
            raise RuntimeError("this log was opened read-only")
        with (
            self._naming_disk_faults(),
            self._sole_writer(),
            self.db.tools.atomic() if self.db.conn.in_transaction else self._immediate(),
        ):
            yield

    @contextmanager
    def _immediate(self) -> Iterator[None]:
        # SQLite waits for its own lock only at the start. A write that follows a read would fail at once.
        with self.db.conn:
            self.db.conn.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the log, and block no writer."""
        with self._thread_lock, self.db.tools.atomic():
            yield

    def append(self, new: NewEvent) -> Event[Payload]:
        """Returns the stored event: the earlier one, if its key was already there."""
        if new.payload.on_branch != (new.branch is not None):
            raise ValueError(
                f"{new.payload.type} {'needs a' if new.payload.on_branch else 'takes no'} branch"
            )
        still_working()
        execute = self.db.conn.execute
        with self.transaction():
            if new.key is not None and (earlier := self.find(new.key)):
                return earlier
            for image in new.payload.images():
                if not self.media.path(image).exists():
                    raise ValueError(f"image {image} must be stored before the event that names it")
            last = execute("SELECT position + 1, digest FROM events ORDER BY position DESC LIMIT 1")
            position, previous = last.fetchone() or (1, "")
            if not all(0 < cause < position for cause in new.causes):
                raise ValueError(f"causes {new.causes} are not all earlier events")
            payload, texts = encode(new.payload, self._is_tombstone)
            row = {
                "position": position,
                "type": new.payload.type,
                "version": new.payload.version(),
                "branch": new.branch,
                "key": new.key,
                "occurred_at": stamp(new.occurred_at),
                "recorded_at": stamp(self.clock()),
                "causes": json.dumps(sorted(set(new.causes))),
                "payload": payload,
            }
            self.db.conn.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts.items())
            execute(
                "INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?,?)",
                [*row.values(), chain_digest(previous, row)],
            )
            # Projecting the stored form, as `rebuild` does, is what makes the two agree.
            event = self.decode(row)
            self._projector.apply(event)
            return event

    def remove_deleted_images(self) -> None:
        """The event comes first, so a crash leaves a file too many, which the next call removes."""
        for row in self.query("SELECT id FROM images WHERE deleted AND deleted != ?", LOST):
            self.media.path(row["id"]).unlink(missing_ok=True)
        self.media.clear_leftovers()

    def copy_to(self, folder: Path) -> None:
        """A consistent copy of the database alone, safe beside a writer."""
        with self._thread_lock, closing(sqlite3.connect(folder / self.path.name)) as copy:
            self.db.conn.backup(copy)

    def rebuild(self) -> None:
        """Recomputes every projection, in one transaction."""
        with self.transaction():
            self._projector.project_afresh(self.read())
            self.db.execute("DELETE FROM projection_schema")
            self.db.execute("INSERT INTO projection_schema VALUES (?)", [fingerprint()])

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """Parameters may be datetimes, and lists for `json_each(?)`."""
        with self._thread_lock:
            cursor = self.db.conn.execute(sql, sql_values(parameters))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def tuples(self, sql: str, *parameters: Any) -> list[Any]:
        with self._thread_lock:
            return self.db.conn.execute(sql, sql_values(parameters)).fetchall()

    def one(self, sql: str, *parameters: Any) -> Row | None:
        return next(iter(self.query(sql, *parameters)), None)

    def head(self) -> int:
        """The position of the last event, or 0."""
        return int(self.query("SELECT coalesce(max(position), 0) AS head FROM events")[0]["head"])

    def find(self, key: str) -> Event[Payload] | None:
        row = self.one("SELECT * FROM events WHERE key = ?", key)
        return self.decode(row) if row else None

    def get(self, position: int, payload_type: type[P]) -> Event[P]:
        row = self.one("SELECT * FROM events WHERE position = ?", position)
        event = self.decode(row) if row else None
        if event is None or not isinstance(event.payload, payload_type):
            raise LookupError(f"event {position} is not a {payload_type.__name__}")
        return cast(Event[P], event)

    def is_erased(self, position: int) -> bool:
        """Whether any of an event's text has been replaced by a tombstone."""
        return bool(
            self.one(
                """SELECT 1 FROM events e, json_tree(e.payload) part JOIN texts ON hash = part.value
                   WHERE position = ? AND part.key = '$text' AND body IS NULL""",
                position,
            )
        )

    def rows(self, types: Sequence[str] = (), after: int = 0) -> Iterator[Row]:
        """Stored events in order, a page at a time."""
        of_type = "AND +type IN (SELECT value FROM json_each(?))" if types else ""
        sql = f"SELECT * FROM events WHERE position > ? {of_type} ORDER BY position LIMIT {_PAGE}"
        while page := self.query(sql, after, *([list(types)] if types else [])):
            yield from page
            after = page[-1]["position"]

    def read(self, types: Sequence[str] = (), after: int = 0) -> Iterator[Event[Payload]]:
        return map(self.decode, self.rows(types, after))

    def decode(self, row: Row) -> Event[Payload]:
        return Event(
            position=row["position"],
            payload=decode(row["type"], row["version"], row["payload"], self._filler),
            occurred_at=datetime.fromisoformat(row["occurred_at"]),
            recorded_at=datetime.fromisoformat(row["recorded_at"]),
            key=row["key"],
            branch=row["branch"],
            causes=() if row["causes"] == "[]" else tuple(json.loads(row["causes"])),
        )

    def _is_tombstone(self, digest: str) -> bool:
        sql = "SELECT 1 FROM texts WHERE hash = ? AND body IS NULL"
        return self.db.conn.execute(sql, [digest]).fetchone() is not None

    def _text(self, digest: str) -> str:
        with self._thread_lock:
            found = self.db.conn.execute("SELECT body FROM texts WHERE hash = ?", [digest]).fetchone()
        if found is None:
            raise DamagedDiary(f"Text {digest} is missing from {self.path}. Restore it from a backup.")
        return found[0] or ""  # an erased text reads as empty
