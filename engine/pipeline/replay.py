"""Tells old footage as the timer would have told it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from babel.dates import format_timedelta

from engine.branches.forking import fork
from engine.config.settings import Settings
from engine.diary import Diary
from engine.diary.calls.recording import Mapper
from engine.diary.recipe import Recipe, recipe_in_files, recipe_of, record_recipe
from engine.exchange.publishing import publish_site
from engine.footage.executors import Executor, open_executor
from engine.footage.ingest import Ingested, ingest
from engine.footage.settings import FootageOptions
from engine.models.errors import ModelError
from engine.models.providers import check_usable
from engine.pipeline.cameras import files_by_camera
from engine.pipeline.extras import write_extras
from engine.pipeline.forecast import allowances
from engine.pipeline.intervals import intervals_for
from engine.pipeline.run import Run
from engine.pipeline.steps import tell_interval
from engine.vision.describe import Describer
from engine.vision.seeing.see import Seer
from engine.writing.narration import Narration
from events.errors import WatchbookError
from events.frames import Frames
from events.masks import Box
from events.projections.live import MOST_TRIES
from events.roster import roster
from events.story import Story, branch_names, dropped_names
from events.times import Interval

_CPUS_FOR_A_MODEL = 2
_BETWEEN_BUILDS = timedelta(minutes=1)


@dataclass(frozen=True)
class Replayed:
    footage: Ingested
    run: Run
    quiet: int  # intervals passed over
    is_any_described: bool


def replay(
    diary: Diary,
    paths: Sequence[Path],
    footage: FootageOptions,
    agent_models: Sequence[str] = (),
    camera: str | None = None,
) -> Replayed:
    with diary.sole_run(), open_executor(footage) as executor:
        live = record_recipe(diary, recipe_in_files(diary))
        _warn_before_the_wait(diary, agent_models)
        ingested, intervals = take_in(diary, paths, footage, executor, camera)
        narrations = [Narration(diary, each) for each in recipes_for(diary, live, agent_models, intervals)]
        run = Run(
            diary,
            Describer(diary, live, _mapper(diary.settings, executor)),
            narrations,
            Seer.of(diary, executor),
        )
        quiet = tell_footage(run, _with_progress(diary, intervals))
        described = Frames(diary.log).between(intervals[0].start, intervals[-1].end).described()
        return Replayed(ingested, run, quiet, described.earliest("id") is not None)


def tell_footage(run: Run, intervals: Iterable[Interval]) -> int:
    """Returns how many intervals were passed over as quiet."""
    quiet = 0
    for interval in intervals:
        quiet += tell_interval(run, interval) == "quiet"
        if run.stopped:
            break
        for narration in run.going:
            write_extras(narration, min(interval.end, run.diary.now()), MOST_TRIES)
    return quiet


def _warn_before_the_wait(diary: Diary, agent_models: Sequence[str]) -> None:
    """Only warns: scanning is kept, and what is already recorded needs no model."""
    settings = diary.settings
    if settings.keeper.enabled and not roster(Story(diary.log)):
        diary.report.warn(
            "Nobody is on the roster, so these entries will record no sightings. To have them, stop now, "
            'and add each one: watchbook subject add NAME --looks "brown hen"'
        )
    for limit in allowances(diary, settings):
        diary.report.note(limit)
    for model in (settings.models.vision, *(agent_models or [settings.models.writer])):
        try:
            check_usable(model, settings.providers, diary.env)
        except ModelError:
            diary.report.warn(f"{model} is not ready, so this will stop short. `watchbook doctor` says why.")
            return


def _with_progress(diary: Diary, intervals: list[Interval]) -> Iterator[Interval]:
    """A card can take hours, so the site is built on the way, and the owner told how long is left."""
    shown, busy, spent = diary.now(), 0, timedelta()
    for done, interval in enumerate(intervals, 1):
        began, head = diary.now(), diary.log.head()
        yield interval
        if diary.log.head() > head:  # one that an earlier run finished says nothing of the pace
            busy, spent = busy + 1, spent + (diary.now() - began)
        if busy and done < len(intervals) and diary.now() - shown >= _BETWEEN_BUILDS:
            left = format_timedelta(spent / busy * (len(intervals) - done), threshold=2, locale="en")
            page = publish_site(diary, quick=True).as_uri()
            diary.report.note(
                f"Intervals: {done} of {len(intervals)}, with about {left} to go. So far: {page}"
            )
            shown = diary.now()


def take_in(
    diary: Diary,
    paths: Sequence[Path],
    footage: FootageOptions,
    executor: Executor,
    camera: str | None = None,
) -> tuple[Ingested, list[Interval]]:
    """Scans the files that are new, and returns the intervals that all of them touch."""
    settings, ingested = diary.settings, Ingested()

    def masks_of(name: str) -> tuple[Box, ...]:
        return diary.masks().of(name)

    for name, files in files_by_camera(diary, paths, camera).items():
        own = ingest(
            diary.log,
            files,
            zone=diary.zone,
            footage=footage,
            keyframes=settings.scanning(name),
            masks=partial(masks_of, name),
            executor=executor,
            report=diary.report,
            camera=name,
            is_named=camera is not None,
        )
        ingested = Ingested(
            sorted(ingested.spans + own.spans),
            ingested.new + own.new,
            ingested.known + own.known,
            ingested.skipped + own.skipped,
        )
    diary.log.remove_deleted_images()  # scanning stores a deleted picture again if it meets it
    if not ingested.spans:
        raise WatchbookError(
            f"There is no readable clip or still in {', '.join(map(str, paths))}. "
            "Name the card's top folder, or the files themselves."
        )
    return ingested, intervals_for(diary.log, ingested.spans, settings)


def recipes_for(
    diary: Diary, live: Recipe, agent_models: Sequence[str], intervals: list[Interval]
) -> list[Recipe]:
    return [_agent(diary, live, model, intervals[0].start) for model in dict.fromkeys(agent_models)] or [live]


def _agent(diary: Diary, live: Recipe, model: str, start: datetime) -> Recipe:
    """The model's own branch. A new one starts as the live branch stood before the footage."""
    name, dropped = model, dropped_names(diary.log)
    for number in range(2, len(dropped) + 2):
        name = f"{model}+{number}" if name in dropped else name
    if name in branch_names(diary.log):
        return record_recipe(diary, recipe_of(diary, name))
    settings = live.settings.with_changes({"models": {"writer": model}})
    return fork(diary, live.branch, start, replace(live, branch=name, settings=settings))


def _mapper(settings: Settings, executor: Executor) -> Mapper | None:
    # A hosted model's rate limit is kept by one process, so only embedded ones are worth sending away.
    if executor.remote and settings.models.vision.startswith("local:"):
        return partial(executor.map, cpus=_CPUS_FOR_A_MODEL)
    return None
