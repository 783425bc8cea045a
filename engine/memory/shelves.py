"""Keeps each shelf of vectors in a file, which a search maps into memory and does not copy.

A file never changes. A changed shelf gets a new one, which counts once the index's transaction names it.
"""

import mmap
import os
import secrets
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.memory.flat import Codes, Flat
from engine.memory.shelf import Ids, Shelf, compared, width_for
from events.errors import DiskFault

# Shelves go by entry number, which is the same on every branch. So no branch changes who is another's neighbour.
ENTRIES_A_SHELF = 128
SCHEMA = """CREATE TABLE shelves (embedder TEXT, number INTEGER, file TEXT, modified INTEGER, checksum INTEGER,
    head_checksum INTEGER, entries INTEGER, neighbours INTEGER, dimensions INTEGER, PRIMARY KEY (embedder, number))"""


class _File(NamedTuple):
    """It holds a head of revisions, sizes and neighbours, then the bits of `alike`, and then the vectors."""

    name: str
    modified: int
    checksum: int
    head_checksum: int
    entries: int
    neighbours: int
    dimensions: int


# The files that were last searched stay mapped, as mapping them afresh would add half to a search.
_mapped: dict[tuple[Path, _File], Shelf] = {}


class Shelves:
    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db, self._folder = db, folder
        self._open: dict[str, dict[int, Shelf]] = {}

    def of(self, embedder: str) -> dict[int, Shelf]:
        """By number. One that is lost or damaged is left out, so that its entries alone are embedded again."""
        global _mapped
        if embedder not in self._open:
            rows = self._db.execute("SELECT * FROM shelves WHERE embedder = ?", [embedder]).fetchall()
            found, mapped = {}, {}
            for _, number, *about in rows:
                file = _File(*about)
                try:
                    self._check(file)
                    key = self._folder, file
                    found[number] = mapped[key] = _mapped.get(key) or self._read(file)
                except (FileNotFoundError, ValueError, TypeError):
                    self._db.execute("DELETE FROM shelves WHERE file = ?", [file.name])
            self._open[embedder], _mapped = found, mapped
        return self._open[embedder]

    def add(self, embedder: str, number: int, vectors: dict[int, Codes], least: float) -> None:
        """Shelves these revisions, and compares them with this shelf and the one on each side."""
        shelves, new = self.of(embedder), Shelf.of(vectors)
        new, changed = compared(new, new, least)[0], {}
        for nearby in sorted(shelves.keys() & {number - 1, number, number + 1}):
            changed[nearby], new = compared(shelves[nearby], new, least)
        changed[number] = changed[number].joined(new) if number in changed else new
        try:
            for nearby, shelf in changed.items():
                self._write(embedder, nearby, shelf)
        except OSError as error:
            raise DiskFault(
                f"Cannot add to the memory index {self._folder}: {error}. Check the disk."
            ) from error

    def remove(self, revisions: Ids) -> None:
        for (embedder,) in self._db.execute("SELECT DISTINCT embedder FROM shelves").fetchall():
            for number, shelf in list(self.of(embedder).items()):
                if np.isin(shelf.neighbours, revisions).any():
                    rest = shelf.without(revisions)
                    self._db.execute(
                        "DELETE FROM shelves WHERE embedder = ? AND number = ?", [embedder, number]
                    )
                    if len(rest.revisions):
                        with suppress(
                            OSError
                        ):  # a full disk loses the shelf, and never keeps what was withdrawn
                            self._write(embedder, number, rest)
        self._open.clear()
        _mapped.clear()

    def sweep(self) -> None:
        """Deletes the files that were replaced, or that a kill left. Call it outside a transaction."""
        named = {name for (name,) in self._db.execute("SELECT file FROM shelves")}
        for name in {path.name for path in self._folder.glob("*.shelf")} - named:
            with suppress(PermissionError):  # Windows keeps a file that is mapped
                (self._folder / name).unlink()

    def _check(self, file: _File) -> None:
        """Summing every vector would take longer than the search, so that is only done if the file was touched."""
        path = self._folder / file.name
        if (modified := path.stat().st_mtime_ns) != file.modified:
            if zlib.crc32(path.read_bytes()) != file.checksum:
                raise ValueError(file.name)
            self._db.execute("UPDATE shelves SET modified = ? WHERE file = ?", [modified, file.name])

    def _read(self, file: _File) -> Shelf:
        with (self._folder / file.name).open("rb", buffering=0) as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        entries, width = file.entries, width_for(file.neighbours)
        head = np.frombuffer(data, np.int64, 2 * entries + file.neighbours).copy()
        sizes, body = head[entries : 2 * entries], np.frombuffer(data, np.uint8, offset=head.nbytes)
        rows = int(sizes.sum())
        alike, vectors = body[: rows * width], Flat(body[rows * width :], file.dimensions)
        if zlib.crc32(head.data) != file.head_checksum or not vectors.holds(rows):
            raise ValueError(file.name)
        return Shelf(head[:entries], sizes, vectors, head[2 * entries :], alike.reshape(rows, width))

    def _write(self, embedder: str, number: int, shelf: Shelf) -> None:
        head = np.concatenate([shelf.revisions, shelf.sizes, shelf.neighbours]).tobytes()
        data = b"".join([head, shelf.alike.data, shelf.vectors.data.data])
        name = f"{number}-{secrets.token_hex(8)}.shelf"
        self._folder.mkdir(exist_ok=True)
        with (self._folder / name).open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        modified = (self._folder / name).stat().st_mtime_ns
        shape = len(shelf.revisions), len(shelf.neighbours), shelf.vectors.dimensions
        file = _File(name, modified, zlib.crc32(data), zlib.crc32(head), *shape)
        self._db.execute("REPLACE INTO shelves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [embedder, number, *file])
        self._open[embedder][number] = shelf
