"""Keyword scores. FTS5 finds the passages; the weights are counted here, over the entries in reach alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.memory.index import Index
from engine.memory.passages import PER_ENTRY
from engine.memory.shelf import Flags, Ids
from engine.memory.terms import Term

Scores = NDArray[np.float64]

_ALIKE_WEIGHT = 0.7


class Reach:
    """The revisions that may be found. An entry's place is its index among them."""

    def __init__(self, revisions: Sequence[int]) -> None:
        self.revisions = np.array(revisions, np.int64)
        self.order = np.argsort(self.revisions, kind="stable")
        self.first_ids = self.revisions[self.order] * PER_ENTRY  # ascending

    def __len__(self) -> int:
        return len(self.revisions)

    def has(self, revisions: Ids) -> Flags:
        ids = revisions * PER_ENTRY
        return np.asarray(self.first_ids.take(np.searchsorted(self.first_ids, ids), mode="clip") == ids)

    def places_of(self, passages: Ids) -> Ids:
        return self.order[np.searchsorted(self.first_ids, passages, "right") - 1]

    def among(self, passages: Ids) -> tuple[Ids, Ids]:
        """Of ascending ids, those in reach; and how many each entry has, in the order of `first_ids`."""
        starts = np.searchsorted(passages, self.first_ids)
        counts = np.searchsorted(passages, self.first_ids + PER_ENTRY) - starts
        if (total := counts.sum()) < len(passages):
            passages = passages[np.arange(total) + np.repeat(starts + counts - counts.cumsum(), counts)]
        return passages, counts


@dataclass(frozen=True)
class KeywordScores:
    """A score is the share of the query that was found, from 0 to 1, with rare words counting for more."""

    passages: Ids  # ascending; the next four go with it
    spread: Scores  # the score of its entry
    shares: Scores
    complete: Flags  # it has every term
    coloured: Flags | None  # it has every colour that was asked for, if any was
    entries: Scores  # by place


def keyword_scores(index: Index, terms: list[Term], reach: Reach) -> KeywordScores:
    """A common word is in most entries, so this sorts nothing: each passage has a cell to count in."""
    found = [[reach.among(index.matching(expression)) for expression in term.expressions] for term in terms]
    widths = np.zeros(len(reach), np.int64)
    for ids, counts in chain.from_iterable(found):
        has = np.flatnonzero(counts)
        widths[has] = np.maximum(widths[has], ids[counts.cumsum()[has] - 1] % PER_ENTRY + 1)
    ends, size = widths.cumsum(), widths.sum()
    shifts = reach.first_ids - (ends - widths)  # from a cell to its passage's id
    shares, met, colours = np.zeros(size), np.zeros(size, np.int8), np.zeros(size, np.int8)
    entries, whole = np.zeros(len(reach)), 0.0
    for term, lists in zip(terms, found, strict=True):
        ids, counts = lists[-1]
        cells, weights = ids - np.repeat(shifts, counts), np.ones(1)
        if term.alike and len(lists[0][0]):
            each = np.zeros(size)
            each[lists[0][0] - np.repeat(shifts, lists[0][1])], each[cells] = _ALIKE_WEIGHT, 1
            cells = np.flatnonzero(each > 0)
            weights, counts = each[cells], np.diff(np.searchsorted(cells, ends), prepend=0)
        having = np.count_nonzero(counts)
        rarity = math.log(1 + (len(reach) - having + 0.5) / (having + 0.5))  # as in BM25
        whole += rarity
        entries += rarity * counts / (counts + 0.5)
        shares[cells] += weights * rarity
        met[cells] += 1
        if term.is_colour:
            colours[cells] += 1
    cells, asked, whole = np.flatnonzero(met > 0), sum(term.is_colour for term in terms), whole or 1
    counts = np.diff(np.searchsorted(cells, ends), prepend=0)
    by_place = np.empty(len(reach))
    by_place[reach.order] = entries / whole
    return KeywordScores(
        passages=cells + np.repeat(shifts, counts),
        spread=np.repeat(entries / whole, counts),
        shares=shares[cells] / whole,
        complete=met[cells] == len(terms),
        coloured=colours[cells] == asked if asked else None,
        entries=by_place,
    )


def look_up(wanted: Ids, keys: Ids, values: NDArray[Any], missing: float) -> NDArray[Any]:
    """As in a mapping from `keys`, which ascend, to `values`."""
    if not len(keys):
        return np.full(len(wanted), missing, values.dtype)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], missing)


def starts_of_runs(ids: Ids) -> Ids:
    return np.flatnonzero(np.concatenate([ids[:1] >= 0, ids[1:] != ids[:-1]]))
