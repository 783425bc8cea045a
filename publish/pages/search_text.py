"""What search may find of an entry. Where people are spared, that is nothing which tells of one."""

import re
from dataclasses import dataclass
from functools import lru_cache

from events.people import tells_of_people
from publish.prose import excerpt_text
from publish.records import Card

_SENTENCE_END = re.compile(r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<=[.!?…])\s+|(?<=[.!?…][\"”’)])\s+|\n+")
_HE_OR_SHE = re.compile(r"\b(?:he|him|his|she|hers?)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(rf"{_HE_OR_SHE.pattern}|\b(?:they|them|their)\b", re.IGNORECASE)


@dataclass(frozen=True)
class SearchText:
    spares_people: bool
    has_subjects: bool  # then "she" is a hen, unless a person was just spoken of

    def title(self, card: Card) -> str:
        return self._of(card.title)

    def text(self, card: Card) -> str:
        return self._of(excerpt_text(card))

    def _of(self, text: str) -> str:
        return " ".join((_without_people(text, self.has_subjects) if self.spares_people else text).split())


@lru_cache(maxsize=512)  # each new entry makes its whole file of entries again
def _without_people(text: str, has_subjects: bool) -> str:
    kept, is_of_a_person = [], False
    for sentence in _SENTENCE_END.split(text):
        goes_on = is_of_a_person and bool(_POINTS_BACK.search(sentence))
        is_of_a_person = goes_on or tells_of_people(
            _HE_OR_SHE.sub("it", sentence) if has_subjects else sentence
        )
        if not is_of_a_person:
            kept.append(sentence)
    return " ".join(kept)
