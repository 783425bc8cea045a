"""Finds who passes through a longer visit: a fox among hens, though it touches one or has her colours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence

from engine.keyframes.scoring import Score

# A passer makes the movers this much larger than they ever are from two to five seconds before and after.
_SWELL, _PASSING, _AROUND = 1.12, 2.0, 5.0
_STRETCH, _PASSERS_A_STRETCH = 120.0, 2


def passers(scores: Sequence[Score], peaks: Sequence[int]) -> set[int]:
    """Indexes into one region's scores. One of its `peaks` serves, where it shows the same."""
    times = [score.time for score in scores]
    areas = [sum(patch.area for patch in score.patches if not patch.vacated) for score in scores]

    def swell(index: int) -> float:
        sides = [
            areas[bisect_left(times, times[index] + first) : bisect_right(times, times[index] + last)]
            for first, last in ((-_AROUND, -_PASSING), (_PASSING, _AROUND))
        ]
        return areas[index] / usual if all(sides) and (usual := max(map(max, sides))) else 0.0

    def shows(other: int, index: int) -> bool:
        return abs(times[other] - times[index]) < _PASSING and areas[other] * _SWELL > areas[index]

    found: set[int] = set()
    counts: Counter[float] = Counter()
    for index in sorted((i for i in range(len(scores)) if swell(i) >= _SWELL), key=swell, reverse=True):
        stretch = (times[index] - times[0]) // _STRETCH
        if counts[stretch] < _PASSERS_A_STRETCH and not any(shows(other, index) for other in found):
            counts[stretch] += 1
            found.add(next((peak for peak in peaks if shows(peak, index)), index))
    return found
