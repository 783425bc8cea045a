"""How good the lessons have made the detector, judged on lessons that it was not fitted to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.diary import Diary
from engine.vision.seeing.embedded import EmbeddedDetector
from engine.vision.seeing.interface import View
from engine.vision.seeing.learning import FEWEST_LESSONS, Course
from engine.vision.seeing.wanted import wanted_frames
from events.cameras import SOLE_CAMERA
from events.detections import Lesson
from events.payloads.detections import Detection, Label

_FOLDS = 4
_CURVE = (4, 6, 9, 12, 16, 22, 30, 45, 70, 100)


@dataclass(frozen=True)
class Measure:
    what: str
    right: int
    of: int


@dataclass(frozen=True)
class Progress:
    lessons: int
    scores: list[Measure]
    wanted: list[tuple[int, str]]  # frames, each with why a lesson on it would help


def progress_of(diary: Diary, camera: str = SOLE_CAMERA) -> Progress:
    detector = EmbeddedDetector(diary, camera=camera)
    course, lessons = detector.course()
    return Progress(
        len(lessons),
        _scores(diary, detector, course, lessons, len(lessons)),
        wanted_frames(diary.log, camera),
    )


def learning_curve(diary: Diary, camera: str = SOLE_CAMERA) -> list[tuple[int, list[Measure]]]:
    """Every lesson is scored at each point, so that the points can be compared."""
    detector = EmbeddedDetector(diary, camera=camera)
    course, lessons = detector.course()
    most = len(lessons) - -(-len(lessons) // _FOLDS)
    counts = [*(count for count in _CURVE if count < most), most]
    return [
        (count, scores) for count in counts if (scores := _scores(diary, detector, course, lessons, count))
    ]


def _scores(
    diary: Diary, detector: EmbeddedDetector, course: Course, lessons: list[Lesson], most: int
) -> list[Measure]:
    if len(lessons) <= FEWEST_LESSONS:
        return []
    right: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    kinds = list(dict.fromkeys(label.kind for lesson in lessons for label in lesson.labels))
    for held in _folds(lessons):
        rest = [index for index in range(len(lessons)) if index not in held]
        spotter = detector.spotter_from(
            course, sorted(np.random.default_rng(0).permutation(rest)[:most].tolist())
        )
        for index in held:
            view = View(diary.picture(lessons[index].image))
            found = spotter.taught(view, course.studied[index].percept)
            for what, is_right in _marks(lessons[index].labels, found, kinds):
                right[what] += is_right
                asked[what] += 1
    return [
        Measure(what, right[what], count)
        for what, count in sorted(asked.items(), key=lambda pair: ":" not in pair[0])
    ]


def _folds(lessons: Sequence[Lesson]) -> list[list[int]]:
    """Neighbours are often the same sitting, so they are held out together. Each fold has its share of everyone."""
    groups: dict[frozenset[object], list[int]] = {}
    for index, lesson in enumerate(lessons):
        named = frozenset[object](label.subject for label in lesson.labels if label.subject)
        groups.setdefault(named or frozenset([bool(lesson.labels)]), []).append(index)
    folds: list[list[int]] = [[] for _ in range(_FOLDS)]
    for turn, group in enumerate(groups.values()):
        for place, index in enumerate(group):
            folds[(turn + place * _FOLDS // len(group)) % _FOLDS].append(index)
    return [fold for fold in folds if fold]


def _marks(labels: Sequence[Label], found: list[Detection], kinds: list[str]) -> list[tuple[str, bool]]:
    marks = []
    for kind in kinds:
        there, seen = (sum(each.kind == kind for each in things) for things in (labels, found))
        marks += [
            (f"{kind}: there or not", bool(there) == bool(seen)),
            (f"{kind}: counted exactly", there == seen),
        ]
    there_named, given = ({each.subject for each in things} - {None} for things in (labels, found))
    marks += [("named at all", subject in given) for subject in there_named]
    if there_named and all(
        label.subject for label in labels if label.kind in {each.kind for each in found if each.subject}
    ):
        marks += [("names given", subject in there_named) for subject in given]
    return marks
