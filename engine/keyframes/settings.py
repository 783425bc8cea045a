from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from engine.base.section import Section
from engine.keyframes.shape import AUTO, checked_aspect
from events.masks import Box


def _inside_the_picture(boxes: tuple[Box, ...]) -> tuple[Box, ...]:
    for left, top, right, bottom in boxes:
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError(
                "an area is [left, top, right, bottom] as fractions of the picture, "
                "such as [0, 0, 0.5, 0.1] for the left half of the top tenth"
            )
    return boxes


def _four_numbers_each(typed: object) -> object:
    if isinstance(typed, list) and not all(isinstance(box, list | tuple) and len(box) == 4 for box in typed):
        raise ValueError(
            "put each area in brackets of its own, as four numbers with points and not commas: [[0, 0, 0.5, 0.1]]"
        )
    return typed


Area = Annotated[Box, AfterValidator(lambda box: _inside_the_picture((box,))[0])]
Areas = Annotated[
    tuple[Box, ...],
    Field(max_length=100),
    BeforeValidator(_four_numbers_each),
    AfterValidator(_inside_the_picture),
]


class KeyframeSettings(Section):
    """[keyframes]: what counts as activity, and how many frames are told."""

    sensitivity: float = Field(
        default=1.0,
        ge=0.1,
        le=10,
        description="Higher notices smaller movers: 2 halves the least size that counts.",
    )
    ignore: Areas = Field(
        default=(),
        description="Areas where change is not activity, each [left, top, right, bottom] from 0 to 1.",
    )
    per_block: int = Field(default=12, ge=1, le=500, description="The most frames told for one entry.")
    aspect: Annotated[str, BeforeValidator(checked_aspect)] = Field(
        default=AUTO,
        description="The view's true shape, such as `16:9`, if pictures look squeezed. `stored` reshapes none.",
    )
