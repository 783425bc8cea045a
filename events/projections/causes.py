from events.event import Event
from events.payload import Payload
from events.projection import Projector, Table, projects

# Each event lists its causes. This is the other direction: the id is the cause's position.
EFFECTS = Table("effects", {"id": "INTEGER", "effect": "INTEGER"}, unique="id, effect")


@projects(Payload)
def _caused(tables: Projector, event: Event[Payload]) -> None:
    for cause in event.causes:
        tables.put(EFFECTS, id=cause, effect=event.position)
