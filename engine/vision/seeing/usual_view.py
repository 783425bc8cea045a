"""Which of the diary's frames show what the camera usually sees."""

from collections import Counter
from datetime import datetime, timedelta

from events.frames import Frames
from events.log import Log, Row
from events.payloads.footage import SPARE

_NEAR = timedelta(hours=3)  # in much the same light
_FAR = timedelta(days=7)  # long enough for every hen to have moved
_EACH = 8
_MOST_READ = 3000


def usual_frames(log: Log, camera: str, moment: datetime) -> list[Row]:
    """Some from around that time and some from around that week. The choice changes slowly, so it caches well."""
    stored = Frames(log).of(camera).well_dated().stored()
    rows = [
        *stored.between(moment - _FAR, moment).rows(
            "id, time, image, role", newest_first=True, limit=_MOST_READ
        ),
        *stored.between(moment, moment + _FAR).rows("id, time, image, role", limit=_MOST_READ),
    ]
    rows = [row for row in rows if row["role"] != SPARE]
    near = [row for row in rows if abs(datetime.fromisoformat(row["time"]) - moment) <= _NEAR]
    chosen = _spread(near, _EACH)
    return chosen + _spread([row for row in rows if row not in chosen], 2 * _EACH - len(chosen))


def _spread(rows: list[Row], count: int) -> list[Row]:
    """Frames with no mover first, and one from each hour before two from any. An image's hash is its lot."""
    taken: Counter[str] = Counter()
    ranked = []
    for row in sorted(
        {row["image"]: row for row in rows}.values(), key=lambda row: (row["role"] == "peak", row["image"])
    ):
        hour = row["time"][:13]
        ranked.append(((row["role"] == "peak", taken[hour], row["image"]), row))
        taken[hour] += 1
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])[:count]]
