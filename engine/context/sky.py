"""Dawn, sunrise, sunset and dusk, found by following astral's height of the sun.

Its own `sunrise` and the like go by date, and lose an event where that crosses midnight, locally or in UTC
(a sunrise each spring in Delhi), and at the edges of polar day and night.

The horizon is taken as level. astral treats a latitude beyond 89.8° as 89.8°, so at a pole the year's sunrise
and sunset can be out by a day.
"""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from astral import Depression, Observer
from astral.sun import elevation, noon

from engine.config.tables.context import PlaceSettings
from engine.context.facts import Sun

HORIZON = -0.833  # degrees: refraction, and the sun's own radius
CIVIL_TWILIGHT = -Depression.CIVIL.value
LOW_SUN = 3
_SEARCH_STEP = timedelta(minutes=5)
_SEARCH_STEPS = 25 * 12  # each way; the longest local day has 25 hours


def _height(observer: Observer, moment: datetime) -> float:
    return elevation(observer, moment, with_refraction=False)


def is_daylight(moment: datetime, place: PlaceSettings) -> bool:
    """From sunrise to sunset. With no coordinates, from 6:00 to 20:00."""
    if place.position is None:
        return 6 <= moment.astimezone(place.zone).hour < 20
    return _height(Observer(*place.position), moment) > HORIZON


def light_at(moment: datetime, place: PlaceSettings) -> Literal["day", "night", ""]:
    """Empty in twilight, or if there is no telling."""
    if place.position is None:
        hour = moment.astimezone(place.zone).hour
        return "day" if 9 <= hour < 16 else "night" if hour >= 23 or hour < 3 else ""
    height = _height(Observer(*place.position), moment)
    return "day" if height > HORIZON else "night" if height < CIVIL_TWILIGHT else ""


@lru_cache(maxsize=256)
def sun_event(event: str, day: date, position: tuple[float, float], zone: ZoneInfo) -> tuple[datetime, bool]:
    """In UTC, with whether it happens. If not, it is when the sun comes nearest, at its highest or lowest.

    It belongs to that day's noon, so a northern sunset may fall after midnight.
    """
    observer, midday = Observer(*position), datetime.combine(day, time(12), zone)
    noons = [noon(observer, day + timedelta(days=days)) for days in range(-2, 3)]
    at = min(range(1, 4), key=lambda index: abs(noons[index] - midday))
    is_morning = event in ("dawn", "sunrise")
    level = CIVIL_TWILIGHT if event in ("dawn", "dusk") else HORIZON
    high = noons[at]
    low = high + (noons[at - 1 if is_morning else at + 1] - high) / 2
    if _height(observer, high) <= level:
        return high, False
    if _height(observer, low) > level:
        return low.replace(microsecond=0), False
    while abs(high - low) > timedelta(seconds=1):
        middle = low + (high - low) / 2
        low, high = (low, middle) if _height(observer, middle) > level else (middle, high)
    # To the minute on the lighter side, so that `daylight_only` keeps a cycle at sunrise or sunset.
    return high.replace(second=0, microsecond=0) + timedelta(minutes=is_morning), True


def sun_at(local: datetime, latitude: float, longitude: float) -> Sun:
    observer, now = Observer(latitude, longitude), local.astimezone(UTC)  # where no clocks change
    times = [now + step * _SEARCH_STEP for step in range(-_SEARCH_STEPS, _SEARCH_STEPS + 1)]
    heights = [_height(observer, moment) for moment in times]
    height = heights[_SEARCH_STEPS]
    rises_and_sets = _crossings(times, heights, HORIZON)
    since, until = _last_and_next(rises_and_sets, local)
    twilights = _last_and_next(_crossings(times, heights, CIVIL_TWILIGHT), local)
    dawn, dusk = twilights if height > CIVIL_TWILIGHT else twilights[::-1]
    return Sun(
        elevation=round(height, 2),
        up=height > HORIZON,
        climbing=heights[_SEARCH_STEPS + 1] > heights[_SEARCH_STEPS - 1],
        polar=all(crossing.astimezone(local.tzinfo).date() != local.date() for crossing in rises_and_sets),
        since=since,
        until=until,
        dawn=dawn,
        dusk=dusk,
    )


def _crossings(times: list[datetime], heights: list[float], level: float) -> list[datetime]:
    return [
        start + _SEARCH_STEP * (before - level) / (before - after)
        for start, (before, after) in zip(times, pairwise(heights), strict=False)
        if (before > level) != (after > level)
    ]


def _last_and_next(crossings: list[datetime], local: datetime) -> tuple[datetime | None, datetime | None]:
    def to_the_minute(moment: datetime) -> datetime:
        return (moment + timedelta(seconds=30)).replace(second=0, microsecond=0).astimezone(local.tzinfo)

    return (
        next((to_the_minute(crossing) for crossing in reversed(crossings) if crossing <= local), None),
        next((to_the_minute(crossing) for crossing in crossings if crossing > local), None),
    )


def part_of_day(local: datetime, sun: Sun | None) -> str:
    hour = local.hour
    if sun is None:
        if not 6 <= hour < 22:
            return "night"
    elif sun.elevation < CIVIL_TWILIGHT:
        return "evening" if 16 <= hour < 22 else "night"
    elif sun.elevation < LOW_SUN and not (sun.polar and sun.up):
        return "dawn" if sun.climbing else "dusk"
    return "morning" if hour < 11 else "midday" if hour < 13 else "afternoon" if hour < 18 else "evening"
