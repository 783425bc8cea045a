"""The checks that need no model: references and figures."""

import re
from collections.abc import Iterator
from functools import lru_cache

from engine.checking.clock import find_times
from engine.checking.quantities import Quantity, find_quantities
from engine.checking.scope import Scope, scope_of
from engine.checking.verdicts import Evidence
from engine.sentences import split_sentences

_OF_THE_SUN = re.compile(r"\bsun(?:rise|set|down|up)?\b|dawn|dusk|daybreak|light|dark|night", re.IGNORECASE)
_ALMANAC = re.compile(r"^Sun(?:rise|set) (?:was|is) at .*", re.MULTILINE)


def faults_in(sentence: str, evidence: Evidence) -> list[str]:
    scope = scope_of(sentence, evidence)
    shown = {source.id for source in evidence.sources if source.kind == "entry"}
    if unknown := [number for number in scope.cited if number not in shown]:
        return [f"entry {number} is not among the entries shown" for number in unknown]
    where = " or ".join(f"entry {number}" for number in scope.cited) or "the notes for this entry"
    return [f'"{figure}" is not in {where}' for figure in _unsupported_figures(sentence, scope, evidence)]


def _unsupported_figures(sentence: str, scope: Scope, evidence: Evidence) -> Iterator[str]:
    texts = [scope.text_of(source) for source in scope.sources]
    moments = [moment for source in scope.sources for moment in source.times]
    if not scope.cited or any(source.kind != "entry" for source in scope.sources):
        moments.append(evidence.moment)
    # That the sun set at 16:31 is no reason to say that a fox came then.
    timed = texts if _OF_THE_SUN.search(sentence) else [_ALMANAC.sub("", text) for text in texts]
    minutes = {moment.hour * 60 + moment.minute for moment in moments}.union(*map(_minutes_in, timed))
    for time in find_times(sentence):
        if not any(map(time.allows, minutes)):
            yield time.wording
    for quantity in find_quantities(sentence):
        if not any(quantity.agrees_with(known) for text in texts for known in _quantities_in(text)):
            yield quantity.wording


@lru_cache(maxsize=1024)
def _minutes_in(text: str) -> list[int]:
    return [minute for time in find_times(text) for minute in time.minutes]


@lru_cache(maxsize=1024)
def _quantities_in(text: str) -> list[Quantity]:
    return [quantity for sentence in split_sentences(text) for quantity in find_quantities(sentence)]
