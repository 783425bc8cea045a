"""The journal, to read and to put right: an entry's words and photo, and what its frames show."""

from collections.abc import Sequence
from datetime import date, datetime, time
from functools import partial
from importlib import import_module

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.diary import Diary
from engine.owner import editing, withdrawal
from engine.owner.talking import MAX_TEXT, Reliance, correct_description, correct_sighting, entries_telling
from events.claims import claims_of
from events.errors import WatchbookError
from events.journal import Entry, Frame, entries, entry_numbered, frames_of, held_entries
from events.payloads.footage import SPARE
from events.projections.entries import ENTRIES
from events.roster import roster
from events.sightings import sightings_in
from events.story import Story
from events.times import END

MENDING = "mending"  # the lane of the acts that load the decoders
_PATIENCE = 60.0
_ON_A_PAGE = 20
_MOST_NAMED = 12  # entries, in a message


def named(numbers: Sequence[int]) -> str:
    """Such as "entries 3, 4 and 9"."""
    *first, last = map(str, numbers)
    if len(numbers) > _MOST_NAMED:
        return f"{len(numbers)} entries"
    return f"entries {', '.join(first)} and {last}" if first else f"entry {last}"


def _load_decoders(_: Diary) -> None:
    import_module("engine.owner.teaching.sightings")


def _get_ready(asked: Asked) -> None:
    """So that the tap which follows takes effect at once."""
    asked.jobs.start(MENDING, "ready", _load_decoders)


def _list(asked: Asked) -> Shown:
    story, until, number = Story(asked.diary.log), END, asked.number("before", 0)
    if number and (row := story.row(ENTRIES, number)):
        until = datetime.fromisoformat(row["story_time"])
    elif day := asked.text("day"):
        try:
            until = min(END, datetime.combine(date.fromisoformat(day), time.max, asked.diary.zone))
        except (ValueError, OverflowError):
            raise WatchbookError(f"{day!r} is not a day. Write it as 2025-06-14.") from None
    older = "story_time <= ? AND (story_time < ? OR id < ?)"
    found = entries(story, older, until, until, number, last=_ON_A_PAGE + 1)[::-1]
    values = {"entries": found[:_ON_A_PAGE], "has_older": len(found) > _ON_A_PAGE, "is_first": until == END}
    return Shown("entries.html", values | {"day": asked.text("day")})


def _opened(asked: Asked) -> tuple[Story, Entry]:
    story, number = Story(asked.diary.log), asked.number("number")
    if not entries(story, "id = ?", number):
        where = (
            "is held for you, under Waiting"
            if held_entries(story, "id = ?", number)
            else "is not in the diary"
        )
        raise WatchbookError(f"Entry {number} {where}.")
    return story, entry_numbered(story, number)


def _frames(story: Story, entry: Entry) -> list[Frame]:
    return [frame for frame in frames_of(story, entry.number) if frame.role != SPARE]


def _opened_frame(asked: Asked) -> tuple[Story, Entry, Frame]:
    story, entry = _opened(asked)
    for frame in _frames(story, entry):
        if frame.id == asked.number("frame"):
            return story, entry, frame
    raise WatchbookError("That picture is no longer part of this entry.")


def _entry(asked: Asked) -> Shown:
    story, entry = _opened(asked)
    paragraphs: dict[int, list[tuple[str, bool]]] = {}
    for claim in claims_of(story.log, entry.position):
        paragraphs.setdefault(claim.paragraph, []).append((claim.text, claim.kind == "unsupported"))
    has_doubts = any(is_doubted for sentences in paragraphs.values() for _, is_doubted in sentences)
    values = {
        "entry": entry,
        "paragraphs": list(paragraphs.values())
        if has_doubts
        else [[(each, False)] for each in entry.paragraphs],
        "has_doubts": has_doubts,
        "frames": _frames(story, entry),
        "has_draft": bool(held_entries(story, "id = ?", entry.number)),
    }
    return Shown("entry.html", values)


def _editor(asked: Asked) -> Shown:
    values = {"entry": _opened(asked)[1], "max_title": editing.MAX_TITLE, "max_body": editing.MAX_BODY}
    return Shown("entry_edit.html", values)


def _edit(asked: Asked) -> Done:
    _, entry = _opened(asked)
    title, body = " ".join(asked.text("title").split()), asked.text("text")
    if not (title and body):
        raise WatchbookError("An entry needs a title and some text.")
    is_new = editing.edit_entry(
        asked.diary, None, entry.number, f"{title}\n{body}", None, asked.number("position")
    )
    return Done(
        f"/entries/{entry.number}", "Saved. It is shown as yours." if is_new else "Nothing was changed."
    )


def _choose_photo(asked: Asked) -> Done:
    _, entry, frame = _opened_frame(asked)
    editing.edit_entry(asked.diary, None, entry.number, photo=frame.id)
    return Done(f"/entries/{entry.number}", "That is now the entry's photo.")


def _present(story: Story, frame: Frame) -> list[int]:
    return sorted({id for each in sightings_in(story, [frame.id]) if each.sure for id in each.subjects})


def _frame(asked: Asked) -> Shown:
    story, entry, frame = _opened_frame(asked)
    _get_ready(asked)
    present = _present(story, frame)
    values = {
        "entry": entry,
        "frame": frame,
        "may_be_photo": frame.id in [each.id for each in editing.photos_for(story.log, entry)],
        "subjects": roster(story),
        "present": present,
        "max_text": MAX_TEXT,
    }
    return Shown("entry_frame.html", values)


def _corrected(story: Story, entry: Entry, relying: Reliance) -> Done:
    numbers = relying.get(story.branch)
    rest = f" The words of {named(numbers)} stay as they were, until you edit them." if numbers else ""
    return Done(f"/entries/{entry.number}", f"Corrected.{rest}")


def _describe(asked: Asked) -> Done:
    with asked.diary.log.transaction():
        story, entry, frame = _opened_frame(asked)
        if asked.text("was").split() != frame.description.split():
            raise WatchbookError("That description has changed since you opened it. Open it again.")
        if asked.text("text").split() == frame.description.split():
            return Done(f"/entries/{entry.number}", "Nothing was changed.")
        return _corrected(story, entry, correct_description(asked.diary, frame.id, asked.text("text")))


def _say_who(asked: Asked) -> Done:
    story, entry, frame = _opened_frame(asked)
    labels = {str(subject.id): subject.label for subject in roster(story)}
    is_as_shown = asked.text("was").split() == [str(id) for id in _present(story, frame)]
    if not is_as_shown or not labels.keys() >= set(asked.texts("subject")):
        raise WatchbookError("Who is in that picture has changed since you opened it. Open it again.")
    names = [labels[id] for id in asked.texts("subject")]
    return _corrected(
        story, entry, asked.finish(MENDING, partial(correct_sighting, frame=frame.id, names=names), _PATIENCE)
    )


def _entry_touches(story: Story, after: withdrawal.Aftermath, *, is_done: bool) -> list[str]:
    goes = "went" if is_done else "will go"
    lines = [f"What retold it {goes} too: {named(after.taken_along)}."] if after.taken_along else []
    lines += [f"The name {name}, which was given in it, {goes} too." for name in after.names]
    lines += _lessons_line(after.lessons, goes)
    if citing := after.citing.get(story.branch):
        lines.append(f"What draws on it still stands, for you to check: {named(citing)}.")
    return lines


def _frame_touches(story: Story, frames: int, lessons: int, relying: Reliance, *, is_done: bool) -> list[str]:
    goes = "went" if is_done else "will go"
    alike = "One other picture" if frames == 2 else f"{frames - 1} other pictures"
    lines = [f"{alike} that showed the same {goes} too."] * (frames > 1) + _lessons_line(lessons, goes)
    if numbers := relying.get(story.branch):
        lines.append(f"What was written from it still stands, for you to check: {named(numbers)}.")
    return lines


def _lessons_line(count: int, goes: str) -> list[str]:
    lessons = "One lesson" if count == 1 else f"{count} lessons"
    return [f"{lessons} that you taught from it {goes} too."] * bool(count)


def _foresee_entry(story: Story, entry: Entry) -> list[str]:
    return _entry_touches(story, withdrawal.foresee_entry(story, entry), is_done=False)


def _foresee_frame(story: Story, frame: Frame) -> tuple[int, list[str]]:
    """With the number of lessons that go."""
    frames = withdrawal.frames_going_with(story.log, frame.id)
    lessons, relying = withdrawal.count_lessons(story.log, frames), entries_telling(story.log, frames)
    return lessons, _frame_touches(story, len(frames), lessons, relying, is_done=False)


def _before_withdrawing_entry(asked: Asked) -> Shown:
    story, entry = _opened(asked)
    _get_ready(asked)
    return Shown(
        "entry_withdraw.html", {"entry": entry, "frame": None, "touches": _foresee_entry(story, entry)}
    )


def _before_withdrawing_frame(asked: Asked) -> Shown:
    story, entry, frame = _opened_frame(asked)
    _get_ready(asked)
    return Shown(
        "entry_withdraw.html", {"entry": entry, "frame": frame, "touches": _foresee_frame(story, frame)[1]}
    )


def _require_told(asked: Asked, touches: list[str]) -> None:
    if asked.texts("told") != touches:
        raise WatchbookError("What this touches has changed since you opened the page. Open it again.")


def _withdraw_entry(asked: Asked) -> Done:
    story, entry = _opened(asked)
    editing.entry_as_shown(story, entry.number, asked.number("position"))
    _require_told(asked, _foresee_entry(story, entry))
    delete = bool(asked.text("delete"))
    work = partial(withdrawal.withdraw_entry, branch=None, number=entry.number, delete=delete)
    after = asked.finish(MENDING, work, _PATIENCE)
    lines = [f"Entry {entry.number} is withdrawn.", *_entry_touches(story, after, is_done=True)]
    return Done("/entries", " ".join(lines))


def _withdraw_frame(asked: Asked) -> Done:
    story, entry, frame = _opened_frame(asked)
    lessons, touches = _foresee_frame(story, frame)
    _require_told(asked, touches)
    work = partial(withdrawal.withdraw_frame, frame=frame.id, delete=bool(asked.text("delete")))
    frames, relying = asked.finish(MENDING, work, _PATIENCE)
    lines = ["The picture is withdrawn.", *_frame_touches(story, len(frames), lessons, relying, is_done=True)]
    return Done(f"/entries/{entry.number}", " ".join(lines))


_ENTRY, _FRAME = "/entries/{number}", "/entries/{number}/frames/{frame}"
WAYS = [
    Way("/entries", _list),
    Way(_ENTRY, _entry),
    Way(f"{_ENTRY}/edit", _editor),
    act(f"{_ENTRY}/edit", _edit),
    Way(f"{_ENTRY}/withdraw", _before_withdrawing_entry),
    act(f"{_ENTRY}/withdraw", _withdraw_entry),
    Way(_FRAME, _frame),
    act(f"{_FRAME}/photo", _choose_photo),
    act(f"{_FRAME}/description", _describe),
    act(f"{_FRAME}/who", _say_who),
    Way(f"{_FRAME}/withdraw", _before_withdrawing_frame),
    act(f"{_FRAME}/withdraw", _withdraw_frame),
]
