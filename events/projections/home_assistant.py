"""What the house has reported."""

from events.event import Event
from events.payloads.home_assistant import SensorsRead
from events.projection import Projector, Table, projects

SENSOR_READINGS = Table("sensor_readings", {"id": "INTEGER", "time": "TEXT"}, indexes=["(time)"])


@projects(SensorsRead)
def _read(tables: Projector, event: Event[SensorsRead]) -> None:
    tables.put(SENSOR_READINGS, id=event.position, time=event.occurred_at)
