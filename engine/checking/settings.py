from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from engine.section import Section

Strictness = Literal["strict", "lenient", "fiction"]


class CheckingSettings(Section):
    strictness: Annotated[Strictness, BeforeValidator(lambda word: str(word).strip().lower())] = Field(
        default="strict",
        description='What is sent back and cut: every unsupported sentence ("strict"), only failed references '
        'and figures ("lenient"), or nothing, with entries labelled as fiction ("fiction").',
    )
