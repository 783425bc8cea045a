"""Finds the past again, within what one story may know."""

from dataclasses import replace
from datetime import datetime, timedelta

from engine.diary import Diary
from engine.memory.index import Index, with_index
from engine.memory.keywords import keyword_scores
from engine.memory.memories import Memory, memory_of
from engine.memory.passages import PER_ENTRY
from engine.memory.settings import MemorySettings
from engine.memory.terms import terms_of
from engine.sentences import shorten
from events.journal import STANDING, entry_numbered
from events.log import Row
from events.projections.entries import ENTRIES
from events.story import Story
from events.times import BEGINNING, END, stamp


class Recall:
    def __init__(
        self, diary: Diary, story: Story, settings: MemorySettings, *, now: datetime | None = None
    ) -> None:
        self.diary = diary
        self.story = story
        self.settings = settings
        self.now = now or diary.now()

    def query(
        self, query: str, top_k: int = 3, after: datetime | None = None, before: datetime | None = None
    ) -> list[Memory]:
        """Best first."""
        start, end = stamp(after or BEGINNING), stamp(before or END)
        return self._search(
            query, [row for row in self._reach() if start <= row["story_time"] < end], top_k, 0
        )

    def recent(self, count: int) -> list[Memory]:
        """Newest first."""
        return [self._memory(row["id"]) for row in self._reach(max(count, 0))]

    def exists(self, topic: str) -> list[Memory]:
        """Empty for a topic never seen."""
        return self._search(topic, self._reach(), 3, 0.69)

    def _reach(self, count: int | None = None) -> list[Row]:
        days, most = self.settings.retention_days, self.settings.max_entries or None
        return self.story.rows(
            ENTRIES,
            f"story_time >= ? AND {STANDING}",
            self.now - timedelta(days) if days else BEGINNING,
            columns="id, position, story_time",
            order="story_time DESC, id DESC",
            limit=min((limit for limit in (count, most) if limit is not None), default=-1),
        )

    def _memory(self, number: int) -> Memory:
        return memory_of(self.story, entry_numbered(self.story, number))

    def _search(self, query: str, rows: list[Row], count: int, floor: float) -> list[Memory]:
        numbers = {row["position"]: row["id"] for row in rows}

        def find(index: Index) -> list[Memory]:
            scores = keyword_scores(index, terms_of(query), numbers)
            best: dict[int, float] = {}
            for id, score in scores.passages.items():
                best[id // PER_ENTRY] = max(score, best.get(id // PER_ENTRY, 0))
            found = [revision for revision in numbers if best.get(revision, 0) > floor]
            memories = []
            for revision in sorted(found, key=lambda r: -best[r] - scores.entries[r])[:count]:
                matched = [p for p in index.passages(revision) if p.id in scores.passages]
                matched.sort(key=lambda p: -scores.passages[p.id])
                seen, said = (
                    shorten(" ".join([p.text for p in matched if p.seen == k][:2]), 240) for k in (1, 0)
                )
                memories.append(replace(self._memory(numbers[revision]), seen=seen, said=said))
            return memories

        return with_index(self.diary.cache_folder, self.diary.log, find)


def update_index(diary: Diary, *, force: bool = False) -> None:
    with_index(diary.cache_folder, diary.log, lambda index: None, afresh=force)
