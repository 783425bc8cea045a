from events.event import Event
from events.payloads.entries import (
    ContextRecorded,
    EntryHeld,
    EntryImported,
    EntryReflected,
    EntryWritten,
    MemorySummarised,
)
from events.projection import PROSE, Projector, Table, projects
from events.projections.branches import not_dropped

CONTEXTS = Table(
    "contexts",
    {"id": "INTEGER", "time": "TEXT", "text": PROSE, "facts": PROSE, "seed": "INTEGER"},
    indexes=["(time)"],
)
# An interval has one number on every branch, so a URL means the same hours whichever is published.
ENTRY_NUMBERS = Table(
    "entry_numbers", {"id": "INTEGER", "start": "TEXT", "end": "TEXT"}, indexes=['("end", start)']
)
# The id is the entry's number, and `position` that of the event which holds this revision.
ENTRIES = Table(
    "entries",
    {
        "id": "INTEGER",
        "revision": "INTEGER",
        "start": "TEXT",
        "end": "TEXT",
        "title": PROSE,
        "text": PROSE,
        "trigger": PROSE,
        "model": "TEXT",
        "photo": "INTEGER",
        "image": "TEXT",  # an imported entry's photo, which is no frame
        "context": "INTEGER",
        "telling": "INTEGER",
        "checked": "TEXT",
        "edits": "INTEGER",  # in a revision of the owner's, the position of the one first written
    },
    indexes=[
        "(story_time, id, position, branch, removed)",  # all that a listing reads
        "(position)",
        '("end")',
        "(photo)",
        "(image) WHERE image IS NOT NULL",
    ],
    versioned=True,
    parts={"undropped_entries": not_dropped("entries")},
)
# The id is the entry's number. A written entry removes it.
HELD = Table(
    "held",
    {"id": "INTEGER", "start": "TEXT", "end": "TEXT", "photo": "INTEGER"},
    indexes=['("end")', "(position) WHERE removed"],
    versioned=True,
)
# Which frames a branch has told. The id is the frame's.
TOLD = Table(
    "told",
    {"id": "INTEGER", "entry": "INTEGER", "description_id": "INTEGER"},
    indexes=["(entry)"],
    versioned=True,
)
# These two are keyed by the position of one revision, so a new revision starts without them.
REFLECTIONS = Table("reflections", {"id": "INTEGER", "mood": PROSE, "photo": "INTEGER"}, versioned=True)
MEMORIES = Table("memories", {"id": "INTEGER", "said": PROSE, "tone": PROSE}, versioned=True)


@projects(ContextRecorded)
def _context(tables: Projector, event: Event[ContextRecorded]) -> None:
    context = event.payload
    tables.put(
        CONTEXTS,
        id=event.position,
        time=event.occurred_at,
        text=context.text,
        facts=context.facts,
        seed=context.seed,
    )


@projects(EntryWritten, EntryHeld)
def _told(tables: Projector, event: Event[EntryWritten]) -> None:
    entry = event.payload
    tables.put(ENTRY_NUMBERS, id=entry.number, start=entry.start, end=entry.end)
    for told in () if entry.edits else entry.frames:
        tables.put_version(TOLD, event, id=told.frame, entry=entry.number, description_id=told.description)


@projects(EntryWritten)
def _written(tables: Projector, event: Event[EntryWritten]) -> None:
    entry = event.payload
    tables.put_version(ENTRIES, event, id=entry.number, **entry.model_dump(include=set(ENTRIES.columns)))
    if not entry.edits and tables.execute("SELECT 1 FROM held_rows WHERE id = ?", entry.number):
        tables.put_version(HELD, event, id=entry.number, removed=True)


@projects(EntryHeld)
def _held(tables: Projector, event: Event[EntryHeld]) -> None:
    tables.put_version(
        HELD, event, id=event.payload.number, **event.payload.model_dump(include=set(HELD.columns))
    )


@projects(EntryImported)
def _imported(tables: Projector, event: Event[EntryImported]) -> None:
    entry, moment = event.payload, event.occurred_at
    fields = entry.model_dump(include=set(ENTRIES.columns))
    tables.put(ENTRY_NUMBERS, id=entry.number, start=moment, end=moment)
    tables.put_version(ENTRIES, event, id=entry.number, start=moment, end=moment, **fields)
    tables.put_version(REFLECTIONS, event, id=event.position, mood=entry.mood)


@projects(EntryReflected)
def _reflected(tables: Projector, event: Event[EntryReflected]) -> None:
    reflection = event.payload
    tables.put_version(REFLECTIONS, event, id=reflection.entry, mood=reflection.mood, photo=reflection.photo)


@projects(MemorySummarised)
def _summarised(tables: Projector, event: Event[MemorySummarised]) -> None:
    memory = event.payload
    tables.put_version(MEMORIES, event, id=memory.entry, said=memory.said, tone=memory.tone)
