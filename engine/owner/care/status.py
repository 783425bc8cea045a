"""How a diary is doing, read from its log and its folder."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.config.tables.alerts import FAILED_IN_A_ROW
from engine.context.schedule import last_cycle, next_due
from engine.diary import Diary
from engine.diary.calls.spend import Spent, daily_limits, spending, tokens_today
from engine.diary.clock.judging import Doubt, judge_clock
from engine.pipeline.alerts.hangs import standing_hang
from engine.pipeline.live.quota import media_size, size_of
from engine.pipeline.live.requests import UNRESPONSIVE, is_running, is_unresponsive
from engine.pipeline.live.sources import RECORDINGS
from events.journal import held_entries
from events.log import Row
from events.roll_calls import RollCall, latest_roll_calls
from events.story import Story

NO_ENGINE = "No engine is running."
_OVERDUE = timedelta(hours=1)  # an embedded model on a small computer can take most of that
_LASTING = timedelta(hours=1)
_FAILURES_FROM = timedelta(days=1)


@dataclass(frozen=True)
class CameraStatus:
    name: str
    last_picture: datetime | None
    trouble: str  # why it gave none in its last cycle


@dataclass(frozen=True)
class Status:
    running: bool
    last_cycle: Row | None
    next_cycle: datetime | None
    backlog: int
    held: int
    failures: list[Row]  # those of the last day: each step's count and latest reason
    spend: list[Spent]
    tokens: dict[str, dict[str, int]]  # `today` and `limit`, for each model that has a daily one
    pacing: list[str]
    disk: dict[str, int]  # bytes
    unhealthy: str
    cameras: list[CameraStatus]
    watch_for: list[str]
    roll_calls: list[RollCall]  # the latest of each


def status_of(diary: Diary) -> Status:
    log, now, running, due = diary.log, diary.now(), is_running(diary.folder), next_due(diary)
    symptoms = {
        NO_ENGINE: not running,
        "The next cycle is more than an hour overdue.": due is not None and now - due > _OVERDUE,
        UNRESPONSIVE: is_unresponsive(diary.folder),
    }
    hang, clock = standing_hang(log), judge_clock(log)
    troubles = [
        *(symptom for symptom, shows in symptoms.items() if shows),
        str(hang["reason"]) if hang else "",
        clock.complaint(diary.zone) if isinstance(clock, Doubt) else "",
        _outage(diary),
    ]
    return Status(
        running=running,
        last_cycle=last_cycle(log, now),
        next_cycle=due,
        backlog=len(log.query("SELECT 1 FROM intervals WHERE outcome IS NULL")),
        held=len(held_entries(Story(log))),
        failures=log.query(
            """SELECT step, count(*) AS count, max(time) AS time, reason FROM (
                   SELECT step, time, reason FROM failures WHERE time >= ?1
                   UNION ALL SELECT 'capture', time, reason FROM cycles WHERE time >= ?1 AND fault != ''
               ) GROUP BY step ORDER BY time DESC""",
            now - _FAILURES_FROM,
        ),
        spend=list(spending(diary)),
        tokens={
            model: {"today": tokens_today(diary, model), "limit": limit}
            for model, limit in daily_limits(diary.settings).items()
        },
        pacing=_pacing(diary),
        disk={
            "log": sum(path.stat().st_size for path in diary.folder.glob("diary.db*")),
            "media": media_size(diary),
            "recordings": size_of(diary.folder / RECORDINGS),
            "free": shutil.disk_usage(diary.folder).free,
        },
        unhealthy=" ".join(filter(None, troubles)),
        cameras=[_camera(diary, name) for name in diary.cameras()],
        watch_for=[wish.what for wish in diary.settings.alerts.watch_for],
        roll_calls=latest_roll_calls(log),
    )


def _pacing(diary: Diary) -> list[str]:
    if not daily_limits(diary.settings):
        return []
    from engine.pipeline.forecast import allowances  # it renders the prompts, which is slow to import

    return allowances(diary, diary.settings)


def _camera(diary: Diary, name: str) -> CameraStatus:
    log, latest = diary.log, "WHERE camera = ? ORDER BY {} DESC LIMIT 1"
    filmed = log.one(f"SELECT started_at, duration FROM footage_rows {latest.format('started_at')}", name)
    tried = log.one(f"SELECT reason FROM camera_tries {latest.format('id')}", name)
    last = (
        datetime.fromisoformat(filmed["started_at"]) + timedelta(seconds=filmed["duration"])
        if filmed
        else None
    )
    return CameraStatus(name, last, tried["reason"] or "" if tried else "")


def _outage(diary: Diary) -> str:
    """Empty unless every try has failed for long. Retries come minutes apart, so their number says little."""
    log = diary.log
    good = """SELECT id FROM cycles WHERE ended IS NOT NULL AND coalesce(failure, '') = ''
              AND fault IN ('', 'black') ORDER BY id DESC LIMIT 1"""
    cycles = log.query(
        f"SELECT id, time, ended, failure FROM cycles WHERE id > coalesce(({good}), 0) ORDER BY id"
    )
    if not cycles:
        return ""
    # A cycle ends anew each time that it is resumed.
    ends = log.query(
        "SELECT occurred_at FROM events WHERE type = 'cycle.ended' AND position > ?", cycles[0]["id"]
    )
    # The newest may still be at work; any other that did not end has crashed.
    crashes = [cycle["time"] for cycle in cycles[:-1] if cycle["ended"] is None]
    tries = sorted(map(datetime.fromisoformat, [*(end["occurred_at"] for end in ends), *crashes]))
    is_the_camera = not crashes and not any(cycle["failure"] for cycle in cycles)
    patience = timedelta(minutes=diary.settings.alerts.camera_down_minutes) if is_the_camera else _LASTING
    if len(tries) < FAILED_IN_A_ROW or tries[-1] - tries[0] < patience:
        return ""
    return f"The last {len(tries)} cycles failed, the first on {tries[0].astimezone(diary.zone):%a %d %b, %H:%M}."
