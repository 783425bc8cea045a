"""Makes one entry: writes it, then reflects, remembers and keeps. Every part can be run again safely."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from engine.diary import Diary
from engine.diary.calls.asking import failed_rounds, record_failure
from engine.diary.calls.recording import Caller
from engine.diary.overtaking import stop_if_overtaken, until_undisturbed
from engine.diary.recipe import Recipe
from engine.memory.summary import remember
from engine.models.errors import BadReply, ModelError
from engine.writing.briefing.material import Material, entry_covering
from engine.writing.drafting.compose import compose
from engine.writing.drafting.record import draft_payloads, entry_payload
from engine.writing.keeping.consolidate import consolidate
from engine.writing.keeping.review import review
from engine.writing.keeping.sight import sight
from engine.writing.together import reflect_together
from events.event import NewEvent
from events.journal import Entry, as_entry, entries, held_entries, number_for
from events.log import Log
from events.payloads.entries import EntryReflected
from events.projection import Table
from events.projections.entries import ENTRIES, MEMORIES, REFLECTIONS
from events.projections.keeping import KEEPING_DONE
from events.story import Story, live_branch
from events.times import Interval, stamp

Step = Callable[[Caller, Recipe, Entry], Iterable[NewEvent]]


def write_entry(diary: Diary, recipe: Recipe, material: Material) -> bool:
    """False if the entry is held. Raises ModelError, having recorded it, if no draft could be had."""
    log, interval = diary.log, material.interval
    story = Story(log, recipe.branch)
    job = entry_job(story, interval)
    caller = Caller(diary, recipe.writer, "write", recipe.branch)
    try:
        composed = compose(caller, recipe, story, material, failed_rounds(log, job) + _holds(log, job))
    except ModelError as error:
        record_failure(caller, job, error)
        raise
    causes = [
        *(frame.description_id for frame in material.frames),
        material.context.position,
        recipe.position,
        *caller.calls,
    ]
    with log.transaction():
        stop_if_overtaken(diary)
        needs_approval = diary.privacy().approval and recipe.branch == live_branch(log)
        # Read only now, as the owner may have accepted a draft of these hours meanwhile.
        earlier, job = entry_covering(story, interval), entry_job(story, interval)
        revision = _next_revision(story, interval)
        causes += [earlier["position"]] if earlier else []
        replaces_owners = bool(earlier and earlier["checked"] == "owner")
        stands = composed.edited.stands and not needs_approval and not replaces_owners
        key = job if stands else f"{job}:held:{_holds(log, job) + 1}"
        for draft in draft_payloads(composed, recipe):
            checked = NewEvent(
                draft, material.moment, f"draft:{draft.attempt}:{key}", recipe.branch, caller.calls
            )
            causes.append(log.append(checked).position)
        number = number_for(log, interval.start, interval.end)
        entry = entry_payload(composed, recipe, material, number, revision, stands=stands)
        log.append(NewEvent(entry, material.moment, key, recipe.branch, causes))
    return stands


def entry_job(story: Story, interval: Interval) -> str:
    """Names the writing of the interval's next revision."""
    return f"entry:{story.branch}:{stamp(interval.start)}:{stamp(interval.end)}:{_next_revision(story, interval)}"


def _holds(log: Log, job: str) -> int:
    return len(log.query("SELECT 1 FROM events WHERE key > ? AND key < ?", f"{job}:held:", f"{job}:held;"))


def _next_revision(story: Story, interval: Interval) -> int:
    earlier = entry_covering(story, interval)
    return int(earlier["revision"]) + 1 if earlier else 1


def finish_entry(diary: Diary, recipe: Recipe, interval: Interval) -> bool:
    """Does whichever of the later steps the interval's entry lacks. False after an outage; the entry stands."""
    story = Story(diary.log, recipe.branch)

    def lacking(name: str, table: Table) -> Entry | None:
        """The entry, read afresh for its mood, if the step is still to be done for it."""
        entry = standing_entry(story, interval)
        if name == "sight":  # it rests on descriptions alone, so a held entry does not make a hen go missing
            held = held_entries(story, '"end" = ? AND start = ?', interval.end, interval.start)
            entry = as_entry(story, held[0]) if held else entry
        for position in _with_edits(story, entry) if entry else []:
            job = f"{name}:{position}"
            # An outage is tried again, but a model that answered badly is not paid twice.
            if story.row(table, job if table is KEEPING_DONE else position) or failed_rounds(diary.log, job):
                return None
        return entry

    def reflect(caller: Caller, recipe: Recipe, entry: Entry) -> Iterable[NewEvent]:
        others = {name for name, table, *_ in steps if lacking(name, table) == entry}
        return reflect_together(caller, recipe, entry, others)

    steps: list[tuple[str, Table, str, Step]] = [
        ("reflect", REFLECTIONS, recipe.writer, reflect),
        ("summary", MEMORIES, recipe.summariser, remember),
    ]
    if recipe.settings.keeper.enabled and interval.start < interval.end:
        steps += [
            ("sight", KEEPING_DONE, recipe.writer, sight),
            ("review", KEEPING_DONE, recipe.writer, review),
            ("consolidate", KEEPING_DONE, recipe.summariser, consolidate),
        ]

    def attempt_if_lacking(name: str, table: Table, model: str, step: Step) -> bool:
        entry = lacking(name, table)
        return not entry or _attempt(Caller(diary, model, name, recipe.branch), step, recipe, entry)

    answered = [until_undisturbed(diary, partial(attempt_if_lacking, *step)) for step in steps]
    return all(answered)


def _with_edits(story: Story, entry: Entry) -> list[int]:
    """A step that was done before the owner edited the entry is not done again."""
    if not entry.edits:
        return [entry.position]
    versions = story.versions(ENTRIES, entry.number)
    return [entry.edits, *(row["position"] for row in versions if row["edits"] == entry.edits)]


def _with_owners_photo(story: Story, event: NewEvent) -> NewEvent:
    """They may have chosen one while the model was choosing."""
    if isinstance(event.payload, EntryReflected) and (chosen := story.row(REFLECTIONS, event.payload.entry)):
        return replace(event, payload=event.payload.model_copy(update={"photo": chosen["photo"]}))
    return event


def standing_entry(story: Story, interval: Interval) -> Entry | None:
    return next(iter(entries(story, '"end" = ? AND start = ?', interval.end, interval.start)), None)


def _attempt(caller: Caller, step: Step, recipe: Recipe, entry: Entry) -> bool:
    log, job = caller.diary.log, f"{caller.purpose}:{entry.position}"
    try:
        events = step(caller, recipe, entry)
    except ModelError as error:
        record_failure(caller, job, error, about=[entry.position])
        caller.diary.report.warn(
            f"Entry {entry.number} stands, but its {caller.purpose} step failed. {error}"
        )
        return isinstance(error, BadReply)
    with log.transaction():
        stop_if_overtaken(caller.diary)
        for event in events:
            log.append(_with_owners_photo(Story(log, recipe.branch, even_if_dropped=True), event))
    return True
