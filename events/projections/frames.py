from typing import Any

from events.event import Event
from events.payloads.footage import SPARE, FootageScanned, FootageSkipped, FrameCaptured, FramesChosen
from events.projection import PROSE, Projector, Table, projects

FOOTAGE = Table(
    "footage",
    {
        "id": "INTEGER",
        "fingerprint": "TEXT",
        "path": PROSE,
        "started_at": "TEXT",
        "time_source": "TEXT",
        "duration": "REAL",
        "activity": "TEXT",
        "camera": "TEXT",
    },
    indexes=["(camera, started_at)", "(started_at)", "(fingerprint)"],
    kept_up=2,
)
SKIPPED_FOOTAGE = Table("skipped_footage", {"id": "TEXT", "path": PROSE, "reason": PROSE})
FRAMES = Table(
    "frames",
    {
        "id": "INTEGER",
        "time": "TEXT",
        "image": "TEXT",
        "width": "INTEGER",
        "height": "INTEGER",
        "role": "TEXT",
        "footage": "INTEGER",
        "offset": "REAL",
        "score": "REAL",
        "signature": PROSE,
        "region": "TEXT",
        "subject": "TEXT",
        "changes": "TEXT",
        "camera": "TEXT",
        "chosen": "INTEGER",  # NULL until considered
        "withdrawn": "INTEGER DEFAULT 0",
        "description_id": "INTEGER",  # the current row of descriptions
    },
    indexes=["(time)", "(image)", "(time) WHERE chosen IS NULL", "(image, withdrawn) WHERE withdrawn"],
    kept_up=1,
    parts={"standing_frames": "NOT withdrawn"},
)

# Those that have given any footage or frame.
CAMERAS = Table("cameras", {"id": "TEXT", "first": "INTEGER"})


@projects(FootageScanned, FrameCaptured)
def _camera_known(tables: Projector, event: Event[Any]) -> None:
    tables.execute("INSERT OR IGNORE INTO cameras_rows VALUES (?, ?)", event.payload.camera, event.position)


@projects(FootageScanned)
def _scanned(tables: Projector, event: Event[FootageScanned]) -> None:
    scan = event.payload
    tables.put(
        FOOTAGE,
        id=event.position,
        fingerprint=scan.fingerprint,
        path=scan.path,
        started_at=event.occurred_at,
        time_source=scan.time_source,
        duration=scan.duration,
        camera=scan.camera,
        activity=[region.model_dump(include={"start", "end", "region"}) for region in scan.activity],
    )


@projects(FootageSkipped)
def _skipped(tables: Projector, event: Event[FootageSkipped]) -> None:
    skip = event.payload
    tables.put(SKIPPED_FOOTAGE, id=skip.fingerprint, path=skip.path, reason=skip.reason)


@projects(FrameCaptured)
def _captured(tables: Projector, event: Event[FrameCaptured]) -> None:
    chosen = False if event.payload.role == SPARE else None
    tables.put(FRAMES, id=event.position, time=event.occurred_at, chosen=chosen, **event.payload.model_dump())


@projects(FramesChosen)
def _chosen(tables: Projector, event: Event[FramesChosen]) -> None:
    for frame in event.payload.chosen:
        tables.update(FRAMES, frame, chosen=True)
    for frame in event.payload.passed_over:
        tables.update(FRAMES, frame, chosen=False)
