"""Looks through the diary's own frames for what the owner wants to be told about. It needs no entry."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import groupby

from engine.config.tables.alerts import Wish
from engine.diary import Diary
from engine.diary.calls.asking import record_failure
from engine.diary.calls.recording import Caller
from engine.diary.overtaking import until_undisturbed
from engine.diary.recipe import Recipe
from engine.models.errors import BadReply, ModelError
from engine.pipeline.alerts.meetings import NEWS_FOR, is_met_in, record_met
from engine.pipeline.alerts.weighing import (
    Showing,
    WishHit,
    by_description,
    by_detector,
    by_model,
    untaught_regulars,
    wishes_for,
)
from engine.pipeline.alerts.wishes import sought
from events.detections import detections_in
from events.event import NewEvent
from events.frames import Frames
from events.frigate import zones_at
from events.journal import Frame, as_entry, described_frames, entries, held_entries
from events.media import write_atomically
from events.payload import text_hash
from events.payloads.footage import SPARE
from events.payloads.live import WishChecked
from events.story import Story
from events.times import Interval
from events.visits import visits_showing
from events.withdrawals import in_withdrawn_hours

_LOOKED_UP_TO = "looked-out"  # in the cache: a position. Without it, the last day is looked through again.


def look_out(diary: Diary, recipe: Recipe) -> None:
    """Through all that has been seen or described since it last did."""
    if not diary.settings.alerts.watch_for:
        return
    log, note, head, after = diary.log, diary.cache_folder / _LOOKED_UP_TO, diary.log.head(), 0
    with suppress(OSError, ValueError):
        after = int(note.read_text(encoding="ascii"))
    after = after if 0 < after <= head else _told_by_entry(diary)
    weigh_looks(diary, after)
    described = [frame for (frame,) in log.tuples("SELECT frame FROM descriptions_rows WHERE id > ?", after)]
    if weigh_descriptions(diary, recipe, described):
        with suppress(OSError):
            write_atomically(note, str(head).encode())


def weigh_looks(diary: Diary, after: int) -> None:
    """What detectors have found since a position in the log. It calls no model."""
    sql = "SELECT frame FROM looks_rows WHERE id > ? AND found AND detector IS NOT NULL"
    frames = [frame for (frame,) in diary.log.tuples(sql, after)]
    for frame, showing in _showings(diary, frames).items():
        for wish in wishes_for(diary.settings, showing):
            if match := by_detector(diary.settings, wish, showing):
                span = _visit_of(diary, wish, frame, showing.time)
                if not is_met_in(diary, wish, showing.camera, span):
                    record_met(diary, wish, showing, frame, match, span)


def weigh_descriptions(diary: Diary, recipe: Recipe, frames: Sequence[int]) -> bool:
    """False if a model that had to be asked was out of action. What is plain is recorded even so."""
    return until_undisturbed(diary, lambda: all(list(_weigh_runs(diary, recipe, frames))))


def note_entries(diary: Diary) -> None:
    """Says of each recent entry whether its hours met each wish."""
    story, recent = Story(diary.log), ('story_time >= ? AND start < "end"', diary.now() - NEWS_FOR)
    wishes = diary.settings.alerts.watch_for
    held = (as_entry(story, event) for event in held_entries(story, *recent))
    for entry in [*entries(story, *recent), *held] if wishes else []:
        for wish in (wish.what for wish in wishes):
            if not diary.log.find(key := f"wish:{entry.number}:{entry.revision}:{text_hash(wish)}"):
                sql = "SELECT frame FROM wishes_met WHERE time >= ? AND time < ? AND wish = ?"
                met = diary.log.one(sql, entry.start, entry.end, wish)
                checked = WishChecked(entry=entry.position, wish=wish, frame=met["frame"] if met else None)
                diary.log.append(NewEvent(checked, entry.time, key, causes=[entry.position]))


def _told_by_entry(diary: Diary) -> int:
    """The position of the last wish that was told from `wish.checked`, as diaries with no `wish.met` have it."""
    sql = "SELECT id FROM wishes_rows WHERE time >= ? AND frame"
    checked = [id for (id,) in diary.log.tuples(sql, diary.now() - NEWS_FOR)]
    return int(max((id for id in checked if diary.log.find(f"alert:wish:{id}")), default=0))


def _weigh_runs(diary: Diary, recipe: Recipe, ids: Sequence[int]) -> Iterator[bool]:
    """A run is one camera's frames in one interval. One question covers it."""
    showings = _showings(diary, ids)

    def run_of(frame: Frame) -> tuple[str, str]:
        sql = "SELECT start FROM intervals_rows WHERE start <= ? ORDER BY start DESC LIMIT 1"
        return (diary.log.one(sql, frame.time) or {"start": ""})["start"], frame.camera

    frames = sorted(described_frames(Frames(diary.log).numbered(showings)), key=run_of)
    for _, group in groupby(frames, run_of):
        run = list(group)
        for wish in diary.settings.alerts.wishes_on(run[0].camera):
            due = [frame for frame in run if wish in wishes_for(diary.settings, showings[frame.id])]
            yield not due or _weigh_run(diary, recipe, wish, due, showings)


def _weigh_run(
    diary: Diary, recipe: Recipe, wish: Wish, run: list[Frame], showings: dict[int, Showing]
) -> bool:
    record = partial(record_met, diary, wish, span=Interval(run[0].time, run[-1].time))
    answers = [
        (each, by_description(diary.settings, wish, showings[each.id], each.description)) for each in run
    ]
    for frame, answer in answers:
        if isinstance(answer, WishHit):
            record(showings[frame.id], frame.id, answer)
            return True
    doubtful = [frame for frame, answer in answers if answer]
    if not doubtful or any(by_detector(diary.settings, wish, showings[each.id]) for each in run):
        return True
    caller = Caller(diary, recipe.summariser, "lookout", recipe.branch)
    try:
        if shown := by_model(caller, recipe, wish, doubtful):
            record(showings[shown.id], shown.id, WishHit(shown.description, "model"), causes=caller.calls)
    except ModelError as error:
        record_failure(caller, f"wish:{run[0].id}:{text_hash(wish.what)}", error)
        return isinstance(error, BadReply)
    return True


def _showings(diary: Diary, ids: Sequence[int]) -> dict[int, Showing]:
    """Of those that are recent enough to be news, in time order. The watch has weighed its own already."""
    log = diary.log
    rows = Frames(log).numbered(ids).well_dated().rows("id, time, camera, role, changes") if ids else []
    since = diary.now() - NEWS_FOR
    recent = {
        row["id"]: row
        for row in rows
        if datetime.fromisoformat(row["time"]) >= since and row["role"] != SPARE
    }
    found, barred = detections_in(log, recent), in_withdrawn_hours(log, recent)
    return {
        id: Showing(
            row["camera"],
            datetime.fromisoformat(row["time"]),
            found.get(id),
            json.loads(row["changes"] or "[]"),
            zones_at(log, id),
            partial(untaught_regulars, diary, row["camera"], datetime.fromisoformat(row["time"])),
        )
        for id, row in recent.items()
        if id not in barred
    }


def _visit_of(diary: Diary, wish: Wish, frame: int, time: datetime) -> Interval:
    """An animal that was taken for part of the hens' visit does not have all its hours."""
    visits = visits_showing(diary.log, [frame], {})
    own = [visit for visit in visits if sought(wish.what).in_detection(visit.kind) != "no"]
    return Interval(min([time, *(visit.start for visit in own)]), max([time, *(visit.end for visit in own)]))
