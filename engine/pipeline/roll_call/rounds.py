"""When to count. It goes by the log and the clock alone, so a restart changes nothing."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from engine.config.tables.schedule import SunTime
from engine.context.schedule import nearest_moment_on
from engine.diary import Diary
from events.log import Row

_SOONEST, _LATEST = timedelta(minutes=5), timedelta(hours=2)  # between counts
_BY_DAY = timedelta(hours=4)  # how long a morning's roll call lasts; an evening's lasts until dawn
_SHORTEST, _LONGEST = timedelta(hours=1), timedelta(hours=18)  # for white nights, and polar ones
_CLOCK_SLIP = timedelta(hours=1)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Round:
    """One day's roll call."""

    due: datetime
    ends: datetime
    counts: list[Row]  # so far, oldest first

    def wants_a_count(self, now: datetime) -> bool:
        if now >= self.ends or any(row["outcome"] in ("all", "counted") for row in self.counts):
            return False
        if not self.counts:
            return True
        first, last = (datetime.fromisoformat(self.counts[at]["time"]) for at in (0, -1))
        return now >= last + min(max((last - first) / 2, _SOONEST), _LATEST)


def rolls_due(diary: Diary) -> list[str]:
    now = diary.now()
    return [name for name in diary.settings.roll_calls if latest_round(diary, name, now).wants_a_count(now)]


def latest_round(diary: Diary, name: str, now: datetime) -> Round:
    at, place = diary.settings.roll_calls[name].at, diary.settings.place
    today = now.astimezone(place.zone).date()
    days = [today + _DAY * count for count in (-2, -1, 0, 1)]
    due = max(moment for day in days if (moment := nearest_moment_on(day, at, place)) <= now)
    ends = due + _BY_DAY
    if not (4 <= at.hour < 13 if isinstance(at, time) else at.event in ("dawn", "sunrise")):
        dawns = (
            nearest_moment_on(day, SunTime("dawn") if place.position else time(6), place) for day in days
        )
        morning = next((dawn for dawn in dawns if dawn >= due - _BY_DAY), ends)
        ends = min(max(morning, due + _SHORTEST), due + _LONGEST)
    # A count that is dated later was taken by a wrong clock.
    sql = "SELECT * FROM roll_calls WHERE name = ? AND due = ? AND +time <= ? ORDER BY id"
    return Round(due, ends, diary.log.query(sql, name, due, now + _CLOCK_SLIP))
