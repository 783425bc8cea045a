"""Takes one fresh picture into the log, or says why there is none."""

import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from engine.camera import CameraError, Shot
from engine.diary import Diary
from engine.footage.executors.local import LocalExecutor
from engine.footage.ingest import ingest, record_scan
from engine.keyframes.errors import BadFootage
from engine.keyframes.scanning import scan_still
from engine.keyframes.shape import STORED
from events.cameras import SOLE_CAMERA
from events.errors import DamagedDiary
from events.frames import Frames
from events.media import image_hash
from events.times import stamp

REUSABLE_FOR = timedelta(minutes=30)
_FROZEN = "The camera sent exactly the same picture as last time, so it has frozen. Restart it."


@dataclass(frozen=True)
class Capture:
    frame: int | None = None
    picture: str = ""
    fault: str = ""
    reason: str = ""
    jpeg: bytes = field(default=b"", repr=False)  # at full size, which the diary does not keep

    @property
    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "jpeg"}


def capture(diary: Diary, grab: Callable[[], Shot], *, reuse: bool = False) -> Capture:
    last = diary.log.one(
        "SELECT time, picture, frame FROM well_dated_cycles WHERE picture != '' ORDER BY id DESC LIMIT 1"
    )
    now = diary.now()
    is_recent = last and stamp(now - REUSABLE_FOR) < last["time"] <= stamp(now)
    if reuse and last and is_recent and (frame := Frames(diary.log).row(last["frame"], "image")):
        with suppress(DamagedDiary):  # a fresh picture will do
            return Capture(_record(diary, Shot(diary.log.media.get(frame["image"]), now)))
    try:
        shot = grab()
        picture = image_hash(shot.jpeg)
        if last and picture == last["picture"]:
            return Capture(fault="frozen", reason=_FROZEN)
        return Capture(_record(diary, shot), picture, jpeg=shot.jpeg)
    except CameraError as error:
        return Capture(fault=error.kind, reason=diary.redact(str(error)))
    except BadFootage as error:
        return Capture(fault="down", reason=f"The camera's picture cannot be used: {error}.")


def _record(diary: Diary, shot: Shot) -> int:
    # The camera has given it its true shape already.
    scan = scan_still(
        io.BytesIO(shot.jpeg), diary.settings.scanning(SOLE_CAMERA).model_copy(update={"aspect": STORED})
    )
    mark = image_hash(f"{stamp(shot.taken_at)}{image_hash(shot.jpeg)}".encode())[:32]
    masks = diary.masks().of(SOLE_CAMERA)
    record_scan(diary.log, scan, shot.taken_at, mark, "camera", "clock", masks, always=True)
    return max(Frames.ever(diary.log).at(shot.taken_at).ids())


def take_footage(diary: Diary, files: Iterable[Path]) -> None:
    """Scans in this process, one file at a time, which is what a small computer has memory for."""
    settings = diary.settings
    if not (present := [path for path in files if path.exists()]):
        return
    ingest(
        diary.log,
        present,
        zone=diary.zone,
        footage=settings.footage.for_run(),
        keyframes=settings.scanning(SOLE_CAMERA),
        masks=lambda: diary.masks().of(SOLE_CAMERA),
        executor=LocalExecutor(1),
        report=diary.report,
    )
