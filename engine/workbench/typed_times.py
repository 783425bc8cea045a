"""Days and times as they are typed into Datasette, which are the diary's own unless they say otherwise."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from engine.exchange.importing.dates import read_date
from events.times import Interval

_DAYS_AGO = {"today": 0, "yesterday": 1}


def day_typed(typed: str, zone: ZoneInfo) -> date:
    """A ValueError says why it cannot be read."""
    moment = _moment(typed, zone)
    return (moment.astimezone(zone) if moment.tzinfo else moment).date()


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def spans_typed(typed: str, zone: ZoneInfo) -> list[Interval]:
    """The whole year, month, day, minute or second. There are two in the hour when the clocks go back."""
    if found := re.fullmatch(r"(19\d\d|2\d\d\d)(?:-(0[1-9]|1[0-2]))?", typed.strip()):
        first = date(int(found[1]), int(found[2] or 1), 1)
        following = (first + timedelta(31 if found[2] else 366)).replace(day=1)
        return [Interval(midnight(first, zone), midnight(following, zone))]
    moment = _moment(typed, zone)
    if moment.time() == time() and ":" not in typed:
        return [Interval(midnight(moment.date(), zone), midnight(moment.date() + timedelta(1), zone))]
    if re.search(r":\d\d[.,]\d", typed):
        length = timedelta(microseconds=1)
    else:
        length = timedelta(seconds=1 if moment.second or re.search(r":\d\d:\d\d", typed) else 60)
    starts = {
        moment.replace(tzinfo=moment.tzinfo or zone, fold=moment.fold or fold).astimezone(UTC)
        for fold in (0, 1)
    }
    return [Interval(start, start + length) for start in sorted(starts)]


def _moment(typed: str, zone: ZoneInfo) -> datetime:
    if (ago := _DAYS_AGO.get(typed.strip().lower())) is not None:
        return datetime.combine(datetime.now(zone).date() - timedelta(ago), time())
    return read_date(typed, zone)
