"""A video file, as a source of thumbnails and JPEGs."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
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
# Without deblocking, errors build up after an I-frame: to 40 dB after 2 s, and 35 dB, just visible, after 8.
_ROUGH_FOR = 8.0
_UNSTATED = 0, 2  # FFmpeg's numbers for a range and a colour space.


class Clip:
    """`duration`, `key_times` and `cut_short` are known once `samples()` has been read to its end.

    Decoding is most of the cost of a scan, so large samples are kept, reduced, in case they are wanted as photos.
    """

    def __init__(self, path: Path, *, fps: float | None = None, threads: int = 1, aspect: str = AUTO) -> None:
        self._open = partial(Demuxer, path, fps)
        with self._open() as demuxer:
            frame = _first_frame(demuxer)
            pixel = pixel_of_video(demuxer.stream)
            self.assumed_fps = demuxer.fps if demuxer.is_raw and fps is None else None
            is_sample = demuxer.stream.codec_context.name in ("h264", "hevc") and not frame.is_corrupt
            demuxer.refuse_if_too_long()
        check_size(frame.width, frame.height, MAX_VIDEO_PIXELS)
        self._turns = round(frame.rotation / 90) % 4
        shown = true_size((frame.width, frame.height), pixel, self._turns % 2 == 1, aspect)
        self._shown, self._photo_size = shown, jpeg_size(*shown)
        self._reduction = max(1, (frame.width if self._turns % 2 else frame.height) // JPEG_HEIGHT)
        self._threads = max(1, min(threads, _PIXELS_AT_ONCE // (frame.width * frame.height)))
        self._first = (frame.pts, Planes.of(frame).reduced(self._reduction)) if is_sample else None
        self._kept: dict[float, Planes] = {}
        self._most_kept = _KEPT_BYTES * self._reduction**2 // sum(plane.buffer_size for plane in frame.planes)
        self.duration = 0.0
        self.key_times: list[float] = []
        self.cut_short = False

    def samples(self) -> Iterator[Sample]:
        """Thumbnails at most two seconds apart, decoding as little as that allows."""
        self.key_times = []
        with self._open() as demuxer:
            batches = coarse_batches(demuxer, self.key_times)
            for batch in islice(batches, 1):
                is_alone = len(batch.packets) == len(batch.wanted) == 1 and not batch.goes_on
                if is_alone and self._first and self._first[0] == batch.packets[0].packet.pts:
                    # Opening the clip decoded it, which is a sixth of the work in a ten-second file.
                    time, planes = batch.wanted[0], self._first[1]
                    self._keep(time, planes)
                    yield Sample(time, planes.thumbnail(self._turns))
                else:
                    batches = chain([batch], batches)
            yield from self._sample(demuxer, batches)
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

    def is_key(self, time: float) -> bool:
        return self._since_key(time) == 0

    def photos_at(self, times: Set[float], minor: Set[float] = frozenset()) -> Iterator[tuple[Sample, Photo]]:
        """In no particular order. A photo is the same whether or not its frame was kept.

        Deblocking an I-frame is lost in the reduction. Any other frame is decoded again with it, from the
        I-frame on, unless it is one of the `minor` photos, which are not worth that.
        """
        fine = {
            t for t in times if self._reduction == 1 or self._since_key(t) > (_ROUGH_FOR if t in minor else 0)
        }
        kept = list((times - fine) & self._kept.keys())
        with ThreadPoolExecutor(self._threads) as pool:
            yield from pool.map(self._photo, kept, [self._kept[time] for time in kept])
        for wanted, rough in ((times - fine - self._kept.keys(), True), (fine, False)):
            if wanted:
                with self._open() as demuxer:
                    yield from self._photograph(demuxer, batches_at(demuxer, wanted), rough=rough)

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
            return Sample(time, planes.thumbnail(self._turns)), planes

        for sample, planes in decode(demuxer.stream, batches, convert, threads=self._threads, rough=True):
            self._keep(sample.time, planes)
            yield sample

    def _keep(self, time: float, planes: Planes) -> None:
        if len(self._kept) >= self._most_kept and not self.is_key(time):
            for key in list(islice(filter(self.is_key, self._kept), 1)):  # The cheapest to decode again.
                self.forget(key)
        if self._reduction > 1 and len(self._kept) < self._most_kept:
            self._kept[time] = planes

    def _since_key(self, time: float) -> float:
        index = bisect_right(self.key_times, time)
        return time - self.key_times[index - 1] if index else float("inf")

    def _photo(self, time: float, planes: Planes) -> tuple[Sample, Photo]:
        return Sample(time, planes.thumbnail(self._turns)), planes.photo(self._photo_size, self._turns)


def _first_frame(demuxer: Demuxer) -> av.VideoFrame:
    """Only the stream's own decoder knows the container's rotation."""
    codec = demuxer.stream.codec_context
    codec.thread_count = 1
    codec.color_range, codec.colorspace = (
        _UNSTATED  # As in the other decoders, which never see the container.
    )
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
