"""A memory keeps what was seen apart from what was said. Only the first is evidence."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from engine.base.sentences import shorten
from engine.memory.seen import seen_in
from engine.memory.views import ONE_VIEW, Views
from events.claims import supported_text
from events.journal import Entry
from events.projections.entries import MEMORIES
from events.story import Story
from events.times import Interval

SUMMARY_LENGTH = 400


@dataclass(frozen=True)
class Memory:
    entry: int
    time: datetime
    title: str
    seen: str
    said: str
    tone: str


def credited(entry: Entry, said: str) -> str:
    """In the words themselves, so that no template can pass the owner's off as the diarist's."""
    return f"The owner wrote: {said}" if said and entry.is_owners else said


def tone_of(story: Story, entry: Entry) -> str:
    return (story.row(MEMORIES, entry.position) or {}).get("tone") or entry.mood or ""


def memory_of(story: Story, entry: Entry, zone: ZoneInfo, views: Views = ONE_VIEW) -> Memory:
    summary = story.row(MEMORIES, entry.position) or {}
    said = summary.get("said") or shorten(
        supported_text(story.log, entry.position, entry.text), SUMMARY_LENGTH
    )
    return Memory(
        entry=entry.number,
        time=entry.time,
        title=entry.title,
        seen=seen_in(story, entry.number, Interval(entry.start, entry.end), zone, views),
        said=credited(entry, said),
        tone=tone_of(story, entry),
    )
