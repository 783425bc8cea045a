"""Turns any text into FTS5 expressions, in which it stays text."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

TOKENIZER = 'porter unicode61 remove_diacritics 2 categories "L* N* M*"'
_MOST_TERMS = 32
# Thai, Japanese and Chinese put no spaces between words, so each character is indexed as one.
_UNSPACED_LETTER = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
_GAP = "\u200b"


@dataclass(frozen=True)
class Term:
    exact: str  # finds the word in any of its forms
    alike: str | None  # finds other words for the same thing


def spaced(text: str) -> str:
    return re.sub(_UNSPACED_LETTER, rf"{_GAP}\g<0>{_GAP}", text)


def unspaced(text: str) -> str:
    return re.sub(f"{_GAP}({_UNSPACED_LETTER}){_GAP}", r"\1", text)


def terms_of(query: str) -> list[Term]:
    terms = (
        Term(_any_of(_related("forms", word) | {word}), _any_of(_related("alike", word) - {word}) or None)
        for word in topic_words(query)
    )
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def topic_words(query: str) -> list[str]:
    letters = "".join(
        letter if unicodedata.category(letter)[0] in "LNM" or letter == "'" else " "
        for letter in query.lower().replace("’", "'")
    )
    found = []
    for run, word in re.findall(rf"({_UNSPACED_LETTER}+)|((?:(?!{_UNSPACED_LETTER})\S)+)", letters):
        found += [" ".join(run[start : start + 2]) for start in range(max(1, len(run) - 1))] if run else []
        if word not in _ignored():
            found.append(word.strip("'").removesuffix("'s"))
    return [word for word in found if word and word not in _ignored()]


def _any_of(words: set[str]) -> str:
    return " OR ".join(f'"{word}"' for word in sorted(words))


def _related(kind: str, word: str) -> set[str]:
    groups = _groups(kind)
    bases = [word, *(re.sub(ending, base, word) for ending, base in _ENDINGS)]
    return next((groups[base] for base in bases if base in groups), set())


_ENDINGS = [
    ("s$", ""),
    ("es$", ""),
    ("ies$", "y"),
    ("(ed|ing)$", ""),
    ("(ed|ing)$", "e"),
    (r"(.)\1(ed|ing)$", r"\1"),
]


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _ignored() -> frozenset[str]:
    return frozenset(_vocabulary()["ignored"].split())


@cache
def _groups(kind: str) -> dict[str, set[str]]:
    return {word: set(group.split()) for group in _vocabulary()[kind] for word in group.split()}
