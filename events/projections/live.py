from events.cameras import SOLE_CAMERA
from events.event import Event
from events.payloads.live import (
    CameraTried,
    CycleBegan,
    CycleEnded,
    ImagesPruned,
    IntervalTried,
    WishChecked,
    WishMet,
)
from events.projection import PROSE, Projector, Table, projects
from events.projections.clock import WELL_DATED
from events.projections.images import IMAGES, PRUNED

MOST_TRIES = 3

CYCLES = Table(
    "cycles",
    {
        "id": "INTEGER",
        "since": "TEXT",
        "time": "TEXT",
        "trigger": "TEXT",
        "frame": "INTEGER",
        "picture": "TEXT",
        "fault": "TEXT",
        "reason": PROSE,
        "watched": "REAL",
        "ended": "TEXT",
        "failure": PROSE,
    },
    indexes=["(time)"],
    parts={"well_dated_cycles": WELL_DATED},
)
CAMERA_TRIES = Table(
    "camera_tries",
    {
        "camera": "TEXT",
        "id": "INTEGER",  # the cycle
        "time": "TEXT",
        "frame": "INTEGER",
        "picture": "TEXT",
        "fault": "TEXT",
        "reason": PROSE,
        "has_footage": "INTEGER",
    },
    unique="camera, id",
    parts={"well_dated_tries": WELL_DATED},
)
# An interval with no outcome is waiting.
INTERVALS = Table(
    "intervals",
    {
        "start": "TEXT",
        "end": "TEXT",
        "trigger": "TEXT",
        "outcome": "TEXT",
        "tries": "INTEGER",
        "telling": "INTEGER",
    },
    indexes=['(start, "end") WHERE outcome IS NULL'],
    unique='start, "end"',
)
WISHES = Table(
    "wishes",
    {"id": "INTEGER", "time": "TEXT", "entry": "INTEGER", "wish": PROSE, "frame": "INTEGER"},
    indexes=["(time)", "(entry)"],
)
WISHES_MET = Table(
    "wishes_met",
    {
        "id": "INTEGER",
        "time": "TEXT",
        "wish": PROSE,
        "camera": "TEXT",
        "frame": "INTEGER",
        "seen": PROSE,
        "by": "TEXT",
        "start": "TEXT",
        "end": "TEXT",
        "is_news": "INTEGER",
    },
    indexes=["(time)"],
)


@projects(CycleBegan)
def _began(tables: Projector, event: Event[CycleBegan]) -> None:
    cycle = event.payload
    began = {"id": event.position, "time": event.occurred_at}
    tables.put(CYCLES, **began, **cycle.model_dump(exclude={"intervals", "cameras"}))
    own = cycle.model_dump(include={"frame", "picture", "fault", "reason"})
    for tried in cycle.cameras or [CameraTried(camera=SOLE_CAMERA, has_footage=cycle.watched > 0, **own)]:
        tables.put(CAMERA_TRIES, **began, **tried.model_dump())
    for span in cycle.intervals:
        trigger = cycle.trigger if span.start == cycle.since else "footage"
        tables.put(INTERVALS, start=span.start, end=span.end, trigger=trigger, tries=0)


@projects(IntervalTried)
def _tried(tables: Projector, event: Event[IntervalTried]) -> None:
    tried = event.payload
    tables.execute(
        """UPDATE intervals_rows SET tries = tries + 1, telling = ?1,
           outcome = CASE WHEN ?2 != 'failed' OR tries + 1 >= ?3 THEN ?2 END WHERE start = ?4 AND "end" = ?5""",
        *(tried.telling, tried.outcome, MOST_TRIES, tried.start, tried.end),
    )


@projects(CycleEnded)
def _ended(tables: Projector, event: Event[CycleEnded]) -> None:
    tables.update(CYCLES, event.payload.cycle, ended=event.occurred_at, failure=event.payload.failure)


@projects(WishChecked)
def _wish_checked(tables: Projector, event: Event[WishChecked]) -> None:
    tables.put(WISHES, id=event.position, time=event.occurred_at, **event.payload.model_dump())


@projects(WishMet)
def _wish_met(tables: Projector, event: Event[WishMet]) -> None:
    tables.put(WISHES_MET, id=event.position, time=event.occurred_at, **event.payload.model_dump())


@projects(ImagesPruned)
def _pruned(tables: Projector, event: Event[ImagesPruned]) -> None:
    for image in event.payload.deleted:
        tables.update(IMAGES, image, deleted=PRUNED)
