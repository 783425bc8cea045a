"""Weather from Pirate Weather."""

from datetime import UTC, datetime

from pydantic import Field

from engine.context.facts import Part, Reading, Sky, UnixTime
from engine.context.outside import SourceFailed, fetch_json
from engine.diary import Diary

KEY_NAME = "PIRATE_WEATHER_KEY"
# The key goes in a header, where no log line or error shows it. The path takes any word in its place.
FORECAST = "https://api.pirateweather.net/forecast/key"
TIME_MACHINE = "https://timemachine.pirateweather.net/forecast/key"
_ICONS: dict[str, tuple[Sky, str]] = {
    "clear": ("clear", "clear"),
    "partly-cloudy": ("cloudy", "partly cloudy"),
    "cloudy": ("cloudy", "overcast"),
    "fog": ("fog", "fog"),
    "rain": ("rain", "rain"),
    "sleet": ("snow", "sleet"),
    "snow": ("snow", "snow"),
    "hail": ("storm", "hail"),
    "thunderstorm": ("storm", "thunderstorm"),
}


class _Point(Part):
    time: UnixTime
    icon: str | None = Field(default=None, max_length=100)
    temperature: float | None = None
    windSpeed: float | None = None


class _Hours(Part):
    data: list[_Point] = []


class _Answer(Part):
    currently: _Point
    hourly: _Hours = _Hours()


def current(diary: Diary, position: tuple[float, float]) -> list[Reading]:
    return _ask(
        diary, f"{FORECAST}/{position[0]},{position[1]}?units=si&exclude=minutely,hourly,daily,alerts"
    )


def history(diary: Diary, position: tuple[float, float], moment: datetime) -> list[Reading]:
    """The moment itself, and each hour of its day."""
    where = f"{position[0]},{position[1]},{int(moment.timestamp())}"
    return _ask(diary, f"{TIME_MACHINE}/{where}?units=si&exclude=minutely,daily,alerts")


def _ask(diary: Diary, address: str) -> list[Reading]:
    if KEY_NAME not in diary.env:
        raise SourceFailed(f"{KEY_NAME} is not set. Put it in the diary's .env")
    answer = fetch_json(diary, address, _Answer, {"apikey": diary.env[KEY_NAME].strip()})
    return [_reading(point) for point in (answer.currently, *answer.hourly.data)]


def _reading(point: _Point) -> Reading:
    sky, summary = _ICONS.get((point.icon or "").removesuffix("-day").removesuffix("-night"), (None, ""))
    return Reading(
        source="pirate",
        time=datetime.fromtimestamp(point.time, UTC),
        celsius=point.temperature,
        sky=sky,
        summary=summary,
        wind=point.windSpeed,
        answer=point.model_dump(),
    )
