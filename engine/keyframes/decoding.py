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

_AHEAD = 3  # Batches queued for each thread, so that none idles while samples are scored.


@dataclass(frozen=True)
class Batch:
    """Consecutive packets to decode, from an I-frame or from where the last batch left off."""

    packets: list[TimedPacket]
    wanted: list[float]
    goes_on: bool  # The next batch needs this one's frames.


class _Run(Generic[T]):
    """One decoder, working forward from one I-frame."""

    def __init__(self, convert: Callable[[float, av.VideoFrame], T]) -> None:
        self._convert = convert
        self._wanted: set[int] = set()

    def decode(
        self, batch: Batch, after: Future[list[T]] | None, spare: list[av.VideoCodecContext]
    ) -> list[T]:
        if after:
            after.result()
        else:
            self._codec = spare.pop()
        self._wanted.update(round(time * 1e6) for time in batch.wanted)
        found = []
        # None makes the decoder give up the frames it is holding back.
        for packet in [timed.packet for timed in batch.packets] + ([] if batch.goes_on else [None]):
            # Frames that nothing else is predicted from are decoded only for their own sake.
            self._codec.skip_frame = "DEFAULT" if packet is None or packet.pts in self._wanted else "NONREF"
            with suppress(av.FFmpegError):  # A damaged packet costs only its own frames.
                for frame in self._codec.decode(packet):
                    if frame.pts in self._wanted and not frame.is_corrupt:
                        self._wanted.remove(frame.pts)
                        found.append(self._convert(frame.pts / 1e6, frame))
        if not batch.goes_on:
            self._codec.flush_buffers()
            spare.append(self._codec)
        return found


def decode(
    stream: av.VideoStream,
    batches: Iterable[Batch],
    convert: Callable[[float, av.VideoFrame], T],
    *,
    threads: int,
    rough: bool,
) -> Iterator[T]:
    """The wanted frames, converted. `rough` skips deblocking, which shrinking hides."""
    # No more runs are under way than there are threads, so none ever waits for a decoder.
    spare = [_decoder(stream, rough) for _ in range(threads)]

    jobs: deque[Future[list[T]]] = deque()
    run, after = _Run(convert), None
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            jobs.append(pool.submit(run.decode, batch, after, spare))
            run, after = (run, jobs[-1]) if batch.goes_on else (_Run(convert), None)
            if len(jobs) > _AHEAD * threads:
                yield from jobs.popleft().result()
        while jobs:
            yield from jobs.popleft().result()


def _decoder(stream: av.VideoStream, rough: bool) -> av.VideoCodecContext:
    source = stream.codec_context
    codec = av.CodecContext.create(source.codec, "r")
    assert isinstance(codec, av.VideoCodecContext)
    codec.extradata, codec.width, codec.height = source.extradata, source.width, source.height
    codec.thread_count = 1
    codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS), "skip_loop_filter": "all" if rough else "default"}
    return codec
