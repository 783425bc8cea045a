"""Keeps one picture that the watch took, as a frame with what was found in it."""

import io
from collections.abc import Sequence

from engine.camera import Shot
from engine.diary import Diary
from engine.keyframes.scanning import scan_still
from engine.keyframes.shape import STORED
from engine.vision.seeing.interface import Findings
from engine.vision.seeing.see import showing
from events.event import NewEvent
from events.masks import Box, masked
from events.payloads.detections import FrameSeen
from events.payloads.footage import SPARE, FrameCaptured


def keep_snapshot(
    diary: Diary,
    camera: str,
    shot: Shot,
    seen: tuple[str, Findings] | None = None,
    *,
    changes: Sequence[Box] = (),
    is_spare: bool = False,
) -> int:
    """Returns the frame. `seen` is a detector's name and findings. A spare one is in no entry or visit."""
    log, scanning = diary.log, diary.settings.scanning(camera).model_copy(update={"aspect": STORED})
    (still,) = scan_still(io.BytesIO(shot.jpeg), scanning).keyframes
    with log.transaction():
        jpeg = masked(still.photo.jpeg, diary.masks().of(camera))
        captured = FrameCaptured(
            image=log.media.put(jpeg),
            width=still.photo.width,
            height=still.photo.height,
            role=SPARE if is_spare else "peak",
            signature=still.signature,
            changes=list(changes),
            camera=camera,
        )
        frame = log.append(NewEvent(captured, shot.taken_at)).position
        if seen:
            detector, found = seen[0], seen[1].detections
            look = FrameSeen(frame=frame, detector=detector, detections=found, showing=showing(jpeg, found))
            log.append(NewEvent(look, shot.taken_at, causes=[frame, *seen[1].calls]))
    return frame
