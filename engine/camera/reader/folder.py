"""The newest picture in a watched folder: a still, or a clip's last I-frame."""

import heapq
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from itertools import islice
from pathlib import Path

import av

from engine.camera.interface import CameraError
from engine.camera.listing import footage_in
from engine.camera.process import ReaderMessage
from engine.camera.reader.freshness import freshness_limit
from engine.camera.reader.link import Link, picture_message
from engine.camera.reader.pictures import jpeg_of_file, jpeg_of_frame
from engine.camera.reader.streams import i_frame
from engine.footage.finding import is_still
from engine.footage.timing import TimeDoubt, time_of
from engine.keyframes.demuxing import Demuxer
from engine.keyframes.errors import BadFootage
from engine.keyframes.shape import pixel_of_video

_CANDIDATES = 8  # The very newest may still be being written.
_LAST_ZONE = timezone(timedelta(hours=-12))  # A local time is no later than it would be here.


def work(link: Link) -> ReaderMessage:
    fresh = freshness_limit(link.job)
    for jpeg, taken_at in islice(_recent_pictures(link, fresh), link.job.back, None):
        return picture_message(jpeg) | {"taken_at": taken_at}
    lately = f"from the last {fresh / 60:.0f} minutes"
    if link.job.back:
        raise CameraError(
            f"Its folder holds only {link.job.back} {lately}. Have its recorder save more often."
        )
    raise CameraError(
        f"The camera's folder holds no finished picture or clip {lately}. "
        "Check that its recorder is running and that its clock is right."
    )


def _recent_pictures(link: Link, fresh: float) -> Iterator[tuple[bytes, float]]:
    """Newest first, each with its time."""
    job, now = link.job, link.now()
    files = ((status.st_mtime, path) for path, status in footage_in(Path(job.address), job.part))
    for modified, path in heapq.nlargest(_CANDIDATES, (f for f in files if abs(now - f[0]) <= fresh)):
        try:
            for jpeg, into in _pictures_in(path, job.aspect, job.back + 1):
                # A copy of an old file is new only by its modification time.
                time = time_of(path, _LAST_ZONE, None, datetime.fromtimestamp(now, UTC))
                is_a_zone_off = time.source == "container" and time.doubt is TimeDoubt.SHIFTED
                own = modified if is_a_zone_off else time.moment.timestamp() + into
                if now - own <= fresh:
                    yield jpeg, min(own, modified, now)
        except CameraError as error:
            if error.kind != "down":
                raise
        except (BadFootage, OSError, av.FFmpegError):
            pass


def _pictures_in(path: Path, aspect: str, wanted: int) -> Iterator[tuple[bytes, float]]:
    """Last first, each with its seconds into the clip."""
    if is_still(path):
        yield jpeg_of_file(path, aspect), 0.0
        return
    with Demuxer(path, fps=None) as clip:
        keys = (timed for timed in clip.packets(lambda *_: False) if timed.is_key)
        for timed in heapq.nlargest(
            wanted + 1, keys, key=lambda timed: timed.time
        ):  # The last may be cut short.
            if frame := i_frame(clip.stream, timed.packet):
                yield jpeg_of_frame(frame, pixel_of_video(clip.stream), aspect), timed.time
