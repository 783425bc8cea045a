"""Notes and corrections. Each correction returns the entries that relied on the old version."""

from collections.abc import Sequence
from datetime import datetime

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.owner.editing import rename_in_entries
from engine.writing.keeping.dating import best_known_time, dated
from events.errors import WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.journal import STANDING
from events.log import Log, Row
from events.payloads.keeping import SightingCorrected, SubjectAdded, SubjectCorrected, SubjectNoteCorrected
from events.payloads.owner import DescriptionCorrected, NoteLeft
from events.projections.entries import ENTRIES, TOLD
from events.projections.keeping import KEEPERS_NAMES, PROFILES, SIGHTINGS, SUBJECT_NOTES
from events.roster import ENTRY_STANDS, Subject, roster, subject_called
from events.story import Story, branch_names, dropped_names

MAX_TEXT = 1000
MAX_NAME = 40
MAX_SUBJECTS = 50

Reliance = dict[str, list[int]]  # entry numbers, by branch


def leave_note(diary: Diary, text: str, at: datetime | None) -> None:
    occurred, effective = dated(diary, at)
    diary.log.append(NewEvent(NoteLeft(text=_tidy(text, "The note"), effective=effective), occurred))


def add_subject(diary: Diary, name: str | None, looks: str, at: datetime | None) -> Subject:
    with diary.log.transaction():
        subjects = roster(Story(diary.log))
        if sum(not subject.gone for subject in subjects) >= MAX_SUBJECTS:
            raise WatchbookError(
                f"The roster is at its limit of {MAX_SUBJECTS}. Make room with `watchbook correct profile NAME --gone`."
            )
        occurred, effective = dated(diary, at)
        name = None if name is None else _free_name(subjects, name)
        added = SubjectAdded(name=name, looks=_tidy(looks, "The looks").rstrip("."), effective=effective)
        diary.log.append(NewEvent(added, occurred))
        subject = roster(Story(diary.log))[-1]
    diary.afterwards(refresh_site)
    return subject


def correct_description(diary: Diary, frame: int, text: str) -> Reliance:
    """Frames that reused the description are corrected with it."""
    log = diary.log
    with log.transaction():
        described = frame_numbered(log, frame)["description_id"]
        if described is None:
            raise WatchbookError(
                f"Frame {frame} has no description yet. `watchbook frames` lists those that do."
            )
        frames = [frame, *reusers_of(log, frame)]
        occurred, effective = dated(diary, None)
        correction = DescriptionCorrected(
            frames=frames, text=_tidy(text, "The description"), effective=effective
        )
        log.append(NewEvent(correction, occurred, causes=[described]))
    diary.afterwards(refresh_site)
    return entries_telling(log, frames)


def correct_sighting(diary: Diary, frame: int, names: Sequence[str]) -> Reliance:
    """It is a lesson too, where the frame's detections leave no doubt of what else is there."""
    from engine.owner.teaching.sightings import teach_sighting  # it loads the decoders

    log = diary.log
    with log.transaction():
        frame_numbered(log, frame)
        subjects = sorted({_subject_named(Story(log), name).id for name in names})
        log.append(
            NewEvent(
                SightingCorrected(frame=frame, subjects=subjects), best_known_time(diary), causes=[frame]
            )
        )
    teach_sighting(diary, frame, subjects)
    diary.afterwards(refresh_site)
    return entries_telling(log, [frame])


def correct_profile(
    diary: Diary,
    who: str,
    name: str | None,
    looks: str | None,
    gone: bool | None,
    *,
    in_entries: bool = False,
) -> Reliance:
    """With `in_entries`, old entries take the new name too, and it is those that are returned."""
    if in_entries and name is None:
        raise WatchbookError("--in-entries carries a name into old entries. Give it with --name.")
    if name is None and looks is None and gone is None:
        raise WatchbookError("Say what to change: --name, --looks, --gone or --back.")
    log = diary.log
    with log.transaction():
        occurred, effective = dated(diary, None)
        story = Story(log)
        subject = _subject_named(story, who)
        others = [other for other in roster(story) if other.id != subject.id]
        correction = SubjectCorrected(
            subject=subject.id,
            name=None if name is None else _free_name(others, name),
            looks=None if looks is None else _tidy(looks, "The looks").rstrip("."),
            gone=gone,
            effective=effective,
        )
        log.append(NewEvent(correction, occurred, causes=[subject.id]))
        revised = []
        if in_entries and correction.name:
            former = _former_names(story, subject, others) - {correction.name}
            revised = rename_in_entries(diary, former, correction.name, [other.label for other in others])
    diary.afterwards(refresh_site)
    if in_entries:
        return {story.branch: revised} if revised else {}
    if name is None and looks is None:
        return {}
    relying = {}
    for story in (Story(log, branch) for branch in branch_names(log)):
        frames = [row["frame"] for row in story.rows(SIGHTINGS, "subject = ?", subject.id)]
        naming = story.rows(ENTRIES, f"instr(text, ?) AND {STANDING}", subject.label, columns="id")
        relying[story.branch] = sorted({*_telling(story, frames), *(row["id"] for row in naming)})
    return {branch: numbers for branch, numbers in relying.items() if numbers}


def correct_note(diary: Diary, note: int, text: str) -> Reliance:
    """An empty text strikes the note out."""
    log = diary.log
    with log.transaction():
        row = log.one("SELECT * FROM subject_notes WHERE id = ? AND NOT removed", note)
        if row is None:
            raise WatchbookError(f"There is no note {note}. `watchbook subject` lists them.")
        if log.one("SELECT 1 FROM note_corrections WHERE id = ? AND text = ''", note):
            raise WatchbookError(f"Note {note} was struck out. Use `watchbook note` to say more.")
        correction = SubjectNoteCorrected(note=note, text=_tidy(text, "The note") if text.strip() else "")
        log.append(NewEvent(correction, best_known_time(diary), causes=[note]))
    diary.afterwards(refresh_site)
    # Every later entry on that branch was written with the note in its prompt.
    story = Story(log, None if row["branch"] in dropped_names(log) else row["branch"])
    later = story.rows(ENTRIES, f"story_time > ? AND {STANDING}", row["story_time"])
    is_known = story.branch == row["branch"] or story.versions(SUBJECT_NOTES, note)
    return {story.branch: [entry["id"] for entry in later]} if later and is_known else {}


def frame_numbered(log: Log, frame: int) -> Row:
    row = Frames(log).row(frame)
    if row is None:
        raise WatchbookError(
            f"There is no frame {frame}, or it was withdrawn. `watchbook frames` lists them."
        )
    return row


def reusers_of(log: Log, frame: int) -> list[int]:
    rows = log.query("SELECT DISTINCT frame FROM descriptions WHERE reused_from = ? ORDER BY frame", frame)
    return [row["frame"] for row in rows]


def entries_telling(log: Log, frames: list[int]) -> Reliance:
    return {name: numbers for name in branch_names(log) if (numbers := _telling(Story(log, name), frames))}


def _telling(story: Story, frames: list[int]) -> list[int]:
    told = [row["entry"] for row in story.rows(TOLD, "id IN (SELECT value FROM json_each(?))", frames)]
    rows = story.rows(ENTRIES, f"id IN (SELECT value FROM json_each(?)) AND {STANDING}", told, columns="id")
    return [row["id"] for row in rows]


def _subject_named(story: Story, name: str) -> Subject:
    subjects = roster(story)
    if subject := subject_called(subjects, name):
        return subject
    known = ", ".join(subject.label for subject in subjects) or "nobody yet"
    raise WatchbookError(
        f"{name!r} is not on the roster, which has {known}. `watchbook subject add` adds to it."
    )


def _former_names(story: Story, subject: Subject, others: list[Subject]) -> set[str]:
    """An earlier rename may not have been carried into the entries. A name that another has now is left."""
    given = [
        *story.rows(KEEPERS_NAMES, f"id = ? AND {ENTRY_STANDS}", subject.id),
        *story.rows(PROFILES, "subject = ?", subject.id),
    ]
    return {row["name"] for row in given if row["name"] and not subject_called(others, row["name"])}


def _free_name(subjects: list[Subject], name: str) -> str:
    name = _tidy(name, "The name", MAX_NAME)
    if subject_called(subjects, name) or name.casefold().startswith("unnamed"):
        raise WatchbookError(f"The name {name!r} is taken. Choose another.")
    return name


def _tidy(text: str, what: str, limit: int = MAX_TEXT) -> str:
    if not 0 < len(text := " ".join(text.split())) <= limit:
        raise WatchbookError(f"{what} must have from 1 to {limit} characters.")
    return text
