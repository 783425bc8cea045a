"""Turns any text into FTS5 expressions, in which it stays text."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import pairwise, product
from typing import Any

from events.denials import affirmed, denied
from events.english import EVERYDAY_COLOURS, stem
from events.kinds import ANIMAL, BIRD, PERSON, STOCK_KINDS, VEHICLE, lineage, singulars_for

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
_MOST_TERMS = 32
# Thai, Japanese and Chinese put no spaces between words, so each character is indexed as one.
_UNSPACED_LETTER = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
_GAP = "\u200b"
_ASKS_EITHER_WAY = re.compile(r"n['’]t\b|\b(?:not|never)\b", re.IGNORECASE)  # "hasn't the van come?"


@dataclass(frozen=True)
class Term:
    exact: str  # finds the word in any of its forms
    alike: str = ""  # finds other words for the same thing
    is_colour: bool = False
    columns: str = "affirmed"  # of the index
    subject: int | None = None  # whose name it is part of

    @property
    def expressions(self) -> list[str]:
        """For the index: `alike` if there is one, and then `exact`."""
        named = "" if self.subject is None else f' OR subjects: "{self.subject}"'
        alike = [f"{{{self.columns}}}: ({self.alike})"] if self.alike else []
        return [*alike, f"{{{self.columns}}}: ({self.exact}){named}"]


def spaced(text: str) -> str:
    return re.sub(_UNSPACED_LETTER, rf"{_GAP}\g<0>{_GAP}", text)


def unspaced(text: str) -> str:
    return re.sub(f"{_GAP}({_UNSPACED_LETTER}){_GAP}", r"\1", text) if _GAP in text else text


def terms_of(query: str, names: Mapping[int, str] | None = None) -> list[Term]:
    """A word is looked for among denials only if the query denies it too: "no eggs"."""
    terms, words, named = [], list(_words(query)), dict[str, int]()
    for subject, name in (names or {}).items():
        if f" {' '.join(_words(name))} " in f" {' '.join(words)} ":
            named |= dict.fromkeys(_words(name), subject)
    not_there = set(_words(denied(query))) - set(_words(affirmed(query)))
    for word, following in pairwise([*words, ""]):
        if word in EVERYDAY_COLOURS and _is_topical(following) and following not in EVERYDAY_COLOURS:
            term = _coloured(word, following)
        elif _is_topical(word):
            alike = (_related("alike", word) | _narrower(word)) - _forms(word)
            term = Term(_any_of(_forms(word)), _any_of(alike), subject=named.get(word))
        else:
            continue
        if word in not_there:
            term = replace(term, columns="affirmed denied" if _ASKS_EITHER_WAY.search(query) else "denied")
        terms.append(term)
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def _narrower(word: str) -> set[str]:
    """A fox answers to "animal", but an animal does not answer to "fox"."""
    kind = PERSON if word in ("people", "human", "humans") else word.removesuffix("s")
    if kind not in (PERSON, VEHICLE, ANIMAL, BIRD):
        return set()
    kinds = (each for each in STOCK_KINDS if kind in lineage(each) and each != "train")  # as in "training"
    return {form for each in kinds for name in singulars_for(each) for form in _forms(name)}


def _words(query: str) -> Iterator[str]:
    letters = "".join(
        letter if unicodedata.category(letter)[0] in "LNM" or letter == "'" else " "
        for letter in query.lower().replace("’", "'")
    )
    for run, word in re.findall(rf"({_UNSPACED_LETTER}+)|((?:(?!{_UNSPACED_LETTER})\S)+)", letters):
        if run:
            yield from (" ".join(pair) for pair in list(pairwise(run)) or [run])
        else:
            yield word.strip("'").removesuffix("'s")


def _is_topical(word: str) -> bool:
    return bool(word) and word not in _ignored() and not word.endswith("n't")


def _coloured(colour: str, thing: str) -> Term:
    """A colour counts only beside the word that it describes: a white car behind a red van is no white van."""
    things = sorted(_forms(thing) | _related("alike", thing))
    pairs = list(product(sorted(_forms(colour)), things))
    beside = _any_of(f"{shade} {name}" for shade, name in pairs)
    near = " OR ".join(f'NEAR("{shade}" "{name}", 2)' for shade, name in pairs)
    otherwise = _any_of(f"{other} {name}" for other in EVERYDAY_COLOURS - _forms(colour) for name in things)
    return Term(f"{beside} OR (({near}) NOT ({otherwise}))", is_colour=True)


def _any_of(phrases: Iterable[str]) -> str:
    return " OR ".join(f'"{phrase}"' for phrase in sorted(phrases))


def _forms(word: str) -> set[str]:
    return _related("forms", word) | {word}


def _related(kind: str, word: str) -> set[str]:
    groups = _groups(kind)
    return groups.get(word) or groups.get(stem(word), set())


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _ignored() -> frozenset[str]:
    return frozenset(_vocabulary()["ignored"].split())


@cache
def _groups(kind: str) -> dict[str, set[str]]:
    as_written = {word: set(group.split()) for group in _vocabulary()[kind] for word in group.split()}
    return {stem(word): group for word, group in as_written.items()} | as_written
