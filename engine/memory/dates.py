"""Finds the stretch of days that an English question asks about."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from events.folding import fold

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "a two three four five six seven eight nine ten".split()  # noqa: SIM905
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = f"(?P<month>{'|'.join([*_MONTHS, 'sept', *(name[:3] for name in _MONTHS)])})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SPAN = rf"(?P<count>\d{{1,4}}|{'|'.join(_NUMBERS)}) (?P<unit>day|week|month|year)s?"
_BOUND = r"(?:(?P<bound>before|after|since|until) )?"
# "May" and "march" are verbs too, so a month or weekday alone needs one of these before it.
_LEAD = "(?:(?<=before )|(?<=after )|(?<=since )|(?<=until )|(?P<lead>in|during|on|last|this) )"

Days = tuple[date, date]
Parts = dict[str, str]


@dataclass(frozen=True)
class Period:
    first: date | None
    last: date | None
    rest: str  # the question without its dates


def period_in(question: str, today: date) -> Period | None:
    text = " ".join(fold(question).split())
    for pattern, read in _PATTERNS:
        if found := re.search(rf"\b{_BOUND}(?:{pattern})\b", text, re.IGNORECASE | re.ASCII):
            parts = {name: part.lower() for name, part in found.groupdict("").items()}
            try:
                first, last = read(parts, today)
                bounds = {
                    "before": (None, first - timedelta(1)),
                    "until": (None, last),
                    "after": (last + timedelta(1), None),
                    "since": (first, None),
                }
            except (ValueError, OverflowError):
                return None  # no such day
            rest = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())
            period = Period(*bounds.get(parts["bound"], (first, last)), rest)
            return _joined(period, period_in(rest, today))
    return None


def moments(first: date | None, last: date | None, zone: ZoneInfo) -> tuple[datetime | None, datetime | None]:
    """When the first day begins and the last one ends."""
    return (
        datetime.combine(first, time.min, zone) if first else None,
        datetime.combine(last + timedelta(1), time.min, zone) if last else None,
    )


def _joined(one: Period, other: Period | None) -> Period:
    """Two dates are the ends of a range: "between 3 May and 9 June", "after May and before July"."""
    if other is None:
        return one
    firsts = [period.first for period in (one, other) if period.first]
    lasts = [period.last for period in (one, other) if period.last]
    return Period(min(firsts, default=None), max(lasts, default=None), other.rest)


def _calendar(parts: Parts, today: date) -> Days:
    """With no year, it is the latest such day or month that has begun."""
    name = parts["month"]
    month = int(name) if name.isdigit() else [month[:3] for month in _MONTHS].index(name[:3]) + 1
    day = int(parts.get("day", 1))
    last_year = (month, day) > (today.month, today.day) or (
        month == today.month and parts.get("lead") == "last"
    )
    first = date(int(parts.get("year") or today.year - last_year), month, day)
    return (first, first) if "day" in parts else _month_of(first)


def _month_of(day: date) -> Days:
    first = day.replace(day=1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def _year(year: int) -> Days:
    return date(year, 1, 1), date(year, 12, 31)


def _this_or_last(parts: Parts, today: date) -> Days:
    back = parts["which"] == "last"
    if parts["unit"] == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(6)
    if parts["unit"] == "month":
        return _month_of(today - timedelta(today.day * back))
    return _year(today.year - back)


def _length(parts: Parts) -> timedelta:
    count = parts["count"] or "a"
    return timedelta(_DAYS_IN[parts["unit"]] * (int(count) if count.isdigit() else _NUMBERS.index(count) + 1))


def _ago(parts: Parts, today: date) -> Days:
    day, slack = today - _length(parts), timedelta(_DAYS_IN[parts["unit"]] // 2)
    return day - slack, day + slack


def _weekday(parts: Parts, today: date) -> Days:
    back = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7
    day = today - timedelta(back or 7 * (parts["lead"] == "last"))
    return day, day


_PATTERNS: list[tuple[str, Callable[[Parts, date], Days]]] = [
    (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar),
    (rf"(?:the )?{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _calendar),
    (rf"{_MONTH}\.? (?:the )?{_DAY}(?:,? {_YEAR})?", _calendar),
    (rf"(?:in )?{_MONTH},? {_YEAR}", _calendar),
    (rf"{_LEAD}{_MONTH}", _calendar),
    (rf"{_LEAD}{_YEAR}", lambda parts, today: _year(int(parts["year"]))),
    (rf"{_SPAN} ago", _ago),
    (rf"(?:last|past) {_SPAN}", lambda parts, today: (today - _length(parts), today)),
    (
        "(?:the last|past) (?P<count>)(?P<unit>day|week|month|year)",
        lambda parts, today: (today - _length(parts), today),
    ),
    ("(?P<which>this|last) (?P<unit>week|month|year)", _this_or_last),
    (f"{_LEAD}(?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
    ("(?:the )?day before yesterday", lambda parts, today: (today - timedelta(2), today - timedelta(2))),
    ("yesterday", lambda parts, today: (today - timedelta(1), today - timedelta(1))),
    ("last night", lambda parts, today: (today - timedelta(1), today)),
    ("today|tonight|this (?:morning|afternoon|evening)", lambda parts, today: (today, today)),
]
