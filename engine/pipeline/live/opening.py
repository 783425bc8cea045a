"""Begins a cycle: closes the interval since the last one, and puts what is new in the backlog."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from engine.config.settings import Settings
from engine.context.schedule import last_cycle, slots_after
from engine.context.sky import is_daylight
from engine.diary import Diary
from engine.keyframes.choosing import decide_on_frames
from engine.pipeline.alerts.glimpsed import keep_glimpsed
from engine.pipeline.intervals import scheduled
from engine.pipeline.live.capturing import Capture
from engine.pipeline.live.reloading import last_good_recipes, report_broken_edit
from engine.pipeline.pacing import paced_keyframes
from engine.vision.seeing.see import Seer
from events.errors import WatchbookError
from events.event import Event, NewEvent
from events.frames import Frames
from events.payloads.live import CycleBegan, Span, Trigger
from events.times import Interval

_LONGEST = timedelta(days=1)
_FOR_OLDER_FRAMES = timedelta(minutes=5)  # of seeing, so that a backlog does not keep the camera waiting
_TICK = timedelta(microseconds=1)


def begin_cycle(
    diary: Diary, trigger: Trigger, captures: Sequence[Capture], unseen: Collection[Interval] = ()
) -> Event[CycleBegan]:
    """The frames of `unseen` intervals are chosen when their turn in the backlog comes."""
    log, now = diary.log, diary.now() + _TICK
    with log.transaction():
        last, current = last_cycle(log, now), _current(diary, now)
        waiting = [
            Span(start=home.start, end=home.end)
            for home in _undecided_intervals(diary, current)
            if home in unseen or decide_on_frames(log, home, paced_keyframes(diary, home))
        ]
        sql = "SELECT DISTINCT +camera FROM footage_rows WHERE id > ?"
        filmed = {camera for (camera,) in log.tuples(sql, last["id"])} if last else set()
        tries = [
            each.model_copy(update={"has_footage": each.fault == "down" and each.camera in filmed})
            for each in (capture.tried for capture in captures)
        ]
        first = next((each for each in tries if each.frame), tries[0])
        # A hen may have spent the hours before a camera that was down.
        is_watched = last and all(each.frame or each.has_footage for each in tries)
        began = CycleBegan(
            trigger=trigger,
            since=current.start,
            intervals=waiting,
            watched=_watched(diary.settings, current) if is_watched else 0,
            cameras=tries,
            **first.model_dump(exclude={"camera", "has_footage"}),
        )
        position = log.append(
            NewEvent(began, now, causes=[each.frame for each in tries if each.frame])
        ).position
    return log.get(position, CycleBegan)


def open_seer(diary: Diary) -> Seer | None:
    """A broken template is reported, and the last good one is used."""
    try:
        return Seer.of(diary)
    except WatchbookError as error:
        report_broken_edit(diary, str(error))
    for recipe in last_good_recipes(diary):
        with suppress(WatchbookError):
            return Seer.of(diary, recipe=recipe)
    return None


def see_undecided(seer: Seer) -> set[Interval]:
    """Before `begin_cycle` chooses among them, as that holds the log's lock. Returns those that had no time."""
    diary, began, unseen = seer.diary, seer.diary.now(), set()
    current = _current(diary, began + _TICK)
    for home in _undecided_intervals(diary, current):
        if home == current or diary.now() - began < _FOR_OLDER_FRAMES:
            seer.see_interval(home, paced_keyframes(diary, home))
        else:
            unseen.add(home)
    return unseen


def see_for_a_cycle(seer: Seer) -> set[Interval]:
    unseen = see_undecided(seer)
    keep_glimpsed(seer.diary, _current(seer.diary, seer.diary.now() + _TICK).start)
    return unseen


def _current(diary: Diary, now: datetime) -> Interval:
    last = last_cycle(diary.log, now)
    since = (
        max(datetime.fromisoformat(last["time"]), now - _LONGEST)
        if last
        else _scheduled_at(diary.settings, now).start
    )
    return Interval(min(since, now - _TICK), now)


def _undecided_intervals(diary: Diary, current: Interval) -> list[Interval]:
    """Those of this cycle's frames, of late footage, and of any frames that a kill left."""
    undecided = Frames(diary.log).undecided().well_dated().before(current.end).rows("time")
    return sorted({_home(diary, datetime.fromisoformat(row["time"]), current) for row in undecided})


def _home(diary: Diary, moment: datetime, current: Interval) -> Interval:
    """The interval that a frame belongs to: that of the cycle in whose time it was taken, else the schedule's."""
    if moment >= current.start:
        return current
    cycle = diary.log.one(
        "SELECT since, time FROM well_dated_cycles WHERE time > ? ORDER BY time LIMIT 1", moment
    )
    following = datetime.fromisoformat(cycle["since"]) if cycle else current.start
    if cycle and following <= moment:
        return Interval(following, datetime.fromisoformat(cycle["time"]))
    block, before = _scheduled_at(diary.settings, moment), last_cycle(diary.log, moment - _TICK)
    start = max(block.start, datetime.fromisoformat(before["time"])) if before else block.start
    return Interval(start, min(block.end, following))


def _scheduled_at(settings: Settings, moment: datetime) -> Interval:
    return scheduled([(moment, moment)], settings)[0]


def _watched(settings: Settings, interval: Interval) -> float:
    """Hours in which the engine was asleep, or the sun down, show nothing of who is missing."""
    if not is_daylight(interval.end, settings.place):
        return 0
    slots = slots_after(interval.start, settings)
    first, second = next(slots, interval.end), next(slots, interval.end)
    was_asleep = second < interval.end
    start = interval.end - (second - first) if was_asleep else interval.start
    step = (interval.end - start) / 12
    lit = sum(is_daylight(start + step * (count + 0.5), settings.place) for count in range(12))
    return round(step.total_seconds() * lit)
