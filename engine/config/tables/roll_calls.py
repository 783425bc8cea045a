from typing import Self

from pydantic import Field, field_validator, model_validator

from engine.base.section import Section
from engine.config.tables.schedule import SunTime, TimeOfDay
from events.cameras import camera_key


class RollCallSettings(Section):
    """[roll_calls.NAME]"""

    at: TimeOfDay = Field(default=SunTime("dusk"), description='When to count: "sunset+20" or "21:00".')
    camera: str = Field(default="", description="The camera to count on. The default is the only one.")
    zone: str = Field(default="", description="Count only in this zone of that camera.")
    kind: str = Field(
        default="",
        max_length=60,
        description='What to count, as it was taught: "egg" or "closed door". The default is the roster.',
    )
    expect: int | None = Field(
        default=None, ge=1, le=1000, description="How many of that kind there should be. 1 for a state."
    )

    @field_validator("camera")
    @classmethod
    def _any_letter_case(cls, typed: str) -> str:
        return camera_key(typed)

    @model_validator(mode="after")
    def _expects_a_kind(self) -> Self:
        if self.expect and not self.kind:
            raise ValueError(
                'expect needs a kind beside it, such as kind = "hen". A roster has its own size.'
            )
        return self
