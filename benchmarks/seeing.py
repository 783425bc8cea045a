"""Scores the embedded detector on the real pictures and clips in ../shared, and times it.

    python -m benchmarks.seeing [clips visitors coop roost names flies time]

Each part makes its own diaries, and teaches and looks as the commands do. docs/seeing.md has the credits.

Lessons are drawn at random five times, and the results are added up. The clips' times are model-labelled.

Thresholds were chosen on these:
- room.mp4, untaught: 6 of 6 visits, each of one person, and no start or end more than 1.0 s out.
- cars.mp4, untaught: 3 of 3, all cars, and 0.7 s.
- Wild visitors, untaught: 20 of 21 are found, with 2 boxes on nothing labelled. 3 of 3 empty pictures are
  empty, and 8 of 8 named species are right.
- The coop on 2 and 3 October, untaught: whether anyone is there is right in 95% of 92.
- The roost's earlier pictures, with 15 lessons: the count of hens is exact in 88% of 125, and within one in
  all. The count of eggs is exact in 86%.

These were kept back for one run, and looked at afterwards:
- The coop on 4 October, untaught: whether anyone is there is right in 89% of 47 (87% when unseen).
- The roost's later pictures, with 15 lessons: hens are exact in 79% of 90 (73% when unseen), and within one
  in 97%. Eggs are exact in 88%.
- The coop on 4 October, with 10 lessons a hen and 10 empty from the days before: 91% of 144 names are right
  (84% when unseen), or 96% where a hen is labelled. Of 195 hens, 96% are found and 67% named. 75% of 40 empty
  frames are empty; the two frames that fail are labelled empty, but show a hen.

These had no part in choosing thresholds:
- Strangers, shown to that diary: 2% of 250 are given a name, or 25% if they were on the coop's own camera.
- Wild mammals, shown to that diary: 0 of 80 are called a hen.
- Two flies, taught once with 10 lessons: both are counted in 37 of 40. Among 80 flies, 50 of 53 names are
  right, with 2 swaps.

On two x86 cores, a look takes 1.4 s with the scanning, or 0.3 of the time that the embedded model takes to
describe a whole frame. On one morning of 58 frames, seeing took 80 s and saved 175 s: there were 18 short
descriptions in place of 46 long ones. Teaching 15 pictures, and scoring them, takes 24 s.
"""

import csv
import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

import av

from engine.diary import Diary
from engine.diary.recipe import recipe_in_files
from engine.footage.executors.local import LocalExecutor
from engine.keyframes.choosing import choose_frames
from engine.models.local import perceiving
from engine.owner.new_diary import create_diary
from engine.owner.talking import add_subject
from engine.owner.teaching.lessons import teach_file
from engine.owner.teaching.looking import look_at
from engine.pipeline.replay import take_in
from engine.vision.describe import vision_request
from engine.vision.planning import plan_descriptions
from engine.vision.seeing import naming
from engine.vision.seeing.geometry import overlaps
from engine.vision.seeing.progress import progress_of
from engine.vision.seeing.see import Seer
from events.frames import Frames
from events.kinds import ANIMAL, BIRD, lineage, may_be_the_same
from events.payloads.detections import Detection
from events.roster import roster
from events.story import Story
from events.times import Interval
from events.visits import visits_between

SHARED = Path(__file__).parents[2] / "shared"
ANIMALS = SHARED / "animals"
EDGES = ("left", "top", "right", "bottom")
LAST_DAY = "20161004"
FIRST_HELD_OUT = "40"  # of the roost's pictures
DRAWS = 5  # of the lessons, at random

Rows = list[dict[str, str]]


def labels_of(folder: str) -> dict[Path, Rows]:
    labels: dict[Path, Rows] = {}
    for row in csv.DictReader((ANIMALS / folder / "labels.csv").read_text().splitlines()):
        labels.setdefault(ANIMALS / folder / row["file"], []).extend([row] if row["kind"] else [])
    return dict(sorted(labels.items()))


@contextmanager
def new_diary(preset: str = "window", names: Sequence[str] = (), detector: str = "local") -> Iterator[Diary]:
    with tempfile.TemporaryDirectory() as folder:
        create_diary(
            Path(folder), preset, {"place": {"timezone": "UTC"}, "models": {"detector": detector}}, {}
        )
        with Diary.open(Path(folder)) as diary:
            for name in names:
                add_subject(diary, name, "one of ours", None)
            yield diary


def teach(diary: Diary, lessons: dict[Path, Rows]) -> None:
    with (sheet := diary.folder / "lessons.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["file", "kind", "subject", *EDGES])
        writer.writeheader()
        writer.writerows({**row, "file": path} for path, rows in lessons.items() for row in rows or [{}])
    teach_file(diary, sheet)


def look(diary: Diary, pictures: Sequence[Path]) -> dict[Path, list[Detection]]:
    return {path: found or [] for path, found in zip(pictures, look_at(diary, pictures), strict=True)}


def replay_unwritten(diary: Diary, files: Sequence[Path]) -> list[Interval]:
    _, intervals = take_in(diary, files, diary.settings.footage.for_run(), LocalExecutor(1))
    seer = Seer.of(diary)
    for interval in intervals:
        if seer:
            seer.see_interval(interval, diary.settings.keyframes)
        choose_frames(diary.log, interval, diary.settings.keyframes)
    return intervals


def share(marks: Sequence[bool]) -> str:
    return f"{sum(marks)} of {len(marks)} ({sum(marks) / max(1, len(marks)):.0%})"


def box_of(row: dict[str, str]) -> list[float]:
    return [float(row[edge]) for edge in EDGES]


def clips() -> None:
    truth = json.loads((SHARED / "footage" / "labels.json").read_text())
    for name in ("room.mp4", "cars.mp4"):
        with new_diary() as diary:
            clip = Path(shutil.copy(SHARED / "footage" / name, diary.folder / "20250614_120000.mp4"))
            noon = replay_unwritten(diary, [clip])[0].start.replace(hour=12, minute=0)
            visits = visits_between(diary.log)
        spans = [[(edge - noon).total_seconds() for edge in (each.start, each.end)] for each in visits]
        errors = [
            abs(a - b) for pair in zip(spans, truth[name], strict=False) for a, b in zip(*pair, strict=True)
        ]
        kinds = ", ".join(f"{each.count} {each.kind}" for each in visits)
        print(
            f"{name}: {len(visits)} visits of {len(truth[name])} ({kinds}). Worst edge: {max(errors):.1f} s"
        )


def visitors() -> None:
    labels = labels_of("visitors")
    with new_diary() as diary:
        seen = look(diary, list(labels))
    found, named, extra = [], [], 0
    for path, rows in labels.items():
        if boxes := [box_of(row) for row in rows if row["left"]]:
            animals = [each for each in seen[path] if lineage(each.kind)[-1] == ANIMAL]
            hits = [overlaps(each.box, boxes).max() > 0.3 for each in animals]
            found.append(any(hits))
            extra += len(seen[path]) - sum(hits)
        species = [each.kind for each in seen[path] if each.kind not in (ANIMAL, BIRD)]
        named += [any(may_be_the_same(kind, row["kind"]) for row in rows) for kind in species]
    print(
        f"visitors: found in the right place {share(found)}, with {extra} further boxes on nothing labelled"
    )
    print(f"  empty ones empty {share([not seen[path] for path, rows in labels.items() if not rows])}")
    print(f"  species right {share(named)}")


def coop() -> None:
    labels = labels_of("coop")
    with new_diary("coop", ["Pearl", "Rusty"]) as diary:
        seen = look(diary, list(labels))
    for title, is_last in (("2 and 3 October", False), ("4 October", True)):
        marks = [
            bool(seen[path]) == bool(rows)
            for path, rows in labels.items()
            if (path.name > LAST_DAY) == is_last
        ]
        print(f"coop, untaught, {title}: anyone there {share(marks)}")
    print(f"  called {dict(Counter(each.kind for found in seen.values() for each in found))}")


def roost() -> None:
    labels = labels_of("roost")
    pool = [path for path in labels if path.name < FIRST_HELD_OUT]
    marks: dict[str, list[bool]] = {}
    for draw in range(DRAWS):
        taught = random.Random(draw).sample(pool, 15)
        with new_diary() as diary:
            teach(diary, {path: labels[path] for path in taught})
            seen = look(diary, [path for path in labels if path not in taught])
        for path, found in seen.items():
            for kind in ("hen", "egg"):
                # Whatever it is called, an animal that was found counts as a hen.
                count = sum((each.kind == "egg") == (kind == "egg") for each in found)
                error = abs(count - sum(row["kind"] == kind for row in labels[path]))
                part = f"{kind}s, {'tuned on' if path in pool else 'held out'}"
                marks.setdefault(f"{part}: count exact", []).append(error == 0)
                marks.setdefault(f"{part}: within one", []).append(error <= 1)
    for title, each in sorted(marks.items()):
        print(f"roost, 15 lessons, {title} {share(each)}")


def names() -> None:
    labels = labels_of("coop")
    who = {path: rows[0]["subject"] if rows else "" for path, rows in labels.items()}
    later = [path for path in labels if path.name > LAST_DAY]
    strangers, wild = sorted((ANIMALS / "strangers").glob("*.jpg")), labels_of("visitors")
    mammals = [
        path for path, rows in wild.items() if rows and all(BIRD not in lineage(r["kind"]) for r in rows)
    ]
    marks: dict[str, list[bool]] = {}
    for draw in range(DRAWS):
        pools = [
            [path for path in labels if who[path] == name and path not in later]
            for name in ("Pearl", "Rusty", "")
        ]
        with new_diary("coop", ["Pearl", "Rusty"]) as diary:
            teach(
                diary, {path: labels[path] for pool in pools for path in random.Random(draw).sample(pool, 10)}
            )
            called = {subject.id: subject.name for subject in roster(Story(diary.log))}
            seen, others = look(diary, later), look(diary, [*strangers, *mammals])
            with patch.object(naming, "FAMILIAR_IF_WARY", naming.FAMILIAR):
                unwary = look(diary, strangers)
        given = {
            path: [called[each.subject] for each in found if each.subject] for path, found in seen.items()
        }
        for title, each in {
            "names given right": [name == who[path] for path in later for name in given[path]],
            "  where a hen is labelled": [
                name == who[path] for path in later if who[path] for name in given[path]
            ],
            "hens named": [who[path] in given[path] for path in later if who[path]],
            "hens found, and only one": [len(seen[path]) == 1 for path in later if who[path]],
            "empty frames empty": [not seen[path] for path in later if not who[path]],
            "strangers named": [any(each.subject for each in others[path]) for path in strangers],
            "  if they were on this camera": [
                any(each.subject for each in found) for found in unwary.values()
            ],
            "wild mammals called hens": [
                any(each.kind == "hen" for each in others[path]) for path in mammals
            ],
        }.items():
            marks.setdefault(title, []).extend(each)
        print("  not empty:", *(path.stem for path in later if seen[path] and not who[path]), file=sys.stderr)
    for title, each in marks.items():
        print(f"coop, taught, 4 October: {title} {share(each)}")


def flies() -> None:
    """Ten lessons from the first twenty seconds, and then a look each second."""
    tracks: dict[int, Rows] = {}
    with new_diary(names=["0", "1"]) as diary, av.open(ANIMALS / "flies" / "clip.mp4") as clip:
        side = clip.streams.video[0].width
        for row in csv.DictReader((ANIMALS / "flies" / "tracks.csv").read_text().splitlines()):
            box = [str(min(1, max(0, float(row[edge]) / side))) for edge in ("x0", "y0", "x1", "y1")]
            label = {"kind": "fly", "subject": row["track"], **dict(zip(EDGES, box, strict=True))}
            tracks.setdefault(int(row["frame"]), []).append(label)
        labels = {}
        for number, frame in enumerate(clip.decode(video=0)):
            if number % (50 if number < 500 else 25) == 0:
                frame.to_image().save(path := diary.folder / f"{number:04}.jpg", quality=92)
                labels[path] = tracks[number]
        teach(diary, dict(list(labels.items())[:10]))
        called = {subject.id: subject.name for subject in roster(Story(diary.log))}
        seen = look(diary, list(labels)[10:])
    given: dict[str, list[str | None]] = {"0": [], "1": []}
    for path, found in seen.items():
        for each in (each for each in found if each.subject):
            nearest = overlaps(each.box, [box_of(row) for row in labels[path]]).argmax()
            given[labels[path][nearest]["subject"]].append(called[each.subject or 0])
    swaps = sum(before != after for track in given.values() for before, after in pairwise(track))
    print(f"flies: both counted {share([len(found) == 2 for found in seen.values()])}")
    right = [name == track for track, each in given.items() for name in each]
    print(f"  of {2 * len(seen)} flies, names given right {share(right)}. Swaps: {swaps}")


def describing(diary: Diary, intervals: Sequence[Interval]) -> tuple[int, float]:
    """How many descriptions these need, and the seconds that one takes. The first loads the model."""
    model, recipe, times = diary.model(diary.settings.models.vision), recipe_in_files(diary), []
    for frame in Frames(diary.log).rows()[::15]:
        began = time.perf_counter()
        model.complete(vision_request(diary, recipe, frame))
        times.append(time.perf_counter() - began)
    return sum(len(plan_descriptions(diary.log, each).originals) for each in intervals), median(times[1:])


def timing() -> None:
    morning = sorted((ANIMALS / "coop").glob(f"{LAST_DAY}[01][0189]*.jpg"))
    with new_diary("coop", ["Pearl", "Rusty"]) as diary:
        look(diary, morning[:1])  # loads the models
        began = time.perf_counter()
        intervals = replay_unwritten(diary, morning)
        seeing, frames = time.perf_counter() - began, Frames(diary.log).rows()
        with_sight, narrow = describing(diary, intervals)
    with new_diary("coop", detector="off") as diary:
        without, whole = describing(diary, replay_unwritten(diary, morning))
    look_seconds, saved = seeing / len(frames), without * whole - with_sight * narrow
    print(f"A look: {look_seconds:.2f} s, or {look_seconds / whole:.2f} of a whole frame's description")
    print(f"  08:00 to 12:00: {len(frames)} frames, and {with_sight} descriptions in place of {without}")
    print(f"  seeing took {seeing:.0f} s, and saved {saved:.0f} s")
    with new_diary() as diary:
        began = time.perf_counter()
        teach(diary, dict(list(labels_of("roost").items())[:15]))
        progress_of(diary)
        print(f"Teaching 15 pictures, and scoring them: {time.perf_counter() - began:.0f} s")


PARTS = {part.__name__: part for part in (clips, visitors, coop, roost, names, flies)} | {"time": timing}


def main(parts: Sequence[str]) -> None:
    remembering = {name: cache(getattr(perceiving, name)) for name in ("perceive", "cells_of")}
    for name in parts or PARTS:
        # Every draw looks at the same pictures, so the models see each only once, unless they are being timed.
        with nullcontext() if name == "time" else patch.multiple(perceiving, **remembering):
            PARTS[name]()
        sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
