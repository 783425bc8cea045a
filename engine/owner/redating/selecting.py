"""Which of the diary's footage the owner means."""

from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from pathlib import Path

from engine.diary import Diary
from engine.footage.finding import find_footage, fingerprint, shown
from events.errors import WatchbookError
from events.frames import Frames
from events.log import Log, Row
from events.times import stamp

_COLUMNS = """id, camera, id IN (SELECT id FROM misdated_rows) AS is_misdated,
    (SELECT asked FROM redated r WHERE r.id = f.id) AS asked"""
_FOOTAGE = f"SELECT {_COLUMNS}, started_at, fingerprint, path FROM footage f"


def select_footage(
    diary: Diary, paths: Sequence[Path], first: datetime, last: datetime, camera: str | None = None
) -> list[Row]:
    """Earliest first. Files count by when they start. A frame that came from no file is its own footage."""
    rows = diary.log.query(f"{_FOOTAGE} WHERE started_at BETWEEN ? AND ?", first, last)
    frames = Frames.ever(diary.log).since(first).up_to(last).rows(f"{_COLUMNS}, time AS started_at, footage")
    rows += [frame for frame in frames if frame["footage"] is None]
    rows = sorted(
        (row for row in rows if camera in (None, row["camera"])), key=itemgetter("started_at", "id")
    )
    if paths:
        known = diary.log.query(_FOOTAGE)
        named = {row["id"] for path in paths for row in _named_by(diary, path, known)}
        return [row for row in rows if row["id"] in named]
    if any(row["is_misdated"] for row in rows):  # the true days may have come round since the leap
        return [row for row in rows if row["is_misdated"] or row["started_at"] > stamp(diary.now())]
    return rows


def frames_from(log: Log, footage: list[int]) -> Frames:
    """Withdrawn ones too."""
    frames = Frames.ever(log)
    return frames.numbered([*footage, *frames.from_footage(footage).ids()])


def _named_by(diary: Diary, path: Path, known: list[Row]) -> list[Row]:
    """By content if it is there, as one folder may have held many cards. Else by the path that it had."""
    if path.exists():
        prints = set(map(fingerprint, find_footage([path], diary.report.warn)))
        found = [row for row in known if row["fingerprint"] in prints]
    else:
        found = [row for row in known if Path(row["path"] or "").is_relative_to(shown(path.absolute()))]
    if not found:
        raise WatchbookError(
            f"The diary has no footage from {shown(path)}. Check the name. "
            "New footage takes its time from `watchbook replay --start`."
        )
    return found
