"""Keyword scores. FTS5 finds the passages; the weights are counted here, over the entries in reach alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from engine.memory.index import Index
from engine.memory.passages import PER_ENTRY
from engine.memory.terms import Term

_ALIKE_WEIGHT = 0.7


@dataclass(frozen=True)
class KeywordScores:
    """A score is the share of the query that was found, from 0 to 1, with rare words counting for more."""

    passages: dict[int, float]
    entries: dict[int, float]
    complete: set[int]  # the passages that have every term
    coloured: set[int] | None  # those with every colour that was asked for, if any was


def keyword_scores(index: Index, terms: list[Term], revisions: Collection[int]) -> KeywordScores:
    passages: dict[int, float] = defaultdict(float)
    entries: dict[int, float] = defaultdict(float)
    complete: set[int] | None = None
    coloured: set[int] | None = None
    whole = 0.0
    for term in terms:
        found = dict.fromkeys(index.matching(term.alike) if term.alike else [], _ALIKE_WEIGHT)
        found |= dict.fromkeys(index.matching(term.exact), 1.0)
        found = {id: weight for id, weight in found.items() if id // PER_ENTRY in revisions}
        counts = Counter(id // PER_ENTRY for id in found)
        rarity = math.log(1 + (len(revisions) - len(counts) + 0.5) / (len(counts) + 0.5))  # as in BM25
        whole += rarity
        for id, weight in found.items():
            passages[id] += weight * rarity
        for revision, count in counts.items():
            entries[revision] += rarity * count / (count + 0.5)
        complete = set(found) if complete is None else complete & found.keys()
        if term.is_colour:
            coloured = set(found) if coloured is None else coloured & found.keys()
    return KeywordScores(
        {id: score / whole for id, score in passages.items()},
        {revision: score / whole for revision, score in entries.items()},
        complete or set(),
        coloured,
    )
