"""Tries variants of the write, reflect and summary steps on recorded moments, with the engine's own code."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.branches.scorecard import ScoredText, sample_of, score, scorecard_rows
from engine.branches.scorecard.pairs import Contrast, contrast
from engine.branches.vetting import refuse_blind_prompt, rival_voices
from engine.diary import Diary
from engine.diary.calls.asking import request_tokens
from engine.diary.calls.quote import Quote
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe, recipe_in_files
from engine.memory.summary import summarise
from engine.models.settings import OFF
from engine.workbench.moments import Moment
from engine.workbench.photos import photo_of, shot_of
from engine.workbench.previews import Preview, is_as_written, looks_up, model_for, request_for, turns_of
from engine.workbench.results import PUBLISHED, Result, Trial, TrialRow, column, marked, only, plain
from engine.workbench.running import Tick, calls_of, run_each
from engine.workbench.sandbox import EXPERIMENT, experimenting, reading
from engine.workbench.variants import Variant
from engine.writing.drafting.compose import compose
from engine.writing.drafting.record import draft_payloads, entry_payload
from engine.writing.reflect import reflect
from events.claims import drafts_of
from events.errors import WatchbookError
from events.journal import Entry
from events.payloads.entries import EntryReflected, MemorySummarised
from events.projections.entries import MEMORIES
from events.story import Story

STEPS = {"Writing": "write", "Mood and photo": "reflect", "Memory summary": "summary"}
_PURPOSES = {"write": ("write", "polish", "check"), "reflect": ("reflect",), "summary": ("summary",)}
_VERDICT_TOKENS = 300


def quote(folder: Path, step: str, moments: Sequence[Moment], variants: Sequence[Variant]) -> str:
    """Raises if a variant cannot be rendered for one of the moments."""
    with reading(folder) as diary:
        today, total = recipe_in_files(diary), Quote(diary)
        for variant in variants:
            recipe = variant.applied_to(today)
            checker = recipe.settings.models.checker if step == "write" else OFF
            for moment in moments:
                request = request_for(diary, step, moment, recipe)
                if looks_up(diary, step, recipe) and is_as_written(moment, recipe):
                    total.answered += 1
                elif request and total.add_request(model_for(step, recipe), request) and checker != OFF:
                    total.add(checker, request_tokens(request), _VERDICT_TOKENS)
            refuse_blind_prompt(today, recipe)
        return total.in_words("Tool rounds and redrafts can treble that." * (step == "write"))


def cautions(folder: Path, moments: Sequence[Moment], variants: Sequence[Variant]) -> list[str]:
    """What may drown out each variant's voice."""
    with reading(folder) as diary:
        today = recipe_in_files(diary)
        return [
            f"Variant {variant.name}: {rival}"
            for variant in variants
            for rival in rival_voices(diary, moments[-1].recipe, variant.applied_to(today))
        ]


def run_trial(
    folder: Path, step: str, moments: Sequence[Moment], variants: Sequence[Variant], tick: Tick = object
) -> Trial:
    with experimenting(folder) as diary:
        today = recipe_in_files(diary)
        recipes = {variant.name: variant.applied_to(today) for variant in variants}
        rows = [
            TrialRow(each.label, each.shots, {PUBLISHED: _published(diary, step, each)}) for each in moments
        ]
        for name, recipe in recipes.items():
            models = [model_for(step, recipe), *[recipe.settings.models.checker] * (step == "write")]
            results = run_each(diary, models, moments, partial(_attempt, diary, step, recipe), tick)
            for row, result in zip(rows, results, strict=True):
                row.results[name] = result
    cards = {name: _scorecard(step, rows, name) for name in [PUBLISHED, *recipes]}
    return Trial(
        rows, cards, variants=variants, contrasts=_contrasts(rows, list(recipes)) if step == "write" else ()
    )


def _contrasts(rows: Sequence[TrialRow], names: Sequence[str]) -> list[Contrast]:
    """Each variant that wrote something new, against what was published."""
    found = []
    for name in names:
        pairs = [(row.results[PUBLISHED], row.results[name]) for row in rows]
        samples = [(old.sample, new.sample) for old, new in pairs if old.sample and new.sample]
        if any(old.text != new.text for old, new in samples):
            found.append(contrast(PUBLISHED, name, *zip(*samples, strict=True)))
    return found


def entry_result(story: Story, entry: Entry, sample: ScoredText) -> Result:
    paragraphs = marked(entry.text, sample.claims, drafts_of(story.log, entry.position))
    return Result(entry.title, paragraphs, note=entry.model or "imported", sample=sample)


def _published(diary: Diary, step: str, moment: Moment) -> Result:
    story, entry = Story(diary.log, moment.entry.branch), moment.entry
    whole = sample_of(story, entry)
    sample = replace(whole, calls=[call for call in whole.calls if call.purpose in _PURPOSES[step]])
    if step == "write":
        return entry_result(story, entry, sample)
    sample, model = replace(sample, checking_seconds=0), model_for(step, moment.recipe)
    if step == "reflect":
        shot = photo_of(diary, entry)
        return Result(entry.mood or "no mood", shot=shot, note=model, sample=sample)
    if not (said := (story.row(MEMORIES, entry.position) or {}).get("said")):
        return Result(error="This entry has no summary.")
    return Result(paragraphs=plain(said), note=model, sample=replace(sample, text=said))


def _attempt(diary: Diary, step: str, recipe: Recipe, moment: Moment) -> Result:
    caller = Caller(diary, model_for(step, recipe), step, EXPERIMENT)
    result = {"write": _written, "reflect": _reflected, "summary": _summarised}[step](caller, recipe, moment)
    first = next(call for call in calls_of(caller) if call.purpose == step)
    return replace(result, note=first.model + result.note, sent=Preview(turns_of(first.messages, {}), ""))


def _written(caller: Caller, recipe: Recipe, moment: Moment) -> Result:
    composed = compose(caller, recipe, moment.story(caller.diary), moment.material)
    drafts, stands = draft_payloads(composed, recipe), composed.edited.stands
    entry = entry_payload(composed, recipe, moment.material, moment.entry.number, 1, stands=stands)
    sample = ScoredText(
        text=entry.text,
        frames=moment.material.frames,
        claims=entry.claims,
        first_draft=drafts[0].claims,
        calls=calls_of(caller),
        checking_seconds=sum(draft.seconds for draft in drafts),
        held=not stands,
    )
    remarks = {
        "redrafted": len(drafts) > 1,
        "would be held": not stands,
        "unchecked, as the checker failed": entry.checked == "unchecked",
    }
    note = "".join(f" · {remark}" for remark, applies in remarks.items() if applies)
    warning = "The checker failed here, so not all of these were checked." * (entry.checked == "unchecked")
    return Result(
        entry.title, marked(entry.text, entry.claims, drafts), note=note, sample=sample, warning=warning
    )


def _reflected(caller: Caller, recipe: Recipe, moment: Moment) -> Result:
    for event in reflect(caller, recipe, replace(moment.entry, mood=None)):
        reflection = event.payload
        assert isinstance(reflection, EntryReflected)
        picked = [
            shot_of(caller.diary, frame) for frame in moment.material.frames if frame.id == reflection.photo
        ]
        sample = ScoredText("", [], [], [], calls_of(caller))
        return Result(reflection.mood or "no mood", shot=next(iter(picked), None), sample=sample)
    raise WatchbookError("This entry has no frames, so the step is skipped.")


def _summarised(caller: Caller, recipe: Recipe, moment: Moment) -> Result:
    memory = summarise(caller, recipe, moment.entry)[0].payload
    assert isinstance(memory, MemorySummarised)
    sample = ScoredText(memory.said, moment.material.frames, [], [], calls_of(caller))
    return Result(paragraphs=plain(memory.said), sample=sample)


def _scorecard(step: str, rows: Sequence[TrialRow], name: str) -> dict[str, str]:
    results = column(rows, name)
    card = scorecard_rows(score([result.sample for result in results if result.sample]))
    if step == "summary":
        card = only(card, "Happenings", "Repeated", "Words", "Tokens", "Seconds", "Cost")
    elif step == "reflect":
        agreed = sum(
            bool(row.results[name].shot) and row.results[name].shot == row.results[PUBLISHED].shot
            for row in rows
        )
        card = {
            "Different moods": str(len({result.title for result in results if not result.error})),
            "Same photo as published": f"{agreed} of {len(rows)}",
            **only(card, "Tokens", "Seconds", "Cost"),
        }
    return {"Failed": str(sum(bool(result.error) for result in results)), **card}
