"""Makes the move, takes the old entries off the site at once, and has the live branch tell the footage again."""

from dataclasses import dataclass
from datetime import datetime

from engine.diary import Diary
from engine.diary.clock.settling import settle_clock
from engine.diary.recipe import recipe_in_files, record_recipe
from engine.exchange.publishing import refresh_site
from engine.owner.redating.planning import Move, Redating, plan_move
from engine.pipeline.extras import write_extras
from engine.pipeline.intervals import intervals_for
from engine.pipeline.live.backlog import tell_backlog, waiting_intervals
from engine.pipeline.run import Run
from engine.pipeline.steps import tell
from engine.vision.describe import Describer
from engine.vision.seeing.see import Seer
from engine.writing.briefing.material import DIGEST, material_of_event, weeks_entries
from engine.writing.narration import Narration
from events.event import NewEvent
from events.frames import Frames
from events.payloads.clock import IntervalsReopened, Reopened
from events.payloads.entries import EntryWritten
from events.projections.entries import ENTRIES, HELD
from events.projections.live import MOST_TRIES
from events.times import Interval


@dataclass(frozen=True)
class Redated:
    move: Move | None
    run: Run


def redate(diary: Diary, wanted: Redating) -> Redated:
    """Run again, it moves nothing twice, and finishes the telling."""
    with diary.sole_run():
        recipe = record_recipe(diary, recipe_in_files(diary))
        settle_clock(diary)
        with diary.log.transaction():
            if move := plan_move(diary, wanted):
                _record(diary, move)
        refresh_site(diary)
        narration = Narration(diary, recipe)
        run = Run(diary, Describer(diary, recipe), [narration], Seer.of(diary))
        ends = [Interval.of_row(row).end for row in waiting_intervals(diary.log)]
        tell_backlog(run, lambda: False, MOST_TRIES)
        if not waiting_intervals(diary.log):
            _tell_digests(narration, ends)
        refresh_site(diary)
    return Redated(move, run)


def _record(diary: Diary, move: Move) -> None:
    log, retired = diary.log, move.event.retired
    among = "IN (SELECT value FROM json_each(?))"
    requested = log.query(
        f"""SELECT t.id FROM entries e JOIN told_rows t ON t.entry = e.id
            WHERE e.id {among} AND e.trigger = 'request'""",
        retired,
    )
    position = log.append(NewEvent(move.event, diary.now(), causes=move.event.footage)).position
    arrived = Frames(log).numbered(row["id"] for row in move.frames).rows("time")
    moments = [datetime.fromisoformat(row["time"]) for row in arrived]
    homes = set(intervals_for(log, [(moment, moment) for moment in moments], diary.settings))
    left = log.query(f'SELECT start, "end" FROM entry_numbers WHERE id {among} AND start < "end"', retired)
    reopened = []
    for interval in sorted(homes | set(map(Interval.of_row, left))):
        if (frames := Frames(log).between(interval.start, interval.end)).earliest("id"):
            # An entry that the owner asked for is not passed over as quiet this time either.
            was_asked_for = frames.numbered(row["id"] for row in requested).earliest("id")
            reopened.append(Reopened(**vars(interval), trigger="request" if was_asked_for else "footage"))
    log.append(NewEvent(IntervalsReopened(intervals=reopened), diary.now(), causes=[position]))


def _tell_digests(narration: Narration, ends: list[datetime]) -> None:
    """Those of the weeks that lost entries, and of those that gained them."""
    diary, story = narration.diary, narration.story
    retired = "trigger = ? AND v.position IN (SELECT id FROM retired_entries WHERE leap IS NULL)"
    for row in story.rows(ENTRIES, retired, DIGEST):
        material = material_of_event(diary.log, diary.log.get(row["position"], EntryWritten).payload)
        is_held = story.rows(HELD, "id = ? AND v.position NOT IN (SELECT id FROM retired_entries)", row["id"])
        if not (narration.stopped or is_held) and len(weeks_entries(story, material.interval.start)) > 1:
            tell(narration, material)
    for end in ends:
        if not narration.stopped and end < diary.now():
            write_extras(narration, end, MOST_TRIES)
