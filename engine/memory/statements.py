"""Cuts descriptions into statements that stay true when they are set beside another frame's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from engine.base.sentences import split_sentences
from events.beings import Being, beings_in
from events.denials import affirmed, denied
from events.folding import fold

_PRONOUN = re.compile(r"\b(?:s?he|they|his|her|him|their|them)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"(?:its?|both|each|one of|the other|another|one (?:is|has))\b", re.IGNORECASE)
_OF_NOTHING = re.compile(r"it(?: is|'s| appears| seems)(?: to be)? (?:rain|snow|day|night|dark|sunny)", re.I)
_DEFINITE = re.compile(r"\b(?:the|this|that|these|those) (?:[\w-]+ ){0,2}$", re.IGNORECASE)
_BETWEEN_CLAUSES = re.compile(r"([,;]? (?:and|but|with|though|although|while|only|just) |[,;] )")
_DESERTED = re.compile(r"\b(?:empty|deserted|unoccupied)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """A sentence, after the one that it leans on if it says "she" or "the man"."""

    sentence: str
    place: int  # in the description
    antecedent: str = ""
    is_dangling: bool = False  # it says "she", and its own description never said who

    @property
    def text(self) -> str:
        return f"{self.antecedent} {self.sentence}".strip()


def statements_of(description: str) -> Iterator[Statement]:
    last_being = last_thing = ""
    for place, sentence in enumerate(split_sentences(description)):
        beings = present_in(sentence)
        opening = affirmed(sentence)[: beings[0].start] if beings else sentence
        if _PRONOUN.search(opening) or (_POINTS_BACK.match(sentence) and not _OF_NOTHING.match(sentence)):
            antecedent = last_thing if re.match(r"Its?\b", sentence) else last_being or last_thing
            yield Statement(sentence, place, antecedent, not antecedent and bool(_PRONOUN.search(opening)))
            if beings and not antecedent:
                last_being = last_thing = sentence
        elif beings and _DEFINITE.search(opening) and _names_again(beings[0], last_being):
            yield Statement(sentence, place, last_being)
            last_thing = last_being
        else:
            yield Statement(sentence, place)
            if affirmed(sentence):
                last_being, last_thing = sentence if beings else last_being, sentence


@lru_cache(1024)  # each sentence is asked about several times
def present_in(text: str) -> tuple[Being, ...]:
    return tuple(being for being in beings_in(affirmed(text)) if not being.is_denied)


def in_company(description: str) -> str:
    """Less its word that nobody is there, which is false of hours in which somebody was."""
    is_bare = not present_in(description)
    kept = (
        _without_absences(sentence)
        for sentence in split_sentences(description)
        if not (is_bare and _DESERTED.search(sentence))
    )
    return " ".join(filter(None, kept))


def joined(texts: Iterable[str]) -> str:
    """Statements that lean on the same sentence, and come together, have it once."""
    told: list[str] = []
    before: list[str] = []
    for text in texts:
        sentences = split_sentences(text)
        told += sentences[1:] if sentences[:1] == before[:1] else sentences
        before = sentences
    return " ".join(told)


def _names_again(being: Being, earlier: str) -> bool:
    return any(being.may_be(each.kind) for each in present_in(earlier))


def _without_absences(sentence: str) -> str:
    absent = denied(sentence)
    if not (beings_in(absent) or re.search(r"\bno[ -]one\b", fold(absent), re.IGNORECASE)):
        return sentence
    pieces = ["", *_BETWEEN_CLAUSES.split(sentence.rstrip(".!"))]
    kept, told = "", ""
    for between, clause in zip(pieces[::2], pieces[1::2], strict=True):
        # A clause is read after all that went before it, since a denial runs on through a list.
        before, told = told, told + between + clause
        if denied(told) == denied(before) or len(present_in(told)) > len(present_in(before)):
            kept += between * bool(kept) + clause
    return f"{kept[:1].upper()}{kept[1:]}." if present_in(kept) else ""
