"""The owner talking back. All are shared facts."""

from events.payload import Payload, Text, UtcTime


class NoteLeft(Payload, type="note.left"):
    """A note for the writer, which it sees from the story time `effective`."""

    text: Text
    effective: UtcTime


class DescriptionCorrected(Payload, type="description.corrected"):
    """The owner's description of these frames, which outranks every model's."""

    frames: list[int]
    text: Text
    effective: UtcTime | None = None  # from this story time the writer is also told of it, as of a note


class EntriesEdited(Payload, type="entries.edited"):
    """The owner has revised entries. The revisions in `replaced`, named by position, have given way to theirs."""

    replaced: list[int]


class FrameWithdrawn(Payload, type="frame.withdrawn"):
    """The frames leave every branch. The images in `deleted` leave the media store."""

    frames: list[int]
    deleted: list[str] = []


class DiaryErased(Payload, type="diary.erased"):
    """This is a copy in which withdrawn text was replaced by tombstones, and withdrawn images left out."""

    texts: int
    deleted: list[str]


class EntryWithdrawn(Payload, type="entry.withdrawn"):
    """The revisions, named by position, leave every branch. So does any later telling of entry `number`."""

    revisions: list[int]
    deleted: list[str] = []
    number: int | None = None
