from events.event import Event
from events.payloads.footage import FrameCaptured
from events.payloads.owner import DescriptionCorrected, DiaryErased, EntryWithdrawn, FrameWithdrawn, NoteLeft
from events.projection import PROSE, Projector, Table, projects
from events.projections.frames import FRAMES
from events.projections.images import IMAGES

NOTES = Table(
    "notes", {"id": "INTEGER", "text": PROSE, "frame": "INTEGER"}, indexes=["(story_time)"], versioned=True
)
# The id is the frame's.
CORRECTIONS = Table("corrections", {"id": "INTEGER", "text": PROSE, "position": "INTEGER"})
# The id is the position of one revision.
WITHDRAWN_ENTRIES = Table("withdrawn_entries", {"id": "INTEGER"})


@projects(NoteLeft)
def _noted(tables: Projector, event: Event[NoteLeft]) -> None:
    note = event.payload
    tables.put_version(NOTES, event, id=event.position, text=note.text, story_time=note.effective)


@projects(DescriptionCorrected)
def _corrected(tables: Projector, event: Event[DescriptionCorrected]) -> None:
    frames, text, effective = event.payload.frames, event.payload.text, event.payload.effective
    for frame in frames:
        tables.put(CORRECTIONS, id=frame, text=text, position=event.position)
    if effective:
        # Keyed by the frame, so that a second correction replaces the first.
        tables.put_version(NOTES, event, id=frames[0], text=text, frame=frames[0], story_time=effective)


@projects(FrameWithdrawn)
def _frame_withdrawn(tables: Projector, event: Event[FrameWithdrawn]) -> None:
    for frame in event.payload.frames:
        tables.update(FRAMES, frame, withdrawn=True)
    _mark_deleted(tables, event.payload.deleted)


@projects(FrameCaptured)
def _stays_withdrawn(tables: Projector, event: Event[FrameCaptured]) -> None:
    """The same picture may come again in another file: a longer cut of the clip, say."""
    if tables.execute("SELECT 1 FROM frames_rows WHERE image = ? AND withdrawn", event.payload.image):
        tables.update(FRAMES, event.position, withdrawn=True)


@projects(EntryWithdrawn)
def _entry_withdrawn(tables: Projector, event: Event[EntryWithdrawn]) -> None:
    for revision in event.payload.revisions:
        tables.put(WITHDRAWN_ENTRIES, id=revision)
    _mark_deleted(tables, event.payload.deleted)


@projects(DiaryErased)
def _erased(tables: Projector, event: Event[DiaryErased]) -> None:
    _mark_deleted(tables, event.payload.deleted)


def _mark_deleted(tables: Projector, images: list[str]) -> None:
    for image in images:
        tables.update(IMAGES, image, deleted=True)
