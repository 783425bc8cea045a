"""The search cache: every revision's passages and vectors, on all branches, kept up from the log."""

import json
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from engine.memory import shelves
from engine.memory.flat import Codes
from engine.memory.passages import PER_ENTRY, Passage, passages_of
from engine.memory.shelf import Ids
from engine.memory.terms import TOKENIZER, spaced, unspaced
from events.errors import WatchbookError
from events.log import Log
from events.payloads.detections import LessonsWithdrawn, LessonTaught
from events.payloads.entries import EntryImported, EntryWritten
from events.payloads.owner import DescriptionCorrected, EntryWithdrawn, FrameWithdrawn
from events.payloads.seeing import DescriptionAmended
from events.resighting import revisions_sighted_anew

T = TypeVar("T")

# Raise this when passages or vectors are stored differently, so that old caches are rebuilt.
_FORMAT = 4
_VECTORS = "memory-vectors"
_WORTH_KEEPING = 200  # matches
_SCHEMA = [
    "CREATE TABLE mark (position INTEGER, digest TEXT)",
    "INSERT INTO mark VALUES (0, '')",
    f"""CREATE VIRTUAL TABLE passages USING fts5(affirmed, denied, subjects,
        shown UNINDEXED, seen UNINDEXED, kind UNINDEXED, tokenize="{TOKENIZER}", columnsize=0)""",
    "CREATE TABLE revisions (id INTEGER PRIMARY KEY, number INTEGER)",
    shelves.SCHEMA,
    "CREATE TABLE matches (expression TEXT PRIMARY KEY, ids BLOB)",
    f"PRAGMA user_version = {_FORMAT}",
]
_OF_FRAMES = (DescriptionAmended, DescriptionCorrected, FrameWithdrawn)
_CHANGES = [kind.type for kind in (EntryWritten, EntryImported, EntryWithdrawn, *_OF_FRAMES)]
_REMOVALS = [kind.type for kind in (EntryWithdrawn, LessonTaught, LessonsWithdrawn, *_OF_FRAMES)]


class StaleIndex(Exception):
    """The cache is of another format or log, or does not hold together."""


class Index:
    """An open cache. `with_index` gives one that is level with the log."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self.shelves = shelves.Shelves(db, folder / _VECTORS)

    def matching(self, expression: str) -> NDArray[np.int64]:
        """The ids of the passages that meet an FTS5 expression, ascending.

        A camera's commonest words are in nearly every query and entry, so their matches are kept.
        """
        kept = self._db.execute("SELECT ids FROM matches WHERE expression = ?", [expression]).fetchone()
        if kept and len(kept[0]) % 8:
            raise StaleIndex
        known = np.frombuffer(kept[0] if kept else b"", np.int64)
        newer = self._db.execute(
            "SELECT rowid FROM passages WHERE passages MATCH ? AND rowid > ? ORDER BY rowid",
            [expression, int(known[-1]) if len(known) else -1],
        )
        ids = np.concatenate([known, np.fromiter((id for (id,) in newer), np.int64)])
        if len(ids) >= len(known) + _WORTH_KEEPING:
            self._db.execute("REPLACE INTO matches VALUES (?, ?)", [expression, ids.tobytes()])
        return ids

    def passages(self, revision: int) -> list[Passage]:
        rows = self._db.execute(
            """SELECT rowid, coalesce(shown, affirmed), seen, affirmed, denied, kind, subjects FROM passages
               WHERE rowid BETWEEN ? AND ? ORDER BY rowid""",
            _ids(revision),
        )
        return [
            Passage(id, unspaced(text), bool(seen), *map(unspaced, rest)) for id, text, seen, *rest in rows
        ]

    def seen_among(self, passages: list[int]) -> set[int]:
        rows = self._db.execute(
            "SELECT p.rowid FROM json_each(?) j CROSS JOIN passages p ON p.rowid = j.value WHERE seen",
            [json.dumps(passages)],
        )
        return {id for (id,) in rows}

    def unembedded(self, embedder: str, revisions: Ids | None = None) -> list[int]:
        """Of these revisions, or of all, a shelf at a time."""
        if revisions is None:
            revisions = np.fromiter((id for (id,) in self._db.execute("SELECT id FROM revisions")), np.int64)
        shelved = [shelf.revisions for shelf in self.shelves.of(embedder).values()]
        missing = revisions[~np.isin(revisions, np.concatenate([revisions[:0], *shelved]))]
        rows = self._db.execute(
            "SELECT id FROM revisions WHERE id IN (SELECT value FROM json_each(?)) ORDER BY number, id",
            [json.dumps(missing.tolist())],
        )
        return [id for (id,) in rows]

    def put_vectors(self, embedder: str, made: list[tuple[list[Passage], Codes]], least_alike: float) -> None:
        revisions = [passages[0].id // PER_ENTRY for passages, _ in made]
        wanted = self.unembedded(embedder, np.array(revisions, np.int64))
        by_shelf: dict[int, dict[int, Codes]] = defaultdict(dict)
        for revision, (passages, codes) in zip(revisions, made, strict=True):
            # Meanwhile, another process may have embedded the entry, or the owner corrected it.
            if revision in wanted and self.passages(revision) == passages:
                (number,) = self._db.execute(
                    "SELECT number FROM revisions WHERE id = ?", [revision]
                ).fetchone()
                by_shelf[number // shelves.ENTRIES_A_SHELF][revision] = codes
        for number, vectors in by_shelf.items():
            self.shelves.add(embedder, number, vectors, least_alike)

    def catch_up(self, log: Log) -> None:
        (format,) = self._db.execute("PRAGMA user_version").fetchone()
        if format == 0:
            for statement in _SCHEMA:
                self._db.execute(statement)
        elif format != _FORMAT:
            raise StaleIndex
        mark = self._db.execute("SELECT position, digest FROM mark").fetchone()
        if mark is None or mark[1] != _digest(log, mark[0]):
            raise StaleIndex
        head = log.head()
        if head == mark[0]:
            return
        changed = _changed(log, mark[0]).union(revisions_sighted_anew(log, mark[0]) if mark[0] else ())
        removed = [revision for revision in sorted(changed) if self._replace(log, revision)]
        if removed:
            self._db.execute("DELETE FROM matches")
            self.shelves.remove(np.array(removed, np.int64))
        if removed and any(log.rows(_REMOVALS, mark[0])):
            # FTS5 only marks a row's words as deleted, until its segments are merged. That reads them all.
            self._db.execute("INSERT INTO passages (passages) VALUES ('optimize')")
        self._db.execute("UPDATE mark SET position = ?, digest = ?", [head, _digest(log, head)])

    def _replace(self, log: Log, revision: int) -> bool:
        """Returns whether any text was removed."""
        old, passages = self.passages(revision), passages_of(log, revision)
        if old == passages:
            return False
        self._db.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", _ids(revision))
        self._db.execute("DELETE FROM revisions WHERE id = ?", [revision])
        if passages:
            (row,) = log.query("SELECT id FROM entries WHERE position = ?", revision)
            self._db.execute("INSERT INTO revisions VALUES (?, ?)", [revision, row["id"]])
            self._db.executemany(
                """INSERT INTO passages (rowid, shown, affirmed, denied, subjects, seen, kind)
                   VALUES (?1, nullif(?2, ?3), ?3, ?4, ?5, ?6, ?7)""",
                [
                    (p.id, *map(spaced, (p.text, p.affirmed, p.denied)), p.subjects, p.seen, p.kind)
                    for p in passages
                ],
            )
        return bool(old)


def with_index(folder: Path, log: Log, work: Callable[[Index], T], *, afresh: bool = False) -> T:
    """Runs `work` alone on the cache in `folder`, rebuilding it first if need be. Call no model in it."""
    folder.mkdir(exist_ok=True)
    path = folder / "memory.db"
    with FileLock(folder / "memory.lock"):
        if not afresh:
            try:
                return _run(path, log, work)
            except (StaleIndex, sqlite3.DatabaseError, UnicodeDecodeError):
                pass
        path.unlink(missing_ok=True)
        path.with_name("memory.db-journal").unlink(missing_ok=True)
        shutil.rmtree(folder / _VECTORS, ignore_errors=True)
        try:
            return _run(path, log, work)
        except sqlite3.DatabaseError as error:
            raise WatchbookError(f"Cannot build the memory index {path}: {error}. Check the disk.") from error


def _run(path: Path, log: Log, work: Callable[[Index], T]) -> T:
    # No WAL, and zeroed free pages: withdrawn text must not linger in any file.
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = ON")
        index = Index(db, path.parent)
        with db:
            db.execute("BEGIN")
            index.catch_up(log)
        try:
            with db:
                db.execute("BEGIN")
                return work(index)
        finally:
            index.shelves.sweep()


def _ids(revision: int) -> tuple[int, int]:
    return revision * PER_ENTRY, (revision + 1) * PER_ENTRY - 1


def _digest(log: Log, position: int) -> str:
    row = log.one("SELECT digest FROM events WHERE position = ?", position)
    return str(row["digest"]) if row else ""


def _changed(log: Log, after: int) -> set[int]:
    """The revisions that events after this position wrote, corrected or withdrew."""
    revisions: set[int] = set()
    for event in log.read(_CHANGES, after):
        match event.payload:
            case EntryWithdrawn() as withdrawal:
                revisions.update(withdrawal.revisions)
            case DescriptionAmended() | DescriptionCorrected() | FrameWithdrawn() as change:
                rows = log.query(
                    """SELECT position FROM entries WHERE id IN (
                           SELECT entry FROM told WHERE id IN (SELECT value FROM json_each(?)))""",
                    [change.frame] if isinstance(change, DescriptionAmended) else change.frames,
                )
                revisions.update(row["position"] for row in rows)
            case _:
                revisions.add(event.position)
    return revisions
