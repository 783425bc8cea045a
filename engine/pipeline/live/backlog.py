"""Tells the intervals that are waiting, oldest first. An outage leaves them waiting."""

from collections.abc import Callable

from engine.pipeline.alerts.meetings import NEWS_FOR
from engine.pipeline.quiet import trigger_if_worth_telling
from engine.pipeline.run import Run
from engine.pipeline.steps import tell_interval
from engine.vision.planning import plan_descriptions
from engine.writing.narration import Narration
from events.event import NewEvent
from events.frames import Frames
from events.journal import STANDING
from events.log import Log, Row
from events.payloads.live import IntervalTried
from events.projections.entries import ENTRIES
from events.times import Interval
from events.withdrawals import is_withdrawn

_FINISHED_LATER = 10  # entries; the later steps of older ones are not tried again
# The owner may accept an entry of any age while a cycle runs, or edit it before the next.
_ACCEPTED_AND_UNFINISHED = """v.id IN (
    SELECT id FROM (SELECT id, position FROM held_rows WHERE removed ORDER BY position DESC LIMIT 500) h
    WHERE NOT EXISTS (SELECT 1 FROM memories_rows m WHERE m.id = h.position)
    OR ? AND NOT EXISTS (SELECT 1 FROM keeping_done_rows k WHERE k.id = 'review:' || h.position))"""


def waiting_intervals(log: Log) -> list[Row]:
    return log.query('SELECT * FROM intervals WHERE outcome IS NULL ORDER BY start, "end"')


def tell_backlog(run: Run, must_pause: Callable[[], bool], most_tries: int) -> None:
    """Failures gather in the run. A long backlog pauses, so that the camera is not neglected."""
    (narration,) = run.narrations
    _finish_recent(narration)
    for count, row in enumerate(row for row in waiting_intervals(run.diary.log) if row["tries"] < most_tries):
        if run.stopped or (count and must_pause()):
            break
        interval = Interval.of_row(row)
        if outcome := tell_interval(run, interval, row["trigger"]):
            tried = IntervalTried(**vars(interval), outcome=outcome, telling=narration.recipe.position)
            run.diary.log.append(NewEvent(tried, run.diary.now()))


def describe_the_latest(run: Run, most_tries: int) -> None:
    """The last day's waiting intervals, as they will be described for the writer in their turn."""
    diary, (narration,) = run.diary, run.narrations
    for row in reversed(waiting_intervals(diary.log)):
        interval = Interval.of_row(row)
        if row["tries"] < most_tries and interval.end >= diary.now() - NEWS_FOR and not run.stopped:
            frames = (
                Frames(diary.log).between(interval.start, interval.end).chosen().rows("id, time, role, score")
            )
            is_open = frames and not is_withdrawn(diary.log, interval)
            if is_open and trigger_if_worth_telling(
                narration.story, interval, frames, row["trigger"], diary.settings
            ):
                run.describer.describe(plan_descriptions(diary.log, interval))


def _finish_recent(narration: Narration) -> None:
    """An outage or the spending cap may have come between an entry and its summary."""
    written = f"model IS NOT NULL AND {STANDING}"
    rows = narration.story.rows(
        ENTRIES, written, columns='start, "end"', order="story_time DESC", limit=_FINISHED_LATER
    )
    accepted = narration.story.rows(
        ENTRIES,
        f"{_ACCEPTED_AND_UNFINISHED} AND {written}",
        narration.recipe.settings.keeper.enabled,
        columns='start, "end"',
        order="+story_time",
    )
    for row in [*accepted, *reversed(rows)]:
        if not narration.finish(Interval.of_row(row)):
            return
