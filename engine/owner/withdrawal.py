"""Takes entries and frames out of everything that is read, recalled or published.

What loads the decoders is imported on use, as the console foresees a withdrawal in its own process.
"""

from dataclasses import dataclass

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.owner.talking import Reliance, entries_telling, frame_numbered, reusers_of
from events.event import NewEvent
from events.frames import Frames
from events.journal import STANDING, Entry, entry_numbered
from events.log import Log
from events.payloads.owner import EntryWithdrawn, FrameWithdrawn
from events.projections.entries import ENTRIES
from events.projections.keeping import KEEPERS_NAMES, PROFILES
from events.roster import names_of
from events.story import Story, branch_names
from events.withdrawals import digests_of, tellings_of


@dataclass(frozen=True)
class Aftermath:
    taken_along: list[int]  # digests, and other branches' entries that overlap it
    names: list[str]  # that the keeper gave in it
    citing: Reliance
    lessons: int  # that were taught on its frames


def withdraw_frame(diary: Diary, frame: int, *, delete: bool) -> tuple[list[int], Reliance]:
    """Frames that showed the same go with it. Returns them all, and the entries written from them."""
    from engine.vision.describing.amending import amend_descriptions

    log = diary.log
    with log.transaction():
        if not (delete and Frames.withdrawn(log).row(frame)):
            frame_numbered(log, frame)
        frames = _withdraw_frames(diary, frame, delete)
        described_with_them = amend_descriptions(diary, frames)
    _tidy_up(diary)
    return frames, entries_telling(log, [*frames, *described_with_them])


def withdraw_entry(diary: Diary, branch: str | None, number: int, *, delete: bool) -> Aftermath:
    """Its hours go from every branch, and so do digests of it. With `delete`, so does its photo's frame."""
    from engine.vision.describing.amending import amend_descriptions

    log = diary.log
    with log.transaction():
        story = Story(log, branch, with_misdated=True)
        entry = entry_numbered(story, number)
        frames, tellings = _going_with(log, entry)
        aftermath, revisions = _aftermath(story, number, frames, tellings), sorted(tellings)
        deleted = _imported_photos(log, number) if delete else []
        withdrawn = EntryWithdrawn(revisions=revisions, deleted=deleted, number=number)
        log.append(NewEvent(withdrawn, diary.now(), causes=revisions))
        _withdraw_lessons(diary, frames)
        if delete and entry.photo:
            frames += _withdraw_frames(diary, entry.photo.id, delete)
        amend_descriptions(diary, frames)
    _tidy_up(diary)
    return aftermath


def foresee_entry(story: Story, entry: Entry) -> Aftermath:
    """What `withdraw_entry` would return. It changes nothing."""
    return _aftermath(story, entry.number, *_going_with(story.log, entry))


def frames_going_with(log: Log, frame: int) -> list[int]:
    """It, and those that showed the same."""
    seen_as = [id for (id,) in log.tuples("SELECT frame FROM looks WHERE reused_from = ?", frame)]
    images = Frames.ever(log).numbered([frame, *reusers_of(log, frame), *seen_as]).images()
    return sorted(Frames.ever(log).showing(images).ids())


def count_lessons(log: Log, frames: list[int]) -> int:
    """Those that were taught on these frames."""
    return len(
        log.tuples("SELECT id FROM standing_lessons WHERE frame IN (SELECT value FROM json_each(?))", frames)
    )


def _going_with(log: Log, entry: Entry) -> tuple[list[int], dict[int, int]]:
    """The frames of its hours, and the revisions that tell them, with their numbers."""
    frames = Frames.ever(log).between(entry.start, entry.end).ids()
    tellings = tellings_of(log, entry.number, frames)
    return frames, tellings | digests_of(log, tellings.values())


def _aftermath(story: Story, number: int, frames: list[int], tellings: dict[int, int]) -> Aftermath:
    going, names = set(tellings.values()), names_of(story)
    owners = {row["subject"] for row in story.rows(PROFILES) if row["name"]}
    given = [row["id"] for row in story.rows(KEEPERS_NAMES) if row["entry"] in tellings]
    citing = {
        name: sorted(set(numbers) - going) for name, numbers in _entries_citing(story.log, number).items()
    }
    return Aftermath(
        taken_along=sorted(going - {number}),
        names=sorted(names[id] for id in given if id in names and id not in owners),
        citing={name: numbers for name, numbers in citing.items() if numbers},
        lessons=count_lessons(story.log, frames),
    )


def _imported_photos(log: Log, number: int) -> list[str]:
    rows = log.query("SELECT DISTINCT image FROM entries WHERE id = ? AND image IS NOT NULL", number)
    return sorted(row["image"] for row in rows)


def _entries_citing(log: Log, number: int) -> Reliance:
    """The standing entries with a sentence that rests on this one."""
    rows = log.query(
        """SELECT DISTINCT c.id FROM claims_rows c, json_each(c.sources) source
           WHERE json_extract(value, '$.kind') = 'entry' AND json_extract(value, '$.id') = ?""",
        number,
    )
    citing, relying = f"v.position IN (SELECT value FROM json_each(?)) AND {STANDING}", {}
    for name in branch_names(log):
        found = Story(log, name).rows(ENTRIES, citing, [row["id"] for row in rows], columns="id")
        relying[name] = [row["id"] for row in found]
    return {name: numbers for name, numbers in relying.items() if numbers}


def _withdraw_frames(diary: Diary, frame: int, delete: bool) -> list[int]:
    frames = frames_going_with(diary.log, frame)
    images = Frames.ever(diary.log).numbered(frames).images()
    _withdraw_lessons(diary, frames)
    withdrawn = FrameWithdrawn(frames=frames, deleted=images if delete else [])
    diary.log.append(NewEvent(withdrawn, diary.now(), causes=frames))
    return frames


def _withdraw_lessons(diary: Diary, frames: list[int]) -> None:
    from engine.owner.teaching.forgetting import lessons_on, withdraw_lessons

    withdraw_lessons(diary, lessons_on(diary.log, frames))


def _tidy_up(diary: Diary) -> None:
    from engine.owner.teaching.forgetting import forget_pictures

    diary.log.remove_deleted_images()
    forget_pictures(diary)
    diary.afterwards(refresh_site)
    diary.afterwards(_forget_text)


def _forget_text(diary: Diary) -> None:
    from engine.memory.recall import update_text

    if diary.cache_folder.exists():
        update_text(diary)
