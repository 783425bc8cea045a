"""The names of recorded clips: hidden while they are written, then their start in UTC."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

_NAME = r"\d{8}T\d{6}\.\d{3}Z\.(?:mkv|ts)"
_MATROSKA_CLUSTER = bytes.fromhex("1f43b675")
_TS_TABLES = 3 * 188  # What a transport stream holds before its first frame.


def hidden_path(folder: Path, start: float, suffix: str) -> Path:
    return _unused(folder, datetime.fromtimestamp(start, UTC), ".", suffix)


def finish(hidden: Path, start: float | None = None) -> None:
    """Shows a clip, unless it holds no frame. `start` corrects the time in its hidden name."""
    with hidden.open("r+b") as file:
        head = file.read(64 * 1024)
        with suppress(OSError):  # On a full disk, what was written is still worth having.
            os.fsync(file.fileno())
    if not (_MATROSKA_CLUSTER in head if hidden.suffix == ".mkv" else len(head) > _TS_TABLES):
        hidden.unlink()
        return
    moment = datetime.fromisoformat(hidden.stem[1:]) if start is None else datetime.fromtimestamp(start, UTC)
    hidden.rename(_unused(hidden.parent, moment, "", hidden.suffix))


def recover(folder: Path) -> None:
    """Shows what a killed reader left. Both containers play up to where they stop."""
    for hidden in _matching(folder, rf"\.{_NAME}"):
        with suppress(OSError, ValueError):
            finish(hidden)


def finished_clips(folder: Path) -> list[Path]:
    return _matching(folder, _NAME)


def _matching(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if re.fullmatch(pattern, path.name))
    except OSError:  # The recorder reports a folder that it cannot use.
        return []


def _unused(folder: Path, moment: datetime, prefix: str, suffix: str) -> Path:
    while (
        path := folder / f"{prefix}{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z{suffix}"
    ).exists():
        moment += timedelta(milliseconds=1)
    return path
