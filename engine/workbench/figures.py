"""The log as Polars tables, summed by local day. Each reads one period, so a long diary opens as fast as a short."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from engine.branches.scorecard import ScoredText, score
from engine.config.variety.habits import RECENT
from engine.diary import Diary
from engine.diary.calls.quote import dollars
from engine.workbench.moments import day_bounds, days_told
from engine.workbench.photos import frames_from
from engine.workbench.sandbox import EXPERIMENT, reading
from events.errors import WatchbookError
from events.frames import BOREDOM
from events.journal import STANDING
from events.log import Row
from events.projections.entries import ENTRIES, REFLECTIONS
from events.roster import roster
from events.sightings import sightings_between, sightings_in
from events.story import Story

_MOODS_NAMED = 8


@dataclass(frozen=True)
class Overview:
    headline: dict[str, str]
    working_days: str  # the period of spend, latency and failures
    activity: pl.DataFrame
    sightings: pl.DataFrame
    moods: pl.DataFrame
    boredom: pl.DataFrame
    repetition: pl.DataFrame
    spend: pl.DataFrame
    latency: pl.DataFrame
    failures: pl.DataFrame
    reasons: pl.DataFrame


def days_charted(folder: Path, branch: str) -> tuple[date, date]:
    """A diary with no entries may still have frames, and the failures that say why."""
    with suppress(WatchbookError):
        return days_told(folder, branch)
    with reading(folder) as diary:
        frames = frames_from(diary, None)
        times = [
            datetime.fromisoformat(row["time"])
            for row in (frames.earliest("time"), frames.latest("time"))
            if row
        ]
        days = [time.astimezone(diary.zone).date() for time in times or [diary.now()]]
    return days[0], days[-1]


def overview(folder: Path, branch: str, until: date, days: int, camera: str | None = None) -> Overview:
    """Old footage is told long after it was shot, so the latest period shows the latest calls, whatever their date."""
    with reading(folder) as diary, diary.log.snapshot():
        story, period = Story(diary.log, branch), _Period(diary, until, days)
        later = story.rows(ENTRIES, "story_time > ?", period.end, columns="id", order="story_time", limit=1)
        working = period if later else _Period(diary, _last_work(diary) or until, days)
        told, calls, failed = _entries(story, period), _calls(working), _failures(working)
        frames = frames_from(diary, camera).since(period.start).up_to(period.end)
        peaks = period.table(frames.peaks().rows("time"))
        bands = period.table(frames.chosen().rows(f"time, {BOREDOM} AS band"), band=pl.String)
        seen = _sightings(story, period, frames.ids() if camera else None)
    common = (
        told["mood"].drop_nulls().value_counts().sort("count", "mood", descending=True)["mood"][:_MOODS_NAMED]
    )
    mood = (
        pl.when(pl.col("mood").is_in(common.to_list())).then("mood").otherwise(pl.lit("other")).alias("mood")
    )
    by_hour = peaks.group_by("day", hour=pl.col("time").dt.hour()).len("peaks")
    priced = calls.drop_nulls("dollars")
    return Overview(
        headline={
            "entries": f"{len(told):,}",
            "peak frames": f"{len(peaks):,}",
            "model calls": f"{len(calls):,}",
            **_spent(calls),
            "failures": f"{len(failed):,}",
        },
        working_days=f"{working.first} to {working.last}",
        activity=period.filled(by_hour, "hour", pl.Series("hour", range(24), by_hour["hour"].dtype)),
        sightings=period.counted(seen, "subject", "sightings"),
        moods=period.counted(told.drop_nulls("mood").with_columns(mood), "mood", "entries"),
        boredom=period.counted(bands.drop_nulls("band"), "band", "frames"),
        repetition=_repetition(told),
        spend=working.filled(priced.group_by("day", "purpose").agg(pl.col("dollars").sum()), "purpose"),
        latency=calls.group_by(step=pl.format("{} · {}", "step", "model"))
        .agg(calls=pl.len(), median=pl.col("seconds").median(), slow=pl.col("seconds").quantile(0.95))
        .sort("step"),
        failures=working.counted(failed, "step", "failures"),
        reasons=failed.group_by("step", "reason")
        .agg(times=pl.len(), last=pl.col("day").max())
        .sort("times", "last", descending=True),
    )


class _Period:
    def __init__(self, diary: Diary, until: date, days: int) -> None:
        self.diary, self.first, self.last = diary, until - timedelta(days - 1), until
        self.start, self.end = day_bounds(diary, self.first)[0], day_bounds(diary, until)[1]

    def select(self, sql: str, **columns: Any) -> pl.DataFrame:
        return self.table(
            self.diary.log.query(sql.format("time BETWEEN ?1 AND ?2"), self.start, self.end), **columns
        )

    def table(self, rows: list[Row], **columns: Any) -> pl.DataFrame:
        time = pl.col("time").str.to_datetime("%+", time_zone="UTC").dt.convert_time_zone(self.diary.zone.key)
        table = pl.DataFrame(rows, schema={"time": pl.String, **columns}).with_columns(time)
        return table.with_columns(day=pl.col("time").dt.date())

    def counted(self, table: pl.DataFrame, group: str, name: str) -> pl.DataFrame:
        return self.filled(table.group_by("day", group).len(name), group)

    def filled(self, table: pl.DataFrame, group: str, members: pl.Series | None = None) -> pl.DataFrame:
        """A day with nothing in it is a zero, not a gap."""
        if table.is_empty():
            return table
        days = pl.date_range(self.first, self.last, eager=True).to_frame("day")
        grid = days.join((table[group].unique() if members is None else members).to_frame(), how="cross")
        return grid.join(table, ["day", group], how="left").fill_null(0).sort("day", group)


def _spent(calls: pl.DataFrame) -> dict[str, str]:
    known, unpriced = dollars(calls["dollars"].sum()), calls["dollars"].null_count()
    if not unpriced:
        return {"spent": known}
    some = {"spent, at least": known} if calls["dollars"].sum() else {"spent": "unknown"}
    return some | {"calls of unknown price": f"{unpriced:,}"}


def _last_work(diary: Diary) -> date | None:
    (row,) = diary.log.query(
        """SELECT max(time) AS time FROM (SELECT max(time) AS time FROM model_calls
           UNION SELECT max(time) FROM failures UNION SELECT max(time) FROM cycles)"""
    )
    return datetime.fromisoformat(row["time"]).astimezone(diary.zone).date() if row["time"] else None


def _entries(story: Story, period: _Period) -> pl.DataFrame:
    rows = story.rows(
        ENTRIES,
        f"story_time BETWEEN ? AND ? AND {STANDING}",
        *(period.start, period.end),
        columns="position, story_time AS time, coalesce(text, '') AS text",
    )
    for row in rows:
        row["mood"] = (story.row(REFLECTIONS, row.pop("position")) or {}).get("mood")
    return period.table(rows, text=pl.String, mood=pl.String)


def _calls(period: _Period) -> pl.DataFrame:
    return period.select(
        f"""SELECT time, model, purpose AS step, iif(branch = '{EXPERIMENT}', 'experiments', purpose) AS purpose,
                   seconds, CAST(cost AS REAL) AS dollars FROM model_calls WHERE {{}}""",
        model=pl.String,
        step=pl.String,
        purpose=pl.String,
        seconds=pl.Float64,
        dollars=pl.Float64,
    )


def _failures(period: _Period) -> pl.DataFrame:
    return period.select(
        """SELECT time, step, reason FROM failures WHERE {0}
           UNION ALL SELECT time, 'capture', reason FROM cycles WHERE {0} AND fault != ''""",
        step=pl.String,
        reason=pl.String,
    )


def _sightings(story: Story, period: _Period, frames: list[int] | None) -> pl.DataFrame:
    found = (
        sightings_between(story, period.start, period.end) if frames is None else sightings_in(story, frames)
    )
    sure = [seen for seen in found if seen.sure]
    rows = [
        {"time": seen.time.isoformat(), "subject": subject.label}
        for subject in roster(story)
        for seen in sure
        if subject.id in seen.subjects
    ]
    return period.table(rows, subject=pl.String)


def _repetition(told: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for day, last in told.with_row_index().group_by("day").agg(pl.col("index").max()).sort("day").iter_rows():
        card = score(
            [ScoredText(text, [], [], [], []) for text in told["text"][max(0, last + 1 - RECENT) : last + 1]]
        )
        shares = {
            "shared words": card.similarity,
            "repeated openings": card.repeated_openings,
            "commonest phrase": max(card.stock_phrases.values(), default=0.0) if last else None,
        }
        rows += [(day, measure, share) for measure, share in shares.items() if share is not None]
    return pl.DataFrame(rows, {"day": pl.Date, "measure": pl.String, "share": pl.Float64}, orient="row")
