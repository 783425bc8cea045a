"""What a draft is checked against, and what is found."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from engine.writing.briefing.account import Account
from events.roll_calls import RollCall

VerdictKind = Literal["seen", "context", "remembered", "musing", "unsupported", "unchecked"]


@dataclass(frozen=True)
class Source:
    """Something that the writer was shown.

    A frame's id is its own, and its text a description, or a fact of its visit. Context is the snapshot, the
    narrator's persona, the owner's notes, a keeper's state, a roll call or a tool's result, with its event's position.
    An entry's id is its number; its text is what was seen then, and `said` is what the entry wrote.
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
    # The rules that use these read English only.
    account: Account | None = None
    unseen: tuple[str, ...] = ()  # names on the roster that nobody in view can be given
    roll_calls: tuple[RollCall, ...] = ()
    light: Literal["day", "night", ""] = ""  # if it was the same throughout
    is_keeper: bool = False
    has_few_facts: bool = False
    examples: str = ""  # the thoughts in the worked examples that the writer was shown


@dataclass(frozen=True)
class Verdict:
    sentence: str
    kind: VerdictKind
    sources: tuple[Source, ...] = ()
    fault: str = ""  # for an unsupported sentence: a few words that the writer or the owner can act on
    hard: bool = False  # it broke a rule, which needs no model


class Judge(Protocol):
    def judge(self, sentences: Sequence[str], evidence: Evidence) -> list[Verdict]:
        """One verdict a sentence, in order. Raises ModelError if there is none to be had."""


def supported(sentence: str, sources: Sequence[Source]) -> Verdict:
    """A sentence that rests on several kinds of source is named after the first of: a memory, a frame, context."""
    kinds = {source.kind for source in sources}
    kind: VerdictKind = "remembered" if "entry" in kinds else "seen" if "frame" in kinds else "context"
    return Verdict(sentence, kind, tuple(dict.fromkeys(sources)))
