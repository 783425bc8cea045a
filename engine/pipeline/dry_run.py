"""Counts and prices a replay or a rewrite. It runs on a scratch copy of the log, and writes blanks."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from engine.base.progress import Reporter
from engine.branches.changes import Changes
from engine.config.settings import Settings
from engine.diary import Diary
from engine.diary.calls.quote import Quote
from engine.diary.calls.workload import Workload, own_descriptions
from engine.diary.recipe import recipe_in_files, record_recipe
from engine.footage.executors import open_executor
from engine.footage.settings import FootageOptions
from engine.models.settings import OFF
from engine.pipeline.forecast import EntrySize, Forecast, days_needed, forecast
from engine.pipeline.replay import recipes_for, take_in, tell_footage
from engine.pipeline.rewrite import rewrite
from engine.pipeline.run import Run
from engine.vision.describe import Describer
from engine.vision.planning import DescriptionPlan
from engine.writing.briefing.material import Material
from engine.writing.narration import Narration
from engine.writing.together import least_calls_after
from events.event import NewEvent
from events.journal import number_for
from events.log import Log
from events.payloads.entries import EntryWritten, ToldFrame
from events.payloads.live import Outcome
from events.payloads.seeing import FrameDescribed
from events.times import Interval


@dataclass(frozen=True)
class Bill:
    job: Quote
    month: Forecast

    def lines(self) -> list[str]:
        """The month's basis is given only if it adds to the job's."""
        job, month = self.job, self.month
        cost = job.amount if job.work else "nothing, as there is nothing to do"
        lines = [
            f"Cost: {cost}. {job.basis} {job.against_the_caps()}",
            f"{month.amount} {month.likely.basis * (month.likely.basis != job.basis)}",
            *days_needed(job, job.diary.settings),
            *month.allowances,
        ]
        return [" ".join(line.split()) for line in lines]

    def as_record(self) -> dict[str, Any]:
        return {"cost": self.job.as_record(), "month": self.month.as_record()}


@dataclass(frozen=True)
class Estimate:
    first: datetime
    last: datetime
    new_files: int
    frames: int
    vision_calls: int
    entries: int
    text_calls: int  # the least: tool rounds, retries, redrafts and a keeper's steps add to it


def estimate(
    diary: Diary,
    paths: Sequence[Path],
    footage: FootageOptions,
    agents: Sequence[str],
    camera: str | None = None,
) -> tuple[Estimate, Bill]:
    with _scratch_copy(diary) as scratch, open_executor(footage) as executor:
        live = record_recipe(scratch, recipe_in_files(scratch))
        ingested, intervals = take_in(scratch, paths, footage, executor, camera)
        seen = _BlankDescriber(scratch, live)
        told = [_BlankNarration(scratch, each) for each in recipes_for(scratch, live, agents, intervals)]
        tell_footage(Run(scratch, seen, list(told)), intervals)
    needs = Estimate(
        first=ingested.spans[0][0].astimezone(diary.zone),
        last=max(end for _, end in ingested.spans).astimezone(diary.zone),
        new_files=ingested.new,
        frames=seen.frames,
        vision_calls=round(seen.calls * sum(chore.work.calls for chore in Workload(diary).of_a_frame)),
        entries=sum(len(narration.written) for narration in told),
        text_calls=sum(narration.calls for narration in told),
    )
    if needs.frames and diary.settings.models.detector != "off":
        diary.report.note(
            "The detector was not run. It will spare the descriptions of frames that it finds empty."
        )
    return needs, _bill(diary, seen.calls, told, diary.settings)


def estimate_rewrite(
    diary: Diary, name: str, parent: str | None, start: datetime, end: datetime, changes: Changes
) -> tuple[int, Bill]:
    """The entries that it would write. The month is as if the fork were live."""
    with _scratch_copy(diary) as scratch:
        scratch.report = _WarningsOnly()
        told = rewrite(scratch, name, parent, start, end, changes, _BlankNarration)
    assert isinstance(told, _BlankNarration)
    return len(told.written), _bill(diary, 0, [told], told.recipe.settings)


@contextmanager
def _scratch_copy(diary: Diary) -> Iterator[Diary]:
    offline = {"context": dict.fromkeys(diary.settings.context.providers, "off")}
    with tempfile.TemporaryDirectory() as folder:
        diary.log.copy_to(Path(folder))
        with Log(Path(folder), clock=diary.log.clock) as log:
            log.db.execute("PRAGMA synchronous = OFF")
            yield replace(diary, log=log, settings=diary.settings.with_changes(offline))


def _bill(diary: Diary, descriptions: int, told: Sequence["_BlankNarration"], going_on: Settings) -> Bill:
    job, workload = Quote(diary), Workload(diary)
    job.add_chores(workload.of_a_frame, descriptions)
    for narration in told:
        job.add_chores(own_descriptions(diary, narration.recipe.settings), narration.descriptions)
        for frames, entries in Counter(narration.frames).items():
            job.add_chores(workload.of_an_entry(narration.recipe.settings, frames), entries)
    sizes = list(filter(None, told[0].frames))
    size = EntrySize(fmean(sizes), descriptions / len(sizes)) if sizes and descriptions else None
    return Bill(job, forecast(diary, going_on, size))


class _WarningsOnly(Reporter):
    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        Reporter().warn(message)


class _BlankDescriber(Describer):
    frames = calls = 0

    def describe(self, plan: DescriptionPlan) -> Outcome:
        self.frames += len(plan.frames)
        self.calls += len(plan.originals)
        for frame in plan.frames:
            blank = FrameDescribed(
                frame=frame["id"], text="", model="", reused_from=plan.repeats.get(frame["id"])
            )
            self.diary.log.append(NewEvent(blank, datetime.fromisoformat(frame["time"])))
        return "told"


@dataclass
class _BlankNarration(Narration):
    calls: int = 0
    descriptions: int = 0  # by a vision model or prompt of its own
    frames: list[int] = field(default_factory=list)  # how many each entry tells

    def through_own_eyes(self, material: Material) -> Material:
        self.descriptions += len(self.eyes.plan(material.frames).originals) if self.eyes else 0
        return material

    def write(self, material: Material) -> Outcome:
        log, interval = self.diary.log, material.interval
        blank = EntryWritten(
            **vars(interval),
            number=number_for(log, interval.start, interval.end),
            revision=1,
            title="",
            text="",
            trigger=material.trigger,
            model=self.recipe.writer,
            frames=[ToldFrame(frame=frame.id, description=frame.description_id) for frame in material.frames],
            photo=None,
            context=material.context.position,
            telling=self.recipe.position,
        )
        log.append(NewEvent(blank, material.moment, branch=self.recipe.branch))
        self.written.append(blank.number)
        self.frames.append(len(material.frames))
        checker = self.recipe.settings.models.checker
        asks_checker = checker != OFF and not checker.startswith("local:")  # that one may be a classifier
        self.calls += 1 + asks_checker + least_calls_after(self.recipe, has_frames=bool(material.frames))
        return "told"

    def finish(self, interval: Interval) -> bool:
        return True
