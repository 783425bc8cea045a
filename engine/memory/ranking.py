"""Fuses keywords and vectors into a ranking. The weights were set on the benchmark's questions.

Every statistic is counted over the entries in reach alone, so another branch or a later entry changes no result.
Every vector in reach is compared: the one day that was asked about is often only faintly near the query, and wins
once routine is discounted, so an approximate search loses it. A cross-encoder's reranking does harm too.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.memory.flat import Codes
from engine.memory.index import Index
from engine.memory.keywords import (
    KeywordScores,
    Reach,
    Scores,
    keyword_scores,
    look_up,
    starts_of_runs,
)
from engine.memory.passages import PER_ENTRY
from engine.memory.pool import pool_of
from engine.memory.shelf import Flags, Ids
from engine.memory.terms import Term
from engine.memory.vectors import Space

_ROUTINE_WEIGHT = 0.05
_WHOLLY_ROUTINE = 64  # entries alike, beyond which more make no difference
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


class _Matches(NamedTuple):
    """The fields of Match, for many passages. An entry's lie together, in their own order."""

    passages: Ids
    scores: Scores
    likeness: Scores
    relevant: Flags
    firm: Flags


@dataclass(frozen=True)
class Ranking:
    """How every entry in reach did, by its place. Thousands may match, so a Hit is made only on demand."""

    scores: Scores  # minus infinity for an entry that was not found
    likeness: Scores  # of its best passage
    first_firm: Ids  # its first firm passage, or -1
    hit: Callable[[int], Hit]

    @property
    def found(self) -> Flags:
        return np.isfinite(self.scores)

    def best(self, count: int) -> list[Hit]:
        """In the order of their places among equals."""
        places = np.argsort(-self.scores, kind="stable")[: min(count, np.count_nonzero(self.found))]
        return [self.hit(place) for place in places.tolist()]


def rank(index: Index, terms: list[Term], probe: Probe | None, reach: Reach) -> Ranking:
    keywords = keyword_scores(index, terms, reach)
    matches = _hybrid(index, keywords, probe, reach) if probe else _worded(keywords)
    starts = starts_of_runs(matches.passages // PER_ENTRY)
    places, ends = reach.places_of(matches.passages[starts]), np.append(starts, len(matches.passages))[1:]

    def first(flags: Flags) -> Ids:
        """Each entry's first match that is flagged, or -1."""
        flagged = np.append(np.flatnonzero(flags), len(flags))
        following = flagged[np.searchsorted(flagged, starts)]
        return np.where(following < ends, following, -1)

    tops = likest = np.maximum.reduceat(matches.scores, starts)
    if probe:
        best, others = first(matches.scores == np.repeat(tops, ends - starts)), matches.scores.copy()
        likest, others[best] = matches.likeness[best], 0
        tops = tops + _SECOND_PASSAGE_WEIGHT * np.maximum.reduceat(others, starts)
    spread, first_firm = keywords.entries[places], first(matches.firm)
    found = (spread >= _LEAST_SHARE) | (first(matches.relevant) >= 0)
    scores, likeness, firm = np.full(len(reach), -np.inf), np.zeros(len(reach)), np.full(len(reach), -1)
    scores[places[found]] = (tops + _WHOLE_ENTRY_WEIGHT * spread)[found]
    likeness[places] = likest
    is_firm = found & (first_firm >= 0)
    firm[places[is_firm]] = matches.passages[first_firm[is_firm]]
    return Ranking(scores, likeness, firm, partial(_hit, matches, reach, scores))


def _hit(matches: _Matches, reach: Reach, scores: Scores, place: int) -> Hit:
    revision = int(reach.revisions[place])
    own = slice(*np.searchsorted(matches.passages, [revision * PER_ENTRY, (revision + 1) * PER_ENTRY]))
    found = map(Match, *(column[own].tolist() for column in matches))
    return Hit(revision, float(scores[place]), sorted(found, key=lambda match: -match.score))


def merge(rankings: list[Ranking]) -> Ranking:
    """One ranking from those of a query's sentences. A sentence that many entries match says little."""
    first_firm = np.array([each.first_firm for each in rankings])
    commonness = 1 + np.log((first_firm >= 0).sum(axis=1, keepdims=True).clip(1))
    scores = np.array([each.scores for each in rankings]) / commonness
    best = scores.argmax(axis=0), np.arange(scores.shape[1])

    def hit(place: int) -> Hit:
        sentence = int(best[0][place])
        return replace(rankings[sentence].hit(place), score=float(scores[sentence, place]))

    likeness = np.array([each.likeness for each in rankings])
    return Ranking(scores[best], likeness[best], first_firm[best], hit)


def _worded(keywords: KeywordScores) -> _Matches:
    kept = np.flatnonzero((keywords.shares >= _LEAST_SHARE) | (keywords.spread >= _LEAST_SHARE))
    shares = keywords.shares[kept]
    return _Matches(keywords.passages[kept], shares, shares, shares >= _LEAST_SHARE, keywords.complete[kept])


def _hybrid(index: Index, keywords: KeywordScores, probe: Probe, reach: Reach) -> _Matches:
    pool = pool_of(index.shelves.of(probe.space.key).values(), probe.codes, keywords, reach)
    # The pool holds the best; "the last time" needs every passage that has all the words.
    complete = keywords.passages[keywords.complete]
    passages, firsts = np.unique(np.append(pool.passages, complete), return_index=True)
    closeness = np.append(probe.space.closeness(pool.products), np.zeros(len(complete)))[firsts]
    entries_alike = np.append(pool.entries_alike, np.ones(len(complete)))[firsts]
    share = look_up(passages, keywords.passages, keywords.shares, 0)
    likeness = closeness + _KEYWORD_WEIGHT * share
    # A camera says the same things daily, and they crowd out the one day that was asked about. So, as
    # BM25 does for words, what many entries say counts for less, unless it is just what was asked.
    # This is most of the gain over plain fusion.
    routine = _ROUTINE_WEIGHT * np.log(entries_alike.clip(max=_WHOLLY_ROUTINE)) * (1 - share**2)
    close = closeness >= _FIRM_CLOSENESS
    if keywords.coloured is not None:
        close &= look_up(passages, keywords.passages, keywords.coloured, False)
    firm = close | look_up(passages, keywords.passages, keywords.complete, False)
    relevant = (closeness >= _LEAST_CLOSENESS) | (share >= _LEAST_SHARE)
    return _Matches(passages, likeness - routine, likeness, relevant, firm)
