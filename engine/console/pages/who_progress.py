"""How often seeing is right. It is worked out in a process of its own, which no tap waits for."""

import os
from dataclasses import dataclass
from functools import partial

from engine.console.asking import Asked
from engine.diary import Diary
from events.detections import lessons

TRIALS = "accuracy"  # the lane
_WORDS = {"named at all": "Knows who it is", "names given": "The names that it gives are right"}

Marks = dict[str, tuple[int, int]]  # by what is measured: how many were right, and of how many


@dataclass(frozen=True)
class Standing:
    camera: str
    lessons: int
    trials: list[tuple[int, Marks]]  # oldest first, each with its number of lessons
    is_behind: bool
    failure: str


def standings(asked: Asked) -> list[Standing]:
    """Starts a trial where the lessons have changed, unless one is under way."""
    found = []
    for camera in asked.diary.cameras():
        if not (numbers := [each.id for each in lessons(asked.diary.log, camera)]):
            continue
        jobs, key = asked.jobs.of(TRIALS), f"{hash(tuple(numbers))} {camera}"
        is_tried = asked.diary.settings.models.detector == "local"
        job = jobs.get(key)
        if is_tried and not job and all(each.is_over for each in jobs.values()):
            job = asked.jobs.start(TRIALS, key, partial(_trial, camera))
        own = [each for name, each in jobs.items() if name.partition(" ")[2] == camera]
        own = own[: own.index(job) + 1] if job in own and job else own  # an undo goes back to an earlier one
        trials = [each.result for each in own if is_tried and each.result and each.result[1]]
        is_behind = is_tried and not (job and job.is_over)
        found.append(Standing(camera, len(numbers), trials, is_behind, job.failure if job else ""))
    return found


def _trial(camera: str, diary: Diary) -> tuple[int, Marks]:
    from engine.owner.teaching.forgetting import forget_pictures
    from engine.vision.seeing.progress import progress_of  # it loads the models

    if hasattr(os, "nice"):
        os.nice(max(0, 10 - os.nice(0)))  # taps and the camera come first
    before = {each.image for each in lessons(diary.log, camera)}
    progress = progress_of(diary, camera)
    if before - {each.image for each in lessons(diary.log, camera)}:  # taken back while it was being studied
        forget_pictures(diary)
    scores = [each for each in progress.scores if each.of and not each.what.endswith("counted exactly")]
    return progress.lessons, {_WORDS.get(each.what, each.what): (each.right, each.of) for each in scores}
