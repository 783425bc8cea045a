import numpy as np
import pytest

from engine.branches.scorecard import ScoredText
from engine.branches.scorecard.luck import chance_of, fewest_pairs, likely_range
from engine.branches.scorecard.pairs import contrast
from engine.branches.scorecard.voice import flourishes
from events.payloads.checking import Claim


def sample(*kinds, held=False):
    claims = [Claim(paragraph=0, text="A van came.", kind=kind) for kind in kinds]
    return ScoredText("A van came.", [], claims, claims, [], held=held)


def test_the_sign_test_gives_the_tables_values():
    splits = [(0, 0), (3, 0), (0, 6), (10, 2), (9, 3), (15, 5), (14, 6), (600, 600)]
    assert [round(chance_of(*split), 3) for split in splits] == [
        1,
        0.25,
        0.031,
        0.039,
        0.146,
        0.041,
        0.115,
        1,
    ]
    assert round(chance_of(10_139, 9_861), 3) == 0.05  # years of entries: 1.96 standard deviations
    assert (fewest_pairs(0.05), fewest_pairs(0.01)) == (6, 8)


@pytest.mark.parametrize("pairs", [3, 8, 20])
@pytest.mark.parametrize(("before", "after"), [(0, 0.1), (0.2, 0.5), (1, 1), (1, 3)])
def test_the_likely_range_holds_the_true_change_about_as_often_as_it_says(pairs, before, after):
    dice = np.random.default_rng(0)
    runs = dice.poisson(after, (400, pairs)) - dice.poisson(before, (400, pairs))
    held = [low <= after - before <= high for low, high in map(likely_range, runs.tolist())]
    assert np.mean(held) >= 0.93


def test_dropping_musings_is_not_inventing_more_but_a_held_draft_counts():
    wordy = [sample("seen", "unsupported", "musing", "musing")] * 8
    assert contrast("a", "b", wordy, [sample("seen", "unsupported")] * 8).verdict == [
        "b has less musing. That is beyond luck.",
        "Invention: b has from 0.4 fewer to 0.4 more unsupported sentences a draft (95% sure).",
    ]
    worse = contrast("a", "b", wordy, [sample(*["unsupported"] * 3, held=True)] * 8)
    assert worse.verdict[0] == "b has more unsupported sentences. That is beyond luck."


def test_flourishes_are_feelings_emphasis_comparisons_and_outbursts():
    assert flourishes("A man in gloves stood by the hearth, a gentleman's likeness above him.") == 0
    assert flourishes("Oh, how I LOVE it!! It stood like a very old heron. Why?") == 6
