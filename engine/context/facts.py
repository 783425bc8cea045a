"""What is known of the world at one moment. Any part may be missing. Measures are metric."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Sky = Literal["clear", "cloudy", "rain", "snow", "fog", "storm"]
WeatherSource = Literal["pirate", "open-meteo"]

HOT_CELSIUS = 30
COLD_CELSIUS = 5
WINDY_METRES_A_SECOND = 8


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Season(Part):
    name: str
    day: int  # 1 on the local day of the solstice or equinox
    length: int
    next: str

    @property
    def days_left(self) -> int:
        return self.length - self.day + 1


class Occasion(Part):
    """A holiday, solstice or equinox."""

    name: str
    date: date
    days_away: int


class Sun(Part):
    elevation: float
    polar: Literal["day", "night"] | None = None
    last_rise: datetime | None = None
    last_set: datetime | None = None
    next_rise: datetime | None = None
    next_set: datetime | None = None


class Moon(Part):
    phase: str
    percent_lit: int


class Reading(Part):
    source: WeatherSource
    time: datetime
    celsius: float | None = None
    sky: Sky | None = None
    summary: str = ""
    wind: float | None = None  # metres a second
    answer: dict[str, Any] = {}  # as the service gave it


class Weather(Part):
    reading: Reading
    stale_minutes: int | None = None  # set when the service failed and an earlier reading stands in
    previous: Reading | None = None  # that of the context before this one


class Headline(Part):
    title: str
    published: datetime | None = None
    source: str = ""  # "pulse", or the feed's host
    answer: dict[str, Any] = {}  # as the service gave it


class Facts(Part):
    time: datetime | None = None  # with the diary's offset
    part_of_day: str = ""
    weekend: bool | None = None
    season: Season | None = None
    turning_point: Occasion | None = None
    holidays: list[Occasion] = []
    sun: Sun | None = None
    moon: Moon | None = None
    weather: Weather | None = None
    news: list[Headline] = []
    left_out: dict[str, str] = {}  # each source that failed, and why

    @property
    def tags(self) -> set[str]:
        """Words for the variety engine to match."""
        reading = self.weather.reading if self.weather else None
        celsius, wind = (reading.celsius, reading.wind) if reading else (None, None)
        applies = {
            self.part_of_day: True,
            self.season.name if self.season else "": True,
            (reading.sky or "") if reading else "": True,
            "weekday": self.weekend is False,
            "weekend": self.weekend is True,
            "holiday": any(holiday.days_away == 0 for holiday in self.holidays),
            "full_moon": self.moon is not None and self.moon.phase == "full",
            "news": bool(self.news),
            "hot": celsius is not None and celsius >= HOT_CELSIUS,
            "cold": celsius is not None and celsius <= COLD_CELSIUS,
            "wind": wind is not None and wind >= WINDY_METRES_A_SECOND,
        }
        return {tag for tag, true in applies.items() if tag and true}
