"""The roll calls that were taken."""

from events.event import Event
from events.payloads.roll_calls import RollCalled
from events.projection import PROSE, Projector, Table, projects

ROLL_CALLS = Table(
    "roll_calls",
    {
        "id": "INTEGER",
        "name": "TEXT",
        "time": "TEXT",
        "due": "TEXT",
        "camera": "TEXT",
        "kind": "TEXT",
        "outcome": "TEXT",
        "count": "INTEGER",
        "doubt": "TEXT",
        "expected": "INTEGER",
        "frame": "INTEGER",
        "cited": "TEXT",
        "message": PROSE,
        "is_news": "INTEGER",
        "is_repeat": "INTEGER",
    },
    indexes=["(time)", "(name, due)"],
)
# The id is a roll call's name.
ROLLS = Table("rolls", {"id": "TEXT", "latest": "INTEGER"})


@projects(RollCalled)
def _called(tables: Projector, event: Event[RollCalled]) -> None:
    tables.put(ROLL_CALLS, id=event.position, time=event.occurred_at, **event.payload.model_dump())
    tables.put(ROLLS, id=event.payload.name, latest=event.position)
