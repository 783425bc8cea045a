"""Takes entries and frames out of everything that is read, recalled or published."""

from dataclasses import dataclass

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.owner.talking import Reliance, entries_telling, frame_numbered, reusers_of
from engine.owner.teaching.forgetting import forget_pictures, lessons_on, withdraw_lessons
from engine.vision.describing.amending import amend_descriptions
from events.event import NewEvent
from events.frames import Frames
from events.journal import STANDING, entry_numbered
from events.log import Log
from events.payloads.owner import EntryWithdrawn, FrameWithdrawn
from events.projections.entries import ENTRIES
from events.roster import roster
from events.story import Story, branch_names
from events.withdrawals import digests_of, tellings_of


@dataclass(frozen=True)
class Aftermath:
    taken_along: list[int]  # digests, and other branches' entries that overlap it
    names: list[str]  # that the keeper gave in it
    citing: Reliance


def withdraw_frame(diary: Diary, frame: int, *, delete: bool) -> tuple[list[int], Reliance]:
    """Frames that showed the same go with it. Returns them all, and the entries written from them."""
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
    log = diary.log
    with log.transaction():
        story = Story(log, branch, with_misdated=True)
        entry, subjects = entry_numbered(story, number), roster(story)
        frames = Frames.ever(log).between(entry.start, entry.end).ids()
        tellings = tellings_of(log, number, frames)
        tellings |= digests_of(log, tellings.values())
        revisions = sorted(tellings)
        deleted = _imported_photos(log, number) if delete else []
        withdrawn = EntryWithdrawn(revisions=revisions, deleted=deleted, number=number)
        log.append(NewEvent(withdrawn, diary.now(), causes=revisions))
        withdraw_lessons(diary, lessons_on(log, frames))
        if delete and entry.photo:
            frames += _withdraw_frames(diary, entry.photo.id, delete)
        amend_descriptions(diary, frames)
        names = {each.name for each in subjects if each.name} - {each.name for each in roster(story)}
    _tidy_up(diary)
    others = sorted(set(tellings.values()) - {number})
    return Aftermath(others, sorted(names), _entries_citing(log, number))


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
    seen_as = [id for (id,) in diary.log.tuples("SELECT frame FROM looks WHERE reused_from = ?", frame)]
    images = Frames.ever(diary.log).numbered([frame, *reusers_of(diary.log, frame), *seen_as]).images()
    frames = sorted(Frames.ever(diary.log).showing(images).ids())
    withdraw_lessons(diary, lessons_on(diary.log, frames))
    withdrawn = FrameWithdrawn(frames=frames, deleted=images if delete else [])
    diary.log.append(NewEvent(withdrawn, diary.now(), causes=frames))
    return frames


def _tidy_up(diary: Diary) -> None:
    diary.log.remove_deleted_images()
    forget_pictures(diary)
    diary.afterwards(refresh_site)
    diary.afterwards(_forget_text)


def _forget_text(diary: Diary) -> None:
    from engine.memory.recall import update_text  # too heavy for the console's own process

    if diary.cache_folder.exists():
        update_text(diary)
