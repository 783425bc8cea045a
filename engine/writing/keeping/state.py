"""All that a keeper knows at one moment."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from engine.diary.views import where_last_seen
from engine.memory.seen import seen_in
from engine.memory.views import ONE_VIEW, Views
from events.journal import STANDING
from events.ledger import Ledger, ledger
from events.projections.entries import ENTRIES
from events.projections.keeping import ITEMS
from events.roster import ENTRY_STANDS, Subject, roster
from events.story import Story
from events.times import Interval

RECENT_OBSERVATIONS = 10


@dataclass(frozen=True)
class Item:
    id: int
    kind: str
    text: str
    opened: datetime


@dataclass(frozen=True)
class Observation:
    entry: int
    time: datetime
    text: str


@dataclass(frozen=True)
class State:
    at: datetime
    subjects: list[Subject]
    items: list[Item]
    observations: list[Observation]
    ledger: Ledger | None
    last_views: dict[int, str] = field(default_factory=dict)  # by subject, if there are several cameras

    def of_kind(self, kind: str) -> list[Item]:
        return [item for item in self.items if item.kind == kind]


def state_of(story: Story, zone: ZoneInfo, at: datetime, views: Views = ONE_VIEW) -> State:
    story = story.until(at)
    subjects = roster(story)
    last_views = where_last_seen(story, subjects, views)
    observations = _observations(story, zone, views)
    return State(at, subjects, open_items(story), observations, ledger(story, zone, at), last_views)


def open_items(story: Story) -> list[Item]:
    return [
        Item(row["id"], row["kind"], row["text"] or "", datetime.fromisoformat(row["story_time"]))
        for row in story.rows(ITEMS, ENTRY_STANDS)
    ]


def _observations(story: Story, zone: ZoneInfo, views: Views) -> list[Observation]:
    """From visits and descriptions, so that nothing the keeper merely wrote becomes something it saw."""
    rows = story.rows(
        ENTRIES, f"model IS NOT NULL AND {STANDING}", order="story_time DESC", limit=RECENT_OBSERVATIONS
    )
    return [
        Observation(row["id"], datetime.fromisoformat(row["story_time"]), seen)
        for row in reversed(rows)
        if (seen := seen_in(story, row["id"], Interval.of_row(row), zone, views))
    ]
