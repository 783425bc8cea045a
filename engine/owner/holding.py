"""Entries that failed their check, and wait for the owner."""

from functools import partial

from engine.diary import Diary
from engine.diary.recipe import recipe_of, record_recipe
from engine.exchange.publishing import refresh_site
from engine.owner.editing import title_and_body
from engine.writing.briefing.material import material_of_event
from events.claims import frames_cited_by
from events.errors import DiaryBusy, WatchbookError
from events.event import Event, NewEvent
from events.frames import Frames
from events.journal import held_entries
from events.log import Log
from events.payloads.entries import EntryHeld, EntryWritten
from events.payloads.owner import EntryWithdrawn
from events.projections.entries import ENTRIES, HELD
from events.story import Story, live_branch
from events.times import Interval
from events.withdrawals import tells_withdrawn_hours, withdrawn_numbers

_RETRY_SECONDS = 120.0  # to wait for another run
_FINISH_SECONDS = 2.0


def held_numbered(story: Story, number: int, position: int | None = None) -> Event[EntryHeld]:
    """`position` is that of the draft which the owner was shown."""
    for held in held_entries(story, "id = ?", number):
        if position not in (None, held.position):
            raise WatchbookError(f"Entry {number} has been written again since. Read the new draft first.")
        return held
    raise WatchbookError(f"No entry {number} is held on {story.branch}. `watchbook held` lists them.")


def accept(
    diary: Diary, branch: str | None, number: int, text: str | None, position: int | None = None
) -> None:
    """Publishes the held draft, or the owner's own text in its place. It waits for no run, and no model."""
    with diary.log.transaction():
        held = _still_to_tell(story := Story(diary.log, branch), number, position)
        fields = held.payload.model_dump()
        if text is not None:
            title, body = title_and_body(text)
            fields |= {"title": title, "text": body, "claims": [], "checked": "owner"}
        elif _rests_on_a_withdrawn_frame(diary.log, held.payload):
            raise WatchbookError(
                f"Entry {number} was written from a frame that is now withdrawn. Retry or reject it."
            )
        elif gone := _cited(held.payload) & withdrawn_numbers(diary.log):
            raise WatchbookError(
                f"Entry {number} draws on entry {min(gone)}, which is now withdrawn. Retry or reject it."
            )
        elif not held.payload.text:
            raise WatchbookError("Every sentence had a failed reference or figure. Give a text with --file.")
        if earlier := story.row(ENTRIES, number):  # the owner may have edited it since the draft was held
            fields["revision"] = max(fields["revision"], earlier["revision"] + 1)
        written = EntryWritten.model_validate(fields)
        diary.log.append(NewEvent(written, held.occurred_at, None, story.branch, [held.position]))
    diary.afterwards(refresh_site)
    diary.afterwards(partial(_finish, story.branch, _interval(held)))


def _finish(branch: str, interval: Interval, diary: Diary) -> None:
    """Reflects, remembers and keeps, unless the engine is there to do it in its next cycle."""
    from engine.pipeline.live.requests import is_running
    from engine.writing.entry import finish_entry

    is_live, before = branch == live_branch(diary.log), diary.log.head()
    if is_live and is_running(diary.folder):
        return
    try:
        with diary.sole_run(_FINISH_SECONDS if is_live else _RETRY_SECONDS):
            finish_entry(diary, record_recipe(diary, recipe_of(diary, branch)), interval)
    except DiaryBusy:
        diary.report.note("Another run is at work, so its mood and summary are left for the next one.")
    if diary.log.head() > before:
        diary.afterwards(refresh_site)


def retry(diary: Diary, branch: str | None, number: int, position: int | None = None) -> bool:
    """Writes it afresh, with the branch's present model and prompts. False if it is held again."""
    from engine.pipeline.steps import tell  # it loads the decoders
    from engine.writing.narration import Narration

    _still_to_tell(story := Story(diary.log, branch), number, position)
    with diary.sole_run(_RETRY_SECONDS):
        held = _still_to_tell(story, number, position)
        recipe = record_recipe(diary, recipe_of(diary, story.branch))
        material = material_of_event(diary.log, held.payload)
        if held.payload.frames and not material.frames:
            raise WatchbookError(f"Every frame of entry {number} has been withdrawn. Reject it.")
        tell(narration := Narration(diary, recipe), material)
    if narration.failures:
        raise WatchbookError(narration.failures[0])
    diary.afterwards(refresh_site)
    return not narration.held


def reject(diary: Diary, branch: str | None, number: int, position: int | None = None) -> None:
    with diary.log.transaction():
        held_numbered(story := Story(diary.log, branch), number, position)
        drafts = [row["position"] for row in story.versions(HELD, number) if not row["removed"]]
        diary.log.append(NewEvent(EntryWithdrawn(revisions=drafts), diary.now(), causes=drafts))
    diary.afterwards(refresh_site)  # the keeper may have made notes from it


def _still_to_tell(story: Story, number: int, position: int | None) -> Event[EntryHeld]:
    held = held_numbered(story, number, position)
    if tells_withdrawn_hours(story.log, held.payload):
        raise WatchbookError(f"The hours of entry {number} were withdrawn on another branch. Reject it.")
    return held


def _rests_on_a_withdrawn_frame(log: Log, draft: EntryHeld) -> bool:
    cited = Frames.withdrawn(log).numbered(frames_cited_by(draft.claims))
    return len(material_of_event(log, draft).frames) < len(draft.frames) or bool(cited.ids())


def _cited(draft: EntryHeld) -> set[int]:
    return {source.id for claim in draft.claims for source in claim.sources if source.kind == "entry"}


def _interval(held: Event[EntryHeld]) -> Interval:
    return Interval(held.payload.start, held.payload.end)
