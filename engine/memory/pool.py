"""The passages worth scoring for a query: those nearest to its vector, and those best worded."""

from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from engine.memory.flat import Codes, Products
from engine.memory.keywords import KeywordScores, Reach, Scores
from engine.memory.passages import PER_ENTRY
from engine.memory.shelf import Flags, Ids, Shelf

_NEAREST, _BEST_WORDED = 200, 50  # passages for each shelf
_USUAL_NEIGHBOURS = 256


class Pool(NamedTuple):
    passages: Ids
    products: Products  # with the query's vector
    entries_alike: Scores  # how many in reach say the same, its own among them


def pool_of(shelves: Collection[Shelf], query: Codes, keywords: KeywordScores, reach: Reach) -> Pool:
    """Each step goes through every shelf before the next begins, as a scan empties the processor's cache."""
    in_reach = _in_reach([shelf.revisions for shelf in shelves], reach)
    wanted = {
        shelf: None if has.all() else np.repeat(has, shelf.sizes)
        for shelf, has in zip(shelves, in_reach, strict=True)
        if has.any()
    }
    if not wanted:
        return Pool(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0))
    shelves, vector = list(wanted), query.astype(np.float32)
    nearest = [shelf.vectors.nearest(vector, _NEAREST, rows) for shelf, rows in wanted.items()]

    # Rows are counted through all these shelves, so that they are turned into ids at one stroke.
    first_ids = np.concatenate([shelf.revisions for shelf in shelves]) * PER_ENTRY
    sizes = np.concatenate([shelf.sizes for shelf in shelves])
    first_rows, order = sizes.cumsum() - sizes, np.argsort(first_ids, kind="stable")
    edges = np.cumsum([0, *(len(shelf.vectors) for shelf in shelves)])

    def shelved(rows: Ids) -> Iterator[tuple[Shelf, Ids]]:
        cuts = pairwise(np.searchsorted(rows, edges).tolist())
        return ((shelf, rows[a:b] - edge) for shelf, edge, (a, b) in zip(shelves, edges, cuts, strict=False))

    worded = _best_worded(keywords, _BEST_WORDED * max(len(shelves), 2))
    worded = np.sort(_renumbered(worded, first_ids[order], first_rows[order]))
    rows = np.concatenate([*(own + edge for (own, _), edge in zip(nearest, edges, strict=False)), worded])
    products = [each for _, each in nearest] + [
        shelf.vectors.products(own, vector) for shelf, own in shelved(worded)
    ]
    rows, firsts = np.unique(rows, return_index=True)
    counted, usual = (
        _in_reach([shelf.neighbours for shelf in shelves], reach),
        min(len(reach), _USUAL_NEIGHBOURS),
    )
    # The first and last shelves have fewer neighbours, so every count is scaled to the same number of them.
    others = [
        (shelf.entries_alike(own, has) - 1) * ((usual - 1) / max(int(np.count_nonzero(has)) - 1, 1))
        for (shelf, own), has in zip(shelved(rows), counted, strict=True)
    ]
    alike = 1 + np.concatenate(others).clip(0)
    return Pool(_renumbered(rows, first_rows, first_ids), np.concatenate(products)[firsts], alike)


def _in_reach(lists: list[Ids], reach: Reach) -> list[Flags]:
    has = reach.has(np.concatenate([reach.revisions[:0], *lists]))
    return [has[start:end] for start, end in pairwise(accumulate(map(len, lists), initial=0))]


def _best_worded(keywords: KeywordScores, count: int) -> Ids:
    """Ascending. Of equals, the latest."""
    if len(keywords.shares) <= count:
        return keywords.passages
    least = np.sort(keywords.shares)[-count]
    best = keywords.shares > least
    best[np.flatnonzero(keywords.shares == least)[np.count_nonzero(best) - count :]] = True
    return np.compress(best, keywords.passages)


def _renumbered(passages: Ids, firsts: Ids, new_firsts: Ids) -> Ids:
    """Given the number of each entry's first passage, in this numbering and in the new. The first two ascend."""
    counts = np.diff(np.searchsorted(passages, firsts), append=len(passages))
    return passages + np.repeat(new_firsts - firsts, counts)
