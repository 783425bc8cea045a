"""Tries one part of a set-up. The console does these in a child process, so each imports what it needs."""

import io

from engine.diary import Diary
from events.errors import WatchbookError

_LARGEST = (1280, 1280)


def grab_picture(camera: str, diary: Diary) -> tuple[bytes, int, int]:
    """Not yet masked, and never stored."""
    from PIL import Image

    from engine.pipeline.live.sources import live_cameras

    table = diary.settings.table_of(camera)
    if not (live := next((each for each in live_cameras(diary).values() if each.table == table), None)):
        raise WatchbookError("This camera has no address.")
    picture = Image.open(io.BytesIO(live.open(diary).grab().jpeg)).convert("RGB")
    picture.thumbnail(_LARGEST)
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue(), *picture.size


def try_parts(parts: tuple[str, ...], diary: Diary) -> list[str]:
    """As `doctor` does. It stops at the first that fails."""
    from engine.owner.care.doctor import examine

    details = []
    for found in examine(diary, *parts):
        if found.state != "ok":
            raise WatchbookError(found.detail)
        details.append(found.detail)
    return details


def month_ahead(diary: Diary) -> dict[str, object]:
    from engine.pipeline.forecast import forecast

    month = forecast(diary, diary.settings)
    return {
        "likely": month.likely.amount,
        "busiest": month.busiest.amount,
        "entries": month.entries,
        "is_capped": bool(month.cap),
        "watch": month.watch_share,
        "notes": [month.likely.basis, *month.allowances],
    }
