from zoneinfo import ZoneInfo

from pydantic import Field
from tzlocal import get_localzone_name

from engine.section import Section


class PlaceSettings(Section):
    name: str = Field(default="", description="Where the camera looks, in words. It is public.")
    timezone: str = Field(
        default_factory=lambda: get_localzone_name() or "UTC",
        description="The diary's time zone. The default is this machine's.",
    )
    latitude: float | None = Field(default=None, ge=-90, le=90, description="Degrees north.")
    longitude: float | None = Field(default=None, ge=-180, le=180, description="Degrees east.")
    country: str | None = Field(default=None, description="A two-letter country code, for holidays.")
    subdivision: str | None = Field(default=None, description="A state or region code, for holidays.")
    language: str = Field(default="en", description="The language that the diary is written in.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class ContextSettings(Section):
    weather: str = Field(default="auto", description="Where weather comes from.")
    news: str = Field(default="off", description="Where news comes from.")
