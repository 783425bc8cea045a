"""What is told of an interval in which nothing happened."""

from collections.abc import Sequence
from datetime import datetime, time

from engine.config.settings import Settings
from engine.writing.briefing.counts import roll_calls_in
from engine.writing.briefing.material import QUIET
from events.detections import detections_in
from events.kinds import stock_kind
from events.log import Log, Row
from events.payloads.entries import EntryWritten
from events.projections.entries import ENTRIES, HELD
from events.story import Story
from events.times import Interval


def trigger_if_worth_telling(
    story: Story, interval: Interval, frames: Sequence[Row], trigger: str, settings: Settings
) -> str | None:
    """The trigger to tell it with, which is QUIET for a short entry. None to pass it over."""
    policy, zone = settings.schedule.quiet, settings.place.zone
    is_wanted = policy == "write" or trigger == "request" or roll_calls_in(story.log, interval)
    if is_wanted or _is_eventful(story.log, frames, settings):
        return trigger
    day = datetime.fromisoformat(frames[-1]["time"]).astimezone(zone).date()
    if policy == "skip" or _spell_is_told(story, interval, datetime.combine(day, time(), zone)):
        return None
    return QUIET


def _is_eventful(log: Log, frames: Sequence[Row], settings: Settings) -> bool:
    """Where a detector has looked, a change is news only if it found something, and an egg only if it is new."""
    seen = detections_in(log, [frame["id"] for frame in frames])
    # A wish may be for a parcel or an open gate, which only a description shows.
    has_wishes = bool(settings.alerts.watch_for)
    has_changed = any(
        (f["role"] == "peak" or f["score"]) and (has_wishes or seen.get(f["id"], True)) for f in frames
    )
    return has_changed or any(stock_kind(each.kind) for found in seen.values() for each in found)


def _spell_is_told(story: Story, interval: Interval, midnight: datetime) -> bool:
    """Whether the day's last entry says that nothing is happening, or covers these hours already."""
    earlier = """story_time >= ? AND story_time < ? AND start < ? AND start < "end"
                 AND v.position NOT IN (SELECT id FROM retired_entries)"""
    rows = [
        row
        for table in (ENTRIES, HELD)
        for row in story.rows(
            table,
            earlier,
            *(midnight, interval.end, interval.start),
            columns="story_time, position",
            order="story_time DESC",
            limit=1,
        )
    ]
    if not rows:
        return False
    latest = max(rows, key=lambda row: (row["story_time"], row["position"]))
    last = story.log.get(latest["position"], EntryWritten).payload
    return last.trigger == QUIET or last.end >= interval.end
