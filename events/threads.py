"""Things that recur, gathered from descriptions and never from prose. It reads English."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files

from events.journal import STANDING, frames_of
from events.projections.entries import ENTRIES
from events.story import Story

_AT_REST = ("before", "end")
_SCENERY_SHARE = 0.8  # of entries
_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Mention:
    entry: int
    frame: int
    time: datetime
    sentence: str


@dataclass(frozen=True)
class Thread:
    name: str
    mentions: list[Mention]  # the first in each entry


def threads(story: Story) -> list[Thread]:
    """Each is in at least two entries. The most recently seen comes first."""
    mentions: dict[str, dict[int, Mention]] = defaultdict(dict)
    at_rest: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    numbers = [row["id"] for row in story.rows(ENTRIES, f"model IS NOT NULL AND {STANDING}", columns="id")]
    for number in numbers:
        for frame in frames_of(story, number):
            for thing, sentence in things_in(frame.description).items():
                mentions[thing].setdefault(number, Mention(number, frame.id, frame.time, sentence))
                anywhere[thing] += 1
                at_rest[thing] += frame.role in _AT_REST

    def is_scenery(thing: str) -> bool:
        always = len(mentions[thing]) > _SCENERY_SHARE * len(numbers)
        return always or at_rest[thing] >= anywhere[thing] / 3

    found = [
        Thread(thing, list(seen.values()))
        for thing, seen in mentions.items()
        if len(seen) > 1 and not is_scenery(thing)
    ]
    return sorted(found, key=lambda thread: (thread.mentions[-1].time, thread.name), reverse=True)


@lru_cache(maxsize=256)
def things_in(description: str) -> dict[str, str]:
    """Each thing's name, such as "white van" or "limp", with the sentence that has it."""
    things: dict[str, str] = {}
    for sentence in re.split(r"(?<=[.!?])\s+", description):
        # What follows a negation is what is not there.
        affirmed = re.sub(
            r"(?:\b(?:no|not|without|none|neither)\b|n't\b).*?(?=\bbut\b|;|$)", "", sentence.lower()
        )
        tokens = [_vocabulary("same_as").get(token, token) for token in re.findall(r"[a-z]+|[,;:]", affirmed)]
        for thing in _things(tokens):
            things.setdefault(thing, sentence)
    return things


def _things(tokens: list[str]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        if token in _listed("conditions"):
            yield token
        if token not in _listed("openers") or _listed("openers") & set(tokens[at + 1 : at + 2]):
            continue
        phrase: list[str] = []
        for word in tokens[at + 1 : at + 1 + _LONGEST_PHRASE]:
            has_noun = any(each not in _listed("colours") | _listed("qualities") for each in phrase)
            if word in ("and", ",") and phrase and not has_noun:
                continue  # a black and white cat
            if (
                not word.isalpha()
                or word in _listed("stops") | _listed("openers")
                or (has_noun and _is_verb(word))
            ):
                break
            if (
                has_noun
                or not word.endswith(("ed", "ing"))
                or word in _listed("colours") | _listed("not_verbs")
            ):
                phrase.append(word)
            if _singular(word) in _listed("visitors"):
                break
        colours = [word for word in phrase[:-1] if word in _listed("colours")]
        head = _singular(phrase[-1]) if phrase else ""
        vague = _listed("vague") | _listed("colours") | _listed("qualities")
        if head and head not in vague and (colours or head in _listed("visitors")):
            yield f"{' and '.join(colours)} {head}".strip()


def _is_verb(word: str) -> bool:
    """Said of a word that follows a noun: the van "stops", "parked", "waiting", "slowly"."""
    known = _listed("visitors") | _listed("not_verbs")
    return word.endswith(("ed", "ing", "s", "ly")) and _singular(word) not in known


def _singular(word: str) -> str:
    stem = re.sub(r"(?<=[sxh])es$|(?<![su])s$", "", word) if word not in _listed("not_verbs") else word
    return _vocabulary("same_as").get(stem, stem)


@cache
def _vocabulary(name: str) -> dict[str, str]:
    table: dict[str, str] = tomllib.loads((files("events") / "threads.toml").read_text(encoding="utf-8"))[
        name
    ]
    return table


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(_vocabulary("words")[name].split())
