"""Runs one query through each kind of memory search, and keeps the reasons for what each found."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from engine.base.progress import Reporter
from engine.base.sentences import shorten
from engine.diary import Diary
from engine.diary.recipe import recipe_of
from engine.memory.dates import period_in
from engine.memory.index import Index, with_index
from engine.memory.keywords import Reach
from engine.memory.memories import Memory
from engine.memory.passages import Passage
from engine.memory.ranking import Hit, Probe, rank
from engine.memory.recall import LONGEST_QUERY, Recall, Selector
from engine.memory.terms import terms_of
from engine.models.settings import OFF
from engine.workbench.moments import day_bounds
from engine.workbench.photos import ShownPhoto, shot_of
from engine.workbench.sandbox import reading
from events.errors import WatchbookError
from events.journal import frames_of
from events.story import Story
from events.threads import Thread, threads

FOUND = 5
_PASSAGES_SHOWN = 3
_MENTIONS_SHOWN = 12


@dataclass(frozen=True)
class Reason:
    """A passage that matched."""

    text: str
    seen: bool
    score: float
    routine: float  # taken off the score, as many entries say the same
    firm: bool


@dataclass(frozen=True)
class Find:
    memory: Memory
    when: str
    score: float | None  # None for an entry found by its date alone
    reasons: list[Reason]


@dataclass(frozen=True)
class Method:
    name: str
    how: str
    finds: list[Find]


@dataclass(frozen=True)
class Search:
    terms: list[tuple[str, str]]  # each as it is searched for, and the other words that count for it
    dates: str
    methods: list[Method]
    warnings: list[str]


class _Warnings(Reporter):
    def __init__(self) -> None:
        self.given: list[str] = []

    def warn(self, message: str) -> None:
        self.given.append(message)


class _Watched(Recall):
    """The engine's own recall, with a note kept of each hit."""

    def __init__(self, diary: Diary, story: Story, *, embeds: bool) -> None:
        super().__init__(diary, story, recipe_of(diary, story.branch).settings.memory, now=story.at)
        self._embeds = self._embeds and embeds
        self._hits: dict[int, tuple[Hit, list[Passage]]] = {}

    def _search(self, topic: str, reach: dict[int, int], choose: Selector) -> list[Memory]:
        return super()._search(
            topic, reach, lambda index, hits: self._noted(index, choose(index, hits), reach)
        )

    def by_meaning(self, query: str) -> list[Memory]:
        reach = self._reach()
        among = Reach(list(reach))
        probes = self._probes([query]) if reach and query.strip() else []
        for probe in probes if probes and self._embed(among) else []:

            def nearest(index: Index, probe: Probe = probe) -> list[Hit]:
                return self._noted(index, rank(index, [], probe, among).best(FOUND), reach)

            hits = with_index(self.diary.cache_folder, self.diary.log, nearest)
            return self.numbered(reach[hit.revision] for hit in hits)
        return []

    def explained(self, memories: list[Memory]) -> list[Find]:
        finds = []
        for memory in memories:
            hit, passages = self._hits.pop(memory.entry, (None, []))
            by_id = {passage.id: passage for passage in passages}
            reasons = [
                Reason(passage.text, passage.seen, match.score, match.likeness - match.score, match.firm)
                for match in (hit.matches[:_PASSAGES_SHOWN] if hit else [])
                if (passage := by_id.get(match.passage))
            ]
            when = f"{memory.time.astimezone(self.diary.zone):%Y-%m-%d %H:%M}"
            finds.append(Find(memory, when, hit.score if hit else None, reasons))
        return finds

    def _noted(self, index: Index, hits: list[Hit], reach: dict[int, int]) -> list[Hit]:
        self._hits |= {reach[hit.revision]: (hit, index.passages(hit.revision)) for hit in hits}
        return hits


def search_cost(folder: Path) -> str:
    with reading(folder) as diary:
        model = diary.settings.models.embedding
    if model == OFF:
        return "No model is called. To search by meaning too, name an embedding model under [models]."
    return f"{model} embeds the query, and any entry that is not embedded yet."


def search(folder: Path, branch: str, until: date, query: str) -> Search:
    """As the writer would have searched at the end of that day."""
    query = query[:LONGEST_QUERY]
    period = period_in(query, until)
    topic = period.rest if period else query
    if not query.strip():
        raise WatchbookError("Type something to search for.")
    with reading(folder) as diary:
        diary.report = warnings = _Warnings()
        story = Story(diary.log, branch, day_bounds(diary, until)[1])
        worded, recall = _Watched(diary, story, embeds=False), _Watched(diary, story, embeds=True)
        by_words = "The share of the query's words found. Rare words count for more."
        methods = [Method("Keywords", by_words, worded.explained(worded.query(query, FOUND)))]
        if diary.settings.models.embedding != OFF:
            by_meaning = "How close a passage's vector is to the query's, less a discount for routine."
            methods += [
                Method("Meaning", by_meaning, recall.explained(recall.by_meaning(topic))),
                Method("Both", "What the writer gets.", recall.explained(recall.query(query, FOUND))),
            ]
        latest = recall.sightings(topic, FOUND)
        how = (
            "Plain matches, newest first."
            if latest.firm
            else "Nothing plainly has this. The nearest, newest first."
        )
        methods.append(Method("Last seen", how, recall.explained(latest.memories)))
    terms = [(_readable(term.exact), _readable(term.alike)) for term in terms_of(topic)]
    return Search(terms, f"{period.first} to {period.last}" if period else "", methods, warnings.given)


def _readable(expression: str) -> str:
    return shorten(", ".join(dict.fromkeys(re.findall('"([^"]+)"', expression))), 90)


def recent_threads(folder: Path, branch: str, until: date, days: int) -> dict[str, Thread]:
    with reading(folder) as diary:
        end = day_bounds(diary, until)[1]
        found = threads(Story(diary.log, branch, end), since=end - timedelta(days))
    return {f"{thread.name} ({len(thread.mentions)} entries)": thread for thread in found}


def thread_cards(folder: Path, branch: str, thread: Thread) -> list[tuple[str, ShownPhoto]]:
    """The latest mentions, newest first."""
    with reading(folder) as diary:
        story, cards = Story(diary.log, branch), []
        for mention in thread.mentions[::-1][:_MENTIONS_SHOWN]:
            for frame in frames_of(story, mention.entry):
                if frame.id == mention.frame:
                    label = f"Entry {mention.entry} · {mention.time.astimezone(diary.zone):%Y-%m-%d}"
                    cards.append((label, replace(shot_of(diary, frame), description=mention.sentence)))
        return cards
