"""Groups scores into regions of activity, and says where a closer look would sharpen them.

An edge is put midway between two samples, so it is good to about a second.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from engine.keyframes.pictures import Pixels
from engine.keyframes.scoring import Score

PAUSE = 2.1  # Activity that resumes within this many seconds is the same region.
_SHORT = 10.0  # For a longer region, a second either way is not worth two more frames.
_CLOSE_GAP = 0.3
_BRIEF = 3.0  # A region this short may have been sampled only as its mover came and went.


@dataclass(frozen=True)
class Region:
    start: float
    end: float
    first: int  # Indexes into the scores, both inside the region.
    last: int


def find_regions(scores: Sequence[Score], duration: float) -> list[Region]:
    spans: list[tuple[int, int]] = []
    for active, run in groupby(range(len(scores)), lambda i: bool(scores[i].patches)):
        if active:
            indexes = list(run)
            resumes = spans and scores[indexes[0]].time - scores[spans[-1][1]].time <= PAUSE
            spans.append((spans.pop()[0] if resumes else indexes[0], indexes[-1]))

    def between(earlier: int) -> float:
        if earlier < 0:
            return 0.0
        if earlier + 1 == len(scores):
            return duration
        return round((scores[earlier].time + scores[earlier + 1].time) / 2, 3)

    return [Region(between(first - 1), between(last), first, last) for first, last in spans]


def closer_looks(
    scores: Sequence[Score], key_times: Sequence[float], duration: float
) -> Iterator[tuple[float, Pixels]]:
    """Times to sample next, each with the scene to score it against.

    An interval in which a short region starts or stops is bisected at an I-frame, which costs one frame.
    The frames in between are decoded only for a brief mover not yet seen whole, and in a very short clip.
    """
    brief: set[int] = set()
    edges: set[int] = set()
    for region in find_regions(scores, duration):
        inside = scores[region.first : region.last + 1]
        if inside[-1].time - inside[0].time < _SHORT:
            edges.update((region.first - 1, region.last))
        seen_whole = any(s.patches and not (s.patches[0].cut_off or s.patches[0].vacated) for s in inside)
        if inside[-1].time - inside[0].time < _BRIEF and not seen_whole:
            brief.update(range(region.first - 1, region.last + 1))
    scene = None
    for index, (earlier, later) in enumerate(pairwise([*scores, Score(duration)])):
        scene = scene if earlier.scene is None else earlier.scene
        against = scene if later.scene is None or later.new_view else later.scene
        assert against is not None
        keys = key_times[bisect_right(key_times, earlier.time) : bisect_left(key_times, later.time)]
        gap = later.time - earlier.time
        if index in brief or duration < _BRIEF:
            steps = min(8, round(gap / min(_CLOSE_GAP, max(duration, 0.1) / 4)))
            yield from ((earlier.time + gap * step / steps, against) for step in range(1, steps))
        elif keys and index in edges:
            yield keys[len(keys) // 2], against
