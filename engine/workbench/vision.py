"""Tries describing recorded frames with other prompts and models."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path

from engine.branches.scorecard import ScoredText, score, scorecard_rows
from engine.diary import Diary
from engine.diary.calls.asking import ask
from engine.diary.calls.quote import Quote
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe, recipe_in_files
from engine.vision.describe import vision_request
from engine.vision.describing.question import question_about
from engine.workbench.moments import Offer, day_bounds, distinct, spread
from engine.workbench.photos import ShownPhoto, camera_note, frames_from, shot_of
from engine.workbench.previews import Preview, turns_of
from engine.workbench.results import Result, Trial, TrialRow, column, only, plain
from engine.workbench.running import Tick, calls_of, run_each
from engine.workbench.sandbox import EXPERIMENT, experimenting, reading
from engine.workbench.variants import Variant
from events.claims import causes_of
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import Frame, described_frames
from events.payloads.calls import ModelCalled

RECORDED = "Recorded"
MOST_MODELS = 4


@dataclass(frozen=True)
class Specimen:
    frame: Frame
    label: str
    shot: ShownPhoto


def days_seen(folder: Path) -> tuple[date, date]:
    with reading(folder) as diary:
        frames = _triable(diary)
        ends = [
            datetime.fromisoformat(row["time"]).astimezone(diary.zone).date()
            for row in filter(None, (frames.earliest("time"), frames.latest("time")))
        ]
    if not ends:
        raise WatchbookError("This diary has no described frames yet. Run: watchbook replay FOOTAGE")
    return ends[0], ends[1]


def vision_model(folder: Path) -> str:
    with reading(folder) as diary:
        return diary.settings.models.vision


def offered_frames(folder: Path, until: date, days: int, camera: str | None = None) -> list[Offer]:
    with reading(folder) as diary:
        found: list[Frame] = []
        for latest in spread(day_bounds(diary, until)[1], days):
            before = min([latest, *(frame.time - timedelta(microseconds=1) for frame in found[-1:])])
            if row := _triable(diary, camera).up_to(before).latest("id"):
                found += described_frames(Frames(diary.log).numbered([row["id"]]))
        return [Offer(f.id, _caption(diary, f), _label(diary, f), shot_of(diary, f)) for f in found]


def load_frames(folder: Path, ids: Iterable[int]) -> list[Specimen]:
    wanted = distinct(ids, "frames")
    with reading(folder) as diary:
        frames = described_frames(_triable(diary).numbered(wanted))
        if missing := set(wanted) - {frame.id for frame in frames}:
            raise WatchbookError(
                f"No described frame {min(missing)} is still stored. `watchbook frames` lists them."
            )
        return [
            Specimen(f, f"Frame {f.id} · {_label(diary, f)} · {_caption(diary, f)}", shot_of(diary, f))
            for f in frames
        ]


def by_model(prompts: Sequence[Variant], typed: str) -> list[Variant]:
    """Each prompt with each of the models in a list."""
    models = list(dict.fromkeys(filter(None, re.split(r"[\s,;]+", typed))))
    if not 0 < len(models) <= MOST_MODELS:
        raise WatchbookError(f"Name from 1 to {MOST_MODELS} models, with commas between them.")
    return [
        Variant(f"{prompt.name} · {model}", {**prompt.values, "models.vision": model})
        for prompt in prompts
        for model in models
    ]


def quote(folder: Path, specimens: Sequence[Specimen], variants: Sequence[Variant]) -> str:
    with reading(folder) as diary:
        today, total = recipe_in_files(diary), Quote(diary)
        for recipe in (variant.applied_to(today) for variant in variants):
            for each in specimens:
                total.add_request(
                    recipe.settings.models.vision, vision_request(diary, recipe, vars(each.frame))
                )
        return total.in_words()


def preview(folder: Path, specimen: Specimen, variant: Variant) -> Preview:
    with reading(folder) as diary:
        request = vision_request(diary, variant.applied_to(recipe_in_files(diary)), vars(specimen.frame))
    return Preview(turns_of(request.messages, {}), "The photo goes with it, under the diary's masks.")


def run_trial(
    folder: Path, specimens: Sequence[Specimen], variants: Sequence[Variant], tick: Tick = object
) -> Trial:
    with experimenting(folder) as diary:
        today = recipe_in_files(diary)
        recipes = {variant.name: variant.applied_to(today) for variant in variants}
        frames = [each.frame for each in specimens]
        rows = [
            TrialRow(each.label, [each.shot], {RECORDED: _recorded(diary, each.frame)}) for each in specimens
        ]
        for name, recipe in recipes.items():
            model = recipe.settings.models.vision
            results = run_each(diary, [model], frames, partial(_described, diary, recipe), tick)
            for row, result in zip(rows, results, strict=True):
                row.results[name] = result
    return Trial(
        rows, {name: _scorecard(column(rows, name)) for name in [RECORDED, *recipes]}, variants=variants
    )


def _triable(diary: Diary, camera: str | None = None) -> Frames:
    return frames_from(diary, camera).described().stored()


def _label(diary: Diary, frame: Frame) -> str:
    local = frame.time.astimezone(diary.zone)
    return f"{local.day} {local:%b %H:%M:%S}"


def _caption(diary: Diary, frame: Frame) -> str:
    row = diary.log.one(
        "SELECT similarity, band FROM scores WHERE frame = ? ORDER BY id DESC LIMIT 1", frame.id
    )
    boredom = f"{row['band']}, {row['similarity']:.2f} alike" if row and row["band"] else "no boredom score"
    return boredom + camera_note(diary, frame)


def _recorded(diary: Diary, frame: Frame) -> Result:
    log = diary.log
    calls = [
        log.get(at, ModelCalled).payload for at in causes_of(log, [frame.description_id], "model.called")
    ]
    source = (
        "corrected by you" if frame.corrected else calls[0].model if calls else "reused from an earlier frame"
    )
    return Result(
        paragraphs=plain(frame.description),
        note=source,
        sample=ScoredText(frame.description, [], [], [], calls),
    )


def _described(diary: Diary, recipe: Recipe, frame: Frame) -> Result:
    caller = Caller(diary, recipe.settings.models.vision, "describe", EXPERIMENT)
    question = question_about(diary, recipe, vars(frame))
    text = ask(caller, question.request, question.read)
    return Result(paragraphs=plain(text), sample=ScoredText(text, [], [], [], calls_of(caller)))


def _scorecard(results: Sequence[Result]) -> dict[str, str]:
    card = scorecard_rows(score([result.sample for result in results if result.sample]))
    kept = only(card, "Similarity", "Words", "Tokens", "Seconds", "Cost")
    rows = {
        name.replace("an entry", "a frame").replace("entry", "description"): value
        for name, value in kept.items()
    }
    return {"Failed": str(sum(bool(result.error) for result in results)), **rows}
