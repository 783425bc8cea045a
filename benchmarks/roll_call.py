"""Scores the roll call on the real pictures in ../shared/animals, with the embedded detector.

    python -m benchmarks.roll_call [roost untaught coop]

The pictures are no sequence, so each stands for all the pictures of one count, and no mistake is outvoted.
Each is scored twice: with one more expected than are there, and with as many. The roost is taught 15 of its first
40 pictures, in five random draws. docs/roll-call.md has the results for its last 18. The others:

    Roost, no lessons, all 58 pictures   No false all-clear; all 41 full roosts were "Cannot tell"
    Roost, the earlier pictures          No false all-clear in 125 counts of either kind; 64 of 86 full roosts confirmed
    Eggs, with no number expected        65 of 90 right, 2 wrong, 23 unsure
    Another coop, 30 lessons by name     No false all-clear in 47; it said who was missing 19 times, once wrongly

The thresholds were set on the earlier pictures and the other coop, but the last 18 are not truly held out: their
results were seen along the way, and a first run gave 3 false all-clears for eggs.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.seeing import DRAWS, FIRST_HELD_OUT, LAST_DAY, labels_of, new_diary, teach
from engine.diary import Diary
from engine.models.local import perceiving
from engine.pipeline.roll_call.counting import RollTally, tally
from engine.pipeline.roll_call.roll import Roll, roll_of
from engine.vision.seeing.detectors import open_detector
from engine.vision.seeing.interface import View
from engine.vision.seeing.originals import enlarged_still
from events.cameras import SOLE_CAMERA
from events.payloads.detections import Detection

results: defaultdict[str, Counter[str]] = defaultdict(Counter)


def roll_for(diary: Diary, **table: object) -> Roll:
    diary.settings = diary.settings.with_changes({"roll_calls": {"it": {"at": "21:00", "kind": "", **table}}})
    return roll_of(diary, "it")


def seen_in(diary: Diary, pictures: Iterable[Path]) -> Iterator[tuple[Path, list[Detection]]]:
    """One at a time, as a roll call looks."""
    detector = open_detector(diary, SOLE_CAMERA)
    for path in pictures:
        (findings,) = detector.detect([View(enlarged_still(path, diary.settings.keyframes.aspect))])
        yield path, findings.detections if findings else []


def mark(title: str, found: RollTally, truth: int) -> None:
    is_miscounted = found.outcome in ("short", "counted") and found.count != truth
    results[title][found.outcome + ", with a wrong count" * is_miscounted] += 1


def score(title: str, roll: Roll, found: list[Detection], there: int) -> None:
    """Against a roster of one more than are there, and of as many as are there."""
    (kind,) = roll.kinds
    for case, expected in (("one is out", there + 1), ("all are in", there)):
        if expected:
            mark(f"{title}, {case}", tally(replace(roll, kinds={kind: expected}), [found]), there)


def roost() -> None:
    labels = labels_of("roost")
    pool = [path for path in labels if path.name < FIRST_HELD_OUT]
    for draw in range(DRAWS):
        taught = random.Random(draw).sample(pool, 15)
        with new_diary("coop", ["Pearl"]) as diary:
            teach(diary, {path: labels[path] for path in taught})
            hens, eggs = roll_for(diary), roll_for(diary, kind="egg")
            for path, found in seen_in(diary, [path for path in labels if path not in taught]):
                part = "earlier" if path in pool else "later"
                there = Counter(row["kind"] for row in labels[path])
                score(f"roost, {part}, hens", hens, found, there["hen"])
                score(f"roost, {part}, eggs", eggs, found, there["egg"])
                mark(f"roost, {part}, eggs, counted", tally(eggs, [found]), there["egg"])


def untaught() -> None:
    with new_diary("coop", ["Pearl"]) as diary:
        roll, labels = roll_for(diary), labels_of("roost")
        for path, found in seen_in(diary, labels):
            there = sum(row["kind"] == "hen" for row in labels[path])
            score("roost, untaught", roll, found, there)
            score("roost, untaught, if it were believed", replace(roll, is_taught=True), found, there)


def coop() -> None:
    """Another camera, where the hens are taught by name. No picture holds both hens."""
    labels = labels_of("coop")
    who = {path: rows[0]["subject"] if rows else "" for path, rows in labels.items()}
    later = [path for path in labels if path.name > LAST_DAY]
    pools = [
        [path for path in labels if who[path] == name and path not in later]
        for name in ("Pearl", "Rusty", "")
    ]
    with new_diary("coop", ["Pearl", "Rusty"]) as diary:
        teach(diary, {path: labels[path] for pool in pools for path in random.Random(0).sample(pool, 10)})
        roll = roll_for(diary)
        for path, found in seen_in(diary, later):
            counted = tally(roll, [found])
            mark("coop, one or both are out", counted, bool(who[path]))
            if counted.outcome == "short":
                present = [each.name for each in roll.members if each.id in counted.present]
                verdict = "right" if "".join(map(str, present)) == who[path] else "wrong"
                results["coop, who is missing"][verdict if len(present) == counted.count else "not said"] += 1


PARTS = {part.__name__: part for part in (roost, untaught, coop)}


def main(parts: Sequence[str]) -> None:
    # Every draw looks at the same pictures, so the models see each only once.
    with patch.multiple(
        perceiving, **{name: cache(getattr(perceiving, name)) for name in ("perceive", "cells_of")}
    ):
        for name in parts or PARTS:
            PARTS[name]()
    for title, outcomes in sorted(results.items()):
        shares = "; ".join(f"{what} {count}" for what, count in sorted(outcomes.items()))
        print(f"{title}, of {outcomes.total()}: {shares}")


if __name__ == "__main__":
    main(sys.argv[1:])
