"""Fuses keywords and vectors into a ranking. The weights were set on the benchmark's tuning half."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.memory.index import Index, StaleIndex
from engine.memory.keywords import KeywordScores, keyword_scores
from engine.memory.passages import PER_ENTRY
from engine.memory.terms import Term
from engine.memory.vectors import Codes, Space, nearest

_PAGE = 256  # entries compared at once
_NEAREST, _BEST_WORDED = 400, 100  # passages taken from each page
_SAME_THING = 0.6  # the closeness of two passages that tell of the same thing
_ROUTINE_WEIGHT = 0.06
_KEYWORD_WEIGHT = 0.2
_SECOND_PASSAGE_WEIGHT = 0.4
_WHOLE_ENTRY_WEIGHT = 0.1
_LEAST_CLOSENESS, _LEAST_SHARE = 0.25, 0.15  # an entry needs one of these to be found at all
_FIRM_CLOSENESS = 0.6


@dataclass(frozen=True)
class Probe:
    """A query's vector."""

    space: Space
    codes: Codes


@dataclass(frozen=True, slots=True)
class Match:
    passage: int
    score: float
    likeness: float  # the score before routine is discounted
    relevant: bool
    firm: bool  # the passage is plainly about the query, and not just the nearest thing to it


@dataclass(frozen=True)
class Hit:
    revision: int
    score: float
    matches: list[Match]  # best first

    @property
    def firm(self) -> bool:
        return any(match.firm for match in self.matches)


def rank(index: Index, terms: list[Term], probe: Probe | None, revisions: Sequence[int]) -> list[Hit]:
    """Best first, and in the order of `revisions` among equals."""
    keywords = keyword_scores(index, terms, set(revisions))
    by_entry: dict[int, list[Match]] = defaultdict(list)
    for match in _hybrid(index, keywords, probe, revisions) if probe else _worded(keywords):
        by_entry[match.passage // PER_ENTRY].append(match)
    hits = []
    for revision in filter(by_entry.__contains__, revisions):
        matches = sorted(by_entry[revision], key=lambda match: (-match.score, match.passage))
        spread = keywords.entries.get(revision, 0)
        if spread >= _LEAST_SHARE or any(match.relevant for match in matches):
            second = max(matches[1].score, 0) if matches[1:] and probe else 0
            score = matches[0].score + _SECOND_PASSAGE_WEIGHT * second + _WHOLE_ENTRY_WEIGHT * spread
            hits.append(Hit(revision, score, matches))
    return sorted(hits, key=lambda hit: -hit.score)


def merge(rankings: list[list[Hit]]) -> list[Hit]:
    """One ranking from those of a query's sentences. A sentence that many entries match says little."""
    best: dict[int, Hit] = {}
    for hits in rankings:
        commonness = 1 + math.log(max(1, sum(hit.firm for hit in hits)))
        for hit in hits:
            if hit.revision not in best or hit.score / commonness > best[hit.revision].score:
                best[hit.revision] = replace(hit, score=hit.score / commonness)
    return sorted(best.values(), key=lambda hit: -hit.score)


def _worded(keywords: KeywordScores) -> Iterator[Match]:
    for passage, share in keywords.passages.items():
        relevant = share >= _LEAST_SHARE
        if relevant or keywords.entries[passage // PER_ENTRY] >= _LEAST_SHARE:
            yield Match(passage, share, share, relevant, passage in keywords.complete)


def _hybrid(index: Index, keywords: KeywordScores, probe: Probe, revisions: Sequence[int]) -> Iterator[Match]:
    worded = np.array(sorted(keywords.passages, key=lambda id: (-keywords.passages[id], id)), np.int64)
    unplaced = set(keywords.complete)
    for page in np.array_split(np.array(revisions), math.ceil(len(revisions) / _PAGE)):
        ids, rows = _vectors_of(index, probe.space, page.tolist())
        if not len(ids):
            continue
        best_worded = worded[np.isin(worded // PER_ENTRY, page)][:_BEST_WORDED]
        pool = np.union1d(nearest(rows, probe.codes, _NEAREST), np.flatnonzero(np.isin(ids, best_worded)))
        ids, rows = ids[pool], rows[pool]
        closeness = probe.space.closeness(rows, probe.codes[None])[:, 0]
        entry_starts = np.flatnonzero(np.diff(ids // PER_ENTRY, prepend=-1))
        same = probe.space.closeness(rows, rows) > _SAME_THING
        entries_alike = np.logical_or.reduceat(same, entry_starts, axis=1).sum(axis=1).clip(1)
        for passage, close, alike in zip(
            ids.tolist(), closeness.tolist(), entries_alike.tolist(), strict=True
        ):
            unplaced.discard(passage)
            yield _fused(keywords, passage, close, alike)
    # The pools hold the best; "the last time" needs every passage that has all the words.
    for passage in unplaced:
        yield _fused(keywords, passage, 0, 1)


def _fused(keywords: KeywordScores, passage: int, closeness: float, entries_alike: int) -> Match:
    share = keywords.passages.get(passage, 0)
    likeness = closeness + _KEYWORD_WEIGHT * share
    # A camera says the same things daily, and they crowd out the one day that was asked about. So, as
    # BM25 does for words, what many entries say counts for less, unless it is just what was asked.
    routine = _ROUTINE_WEIGHT * math.log(entries_alike) * (1 - share**2)
    right_colour = keywords.coloured is None or passage in keywords.coloured
    firm = passage in keywords.complete or (closeness >= _FIRM_CLOSENESS and right_colour)
    relevant = closeness >= _LEAST_CLOSENESS or share >= _LEAST_SHARE
    return Match(passage, likeness - routine, likeness, relevant, firm)


def _vectors_of(index: Index, space: Space, revisions: list[int]) -> tuple[NDArray[np.int64], Codes]:
    stored = list(index.vectors(space.key, revisions))
    if any(len(codes) != count * space.dimensions for _, count, codes in stored):
        raise StaleIndex
    ids = [revision * PER_ENTRY + np.arange(count) for revision, count, _ in stored]
    rows = np.frombuffer(b"".join(codes for *_, codes in stored), np.int8).reshape(-1, space.dimensions)
    return np.concatenate([np.empty(0, np.int64), *ids]), rows
