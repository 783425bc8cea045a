"""Says what to do about a failure of the machine, which any command may meet."""

import errno
import sqlite3

_MAKE_ROOM = "Make room on the disk, then run this again."
_CHECK_PATH = "Check the path, and that its card or drive is plugged in."
_CHECK_OWNER = "Run this as the user who owns it, or change its permissions."
_CHECK_DISK = "Check that the disk has room and can be written to, then run this again."
_VERIFY = "Run `watchbook verify`. If that finds nothing, delete the diary's cache/."
_FOR_ERRNO = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EACCES: _CHECK_OWNER,
    errno.EPERM: _CHECK_OWNER,
    errno.EROFS: "Use a folder that can be written to. A Pi's card that has turned read-only may be failing.",
    errno.ENOENT: _CHECK_PATH,
    errno.ENOTDIR: _CHECK_PATH,
    errno.EISDIR: "Name a file, not a folder.",
    errno.EEXIST: "Move it away, or choose another name.",
    errno.EADDRINUSE: "Give another --port.",
    errno.EIO: "The card or disk may be failing. Check it, then run `watchbook verify`.",
}
_FOR_SQLITE = {
    sqlite3.SQLITE_BUSY: "Close any other program that has it open for writing, then run this again.",
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: _CHECK_DISK,
    sqlite3.SQLITE_READONLY: f"{_CHECK_OWNER} If you do own it, its disk may be read-only.",
    sqlite3.SQLITE_CANTOPEN: f"{_CHECK_OWNER} If you do own it, its disk may be full or read-only.",
}


def explain_failure(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "This computer ran out of memory. Close other programs, or use fewer --workers or a smaller model."
    if isinstance(error, sqlite3.DatabaseError):
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        advice = _FOR_SQLITE.get(kind, _VERIFY)
        return f"The diary's database failed: {error}. {advice}"
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        advice = _FOR_ERRNO.get(error.errno or 0, "Finished work is kept, so mend that and run this again.")
        return f"{error.strerror}{where}. {advice}"
    return str(error)
