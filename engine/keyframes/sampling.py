"""Decides which packets are worth decoding.

Where I-frames are over two seconds apart, the frames between are decoded until two seconds before the next.
Two short cuts would each lose visits:

- Packet sizes cannot clear a stretch. Even at a variable rate, noise costs far more than a small visitor,
  and packets often shrink while one hides some of it.
- Two I-frames inside one visit say nothing of a fox that comes and goes between them, and hens are in view all day.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.keyframes.decoding import Batch
from engine.keyframes.demuxing import Demuxer, TimedPacket

# Nothing in view for two seconds can fall between samples. The rest allows for 29.97 frames a second.
MAX_GAP = 2.005
DENSE_GAP = 0.5  # Between samples where the frames have to be decoded anyway.
_TAIL_GAP = 1.005
_MAX_PACKETS, _MAX_BYTES = 600, 6 << 20


@dataclass(frozen=True)
class _Stretch:
    """The packets from one I-frame to the next, or part of them where they are too many to hold."""

    packets: list[TimedPacket]
    until: float
    goes_on: bool = False
    is_last: bool = False

    @property
    def is_part(self) -> bool:
        """Parts always reach the decoder, which must see a run through to its end."""
        return self.goes_on or not self.packets[0].is_key

    def batch(self, wanted: set[int]) -> Batch:
        count = len(self.packets) if self.goes_on else max(wanted, default=-1) + 1
        return Batch(self.packets[:count], [self.packets[i].time for i in wanted], self.goes_on)


def coarse_batches(demuxer: Demuxer, key_times: list[float]) -> Iterator[Batch]:
    """The least decoding that leaves no gap over MAX_GAP. Notes every I-frame's time in `key_times`."""
    covered = None
    for stretch in _stretches(demuxer, demuxer.packets(lambda a, b: b - a > MAX_GAP)):
        if stretch.packets[0].is_key:
            key_times.append(stretch.packets[0].time)
        needed = stretch.until - (_TAIL_GAP if stretch.is_last else MAX_GAP)
        if covered is not None and covered >= needed and not stretch.is_part:
            continue
        wanted = set()
        for index, (time, _, _) in enumerate(stretch.packets):
            enough = time >= max(needed, 0) and not stretch.goes_on
            if time >= 0 and (covered is None or time - covered >= DENSE_GAP or (enough and time > covered)):
                wanted.add(index)
                covered = time
            if enough:
                break
        if wanted or stretch.is_part:
            yield stretch.batch(wanted)


def batches_at(demuxer: Demuxer, times: Iterable[float]) -> Iterator[Batch]:
    """The frame nearest to each of `times`."""
    ordered = sorted(times)
    waiting = deque(ordered)

    def needs_inside(start: float, end: float) -> bool:
        return bisect_left(ordered, start + 1e-4) < bisect_left(ordered, end - 1e-4)

    for stretch in _stretches(demuxer, demuxer.packets(needs_inside)):
        wanted = set()
        while waiting and (stretch.is_last or waiting[0] < stretch.until - 1e-4):
            time = waiting.popleft()
            wanted.add(min((abs(packet.time - time), i) for i, packet in enumerate(stretch.packets))[1])
        if wanted or stretch.is_part:
            yield stretch.batch(wanted)
        if not waiting:
            if stretch.goes_on:
                yield Batch([], [], goes_on=False)
            return


def _stretches(demuxer: Demuxer, packets: Iterable[TimedPacket]) -> Iterator[_Stretch]:
    held: list[TimedPacket] = []
    size = 0
    for timed in packets:
        if timed.is_key and held:
            yield _Stretch(held, timed.time)
            held, size = [], 0
        elif (len(held) >= _MAX_PACKETS or size >= _MAX_BYTES) and timed.time > max(p.time for p in held):
            yield _Stretch(held, max(p.time for p in held) + 1e-3, goes_on=True)
            held, size = [], 0
        # An open GOP's leading frames need the GOP before. Leaving them out costs only a few frames.
        if not (held and held[0].is_key and timed.time < held[0].time):
            held.append(timed)
            size += timed.packet.size
    if held:
        yield _Stretch(held, demuxer.duration, is_last=True)
