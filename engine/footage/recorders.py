"""Tells apart the cameras in one recorder's folder. Frigate keeps DAY/HOUR/CAMERA/MINUTE.SECOND.mp4."""

import re
from contextlib import suppress
from pathlib import Path

from events.cameras import camera_key

_FRIGATE = re.compile(r"/20\d\d-[01]\d[-/][0-3]\d/[0-2]\d/([^/]+)/[0-5]\d\.[0-5]\d\.\w+$")
_DAYS = "20[0-9][0-9]-[01][0-9]-[0-3][0-9]"


def camera_in_path(path: Path) -> str | None:
    """None unless it is one of Frigate's recordings."""
    found = _FRIGATE.search(path.absolute().as_posix())
    return camera_key(found[1]) if found else None


def cameras_in_folder(folder: Path) -> list[str]:
    """Those that Frigate has recorded on its last two days, given its recordings folder or the one above."""
    with suppress(OSError):
        days = sorted([*folder.glob(_DAYS), *folder.glob(f"recordings/{_DAYS}")])[-2:]
        return sorted({camera_key(each.name) for day in days for each in day.glob("[0-2][0-9]/*/")})
    return []


def cameras_beside(recording: Path) -> list[str]:
    """Those in the same tree as one of Frigate's recordings: on its own day, or lately."""
    day = recording.absolute().parents[2]
    own = {camera_key(each.name) for each in day.glob("[0-2][0-9]/*/")}
    return sorted(own.union(cameras_in_folder(day.parent)))
