"""Drafts and their verdicts."""

from typing import Literal

from events.payload import Payload, Record, Text

Checked = Literal[
    "checker",  # by a checker model and the rules
    "rules",  # by the rules, as no checker is set
    "unchecked",  # by the rules alone, as the checker was down
    "fiction",  # nothing was enforced
    "owner",  # the text is the owner's
]


class Citation(Record):
    """A frame by its id, context by its event's position, or an entry by its number."""

    kind: Literal["frame", "context", "entry"]
    id: int


class Claim(Record):
    """One sentence, and what it rests on."""

    paragraph: int
    text: Text
    kind: Literal["seen", "context", "remembered", "musing", "unsupported", "unchecked"]
    sources: list[Citation] = []
    fault: Text = ""


class DraftChecked(Payload, type="draft.checked", on_branch=True):
    """A draft, as the writer gave it, with the verdict on each sentence."""

    attempt: int
    title: Text
    claims: list[Claim]
    checked: Checked
    checker: str
    repeated: list[Text] = []  # wording that recent entries had used
    seconds: float = 0  # spent checking
