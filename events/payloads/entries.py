"""Context, entries and their aftermath. Each occurs at the entry's time."""

from events.payload import Payload, Record, Text, UtcTime
from events.payloads.checking import Checked, Claim


class ContextRecorded(Payload, type="context.recorded"):
    """The world at one moment: `text` as the prompt gets it, the `facts` (JSON) behind it, and the seed."""

    text: Text
    facts: Text
    seed: int


class ToldFrame(Record):
    frame: int
    description: int  # the position of the description that was current


class EntryWritten(Payload, type="entry.written", on_branch=True):
    """An entry about the interval from `start` to `end`. A higher revision replaces a lower one."""

    number: int
    revision: int
    start: UtcTime
    end: UtcTime
    title: Text
    text: Text
    trigger: Text
    model: str
    frames: list[ToldFrame]
    photo: int | None  # a frame; it stands unless reflection picks another
    context: int
    telling: int
    recalled: list[int] = []  # the numbers of the entries that the writer was shown
    checked: Checked = "unchecked"
    claims: list[Claim] = []
    edits: int | None = None  # if the owner made this revision, the position of the one first written


class EntryHeld(EntryWritten, type="entry.held", on_branch=True):
    """An entry that failed its check. It is in no journal, memory or site unless the owner accepts it."""


class EntryImported(Payload, type="entry.imported", on_branch=True):
    """An entry from another journal. It has no frames behind it, so it is never evidence."""

    number: int
    title: Text
    text: Text
    mood: Text | None = None
    trigger: Text = ""
    tags: list[Text] = []
    image: str | None = None
    revision: int = 1
    checked: Checked | None = None  # "owner", once the text is theirs
    edits: int | None = None  # if the owner made this revision, the position of the one first imported

    def images(self) -> list[str]:
        return [self.image] if self.image else []


class EntryReflected(Payload, type="entry.reflected", on_branch=True):
    """The mood and photo of the entry written at position `entry`."""

    entry: int
    mood: Text | None
    photo: int | None


class MemorySummarised(Payload, type="memory.summarised", on_branch=True):
    """What an entry said, in short. It is no evidence: what was seen is recalled from descriptions."""

    entry: int
    said: Text
    tone: Text
