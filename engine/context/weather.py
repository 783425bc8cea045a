"""The weather at a moment: current, past, or an earlier reading when the service fails."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from engine.context import open_meteo, pirate_weather
from engine.context.facts import Facts, Reading, Weather, WeatherSource
from engine.context.outside import LIVE, SourceFailed, recall
from engine.diary import Diary

STALE_LIMIT = timedelta(hours=6)
_NEAREST_HOUR = timedelta(minutes=30)


def weather_source(diary: Diary) -> WeatherSource | None:
    choice = diary.settings.context.weather
    if choice == "off":
        return None
    if choice == "auto":
        return "pirate" if pirate_weather.KEY_NAME in diary.env else "open-meteo"
    return choice


def weather_at(diary: Diary, moment: datetime, earlier: Sequence[Facts]) -> Weather | None:
    """`earlier` are the contexts before this one, latest first. Raises SourceFailed."""
    source, exact = weather_source(diary), diary.settings.place.position
    if source is None or exact is None or moment - diary.now() > LIVE:
        return None
    position = (round(exact[0], 2), round(exact[1], 2))  # about a kilometre: no service needs the house
    service = pirate_weather if source == "pirate" else open_meteo
    if diary.now() - moment <= LIVE:
        reading = _nearest(service.current(diary, position), moment, 2 * LIVE)
    else:
        past = recall(diary).past_weather
        if _nearest(past, moment, _NEAREST_HOUR) is None:
            past.extend(hour for hour in service.history(diary, position, moment) if hour.time <= diary.now())
        reading = _nearest(past, moment, _NEAREST_HOUR)
    if reading is None:
        raise SourceFailed("it has no reading for that time")
    last = earlier[0].weather if earlier else None
    return Weather(reading=reading, previous=last.reading if last and last.stale_minutes is None else None)


def recent_weather(moment: datetime, earlier: Sequence[Facts]) -> Weather | None:
    readings = [facts.weather.reading for facts in earlier if facts.weather]
    if not readings or moment - readings[0].time > STALE_LIMIT:
        return None
    return Weather(
        reading=readings[0], stale_minutes=max(0, (moment - readings[0].time) // timedelta(minutes=1))
    )


def _nearest(readings: Iterable[Reading], moment: datetime, within: timedelta) -> Reading | None:
    usable = [
        reading
        for reading in readings
        if abs(reading.time - moment) <= within and (reading.celsius is not None or reading.sky)
    ]
    return min(usable, key=lambda reading: abs(reading.time - moment), default=None)
