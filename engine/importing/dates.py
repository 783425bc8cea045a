"""A date as a person or a program wrote it."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

_ADVICE = "Write it as 2025-06-14 or 2025-06-14T15:30"
_MAX_CHARACTERS = 80


def read_date(typed: str, zone: ZoneInfo) -> datetime:
    """Naive if no offset was written. A ValueError says why it cannot be read for certain."""
    typed = " ".join(typed.split())
    if re.fullmatch(r"[0-9]{10}(\.[0-9]+)?", typed):
        return datetime.fromtimestamp(float(typed), UTC)
    try:
        moment = datetime.fromisoformat(typed.upper())
    except ValueError:
        moment = _spelled_out(typed, zone)
    if not 1900 <= moment.year <= 2999:
        raise ValueError(f"the date {typed!r} is outside the years 1900 to 2999")
    return moment


def _spelled_out(typed: str, zone: ZoneInfo) -> datetime:
    if len(typed) > _MAX_CHARACTERS or not re.search(r"(?<![\d+])[12]\d{3}", typed):
        raise ValueError(f"{typed[:_MAX_CHARACTERS]!r} is not a date with a four-digit year. {_ADVICE}")
    names: set[str] = set()

    def offset_only(name: str | None, seconds: int | None) -> tzinfo | None:
        if name and seconds is None:
            names.add(name)
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    # dateutil reads GMT+2 as POSIX does, two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", typed.upper())
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # A part that was left out differs with the default, and day and month differ with the order.
        readings = {
            parser.parse(text, default=default, dayfirst=day_first and not year_first, tzinfos=offset_only)
            for default, day_first in [(datetime(2000, 1, 1), False), (datetime(2004, 3, 3), True)]  # noqa: DTZ001
        }
    except (ValueError, ArithmeticError):
        raise ValueError(f"{typed!r} is not a date. {_ADVICE}") from None
    if len(readings) > 1:
        raise ValueError(f"the date {typed!r} could mean more than one day. {_ADVICE}")
    (moment,) = readings
    return _in_named_zone(moment, names.pop(), zone) if names else moment


def _in_named_zone(moment: datetime, name: str, zone: ZoneInfo) -> datetime:
    """An abbreviation means several things around the world, so only the diary's own are trusted."""
    for fold in (0, 1):
        if (local := moment.replace(tzinfo=zone, fold=fold)).tzname() == name:
            return local
    raise ValueError(f"the zone {name} is not the diary's on that date. Give an offset, as in 15:30-06:00")
