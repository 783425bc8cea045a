"""How much of a difference between paired results could be luck.

The pairs are taken as independent, though an entry remembers those before it.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from statistics import fmean, stdev

ONE_TEST = 0.05  # the level for a question that is asked alone
WHAT_IT_TAKES = "It takes 6 to 0, 10 to 2, or 15 to 5."


def chance_of(one_way: int, other_way: int) -> float:
    """The two-sided sign test: how often a fair coin would split at least as unevenly."""
    tosses = one_way + other_way
    # Each count of ways follows from the last. Worked out afresh, they take seconds for a few years of entries.
    ways = accumulate(
        range(min(one_way, other_way)), lambda last, k: last * (tosses - k) // (k + 1), initial=1
    )
    return min(1.0, 2 * sum(ways) / (1 << tosses))


def fewest_pairs(level: float) -> int:
    """With fewer, not even a clean sweep is this unlikely."""
    return next(pairs for pairs in range(1, 64) if chance_of(pairs, 0) <= level)


def likely_range(changes: Sequence[float]) -> tuple[float, float]:
    """About a 95% interval for the mean change in a count, from two pairs or more."""
    # One made-up change each way: a fault that a few entries happened not to show is not ruled out.
    padded = [*changes, -1, 1]
    freedom = len(padded) - 1
    students_t = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3 + 1.59 / freedom**4
    margin = students_t * stdev(padded) / sqrt(len(changes))
    return fmean(changes) - margin, fmean(changes) + margin


def odds(chance: float) -> str:
    if chance < 0.001:
        return "under 1 in 1,000"
    return "often" if chance > 0.4 else f"1 in {1 / chance:.0f}"


def picks_verdict(ahead: str, behind: str, won: int, lost: int) -> str:
    chance = chance_of(won, lost)
    found = "That is beyond luck." if chance <= ONE_TEST else f"That could be luck. {WHAT_IT_TAKES}"
    return f"{ahead} against {behind}: {won} to {lost}. By luck: {odds(chance)}. {found}"
