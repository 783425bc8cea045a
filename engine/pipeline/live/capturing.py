"""Takes one fresh picture from each camera into the log, or says why there is none."""

import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path

from engine.camera import CameraError, Shot
from engine.diary import Diary
from engine.footage.executors.local import LocalExecutor
from engine.footage.ingest import ingest, record_scan
from engine.keyframes.errors import BadFootage
from engine.keyframes.scanning import scan_still
from engine.keyframes.shape import STORED
from engine.pipeline.cameras import camera_of_file
from engine.pipeline.live.sources import LiveCamera, live_cameras
from engine.pipeline.live.watching import Shots
from events.cameras import SOLE_CAMERA
from events.errors import DamagedDiary
from events.frames import Frames
from events.media import image_hash
from events.payloads.live import CameraTried
from events.times import stamp

REUSABLE_FOR = timedelta(minutes=30)
_FROZEN = "The camera sent exactly the same picture as last time, so it has frozen. Restart it."


@dataclass(frozen=True)
class Capture:
    tried: CameraTried
    jpeg: bytes = field(default=b"", repr=False)  # at full size, which the diary does not keep


def capture(diary: Diary, grab: Callable[[], Shots], *, reuse: bool = False) -> list[Capture]:
    pictures = cache(grab)
    return [_capture(diary, live, pictures, reuse) for live in live_cameras(diary).values()]


def _capture(diary: Diary, live: LiveCamera, pictures: Callable[[], Shots], reuse: bool) -> Capture:
    camera, now = live.name, diary.now()
    last = diary.log.one(
        "SELECT time, picture, frame FROM well_dated_tries WHERE camera = ? AND picture != '' ORDER BY id DESC LIMIT 1",
        camera,
    )
    is_recent = last and stamp(now - REUSABLE_FOR) < last["time"] <= stamp(now)
    if reuse and last and is_recent and (frame := Frames(diary.log).row(last["frame"], "image")):
        with suppress(DamagedDiary):  # a fresh picture will do
            again = Shot(diary.log.media.get(frame["image"]), now)
            return Capture(CameraTried(camera=camera, frame=_record(diary, camera, again)))
    shot = pictures().get(camera, CameraError(live.explain("No picture was taken.")))
    if isinstance(shot, CameraError):
        return Capture(CameraTried(camera=camera, fault=shot.kind, reason=diary.redact(str(shot))))
    picture = image_hash(shot.jpeg)
    if last and picture == last["picture"]:
        return Capture(CameraTried(camera=camera, fault="frozen", reason=live.explain(_FROZEN)))
    try:
        return Capture(
            CameraTried(camera=camera, frame=_record(diary, camera, shot), picture=picture), shot.jpeg
        )
    except BadFootage as error:
        reason = live.explain(f"The camera's picture cannot be used: {error}.")
        return Capture(CameraTried(camera=camera, fault="down", reason=reason))


def _record(diary: Diary, camera: str, shot: Shot) -> int:
    # The camera has given it its true shape already.
    scan = scan_still(
        io.BytesIO(shot.jpeg), diary.settings.scanning(camera).model_copy(update={"aspect": STORED})
    )
    whose = camera * (camera != SOLE_CAMERA)
    mark = image_hash(f"{whose}{stamp(shot.taken_at)}{image_hash(shot.jpeg)}".encode())[:32]
    masks = diary.masks().of(camera)
    record_scan(diary.log, scan, shot.taken_at, mark, "camera", "clock", masks, camera=camera, always=True)
    return max(Frames.ever(diary.log).of(camera).at(shot.taken_at).ids())


def take_footage(diary: Diary, files: Iterable[Path]) -> None:
    """Scans in this process, one file at a time, which is what a small computer has memory for."""
    by_camera: dict[str, list[Path]] = {}
    for path in (path for path in files if path.exists()):
        by_camera.setdefault(camera_of_file(diary, path) or diary.cameras()[0], []).append(path)
    for camera, paths in by_camera.items():
        take_files(diary, camera, paths)


def take_files(diary: Diary, camera: str, paths: list[Path]) -> None:
    ingest(
        diary.log,
        paths,
        zone=diary.zone,
        footage=diary.settings.footage.for_run(),
        keyframes=diary.settings.scanning(camera),
        masks=lambda: diary.masks().of(camera),
        executor=LocalExecutor(1),
        report=diary.report,
        camera=camera,
    )
