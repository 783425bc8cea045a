"""What is known of the world at one moment. Any part may be missing. Measures are metric."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Sky = Literal["clear", "cloudy", "rain", "snow", "fog", "storm"]
WeatherSource = Literal["pirate", "open-meteo"]
UnixTime = Annotated[float, Field(ge=-(2**32), le=2**35)]

HOT_CELSIUS = 30
COLD_CELSIUS = 5
WINDY_METRES_A_SECOND = 8
# Each service's name and address. Open-Meteo's licence asks for a link wherever its data is shown.
CREDITS: dict[WeatherSource, tuple[str, str]] = {
    "open-meteo": ("Open-Meteo.com", "https://open-meteo.com/"),
    "pirate": ("Pirate Weather", "https://pirateweather.net/"),
}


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
    up: bool
    climbing: bool
    polar: bool  # it neither rises nor sets on this local date
    since: datetime | None = None  # the last sunrise if it is up, else the last sunset
    until: datetime | None = None


class Moon(Part):
    phase: str
    percent_lit: int
    tonight: bool = False  # it is exactly full or new in this night


class Reading(Part):
    source: WeatherSource
    time: datetime
    celsius: float | None = None
    sky: Sky | None = None
    summary: str = ""
    wind: float | None = None  # metres a second
    answer: dict[str, Any] = {}  # as the service gave it

    # Services mark a missing measure with a number such as -999.
    @field_validator("celsius")
    @classmethod
    def _possible_temperature(cls, celsius: float | None) -> float | None:
        return celsius if celsius is not None and -95 <= celsius <= 65 else None

    @field_validator("wind")
    @classmethod
    def _possible_wind(cls, wind: float | None) -> float | None:
        return wind if wind is not None and 0 <= wind <= 120 else None


class Weather(Part):
    reading: Reading
    stale_minutes: int | None = None  # set when the service failed and an earlier reading stands in
    previous: Reading | None = None  # that of the context before this one


class Headline(Part):
    title: str
    published: datetime | None = None
    source: str = ""  # its place in the settings; an address could hold a secret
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
    failures: list[str] = []  # each source that failed, and why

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
