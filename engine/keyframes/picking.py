"""Picks the moments that show what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from engine.keyframes.comparing import Patch, colour_distance
from engine.keyframes.leavings import ANOTHER_MOVER, may_be, meet
from engine.keyframes.passers import passers
from engine.keyframes.regions import Region
from engine.keyframes.scoring import Score
from events.masks import Box

# An establishing frame shows the view and is no activity. A region's other movers each get a peak too.
Role = Literal["establishing", "before", "peak", "end"]

_STRETCH, _PEAKS_A_STRETCH = 120.0, 4
_SHARED = 3.0
_CLEAR, _REACH = 0.9, 10.0  # Seconds from a region, between which its before and end frames are sought.
_NEARLY, _NEARBY = 0.8, 20  # What may stand in for a peak: its share of the clarity, and samples away.
HALF_OUT = 0.6
_VIEW_EVERY = 300.0


@dataclass(frozen=True)
class Pick:
    time: float
    role: Role
    region: int | None = None
    patches: tuple[Patch, ...] = ()
    passing: bool = False


def pick(scores: Sequence[Score], regions: Sequence[Region]) -> list[Pick]:
    picks = []
    ended = float("-inf")
    for number, region in enumerate(regions):
        inside = scores[region.first : region.last + 1]
        peaks = _peaks(inside)
        passing = passers(inside, peaks)
        picks += [
            Pick(inside[i].time, "peak", number, inside[i].patches, i in passing) for i in {*peaks, *passing}
        ]
        if region.first > 0:
            before = _clear_of(scores, region.first, -1).time
            # One picture serves as the end of one region and the start of the next, if they are close.
            picks.append(Pick(ended if before - ended < _SHARED else before, "before", number))
        if region.last + 1 < len(scores):
            ended = _clear_of(scores, region.last, 1).time
            picks.append(Pick(ended, "end", number))
    viewed = 0.0
    for score in scores:
        if not score.patches and (score.new_view or score.time - viewed >= _VIEW_EVERY):
            picks.append(Pick(score.time, "establishing"))
            viewed = score.time
    return sorted(picks, key=lambda pick: (pick.time, -1 if pick.region is None else pick.region))


def at_most(picks: Sequence[Pick], count: int) -> list[Pick]:
    """Gives up before and end frames first, then the faintest peaks."""

    def worth(index: int) -> tuple[bool, float]:
        return index == 0 or picks[index].role == "establishing", clarity(picks[index].patches)

    return [picks[index] for index in sorted(sorted(range(len(picks)), key=worth, reverse=True)[:count])]


def clarity(patches: Sequence[Patch]) -> float:
    """How well patches show their movers: large, whole, and there rather than gone."""
    return sum(patch.area * 0.25**patch.cut_off * (0.05 if patch.vacated else 1) for patch in patches)


def boxes_of(patches: Sequence[Patch]) -> tuple[Box, ...]:
    """Where the movers are, as it is stored."""
    boxes = (patch.box for patch in _movers(patches))
    return tuple((round(a, 3), round(b, 3), round(c, 3), round(d, 3)) for a, b, c, d in boxes)


def _clear_of(scores: Sequence[Score], edge: int, step: int) -> Score:
    """A quiet sample beside a region: of those that show the same, the one soonest after an I-frame.

    Next to any activity a shadow or a heel may be left, so there it must be spotless, if there is a choice.
    """
    quiet = [scores[index := edge + step]]
    while 0 <= (index := index + step) < len(scores) and not scores[index].patches:
        if abs(scores[index].time - scores[edge].time) > _REACH or scores[max(index, index - step)].new_view:
            break
        quiet.append(scores[index])
    clear = [score for score in quiet if abs(score.time - quiet[0].time) >= _CLEAR] or quiet[-1:]
    if 0 <= index < len(scores) and scores[index].patches:
        clear = [score for score in clear if abs(score.time - quiet[-1].time) >= _CLEAR] or clear[:1]
    return min([*clear, *(score for score in quiet if score.spotless)], key=lambda score: score.lag)


def _peaks(scores: Sequence[Score]) -> list[int]:
    """The clearest moment, then those that show a mover which no earlier pick does."""
    worth = [clarity(score.patches) * still for score, still in zip(scores, _steadiness(scores), strict=True)]
    ranked = sorted(range(len(scores)), key=lambda i: -worth[i])
    peaks, clearest = ranked[:1], scores[ranked[0]].patches
    # Each stretch of a long region has its own allowance, so that no hour is crowded out by another.
    nearby: dict[int, list[Sequence[Patch]]] = {}
    for index in ranked[1:]:
        candidate = scores[index]
        stretch = int((candidate.time - scores[0].time) // _STRETCH)
        shown = nearby.setdefault(stretch, [])
        if len(shown) < _PEAKS_A_STRETCH and shows_more(candidate.patches, [clearest, *shown]):
            shown.append(candidate.patches)
            peaks.append(index)
    return list(dict.fromkeys(_cheapest_like(peak, scores, worth) for peak in peaks))


def _cheapest_like(peak: int, scores: Sequence[Score], worth: Sequence[float]) -> int:
    """Of the moments that show each of a peak's movers in the same place, the one soonest after an I-frame."""

    def shows(index: int, mover: Patch) -> bool:
        return any(
            meet(patch, mover) and may_be(patch, mover) and patch.area >= _NEARLY * mover.area
            for patch in _movers(scores[index].patches)
        )

    alike = [
        index
        for index in range(max(0, peak - _NEARBY), min(len(scores), peak + _NEARBY + 1))
        if scores[index].lag < scores[peak].lag
        and worth[index] >= _NEARLY * worth[peak]
        and all(shows(index, mover) for mover in _movers(scores[peak].patches))
    ]
    return min(alike, key=lambda index: (scores[index].lag, -worth[index]), default=peak)


def _steadiness(scores: Sequence[Score]) -> list[float]:
    """A mover that pauses is sharper, and more itself, than one striding past the lens."""

    def overlap(a: Score, b: Score) -> float:
        if not (a.patches and b.patches):
            return 0.0
        return max(
            0.0, 1 - 10 * max(abs(x - y) for x, y in zip(a.patches[0].box, b.patches[0].box, strict=True))
        )

    links = [0.0, *(overlap(a, b) for a, b in pairwise(scores)), 0.0]
    return [1 + links[i] + links[i + 1] for i in range(len(scores))]


def shows_more(candidate: Sequence[Patch], peaks: Sequence[Sequence[Patch]]) -> bool:
    """Whether a moment shows a mover that none of `peaks` does."""
    movers = _movers(candidate)
    shown = [_movers(peak) for peak in peaks]
    fullest = max(shown, key=len)
    # More patches in the same place are only a group that has drawn apart.
    if len(movers) > len(fullest) and any(not any(meet(new, old) for old in fullest) for new in movers):
        return True
    # A mover cut off by the frame shows only some of its colours, so it cannot be told from another.
    return any(
        mover.cut_off < HALF_OUT
        and all(colour_distance(mover, old) > ANOTHER_MOVER for each in shown for old in each)
        for mover in movers
    )


def _movers(patches: Sequence[Patch]) -> list[Patch]:
    return [patch for patch in patches if not patch.vacated]
