"""Chooses the passages that are worth scoring for a query's vector.

A short diary's vectors are all read. A long one is sifted by its sketches first, and only the best entries'
vectors are read. `benchmarks/memory/scale.py --embedder` sets the two beside each other.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.memory.index import Index, StaleIndex
from engine.memory.keywords import Ids, KeywordScores, Reach, Scores, look_up, starts_of_runs
from engine.memory.passages import PER_ENTRY
from engine.memory.sketches import CLOSENESS, Bits, closeness_to, differences, sketch, sketches_of
from engine.memory.vectors import Codes, Space, nearest, stored_vectors

# Passages, their closeness to the query, and how many entries of their page say the same.
Pool = tuple[Ids, Scores, Ids]

KEYWORD_WEIGHT = 0.2
WHOLE_ENTRY_WEIGHT = 0.1
FIRM_CLOSENESS = 0.6
_ROUTINE_WEIGHT = 0.06
_SAME_THING = 0.6  # the closeness of two passages that tell of the same thing
_PAGE = 256  # entries, among which routine is counted
_NEAREST, _BEST_WORDED = 400, 100  # passages taken for each page
_READ_WHOLE = 2 * _PAGE  # entries
_SAMPLE, _PROMISING = 64, 2000  # passages
_GOLDEN = (5**0.5 - 1) / 2  # even steps could keep time with a routine, and always miss it
_SHORTLIST = 64  # entries
_SKETCH_ERROR = 0.2  # four standard errors, at the closeness that is firm


@dataclass(frozen=True)
class Probe:
    """A query's vector."""

    space: Space
    codes: Codes


def routine(entries_alike: Ids | Scores, share: Scores) -> Scores:
    """A camera says the same things daily, and they crowd out the one day that was asked about.

    So, as BM25 does for words, what many entries say counts for less, unless it is just what was asked. This is
    most of the gain over plain fusion.
    """
    return _ROUTINE_WEIGHT * np.log(entries_alike) * (1 - share**2)


def pools(
    index: Index, keywords: KeywordScores, probe: Probe, reach: Reach, all_firm: bool
) -> Iterator[Pool]:
    if len(reach) <= _READ_WHOLE:
        yield from _whole(index, keywords, probe, reach)
        return
    sieve = _Sieve(index, probe, reach)
    yield from sieve.best(keywords)
    if all_firm:
        yield from sieve.firm()


def _whole(index: Index, keywords: KeywordScores, probe: Probe, reach: Reach) -> Iterator[Pool]:
    for page in np.array_split(reach.revisions, math.ceil(len(reach) / _PAGE)):
        ids, rows = stored_vectors(index, probe.space, page.tolist())
        if not len(ids):
            continue
        shares = look_up(ids, keywords.passages, keywords.shares, 0)
        best_worded = np.lexsort((ids, -shares))[: min(_BEST_WORDED, np.count_nonzero(shares))]
        pool = np.union1d(nearest(rows, probe.codes, _NEAREST), best_worded)
        ids, rows = ids[pool], rows[pool]
        same = probe.space.closeness(rows, rows) > _SAME_THING
        entries_alike = np.logical_or.reduceat(same, starts_of_runs(ids // PER_ENTRY), axis=1).sum(axis=1)
        closeness = probe.space.closeness(rows, probe.codes[None])[:, 0].astype(np.float64)
        yield ids, closeness, entries_alike.clip(1)


class _Sieve:
    """Compares the query's sketch with that of every passage in reach."""

    def __init__(self, index: Index, probe: Probe, reach: Reach) -> None:
        self._index, self._probe, self._reach = index, probe, reach
        self._page_count = math.ceil(len(reach) / _PAGE)
        sketches = sketches_of(index, probe.space, reach.revisions)
        order = np.argsort(sketches.revisions, kind="stable")
        order = order[np.isin(sketches.revisions[order], reach.revisions)]
        counts = sketches.counts[order]
        # For each entry: its first passage's id, row in `_bits`, and cell in `_differing`.
        self._first_ids = sketches.revisions[order] * PER_ENTRY
        self._first_rows = (sketches.counts.cumsum() - sketches.counts)[order]
        self._first_cells = counts.cumsum() - counts
        self._bits = sketches.bits
        self._differing = differences(sketch(probe.space, probe.codes[None]), self._bits)[0]
        if len(order) < len(sketches.revisions) or (self._first_rows != self._first_cells).any():
            shifts = np.repeat(self._first_rows - self._first_cells, counts)
            self._differing = self._differing[np.arange(len(shifts)) + shifts]

    def best(self, keywords: KeywordScores) -> Iterator[Pool]:
        ids, bits, roughly = self._candidates(keywords)
        if not len(ids):
            return
        places = self._reach.places_of(ids)
        pages, same_thing = self._pages(places), np.count_nonzero(CLOSENESS > _SAME_THING)
        shares = look_up(ids, keywords.passages, keywords.shares, 0)

        # Routine is first guessed from a sample. A rare passage may find itself there, so one find is none.
        sample = bits[np.unique((np.arange(_SAMPLE) * _GOLDEN % 1 * len(ids)).astype(int))]
        finds = (differences(sample, bits) < same_thing).sum(axis=0, dtype=np.uint8).clip(1) - 1
        in_a_page = (finds * (len(ids) / len(sample) / self._page_count)).clip(1, _PAGE)
        bonus = KEYWORD_WEIGHT * shares + WHOLE_ENTRY_WEIGHT * keywords.entries[places]
        bonus -= routine(in_a_page, shares)
        promising = _greatest(roughly + bonus, _PROMISING)
        promise = closeness_to(self._probe.space, self._probe.codes, bits[promising]) + bonus[promising]
        starts = starts_of_runs(places[promising])
        shortlist = places[promising[starts]][_greatest(np.maximum.reduceat(promise, starts), _SHORTLIST)]

        pool, entries_alike = np.flatnonzero(np.isin(places, shortlist)), np.ones(len(ids), np.int64)
        for page in np.unique(pages[pool]):
            own, peers = pool[pages[pool] == page], np.flatnonzero(pages == page)
            same = differences(bits[own], bits[peers]) < same_thing
            entries_alike[own] = np.logical_or.reduceat(same, starts_of_runs(places[peers]), axis=1).sum(
                axis=1
            )
        stored, closeness = self._read(np.sort(self._reach.revisions[shortlist]))
        if not np.isin(ids[pool], stored).all():
            raise StaleIndex
        yield ids[pool], look_up(ids[pool], stored, closeness, 0), entries_alike[pool]

    def firm(self) -> Iterator[Pool]:
        """Every passage that is plainly about the query. The commoner the topic, the more entries this reads."""
        fewest = np.minimum.reduceat(self._differing, self._first_cells)
        likely = self._first_ids[CLOSENESS[fewest] >= FIRM_CLOSENESS - _SKETCH_ERROR]
        pages = self._pages(self._reach.places_of(likely))
        for page in np.unique(pages):
            ids, closeness = self._read(likely[pages == page] // PER_ENTRY)
            ids, closeness = ids[closeness >= FIRM_CLOSENESS], closeness[closeness >= FIRM_CLOSENESS]
            yield ids, closeness, np.full(len(ids), len(starts_of_runs(ids // PER_ENTRY)))

    def _candidates(self, keywords: KeywordScores) -> tuple[Ids, Bits, Scores]:
        """The nearest passages and the best worded, ascending, with their sketches and rough closeness."""
        near = _greatest(-self._differing, _NEAREST * self._page_count)
        owners = np.searchsorted(self._first_cells, near, "right") - 1
        worded = keywords.passages[_greatest(keywords.shares, _BEST_WORDED * self._page_count)]
        ids = np.concatenate([self._first_ids[owners] + near - self._first_cells[owners], worded])
        ids.sort(kind="stable")
        ids = ids[starts_of_runs(ids)]
        owners, within = np.searchsorted(self._first_ids, ids, "right") - 1, ids % PER_ENTRY
        bits = self._bits.take(self._first_rows[owners] + within, axis=0)
        return ids, bits, CLOSENESS[self._differing[self._first_cells[owners] + within]]

    def _pages(self, places: Ids) -> Ids:
        return places * self._page_count // len(self._reach)

    def _read(self, revisions: Ids) -> tuple[Ids, Scores]:
        ids, rows = stored_vectors(self._index, self._probe.space, revisions.tolist())
        return ids, self._probe.space.closeness(rows, self._probe.codes[None])[:, 0].astype(np.float64)


def _greatest(values: Scores | NDArray[np.int32], count: int) -> Ids:
    """Where the greatest are, ascending. Among equals, the last are taken."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    chosen, equal = values > least, np.flatnonzero(values == least)
    chosen[equal[np.count_nonzero(chosen) - count :]] = True
    return np.flatnonzero(chosen)
