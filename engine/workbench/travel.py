"""A branch as it stood at any moment, a fork from there, and two branches day by day."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from engine.base.progress import Reporter
from engine.branches.changes import Changes, changed_keys
from engine.branches.idle import refuse_idle_changes
from engine.branches.scorecard import ScoredText, sample_of, samples_of, score, scorecard_rows
from engine.branches.scorecard.pairs import Contrast, contrast, retold
from engine.branches.vetting import changes_eyes, rival_voices, vet
from engine.diary import Diary
from engine.diary.calls.quote import Quote, dollars
from engine.diary.calls.workload import Workload, own_descriptions
from engine.diary.recipe import Recipe, recipe_behind, recipe_of
from engine.diary.views import views_in
from engine.pipeline.rewrite import rewrite
from engine.workbench.moments import WRITTEN, day_bounds
from engine.workbench.photos import photo_of, shot_of
from engine.workbench.results import Result, TrialRow, only
from engine.workbench.sandbox import reading
from engine.workbench.trials import entry_result
from engine.workbench.variants import Variant
from engine.writing.keeping.money import show
from engine.writing.keeping.state import State, state_of
from events.errors import WatchbookError
from events.journal import STANDING, Entry, as_entry, entries, held_entries
from events.log import Row
from events.payloads.entries import EntryWritten
from events.projections.entries import ENTRIES, HELD
from events.story import MAIN, Story, branch_names, dropped_names, live_branch

DAYS_COMPARED = 7
_ENTRIES_SHOWN = 2
_BETWEEN = "story_time BETWEEN ? AND ?"


@dataclass(frozen=True)
class Snapshot:
    at: datetime  # local
    state: State
    latest: list[tuple[str, Result]]  # newest first


@dataclass(frozen=True)
class Day:
    date: date
    rows: list[TrialRow]
    states: dict[str, State]
    figures: dict[str, dict[str, str]]  # by branch


@dataclass(frozen=True)
class Comparison:
    zone: ZoneInfo
    days: list[Day]
    scorecards: dict[str, dict[str, str]]
    contrast: Contrast


def snapshot(folder: Path, branch: str, day: date, hour: int) -> Snapshot:
    """Hour 24 is the day's last instant."""
    with reading(folder) as diary:
        at = day_bounds(diary, day)[1] if hour == 24 else datetime.combine(day, time(hour), diary.zone)
        story = Story(diary.log, branch, at)
        latest = [
            (
                _label(diary, entry),
                replace(_result(story, entry), shot=photo_of(diary, entry)),
            )
            for entry in reversed(entries(story, last=_ENTRIES_SHOWN))
        ]
        return Snapshot(at, state_of(story, diary.zone, at, views_in(diary)), latest)


@dataclass(frozen=True)
class Fork:
    """The variant's name is the new branch's."""

    parent: str
    start: datetime
    days: int
    variant: Variant

    @property
    def end(self) -> datetime:
        return self.start + timedelta(self.days)

    def quote(self, folder: Path) -> str:
        with reading(folder) as diary:
            originals, then, recipe = self._planned(diary)
            total, workload = Quote(diary), Workload(diary)
            for entry in originals:
                frames = diary.log.get(entry.position, EntryWritten).payload.frames
                total.add_chores(workload.of_an_entry(recipe.settings, len(frames)))
                if changes_eyes(then, recipe):
                    total.add_chores(own_descriptions(diary, recipe.settings), len(frames))
            many = f"{len(originals)} {'entry' if len(originals) == 1 else 'entries'} to write"
            price = total.in_words("A request that was answered before is free.")
            return " ".join([f"{many}: {price}", *rival_voices(diary, then, recipe)])

    def run(self, folder: Path, progress: Callable[[str], object] = str) -> str:
        """Returns what was done, in words. Run again after a failure, it carries on."""
        name = self.variant.name.strip()
        with Diary.open(folder) as diary:
            diary.report = _Relay(progress)
            self._planned(diary)
            is_old, last_call = name in branch_names(diary.log), _last_call(diary, name)
            with diary.sole_run():
                narration = rewrite(
                    diary, name, self.parent, self.start, self.end, Changes(values=self.variant.values)
                )
            has_called = _last_call(diary, name) != last_call
        if is_old and not (has_called or narration.written or narration.held or narration.failures):
            raise WatchbookError(f"{name} has told these days already. Give the new fork a name of its own.")
        held = f", and {narration.held} held" * bool(narration.held)
        done = (
            f"{name} was carried on. " * is_old
            + f"Entries written on {name}: {len(narration.written)}{held}."
        )
        if narration.failures:
            raise WatchbookError(
                "\n".join([done, *narration.failures, "Press the button again to carry on."])
            )
        return f"{done} To publish it and carry it on: watchbook branch use {name}"

    def _planned(self, diary: Diary) -> tuple[list[Entry], Recipe, Recipe]:
        story = Story(diary.log, self.parent)
        originals = entries(story, f"{_BETWEEN} AND {WRITTEN}", self.start, self.end)
        if not originals:
            raise WatchbookError(
                f"Branch {self.parent} wrote nothing in the days after this moment. Move back."
            )
        if not self._has_its_own_name(diary, originals[0]):
            raise WatchbookError(
                f"There is already a branch {self.variant.name.strip()!r}, with another start or other settings. "
                f"Give this fork a name of its own, such as {_free_name(diary)}."
            )
        then = recipe_behind(diary, originals[0])
        recipe = self.variant.applied_to(then)
        today = recipe_of(diary, self.parent)
        typed = changed_keys(today, self.variant.applied_to(today))
        refuse_idle_changes(diary, recipe, typed, originals)
        vet(diary, then, recipe)
        return originals, then, recipe

    def _has_its_own_name(self, diary: Diary, first: Entry) -> bool:
        """The name is new, or is that of this very fork, left unfinished."""
        name, log = self.variant.name.strip(), diary.log
        if name in (MAIN, live_branch(log), self.parent, *dropped_names(log)):
            return False
        if not (old := log.one("SELECT parent, forked_at FROM branches WHERE id = ?", name)):
            return True
        at = datetime.fromisoformat(old["forked_at"])
        since = Story(log, self.parent).rows(
            ENTRIES,
            f"story_time >= ? AND {WRITTEN} AND {STANDING}",
            at,
            columns="id",
            order="story_time",
            limit=1,
        )
        if old["parent"] != self.parent or [row["id"] for row in since] != [first.number]:
            return False
        recipe = recipe_of(diary, name)
        has_written = any(
            Story(log, name).rows(table, "v.branch = ?", name, limit=1) for table in (ENTRIES, HELD)
        )
        return not (has_written and changed_keys(recipe, self.variant.applied_to(recipe)))


def free_name(folder: Path) -> str:
    with reading(folder) as diary:
        return _free_name(diary)


def _free_name(diary: Diary) -> str:
    taken = {*branch_names(diary.log), *dropped_names(diary.log)}
    names = ("what-if" if number == 1 else f"what-if-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _last_call(diary: Diary, branch: str) -> Row | None:
    return diary.log.one("SELECT max(id) AS id FROM model_calls WHERE branch = ?", branch)


class _Relay(Reporter):
    def __init__(self, progress: Callable[[str], object]) -> None:
        self._progress = progress

    def note(self, message: str) -> None:
        self._progress(message)


def parting_day(folder: Path, branch: str, otherwise: date) -> date:
    """The day of the first entry that is the branch's own."""
    with reading(folder) as diary:
        fork = diary.log.one("SELECT forked_at FROM branches WHERE id = ?", branch)
        own = fork and Story(diary.log, branch).rows(
            ENTRIES,
            "story_time >= ? AND v.branch = ?",
            fork["forked_at"],
            branch,
            order="story_time",
            limit=1,
        )
        return (
            datetime.fromisoformat(own[0]["story_time"]).astimezone(diary.zone).date() if own else otherwise
        )


def compare(folder: Path, one: str, other: str, first: date) -> Comparison:
    """A week from `first`, less the days on which either wrote nothing, so that the scores are of like with like."""
    if one == other:
        raise WatchbookError("Pick two different branches.")
    with reading(folder) as diary:
        stories = [Story(diary.log, name) for name in (one, other)]
        days: list[Day] = []
        scored: dict[str, list[ScoredText]] = {one: [], other: []}
        for day in (first + timedelta(days) for days in range(DAYS_COMPARED)):
            samples = {story.branch: samples_of(story, *day_bounds(diary, day)) for story in stories}
            if all(samples.values()):
                days.append(_day(diary, stories, day, samples))
                scored = {name: scored[name] + samples[name] for name in scored}
        week = day_bounds(diary, first)[0], day_bounds(diary, first + timedelta(DAYS_COMPARED - 1))[1]
        paired = contrast(one, other, *retold(stories, *week))
    if not days:
        raise WatchbookError(
            f"In the week from {first}, there is no day on which both wrote. Pick another week."
        )
    return Comparison(
        diary.zone, days, {name: scorecard_rows(score(samples)) for name, samples in scored.items()}, paired
    )


def _day(diary: Diary, stories: list[Story], day: date, samples: dict[str, list[ScoredText]]) -> Day:
    start, end = day_bounds(diary, day)
    rows: dict[tuple[datetime, int], TrialRow] = {}
    for story in stories:
        held = [as_entry(story, event) for event in held_entries(story, _BETWEEN, start, end)]
        for entry in [*held, *entries(story, _BETWEEN, start, end)]:
            shots = [shot_of(diary, entry.photo)] if entry.photo else []
            nothing = {each.branch: Result(note="has no entry here") for each in stories}
            row = rows.setdefault((entry.start, entry.number), TrialRow(_label(diary, entry), shots, nothing))
            row.results[story.branch] = _result(story, entry, held=entry in held)
    states = {story.branch: state_of(story, diary.zone, end, views_in(diary)) for story in stories}
    figures = {name: _figures(samples[name], state) for name, state in states.items()}
    return Day(day, [rows[key] for key in sorted(rows)], states, figures)


def _figures(samples: list[ScoredText], state: State) -> dict[str, str]:
    card, costs = scorecard_rows(score(samples)), [call.cost for sample in samples for call in sample.calls]
    budget = {"Budget left": show(state.ledger.available, state.ledger.currency)} if state.ledger else {}
    return {
        "Entries": card["Entries"],
        **only(card, "Held", "Unsupported sentences, first", "Happenings", "Words"),
        "Open concerns": str(len(state.of_kind("concern"))),
        **budget,
        "Cost": "unknown" if None in costs else dollars(sum(filter(None, costs), Decimal(0))),
    }


def _result(story: Story, entry: Entry, *, held: bool = False) -> Result:
    result = entry_result(story, entry, sample_of(story, entry))
    return replace(result, note=" · ".join(filter(None, [result.note, entry.mood, "held" * held])))


def _label(diary: Diary, entry: Entry) -> str:
    local = entry.time.astimezone(diary.zone)
    return f"Entry {entry.number} · {local:%a} {local.day} {local:%b %H:%M}"
