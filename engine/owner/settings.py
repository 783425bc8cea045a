from pydantic import Field

from engine.keyframes.settings import Areas
from engine.section import Section


class PrivacySettings(Section):
    masks: Areas = Field(
        default=(),
        description="Areas to black out before a frame is stored or sent, each [left, top, right, bottom] from 0 to 1.",
    )
    approval: bool = Field(
        default=False, description="Hold every entry of the live branch until you accept it."
    )
