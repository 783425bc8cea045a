"""What a draft is checked against, and what is found."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["seen", "context", "remembered", "musing", "unsupported", "unchecked"]


@dataclass(frozen=True)
class Source:
    """Something that the writer was shown.

    A frame's id is its own, and its text a description. Context is the snapshot, the narrator's persona, the
    owner's notes, a keeper's state or a tool's result, with the position of its event. An entry's id is its
    number; its text is what was seen then, and `said` is what the entry wrote.
    """

    kind: Literal["frame", "context", "entry"]
    id: int
    text: str
    times: tuple[datetime, ...] = ()  # in the diary's zone
    said: str = ""


@dataclass(frozen=True)
class Evidence:
    moment: datetime  # in the diary's zone
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Verdict:
    sentence: str
    kind: Kind
    sources: tuple[Source, ...] = ()
    fault: str = ""  # for an unsupported sentence: a few words that the writer or the owner can act on
    hard: bool = False  # a failed reference or figure, found with no model
