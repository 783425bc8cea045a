"""Opens diary.db even on a full or read-only disk, and tells such a disk from a damaged file."""

import errno
import os
import shutil
import sqlite3
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from events.errors import DiskFault

if TYPE_CHECKING:
    import sqlite_utils

FILE_NAME = "diary.db"
SIDE_FILES = (f"{FILE_NAME}-wal", f"{FILE_NAME}-shm")
HOW_TO_RESTORE = "`watchbook restore` a backup into a new folder."
HOW_TO_RECOVER = f"`watchbook rebuild` mends it if its events are whole. If they are not, {HOW_TO_RESTORE}"

_DISK_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_PASSING_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_NEARLY_FULL = 1_000_000  # bytes


class Database:
    """A connection. sqlite-utils imports numpy, so it is loaded only when one of its tools is used."""

    def __init__(self, conn: sqlite3.Connection) -> None:
        self.conn, self.execute, self.close = conn, conn.execute, conn.close
        conn.execute("PRAGMA recursive_triggers = ON")

    @cached_property
    def tools(self) -> "sqlite_utils.Database":
        import sqlite_utils

        return sqlite_utils.Database(self.conn, execute_plugins=False, recursive_triggers=False)


def connect(path: Path, options: str) -> Database:
    connection = sqlite3.connect(
        f"{path.as_uri()}?{options}", uri=True, timeout=60, isolation_level=None, check_same_thread=False
    )
    return Database(connection)


def temporary(name: str = "") -> Database:
    """With no name it is on disk, so memory stays flat."""
    return Database(sqlite3.connect(name, isolation_level=None, check_same_thread=False))


def connect_to_read(path: Path) -> Database:
    """A reader usually writes an index beside the file. Each later way asks less of the disk."""
    wal = path.with_name(f"{path.name}-wal")
    # `immutable` would pass over the newest events, if they are still in the write-ahead log.
    unlocked = "vfs=unix-none" if wal.exists() and wal.stat().st_size else "immutable=1"
    try:
        return _tried(path, "mode=ro")
    except sqlite3.DatabaseError as error:
        if not is_disk_fault(error):
            raise
        for way in ("readonly_shm=1", unlocked):
            try:
                return _tried(path, f"mode=ro&{way}")
            except sqlite3.DatabaseError as later:
                if is_damage(later) and "no such vfs" not in str(later):
                    raise
        raise


def _tried(path: Path, options: str) -> Database:
    db = connect(path, options)
    try:
        if "unix-none" in options:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the index in memory
        db.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except BaseException:
        db.close()
        raise
    return db


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_disk_fault(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (*_NO_ROOM, errno.EROFS)
    return _code(error) in _DISK_CODES


def is_damage(error: BaseException) -> bool:
    if isinstance(error, UnicodeDecodeError):  # SQLite quotes the damaged bytes in its message
        return True
    return isinstance(error, sqlite3.DatabaseError) and _code(error) not in _DISK_CODES + _PASSING_CODES


def is_corruption(error: BaseException) -> bool:
    return _code(error) == sqlite3.SQLITE_CORRUPT


def disk_fault(path: Path, error: BaseException) -> DiskFault:
    """SQLite's own words for these are much alike, so the disk itself is asked."""
    folder = path.parent
    if not folder.is_dir():
        return DiskFault(f"{folder} is not there. Check that its card or drive is plugged in.")
    disk = os.statvfs(folder) if hasattr(os, "statvfs") else None
    if disk and disk.f_flag & os.ST_RDONLY:
        cause = "its disk is read-only, as a failing card often becomes"
        advice = "Run `watchbook backup` to another disk, then check this one."
    elif (
        shutil.disk_usage(folder).free < _NEARLY_FULL
        or (disk and disk.f_files and not disk.f_favail)
        or getattr(error, "errno", 0) in _NO_ROOM
    ):
        cause, advice = "its disk is full", "Make room on the disk."
    elif not all(os.access(each, os.R_OK | os.W_OK) for each in (folder, *folder.glob(f"{path.name}*"))):
        cause, advice = "this user may not", "Run this as the user who owns it, or change its permissions."
    else:
        cause, advice = str(error), "Check the disk, then run this again."
    return DiskFault(f"Cannot write to {path}: {cause}. Nothing that was recorded is lost. {advice}")
