"""How good the lessons have made the detector, for the seeing notebook."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from engine.diary import Diary
from engine.owner.teaching.slides import Slide
from events.detections import lessons
from events.errors import WatchbookError


@dataclass(frozen=True)
class Accuracy:
    figures: dict[str, str]
    curve: pl.DataFrame  # lessons, measure, share and tried
    wanted: list[Slide]


def accuracy(folder: Path, camera: str | None = None) -> Accuracy:
    from engine.vision.seeing.progress import learning_curve, progress_of  # they load the models

    with Diary.open(folder, read_only=True) as diary:
        if diary.settings.models.detector != "local":
            raise WatchbookError(
                'Only the embedded detector learns. Set detector = "local" under [models] in diary.toml.'
            )
        camera = camera or diary.cameras()[0]
        if not lessons(diary.log, camera):
            raise WatchbookError("There are no lessons yet. Label a few pictures above.")
        progress, curve = progress_of(diary, camera), learning_curve(diary, camera)
    points = [
        {"lessons": count, "measure": each.what, "share": each.right / each.of, "tried": each.of}
        for count, measures in curve
        for each in measures
        if each.of
    ]
    figures = {each.what: f"{each.right} of {each.of}" for each in progress.scores if each.of}
    wanted = [Slide(frame, why=why, camera=camera) for frame, why in progress.wanted]
    return Accuracy({"lessons": str(progress.lessons), **figures}, pl.DataFrame(points), wanted)
