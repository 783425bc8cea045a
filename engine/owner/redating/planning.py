"""Works out all that a re-dating bears on, and changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from engine.diary import Diary
from engine.diary.clock.judging import TICK, Doubt, judge_clock
from engine.diary.clock.offsets import offset_text
from engine.owner.redating.selecting import frames_from, select_footage
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import STANDING
from events.ledger import requests_and_acts
from events.log import Log, Row
from events.payloads.clock import FootageRedated
from events.projections.clock import KEEPERS_TABLES, OWNERS_TABLES
from events.projections.entries import ENTRIES, HELD
from events.story import Story, branch_names
from events.times import BEGINNING, END, Interval, stamp
from events.withdrawals import digests_of, withdrawn_numbers

_EARLIEST_YEAR = 1900
_SLACK = timedelta(hours=1)  # a camera's clock may run a little ahead of this computer's
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Redating:
    """What the owner asked for. `to` is an offset, or the true start of the earliest file."""

    to: timedelta | datetime
    paths: Sequence[Path] = ()
    first: datetime = BEGINNING
    last: datetime = END
    camera: str | None = None  # only its footage

    @property
    def asked(self) -> str:
        return offset_text(self.to) if isinstance(self.to, timedelta) else stamp(self.to)


@dataclass(frozen=True)
class Move:
    event: FootageRedated
    was: Interval  # from the first start to the last
    frames: list[Row]
    replaced: dict[str, list[int]]  # the numbers of the standing and held entries, by branch

    @property
    def by(self) -> timedelta:
        return timedelta(seconds=self.event.seconds)


def plan_move(diary: Diary, wanted: Redating) -> Move | None:
    """None if this very move has been made already."""
    log = diary.log
    if isinstance(doubt := judge_clock(log), Doubt) and doubt.is_unset:
        raise WatchbookError(f"{doubt.complaint(diary.zone)} Then run this again.")
    selected = select_footage(diary, wanted.paths, wanted.first, wanted.last, wanted.camera)
    footage = [row for row in selected if row["asked"] != wanted.asked]
    ids = [row["id"] for row in footage]
    frames = frames_from(log, ids).rows("id, time")
    cycles = _cycles(log, wanted, frames, footage)
    if not (times := [row["started_at"] for row in footage] or [row["time"] for row in cycles]):
        if selected or log.one("SELECT 1 FROM redated WHERE asked = ?", wanted.asked):
            return None
        raise WatchbookError(
            "No footage starts in that range. `watchbook frames` shows the times that it has."
        )
    was = Interval(datetime.fromisoformat(times[0]), datetime.fromisoformat(times[-1]))
    by = wanted.to if isinstance(wanted.to, timedelta) else wanted.to - was.start
    if not by:
        raise WatchbookError("The footage has that time already. Give another.")
    _refuse_the_impossible(diary, was, by)

    moved = {row["id"] for row in frames}
    hours = _hours_holding(log, frames)
    vacated = {number for number, each in hours.items() if _frames_in(log, each) <= moved}
    withdrawn = _withdrawn_among(log, hours)
    retired = (hours.keys() - withdrawn) | vacated
    retired |= set(digests_of(log, retired).values()) - withdrawn_numbers(log)
    closed = {Interval.of_row(row) for row in cycles}
    carried, dropped = _aftermath(log, retired, {row["time"] for row in frames})
    event = FootageRedated(
        footage=ids,
        seconds=by.total_seconds(),
        asked=wanted.asked,
        cycles=[row["id"] for row in cycles],
        retired=sorted(retired),
        dissolved=sorted(number for number in vacated - withdrawn if hours[number] in closed),
        withdrawn=sorted(withdrawn),
        carried=carried,
        dropped=dropped,
    )
    return Move(event, was, frames, _standing_among(log, retired))


def _refuse_the_impossible(diary: Diary, was: Interval, by: timedelta) -> None:
    if was.start.year + by.days / 365 < _EARLIEST_YEAR:
        raise WatchbookError(f"That would date the footage before {_EARLIEST_YEAR}. Check the offset.")
    if by > diary.now() + _SLACK - was.end:
        now = f"{diary.now().astimezone(diary.zone):%Y-%m-%d %H:%M}"
        raise WatchbookError(
            f"That would put footage in the future, as this computer's clock reads {now}. "
            "Check the time and the sign, or set the clock."
        )


def _cycles(log: Log, wanted: Redating, frames: list[Row], footage: list[Row]) -> list[Row]:
    """Those that took these frames, and those of the range that got no picture."""
    blind = not (wanted.paths or wanted.camera) and not any(row["is_misdated"] for row in footage)
    return log.query(
        f"""SELECT id, time, since AS start, time AS "end" FROM cycles WHERE frame {_AMONG}
            OR ? AND frame IS NULL AND time BETWEEN ? AND ?
            AND id NOT IN (SELECT id FROM misdated_rows) ORDER BY time""",
        *([row["id"] for row in frames], blind, wanted.first, wanted.last),
    )


def _hours_holding(log: Log, frames: list[Row]) -> dict[int, Interval]:
    """By number, the entries that told these frames, and the withdrawn hours that hold them."""
    rows = log.query(
        f"""SELECT * FROM entry_numbers WHERE id IN (SELECT entry FROM told_rows WHERE id {_AMONG})
            OR id IN (SELECT id FROM withdrawn_hours h WHERE EXISTS (
                SELECT 1 FROM json_each(?) WHERE h.start <= value AND value < h."end"))""",
        [row["id"] for row in frames],
        [row["time"] for row in frames],
    )
    return {row["id"]: Interval.of_row(row) for row in rows}


def _frames_in(log: Log, hours: Interval) -> set[int]:
    return set(Frames(log).since(hours.start).before(hours.end).ids())


def _withdrawn_among(log: Log, hours: dict[int, Interval]) -> set[int]:
    """With the drafts that the owner rejected, unless the journal has another entry for their hours."""
    story = Story(log, with_misdated=True)
    rejected = story.rows(HELD, f"id {_AMONG} AND v.position IN withdrawn_entries", list(hours), columns="id")
    told = story.rows(ENTRIES, f"id {_AMONG} AND {STANDING}", list(hours), columns="id")
    untold = {row["id"] for row in rejected} - {row["id"] for row in told}
    return untold | (withdrawn_numbers(log) & hours.keys())


def _aftermath(log: Log, retired: set[int], moved_times: set[str]) -> tuple[list[int], list[int]]:
    """What moves with the entries, and what goes: concerns and open requests may rest on the wrong weather."""
    rows = log.query(
        f"""SELECT position, story_time FROM entries_rows WHERE id {_AMONG}
            UNION SELECT position, story_time FROM held_rows WHERE id {_AMONG}""",
        *[sorted(retired)] * 2,
    )
    revisions = [row["position"] for row in rows]
    moments = sorted({row["story_time"] for row in rows} & moved_times)
    just_after = [stamp(datetime.fromisoformat(moment) + TICK) for moment in moments]

    def positions(table: str, where: str, values: Sequence[object]) -> set[int]:
        return {
            row["position"] for row in log.query(f"SELECT position FROM {table}_rows WHERE {where}", values)
        }

    answered = {
        request.id
        for name in branch_names(log)
        for request in requests_and_acts(Story(log, name, with_misdated=True))[0]
        if request.status != "pending"
    } | {
        row["id"] for row in log.query("SELECT id FROM effects WHERE effect IN (SELECT id FROM owners_acts)")
    }
    dropped = positions("items", f"entry {_AMONG}", revisions)
    dropped |= positions("requests", f"entry {_AMONG}", revisions) - answered
    carried = {at for table in KEEPERS_TABLES for at in positions(table, f"story_time {_AMONG}", moments)}
    carried |= {at for table in OWNERS_TABLES for at in positions(table, f"story_time {_AMONG}", just_after)}
    return sorted(carried - dropped), sorted(dropped)


def _standing_among(log: Log, numbers: set[int]) -> dict[str, list[int]]:
    found = {}
    for name in branch_names(log):
        story, where = Story(log, name, with_misdated=True), f"id {_AMONG} AND {STANDING}"
        rows = (
            row
            for table in (ENTRIES, HELD)
            for row in story.rows(table, where, sorted(numbers), columns="id")
        )
        found[name] = sorted({row["id"] for row in rows})
    return {name: standing for name, standing in found.items() if standing}
