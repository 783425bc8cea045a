"""Turns chosen packets into pictures. Stretches that start at different I-frames decode side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import av

from engine.keyframes.demuxing import TimedPacket
from engine.keyframes.limits import MAX_VIDEO_PIXELS

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """Consecutive packets to decode. Unless `fresh`, they carry on from the batch before."""

    packets: list[TimedPacket]
    wanted: list[float]
    fresh: bool


class _Run(Generic[T]):
    """One decoder, working forward from one I-frame."""

    def __init__(self, codec: av.VideoCodecContext, convert: Callable[[av.VideoFrame], T]) -> None:
        self.codec = codec
        self.last: Future[list[tuple[float, T]]] | None = None
        self._convert = convert
        self._wanted: set[int] = set()

    def decode(
        self, batch: Batch | None, after: Future[list[tuple[float, T]]] | None
    ) -> list[tuple[float, T]]:
        """With no batch, gives up the frames that the decoder was holding back."""
        if after:
            after.result()
        if batch:
            self._wanted.update(round(time * 1e6) for time in batch.wanted)
        found = []
        for packet in [timed.packet for timed in batch.packets] if batch else [None]:
            # Frames that nothing else is predicted from are decoded only for their own sake.
            self.codec.skip_frame = "DEFAULT" if packet is None or packet.pts in self._wanted else "NONREF"
            with suppress(av.FFmpegError):  # A damaged packet costs only its own frames.
                for frame in self.codec.decode(packet):
                    if frame.pts in self._wanted and not frame.is_corrupt:
                        self._wanted.remove(frame.pts)
                        found.append((frame.pts / 1e6, self._convert(frame)))
        if batch is None:
            self.codec.flush_buffers()
        return found


def decode(
    stream: av.VideoStream,
    batches: Iterable[Batch],
    convert: Callable[[av.VideoFrame], T],
    *,
    threads: int,
    rough: bool,
) -> Iterator[tuple[float, T]]:
    """The wanted frames, converted, with their times. `rough` skips deblocking, which a thumbnail hides."""
    spare: list[av.VideoCodecContext] = []
    jobs: deque[tuple[Future[list[tuple[float, T]]], av.VideoCodecContext | None]] = deque()
    run: _Run[T] | None = None

    def submit(run: _Run[T], batch: Batch | None) -> None:
        run.last = pool.submit(run.decode, batch, run.last)
        jobs.append((run.last, None if batch else run.codec))

    def collect(leave: int) -> Iterator[tuple[float, T]]:
        while len(jobs) > leave:
            job, freed = jobs.popleft()
            yield from job.result()
            if freed:
                spare.append(freed)

    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            if run and batch.fresh:
                submit(run, None)
            yield from collect(leave=2 * threads)
            if run is None or batch.fresh:
                run = _Run(spare.pop() if spare else _decoder(stream, rough), convert)
            submit(run, batch)
        if run:
            submit(run, None)
        yield from collect(leave=0)


def _decoder(stream: av.VideoStream, rough: bool) -> av.VideoCodecContext:
    source = stream.codec_context
    codec = av.CodecContext.create(source.codec, "r")
    assert isinstance(codec, av.VideoCodecContext)
    codec.extradata, codec.width, codec.height = source.extradata, source.width, source.height
    codec.thread_count = 1
    codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS), "skip_loop_filter": "all" if rough else "default"}
    return codec
