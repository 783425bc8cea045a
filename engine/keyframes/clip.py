"""A video file, as a source of thumbnails and JPEGs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import av

from engine.keyframes.decoding import decode
from engine.keyframes.demuxing import Demuxer
from engine.keyframes.errors import BadFootage
from engine.keyframes.limits import MAX_VIDEO_PIXELS, check_size
from engine.keyframes.pictures import Photo, Pixels, Sample, photo_of_frame, thumbnail_of_frame
from engine.keyframes.sampling import batches_at, coarse_batches

_PIXELS_AT_ONCE = 9_000_000  # Four 1080p decoders, or one 4K: this bounds a worker's memory.


class Clip:
    """`duration`, `key_times` and `cut_short` are known once `samples()` has been read to its end."""

    def __init__(self, path: Path, *, fps: float | None = None, threads: int = 1) -> None:
        self._open = partial(Demuxer, path, fps)
        with self._open() as demuxer:
            frame = _first_frame(demuxer)
            check_size(frame.width, frame.height, MAX_VIDEO_PIXELS)
            self._turns = round(frame.rotation / 90) % 4
            self._pixel_aspect = min(4.0, max(0.25, float(demuxer.stream.sample_aspect_ratio or 1)))
            self._threads = max(1, min(threads, _PIXELS_AT_ONCE // (frame.width * frame.height)))
            self.assumed_fps = demuxer.fps if demuxer.is_raw and fps is None else None
        self.duration = 0.0
        self.key_times: list[float] = []
        self.cut_short = False

    def samples(self) -> Iterator[Sample]:
        """Thumbnails at most two seconds apart, decoding as little as that allows."""
        self.key_times = []
        with self._open() as demuxer:
            batches = coarse_batches(demuxer, self.key_times)
            for found in decode(demuxer.stream, batches, self._thumbnail, threads=self._threads, rough=True):
                yield Sample(*found)
            self.duration, self.cut_short = demuxer.duration, demuxer.cut_short

    def samples_at(self, times: Iterable[float]) -> Iterator[Sample]:
        with self._open() as demuxer:
            batches = batches_at(demuxer, times)
            for found in decode(demuxer.stream, batches, self._thumbnail, threads=self._threads, rough=True):
                yield Sample(*found)

    def photos_at(self, times: Iterable[float]) -> Iterator[tuple[Sample, Photo]]:
        def convert(frame: av.VideoFrame) -> tuple[Pixels, Photo]:
            return self._thumbnail(frame), photo_of_frame(frame, self._turns, self._pixel_aspect)

        with self._open() as demuxer:
            batches = batches_at(demuxer, times)
            for time, both in decode(demuxer.stream, batches, convert, threads=self._threads, rough=False):
                yield Sample(time, both[0]), both[1]

    def _thumbnail(self, frame: av.VideoFrame) -> Pixels:
        return thumbnail_of_frame(frame, self._turns)


def _first_frame(demuxer: Demuxer) -> av.VideoFrame:
    """Only the stream's own decoder knows the container's rotation."""
    codec = demuxer.stream.codec_context
    codec.thread_count = 1
    codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS), "skip_loop_filter": "all"}
    for timed in islice((t for t in demuxer.packets(lambda a, b: b < 60) if t.is_key), 50):
        with suppress(av.FFmpegError):
            if frames := codec.decode(timed.packet) or codec.decode(None):
                return frames[0]
        codec.flush_buffers()
    limit = MAX_VIDEO_PIXELS // 10**6
    raise BadFootage(f"no frame can be decoded: it is damaged, encrypted or over {limit} megapixels")
