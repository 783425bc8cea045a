from events.event import Event
from events.payloads.telling import ContextRecorded, EntryReflected, EntryWritten, MemorySummarised
from events.projection import PROSE, Projector, Table, projects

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
        "context": "INTEGER",
        "telling": "INTEGER",
    },
    indexes=["(story_time)", "(position)", '("end")'],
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
MEMORIES = Table("memories", {"id": "INTEGER", "seen": PROSE, "said": PROSE, "tone": PROSE}, versioned=True)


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


@projects(EntryWritten)
def _written(tables: Projector, event: Event[EntryWritten]) -> None:
    entry = event.payload
    tables.put(ENTRY_NUMBERS, id=entry.number, start=entry.start, end=entry.end)
    tables.put_version(ENTRIES, event, id=entry.number, **entry.model_dump(include=set(ENTRIES.columns)))
    for told in entry.frames:
        tables.put_version(TOLD, event, id=told.frame, entry=entry.number, description_id=told.description)


@projects(EntryReflected)
def _reflected(tables: Projector, event: Event[EntryReflected]) -> None:
    reflection = event.payload
    tables.put_version(REFLECTIONS, event, id=reflection.entry, mood=reflection.mood, photo=reflection.photo)


@projects(MemorySummarised)
def _summarised(tables: Projector, event: Event[MemorySummarised]) -> None:
    memory = event.payload
    tables.put_version(MEMORIES, event, id=memory.entry, seen=memory.seen, said=memory.said, tone=memory.tone)
