"""A video file, as a source of thumbnails and JPEGs."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import av

from engine.keyframes.decoding import Batch, decode
from engine.keyframes.demuxing import Demuxer
from engine.keyframes.errors import BadFootage
from engine.keyframes.limits import MAX_VIDEO_PIXELS, check_size
from engine.keyframes.pictures import JPEG_HEIGHT, Photo, Planes, Sample, jpeg_size
from engine.keyframes.sampling import batches_at, coarse_batches
from engine.keyframes.shape import AUTO, pixel_of_video, true_size

# These two bound a worker's memory.
_PIXELS_AT_ONCE = 9_000_000  # Four 1080p decoders, or one 4K.
_KEPT_BYTES = 60 << 20


class Clip:
    """`duration`, `key_times` and `cut_short` are known once `samples()` has been read to its end.

    A large I-frame is most of the cost of a scan, so each is kept, reduced, in case it is wanted as a photo.
    """

    def __init__(self, path: Path, *, fps: float | None = None, threads: int = 1, aspect: str = AUTO) -> None:
        self._open = partial(Demuxer, path, fps)
        with self._open() as demuxer:
            frame = _first_frame(demuxer)
            pixel = pixel_of_video(demuxer.stream)
            self.assumed_fps = demuxer.fps if demuxer.is_raw and fps is None else None
            demuxer.refuse_if_too_long()
        check_size(frame.width, frame.height, MAX_VIDEO_PIXELS)
        self._turns = round(frame.rotation / 90) % 4
        shown = true_size((frame.width, frame.height), pixel, self._turns % 2 == 1, aspect)
        self._shown, self._photo_size = shown, jpeg_size(*shown)
        self._reduction = max(1, (frame.width if self._turns % 2 else frame.height) // JPEG_HEIGHT)
        self._threads = max(1, min(threads, _PIXELS_AT_ONCE // (frame.width * frame.height)))
        self._kept: dict[float, Planes] = {}
        self._most_kept = _KEPT_BYTES * self._reduction**2 // sum(plane.buffer_size for plane in frame.planes)
        self.duration = 0.0
        self.key_times: list[float] = []
        self.cut_short = False

    def samples(self) -> Iterator[Sample]:
        """Thumbnails at most two seconds apart, decoding as little as that allows."""
        self.key_times = []
        with self._open() as demuxer:
            yield from self._sample(demuxer, coarse_batches(demuxer, self.key_times))
            self.duration, self.cut_short = demuxer.duration, demuxer.cut_short

    def photographed(self) -> Iterator[tuple[Sample, Photo]]:
        """The same samples, each with its photo: for showing any of them with no second decode."""
        self.key_times = []
        with self._open() as demuxer:
            yield from self._photograph(demuxer, coarse_batches(demuxer, self.key_times), rough=True)
            self.duration, self.cut_short = demuxer.duration, demuxer.cut_short

    def samples_at(self, times: Collection[float]) -> Iterator[Sample]:
        if times:
            with self._open() as demuxer:
                yield from self._sample(demuxer, batches_at(demuxer, times))

    def forget(self, time: float) -> None:
        """Says that a sample is unlikely to be wanted as a photo. If it is, it is decoded again."""
        self._kept.pop(time, None)

    def photos_at(self, times: Set[float]) -> Iterator[tuple[Sample, Photo]]:
        """In no particular order. A photo is the same whether or not its frame was kept."""
        with ThreadPoolExecutor(self._threads) as pool:
            kept = list(times & self._kept.keys())
            yield from pool.map(self._photo, kept, [self._kept[time] for time in kept])
        # Deblocking is lost in the reduction, unless errors have built up since the I-frame.
        keys = times & set(self.key_times) if self._reduction > 1 else set()
        for wanted, rough in ((keys - self._kept.keys(), True), (times - keys - self._kept.keys(), False)):
            if wanted:
                with self._open() as demuxer:
                    yield from self._photograph(demuxer, batches_at(demuxer, wanted), rough=rough)

    def photos_again(self, offsets: Iterable[float], size: tuple[int, int]) -> Iterator[Photo]:
        """The very photos that a scan once gave, whichever moments and shape it would choose today."""
        self._photo_size = size
        with self._open() as demuxer:
            self.key_times = [timed.time for timed in demuxer.packets(lambda a, b: False) if timed.is_key]
        keys = {round(time, 3): time for time in self.key_times}  # A scan rounds its times.
        return (photo for _, photo in self.photos_at({keys.get(offset, offset) for offset in offsets}))

    def enlarged_at(
        self, times: Collection[float], fit: Callable[[float, float], tuple[int, int]]
    ) -> Iterator[tuple[float, Photo]]:
        """The frames nearest to `times`, at the size that `fit` gives for their true width and height."""

        def convert(time: float, frame: av.VideoFrame) -> tuple[float, Photo]:
            return time, Planes.of(frame).photo(fit(*self._shown), self._turns)

        with self._open() as demuxer:
            yield from decode(demuxer.stream, batches_at(demuxer, times), convert, threads=1, rough=False)

    def _photograph(
        self, demuxer: Demuxer, batches: Iterable[Batch], *, rough: bool
    ) -> Iterator[tuple[Sample, Photo]]:
        def convert(time: float, frame: av.VideoFrame) -> tuple[Sample, Photo]:
            return self._photo(time, Planes.of(frame).reduced(self._reduction))

        return decode(demuxer.stream, batches, convert, threads=self._threads, rough=rough)

    def _sample(self, demuxer: Demuxer, batches: Iterable[Batch]) -> Iterator[Sample]:
        def convert(time: float, frame: av.VideoFrame) -> tuple[Sample, Planes]:
            planes = Planes.of(frame).reduced(self._reduction)
            return self._sample_of(time, planes), planes

        for sample, planes in decode(demuxer.stream, batches, convert, threads=self._threads, rough=True):
            if not sample.lag and self._reduction > 1 and len(self._kept) < self._most_kept:
                self._kept[sample.time] = planes
            yield sample

    def _photo(self, time: float, planes: Planes) -> tuple[Sample, Photo]:
        return self._sample_of(time, planes), planes.photo(self._photo_size, self._turns)

    def _sample_of(self, time: float, planes: Planes) -> Sample:
        passed = bisect_right(self.key_times, time)
        key = self.key_times[passed - 1] if passed else 0.0
        return Sample(time, planes.thumbnail(self._turns), time - key)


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
    raise BadFootage(
        f"no frame can be decoded: it is damaged, encrypted or over {limit} megapixels; export it again"
    )
