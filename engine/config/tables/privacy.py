from typing import Annotated, Literal

from pydantic import Field

from engine.base.section import AnyCase, Section
from engine.keyframes.settings import Areas


class PrivacySettings(Section):
    masks: Areas = Field(
        default=(),
        description="Areas to black out before a frame is stored or sent, each [left, top, right, bottom] from 0 to 1.",
    )
    approval: bool = Field(
        default=False, description="Hold every entry of the live branch until you accept it."
    )
    people: Annotated[Literal["private", "shown"], AnyCase] = Field(
        default="shown",
        description='"private" blurs heads, and keeps times and looks off the site. A new diary has it.',
    )
