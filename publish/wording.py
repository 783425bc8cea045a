"""Dates, money and weather as readers see them. Each public method is a filter in the templates."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache

from babel import Locale
from babel.dates import format_date, format_skeleton, format_time
from babel.numbers import format_currency

from publish.masthead import Masthead
from publish.passers import PARTS_OF_THE_DAY, Coarse, start_of_hour, start_of_part
from publish.records import WeatherLine


class Wording:
    def __init__(self, masthead: Masthead) -> None:
        self.locale = Locale.parse(masthead.language.replace("-", "_"))
        self._masthead = masthead

    def day(self, when: date | datetime | str, style: str = "full") -> str:
        """`style` is full, long, medium, or a CLDR skeleton such as MMMd."""
        return _day(when if type(when) is date else self._local(when).date(), style, self.locale)

    def clock(self, when: datetime | str) -> str:
        if isinstance(when, Coarse):
            return PARTS_OF_THE_DAY[self._local(start_of_part(when, self._masthead.zone)).hour]
        local = self._local(when)
        return self.hour(local.hour, local.minute)

    def hour(self, hour: int, minute: int = 0) -> str:
        return _clock(hour % 24, minute, self.locale)

    def iso(self, when: datetime | str) -> str:
        when = start_of_hour(when, self._masthead.zone) if isinstance(when, Coarse) else when
        return self._local(when).isoformat(timespec="seconds")

    def money(self, amount: Decimal, currency: str) -> str:
        return format_currency(amount, currency, locale=self.locale)

    def weather(self, weather: WeatherLine) -> str:
        degrees = ""
        if (celsius := weather.celsius) is not None:
            degrees = f"{round(celsius * 1.8 + 32)}°F" if self._masthead.fahrenheit else f"{round(celsius)}°C"
        return ", ".join(filter(None, [weather.summary, degrees]))

    def _local(self, when: date | str) -> datetime:
        moment = when if isinstance(when, datetime) else datetime.fromisoformat(str(when))
        return moment.astimezone(self._masthead.zone)


def brief(text: str, limit: int = 160) -> str:
    """On one line, and cut at a word."""
    line = " ".join(text[: limit * 2].split())
    if len(line) <= limit:
        return line
    return re.sub(r"[\s,;:.]*(?:\s\S{0,30})?$", "", line[:limit], count=1) + "…"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


@lru_cache(maxsize=1024)
def _day(day: date, style: str, locale: Locale) -> str:
    if style in ("full", "long", "medium"):
        return format_date(day, style, locale)
    return format_skeleton(style, datetime(day.year, day.month, day.day), locale=locale)  # noqa: DTZ001


@lru_cache(maxsize=1440)
def _clock(hour: int, minute: int, locale: Locale) -> str:
    return format_time(time(hour, minute), "short", locale=locale)
