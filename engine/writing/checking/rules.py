"""The checks that need no model: references, figures, and what the visits and the sun refute.

A rule asks only whether a figure is in the sources, and not whether it is told of the right event.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from engine.base.sentences import split_sentences
from engine.writing.checking.against_time import wrong_lengths, wrong_light, wrong_order
from engine.writing.checking.against_visits import faults_against_visits
from engine.writing.checking.clauses import clauses_of
from engine.writing.checking.clock import find_times
from engine.writing.checking.overreach import overreaches
from engine.writing.checking.quantities import Quantity, find_quantities
from engine.writing.checking.scope import is_of_another_time, scope_of
from engine.writing.checking.verdicts import Evidence, Source
from events.folding import fold

_OF_THE_SUN = re.compile(r"\bsun(?:rise|set|down|up)?\b|dawn|dusk|daybreak|light|dark|night", re.IGNORECASE)
_ALMANAC = re.compile(r"^Sun(?:rise|set) (?:was|is) at .*", re.MULTILINE)
_COUNTDOWN = re.compile(r"\b(week|month)s (?:away|off|to go)\b(?! from)", re.IGNORECASE)
_FEWEST_DAYS = {"week": 10, "month": 45}
_WISH = re.compile(
    r"\b(?:ask|request|would like|'d like|could use|want|need|wish|buy|purchas|order|propos|suggest|recommend|cost"
    r"|estimat|pric|please)",
    re.IGNORECASE,
)
_LEDGER = re.compile(
    r"\b(?:ha(?:ve|s|d)|left|spent|paid|bought|donat\w+|received|available|remain\w*|budget|allowance|balance|my)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"(?:And )?(?:Then|After that|Afterwards|Later|Next)\b", re.IGNORECASE)
_LONGEST = 1000  # characters of a sentence


@dataclass(frozen=True)
class Figure:
    wording: str
    sources: list[Source]
    is_now: bool = False  # it is the time of writing


def faults_in(sentence: str, evidence: Evidence, before: str = "") -> list[str]:
    """`before` is the sentence that this one follows."""
    cited = scope_of(sentence, evidence).cited
    shown = {source.id for source in evidence.sources if source.kind == "entry"}
    if unknown := [number for number in cited if number not in shown]:
        return [f"entry {number} is not among the entries shown" for number in unknown]
    where = " or ".join(f"entry {number}" for number in cited) or "the notes for this entry"
    figures = [each for each in figures_in(sentence, evidence) if not (each.sources or each.is_now)]
    return [
        *(f'"{each.wording}" is not in {where}' for each in figures),
        *_refuted(sentence, evidence, before),
    ]


def _refuted(sentence: str, evidence: Evidence, before: str) -> Iterator[str]:
    sentence, before = fold(sentence), fold(before)
    if evidence.has_few_facts:
        yield from overreaches(sentence, evidence)
    if not (evidence.account or evidence.unseen or evidence.light) or is_of_another_time(sentence):
        return
    clauses = clauses_of(sentence[:_LONGEST])
    for clause in clauses:
        yield from faults_against_visits(clause, evidence)
        yield from wrong_light(clause.stated, evidence)
        if evidence.account:
            yield from wrong_lengths(clause.stated, evidence, evidence.account)
    if evidence.account and not any(clause.denies or clause.is_guess for clause in clauses):
        follows = before[-_LONGEST:] if _GOES_ON.match(sentence) else ""
        yield from wrong_order(f"{follows} {sentence[:_LONGEST]}".strip(), evidence.account)


def figures_in(sentence: str, evidence: Evidence) -> Iterator[Figure]:
    """Each time and quantity, with the sources that have it."""
    scope = scope_of(sentence, evidence)
    texts = {source: scope.text_of(source) for source in scope.sources}
    may_be_now = not scope.cited or any(source.kind != "entry" for source in scope.sources)
    # That the sun set at 16:31 is no reason to say that a fox came then.
    of_the_sun = bool(_OF_THE_SUN.search(sentence))
    minutes = {
        source: {*map(_minute_of, source.times), *_minutes_in(text if of_the_sun else _ALMANAC.sub("", text))}
        for source, text in texts.items()
    }
    for time in dict.fromkeys(find_times(sentence)):
        sources = [source for source, known in minutes.items() if any(map(time.allows, known))]
        yield Figure(time.wording, sources, may_be_now and time.allows(_minute_of(evidence.moment)))
    for quantity in dict.fromkeys(find_quantities(sentence)):
        if evidence.is_keeper and _is_a_price_asked(quantity, sentence):
            continue
        sources = [
            each for each, text in texts.items() if any(map(quantity.agrees_with, _quantities_in(text)))
        ]
        yield Figure(quantity.wording, sources)
    for countdown in _COUNTDOWN.finditer(fold(sentence)):
        unit = countdown[1].lower()
        yield Figure(countdown[0], [each for each, text in texts.items() if _looks_ahead(text, unit)])


def _is_a_price_asked(quantity: Quantity, sentence: str) -> bool:
    """What a keeper expects a thing to cost is its own guess. What it has, or has spent, is not."""
    if not quantity.is_money or not _WISH.search(sentence):
        return False
    phrases = re.split(r"[,;:()] ?(?!\d)| (?:and|but|which|from|out of|so|with|of) ", sentence)
    own = [
        each for each in phrases if any(found.wording == quantity.wording for found in find_quantities(each))
    ]
    return not any(map(_LEDGER.search, own))


def _looks_ahead(text: str, unit: str) -> bool:
    """Whether a source has anything that many weeks or months off, as a writer cannot count them itself."""
    days = map(int, re.findall(r"\bin (\d{1,3}) days\b", text))
    return f"{unit}s" in text.lower() or max(days, default=0) >= _FEWEST_DAYS[unit]


def _minute_of(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


@lru_cache(maxsize=1024)
def _minutes_in(text: str) -> list[int]:
    return [minute for time in find_times(text) for minute in time.minutes]


@lru_cache(maxsize=1024)
def _quantities_in(text: str) -> list[Quantity]:
    return [quantity for sentence in split_sentences(text) for quantity in find_quantities(sentence)]
