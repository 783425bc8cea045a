"""The owner's own words in an entry, and their own choice of photo. No model is called."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from events.errors import WatchbookError
from events.event import NewEvent
from events.journal import STANDING, Entry, Frame, entries, entry_numbered, frames_described_by
from events.log import Log
from events.payloads.entries import EntryImported, EntryReflected, EntryWritten, MemorySummarised
from events.payloads.footage import SPARE
from events.payloads.owner import EntriesEdited
from events.projections.entries import MEMORIES, REFLECTIONS
from events.story import Story, branch_names, live_branch

MAX_TITLE = 200
MAX_BODY = 20_000


def title_and_body(text: str) -> tuple[str, str]:
    """The first line is the title. A blank line parts two paragraphs."""
    text = unicodedata.normalize("NFC", text)  # or a search would not find a word whose accent is apart
    title, *lines = [line.rstrip() for line in text.strip().splitlines()] or [""]
    title, body = re.sub(r"^#+(\s+|$)", "", title), re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip())
    if not (title and body):
        raise WatchbookError("The text needs a title on its first line, and the entry below that.")
    if len(title) > MAX_TITLE or len(body) > MAX_BODY:
        raise WatchbookError(f"A title may have {MAX_TITLE} characters, and an entry {MAX_BODY}. Shorten it.")
    return title, body


def entry_as_shown(story: Story, number: int, position: int | None) -> Entry:
    """`position` is that of the revision which the owner was shown."""
    entry = entry_numbered(story, number)
    if position not in (None, entry.position):
        raise WatchbookError(f"Entry {number} has changed since you opened it. Open it again.")
    return entry


def photos_for(log: Log, entry: Entry) -> list[Frame]:
    """Those of this revision's frames that can be its photo."""
    told = log.get(entry.position, EntryWritten).payload.frames if entry.model else []
    frames = frames_described_by(log, {each.frame: each.description for each in told})
    return [frame for frame in frames if frame.stored and frame.role != SPARE]


def edit_entry(
    diary: Diary,
    branch: str | None,
    number: int,
    text: str | None = None,
    photo: int | None = None,
    position: int | None = None,
) -> bool:
    """False if the entry was so already. Another photo alone leaves the text the model's."""
    log, words = diary.log, None if text is None else title_and_body(text)
    with log.transaction():
        story, before = Story(log, branch), log.head()
        entry = entry_as_shown(story, number, position)
        if photo is not None:
            _choose_photo(log, entry, photo)
        if words and not _reads_the_same(entry, *words):
            changes = {"title": words[0], "text": words[1], "checked": "owner", "claims": []}
            replaced = [_revise(each, its, changes) for each, its in _sharing(story, entry)]
            log.append(NewEvent(EntriesEdited(replaced=sorted(set(replaced))), diary.now()))
        has_changed = log.head() > before
    if has_changed:
        diary.afterwards(refresh_site)
    return has_changed


def rename_in_entries(diary: Diary, old: set[str], new: str, others: Iterable[str]) -> list[int]:
    """Call it in the transaction of the rename. Each sentence keeps its sources, and its verdict."""
    log, renamed = diary.log, _renamer(old, new, others)
    story, numbers, replaced = Story(log), [], set()
    naming = "EXISTS (SELECT 1 FROM json_each(?) j WHERE instr(v.text, j.value) OR instr(v.title, j.value))"
    for entry in entries(story, naming, sorted(old)):
        changes: dict[str, Any] = {"title": renamed(entry.title), "text": renamed(entry.text)}
        if (changes["title"], changes["text"]) == (entry.title, entry.text):
            continue
        claims = log.get(entry.position, EntryWritten).payload.claims if entry.model else []
        changes["claims"] = [claim.model_copy(update={"text": renamed(claim.text)}) for claim in claims]
        replaced |= {_revise(each, its, changes, renamed) for each, its in _sharing(story, entry)}
        numbers.append(entry.number)
    if replaced:
        log.append(NewEvent(EntriesEdited(replaced=sorted(replaced)), diary.now()))
    return numbers


def _renamer(old: set[str], new: str, others: Iterable[str]) -> Callable[[str], str]:
    """Whole words, in the name's own letter case. "Red" is left alone in "Big Red", and in "Red-brown"."""
    names = "|".join(map(re.escape, sorted({*old, new, *others}, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?<!\w-)(?:{names})(?!-?\w)")
    return lambda text: pattern.sub(lambda found: new if found[0] in old else found[0], text)


def _reads_the_same(entry: Entry, title: str, body: str) -> bool:
    """Saving the model's words untouched must not make them the owner's."""
    old = [line.rstrip() for line in re.sub(r"\n{3,}", "\n\n", entry.text.strip()).splitlines()]
    return title.split() == entry.title.split() and body.splitlines() == old


def _sharing(story: Story, entry: Entry) -> list[tuple[Story, Entry]]:
    """A fork that inherited the published text would go on showing and recalling it, so it is edited too."""
    log, found = story.log, [(story, entry)]
    same = f"id = ? AND coalesce(edits, position) = ? AND text = ? AND title = ? AND {STANDING}"
    for name in branch_names(log) if story.branch == live_branch(log) else []:
        if name != story.branch:
            other, first = Story(log, name), entry.edits or entry.position
            found += [
                (other, its) for its in entries(other, same, entry.number, first, entry.text, entry.title)
            ]
    return found


def _revise(
    story: Story, entry: Entry, changes: dict[str, Any], renamed: Callable[[str], str] | None = None
) -> int:
    """Appends the revision, with the mood and photo of the one that it replaces. Returns that one's position."""
    log = story.log

    def append(payload: EntryWritten | EntryImported | EntryReflected | MemorySummarised, cause: int) -> int:
        return log.append(NewEvent(payload, entry.time, None, story.branch, [cause])).position

    kind = EntryWritten if entry.model else EntryImported
    fields = dict(log.get(entry.position, kind).payload) | changes
    fields |= {"revision": entry.revision + 1, "edits": entry.edits or entry.position}
    fields |= {"start": entry.start, "end": entry.end}  # re-dating may have moved them
    new = append(kind.model_validate({name: fields[name] for name in kind.model_fields}), entry.position)
    if entry.model and (chosen := story.row(REFLECTIONS, entry.position)):
        append(EntryReflected(entry=new, mood=chosen["mood"], photo=chosen["photo"]), new)
    if renamed and (summary := story.row(MEMORIES, entry.position)):
        append(
            MemorySummarised(entry=new, said=renamed(summary["said"] or ""), tone=summary["tone"] or ""), new
        )
    return entry.position


def _choose_photo(log: Log, entry: Entry, photo: int) -> None:
    choices = [frame.id for frame in photos_for(log, entry)]
    if not choices:
        raise WatchbookError(f"Entry {entry.number} has no frames of its own to choose a photo from.")
    if photo not in choices:
        listed = ", ".join(map(str, choices))
        raise WatchbookError(
            f"Frame {photo} cannot be the photo of entry {entry.number}. These can: {listed}."
        )
    if not entry.photo or entry.photo.id != photo:
        chosen = EntryReflected(entry=entry.position, mood=entry.mood, photo=photo)
        log.append(NewEvent(chosen, entry.time, None, entry.branch, [entry.position]))
