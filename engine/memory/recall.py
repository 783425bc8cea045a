"""Finds the past again, within what one story may know."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice, zip_longest
from weakref import WeakSet

import numpy as np

from engine.base.sentences import shorten, split_sentences
from engine.config.tables.memory import MemorySettings
from engine.diary import Diary
from engine.diary.views import views_in
from engine.memory.dates import moments, period_in
from engine.memory.index import Index, with_index
from engine.memory.keywords import Reach
from engine.memory.memories import Memory, credited, memory_of, tone_of
from engine.memory.passages import Passage
from engine.memory.ranking import Hit, Probe, Ranking, merge, rank
from engine.memory.seen import VisitTeller, quoted
from engine.memory.terms import terms_of
from engine.memory.vectors import Encoder
from engine.models.errors import ModelError
from engine.models.settings import OFF
from events.journal import STANDING, Entry, entries
from events.log import Log
from events.projections.entries import ENTRIES
from events.roster import names_of
from events.story import Story
from events.times import BEGINNING, END, Interval
from events.visits_within import by_kind, visits_within

LONGEST_QUERY = 1000
_MOST_SENTENCES = 6
_EXCERPT = 200
_EXAMPLES = 3
_EMBEDDING_ATTEMPTS = 2
_AT_ONCE = 100  # entries
_WORTH_QUOTING = 0.6  # of the best passage's score
_AS_GOOD = 0.9  # of the best entry's likeness

_warned: WeakSet[Log] = WeakSet()
Selector = Callable[[Index, Ranking], list[Hit]]


@dataclass(frozen=True)
class Sightings:
    memories: list[Memory]
    firm: bool  # they plainly have the topic, and are not just the nearest things to it


class Recall:
    """Retention counts back from `now`, the moment observed. `after` is included, and `before` is not."""

    def __init__(
        self, diary: Diary, story: Story, settings: MemorySettings, *, now: datetime | None = None
    ) -> None:
        self.diary = diary
        self.story = story
        self.settings = settings
        self.now = now or diary.now()
        self._embeds = diary.settings.models.embedding != OFF

    def query(
        self, query: str, top_k: int = 3, after: datetime | None = None, before: datetime | None = None
    ) -> list[Memory]:
        """Best first. If no bounds are given and the query names dates, matches of those dates lead."""
        query, top_k, zone = query[:LONGEST_QUERY], max(top_k, 0), self.diary.zone
        period = period_in(query, self.now.astimezone(zone).date())
        topic = period.rest if period else query
        if period and not (after or before):
            after, before = moments(period.first, period.last, zone)
            found = self.query(topic, top_k, after, before)
            if len(found) < top_k and terms_of(topic):
                known = {memory.entry for memory in found}
                found += [memory for memory in self.query(topic, top_k) if memory.entry not in known]
            return found[:top_k]
        reach = self._reach(after, before)
        if not terms_of(topic):
            return self.numbered(list(reach.values())[:top_k]) if after or before else []
        return self._search(topic, reach, lambda _, ranking: ranking.best(top_k))

    def recent(self, count: int) -> list[Memory]:
        """Newest first."""
        return self.numbered(self._reach(count=max(count, 0)).values())

    def exists(self, topic: str) -> list[Memory]:
        """The latest few entries that plainly have the topic: none for one never seen."""
        found = self.sightings(topic, _EXAMPLES)
        return found.memories if found.firm else []

    def sightings(
        self,
        topic: str,
        count: int,
        after: datetime | None = None,
        before: datetime | None = None,
        *,
        earliest: bool = False,
    ) -> Sightings:
        """The latest matches, or the earliest, however they rank. What was seen goes before what was said."""
        reach, firm = self._reach(after, before), False

        def choose(index: Index, ranking: Ranking) -> list[Hit]:
            nonlocal firm
            step = -1 if earliest else 1
            places = np.flatnonzero(ranking.first_firm >= 0)[::step].tolist()
            if firm := bool(places):
                hits = map(ranking.hit, list(islice(_seen(index, ranking, places), count)) or places[:count])
                return [replace(hit, matches=[match for match in hit.matches if match.firm]) for hit in hits]
            as_good = ranking.likeness >= _AS_GOOD * ranking.likeness[ranking.scores.argmax()]
            return [ranking.hit(place) for place in np.flatnonzero(ranking.found & as_good)[::step][:count]]

        memories = self._search(topic[:LONGEST_QUERY], reach, choose)
        return Sightings(memories, firm)

    def _reach(
        self, after: datetime | None = None, before: datetime | None = None, count: int = -1
    ) -> dict[int, int]:
        """The number of each revision that may be found, by its position, newest first."""
        days, most = self.settings.retention_days, self.settings.max_entries
        oldest = self.now - timedelta(days) if days else BEGINNING

        def between(start: datetime, end: datetime, limit: int) -> dict[int, int]:
            where, order = f"story_time < ? AND {STANDING}", "story_time DESC, id DESC"
            if limit < 0:
                return self.story.ids(ENTRIES, start, where, end)
            rows = self.story.rows(
                ENTRIES,
                f"story_time >= ? AND {where}",
                start,
                end,
                columns="position, id",
                order=order,
                limit=limit,
            )
            return {row["position"]: row["id"] for row in rows}

        if not most:
            return between(max(oldest, after or BEGINNING), before or END, count)
        latest = between(oldest, END, count if 0 <= count < most else most)
        dated = between(after or BEGINNING, before or END, most) if after or before else latest
        return {position: number for position, number in latest.items() if position in dated}

    def numbered(self, numbers: Iterable[int]) -> list[Memory]:
        found = (entry for number in numbers for entry in entries(self.story, "id = ?", number))
        return [memory_of(self.story, entry, self.diary.zone, views_in(self.diary)) for entry in found]

    def _search(self, topic: str, reach: dict[int, int], choose: Selector) -> list[Memory]:
        sentences = [sentence for sentence in split_sentences(topic) if terms_of(sentence)][:_MOST_SENTENCES]
        if not sentences or not reach:
            return []
        among, names = Reach(list(reach)), names_of(self.story)
        probes = self._probes(sentences)

        def find(index: Index) -> list[tuple[Hit, list[Passage]]] | None:
            if probes and index.unembedded(probes[0].space.key, among.revisions):
                return None
            rankings = [
                rank(index, terms_of(text, names), probe, among)
                for text, probe in zip_longest(sentences, probes)
            ]
            return [(hit, index.passages(hit.revision)) for hit in choose(index, merge(rankings))]

        # None means that some entries have no vectors: they are new, or were corrected or lost meanwhile.
        attempts = 0
        while (found := with_index(self.diary.cache_folder, self.diary.log, find)) is None:
            attempts += 1
            if attempts > _EMBEDDING_ATTEMPTS or not self._embed(among):
                probes = []
        return [
            self._quoting(entry, _matched(hit, passages, True), _matched(hit, passages, False), names)
            for hit, passages in found
            for entry in entries(self.story, "id = ?", reach[hit.revision])
        ]

    def _quoting(
        self, entry: Entry, seen: list[Passage], said: list[Passage], names: dict[int, str]
    ) -> Memory:
        """The entry's memory, with these passages for its text. One that stands for visits tells them in full."""
        teller, hours = (
            VisitTeller(names, self.diary.zone, views_in(self.diary)),
            Interval(entry.start, entry.end),
        )
        visits = by_kind(visits_within(self.story.log, hours, names)) if any(p.kind for p in seen) else {}
        told = [teller.of_one_kind(visits[each.kind]) if each.kind in visits else each.text for each in seen]
        return Memory(
            entry=entry.number,
            time=entry.time,
            title=entry.title,
            seen=shorten(quoted(told), 2 * _EXCERPT),
            said=credited(entry, shorten(" ".join(each.text for each in said), 2 * _EXCERPT)),
            tone=tone_of(self.story, entry),
        )

    def _probes(self, sentences: list[str]) -> list[Probe]:
        texts = [sentence.encode(errors="replace").decode() for sentence in sentences]
        if self._embeds:
            with self._or_keywords_alone():
                return [Probe(self._encoder.space, codes) for codes in self._encoder.encode(texts)]
        return []

    def _embed(self, reach: Reach) -> bool:
        """Returns whether the embedder answered."""
        with self._or_keywords_alone():
            self._encoder.catch_up(reach.revisions)
        return self._embeds

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.diary)

    @contextmanager
    def _or_keywords_alone(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            self._embeds = False
            if self.diary.log not in _warned:
                _warned.add(self.diary.log)
                self.diary.report.warn(
                    f"Memory is searched by keywords alone. {self.diary.redact(str(error))}"
                )


def _seen(index: Index, ranking: Ranking, places: list[int]) -> Iterator[int]:
    """Those with a firm passage that was seen. In an entry, such passages come before those that were said."""
    for at in range(0, len(places), _AT_ONCE):
        batch = places[at : at + _AT_ONCE]
        seen = index.seen_among(ranking.first_firm[batch].tolist())
        yield from (place for place in batch if ranking.first_firm[place] in seen)


def _matched(hit: Hit, passages: list[Passage], seen: bool) -> list[Passage]:
    """The best passage or two of one kind, in their own order."""
    by_id = {passage.id: passage for passage in passages if passage.seen == seen}
    least = min(hit.matches[0].score, _WORTH_QUOTING * hit.matches[0].score)
    chosen = [match.passage for match in hit.matches if match.passage in by_id and match.score >= least][:2]
    is_long = sum(len(by_id[id].text) for id in chosen) >= _EXCERPT
    return [by_id[id] for id in (chosen[:1] if is_long else sorted(chosen))]


def update_index(diary: Diary, *, force: bool = False) -> None:
    """Indexes and embeds every entry that is not yet; with `force`, all afresh. It may raise ModelError."""
    update_text(diary, afresh=force)
    if diary.settings.models.embedding != OFF:
        Encoder(diary).catch_up()


def update_text(diary: Diary, *, afresh: bool = False) -> None:
    """Calls no model. After a withdrawal or correction, this takes the old text out of the cache file."""
    with_index(diary.cache_folder, diary.log, lambda _: None, afresh=afresh)
