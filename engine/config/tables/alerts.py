from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from engine.base.section import OneOrMore, Section
from engine.config.tables.schedule import Window
from events.cameras import camera_key

FAILED_IN_A_ROW = 3  # cycles, before an alert is sent or `status --check` fails

_Names = Annotated[tuple[Annotated[str, AfterValidator(camera_key)], ...], OneOrMore, Field(max_length=100)]


class Wish(Section):
    """One item of `watch_for`."""

    what: str = Field(min_length=1, max_length=200, description='In plain words, such as "a fox".')
    cameras: _Names = Field(default=(), description="Only on these cameras.")
    zones: _Names = Field(default=(), description="Only in these zones.")
    hours: Annotated[tuple[Window, ...], OneOrMore] = Field(
        default=(), max_length=10, description='Only in these hours, such as "dusk to dawn".'
    )


def _wishes(typed: object) -> object:
    items = [typed] if isinstance(typed, str | dict) else typed
    if not isinstance(items, list | tuple):
        return items
    return [{"what": each} if isinstance(each, str) else each for each in items]


class AlertSettings(Section):
    urls: Annotated[tuple[str, ...], OneOrMore] = Field(
        default=(),
        max_length=20,
        repr=False,
        description="Apprise addresses to alert. ${NAME} is read from .env.",
    )
    camera_down_minutes: int = Field(
        default=60,
        ge=0,
        le=100_000,
        description="How long the camera may give no picture before you are told.",
    )
    missing_hours: float = Field(
        default=8, gt=0, description="For how many watched daylight hours a subject may go unseen."
    )
    watch_for: Annotated[tuple[Wish, ...], BeforeValidator(_wishes)] = Field(
        default=(),
        max_length=10,
        description='Things to be told about, in plain words: ["a fox", "a parcel"]. To limit one, write '
        '`{ what = "a person", cameras = "run", zones = "gate", hours = "dusk to dawn" }`.',
    )
    cool_off_minutes: float = Field(
        default=10,
        ge=0,
        le=10_000,
        description="The least time between two alerts for one wish on one camera.",
    )

    def wishes_on(self, camera: str) -> list[Wish]:
        return [wish for wish in self.watch_for if not wish.cameras or camera in wish.cameras]
