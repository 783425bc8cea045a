"""The pictures that the seeing notebook offers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from engine.diary import Diary
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.slides import Slide, Tagged, lesson_on, things_of
from engine.vision.seeing.interface import View
from engine.vision.seeing.originals import original_of
from engine.workbench.photos import data_address
from events.detections import detections_in, lessons
from events.errors import DamagedDiary, WatchbookError
from events.frames import Frames
from events.withdrawals import in_withdrawn_hours

LATEST, SPREAD, FOUND, TAUGHT = "the latest frames", "a spread of frames", "frames with a find", "the lessons"
SELECTIONS = (SPREAD, LATEST, FOUND, TAUGHT)
_PAGE = 18
_LOOKED_THROUGH = 2000  # the latest frames, so that opening takes no longer in a large diary
_THUMBNAIL, _LARGE = 240, 1100


def slides(folder: Path, selection: str, page: int, camera: str | None = None) -> list[Slide]:
    with Diary.open(folder, read_only=True) as diary:
        log, camera = diary.log, camera or diary.cameras()[0]
        if selection == TAUGHT:
            offered = [
                Slide(each.frame, "" if each.frame else each.image, camera=camera)
                for each in reversed(lessons(log, camera))
            ]
        else:
            latest = Frames(log).of(camera).stored().rows("id", newest_first=True, limit=_LOOKED_THROUGH)
            frames = [row["id"] for row in latest]
            left_out = in_withdrawn_hours(log, frames)
            if selection == FOUND:
                left_out |= set(frames) - {
                    frame for frame, found in detections_in(log, frames).items() if found
                }
            offered = [Slide(frame, camera=camera) for frame in frames if frame not in left_out]
    pages = -(-len(offered) // _PAGE)
    if not offered:
        raise WatchbookError(
            "There are no such pictures yet. `watchbook replay FOOTAGE` gives the diary frames, "
            "and `watchbook teach` takes pictures from elsewhere."
        )
    if page > pages:
        raise WatchbookError(f"The last page is {pages}.")
    return offered[page - 1 :: pages] if selection == SPREAD else offered[(page - 1) * _PAGE : page * _PAGE]


def shown(diary: Diary, offered: Sequence[Slide], *, large: bool = False) -> list[dict[str, Any]]:
    """Each slide's picture, with its lesson or else with what the detector found. All are of one camera."""
    camera = offered[0].camera
    vocabulary, standing = Vocabulary(diary, camera), lessons(diary.log, camera)
    found = detections_in(diary.log, [slide.frame for slide in offered if slide.frame])
    drawn = []
    for slide in offered:
        lesson, row = lesson_on(standing, slide), Frames(diary.log).row(slide.frame, "id, time, image")
        if row:
            time = datetime.fromisoformat(row["time"]).astimezone(diary.zone)
            caption = f"Frame {slide.frame}, {time:%d %b %Y %H:%M}"
        else:
            caption = lesson.file if lesson else "This picture has left the diary"
        seen = found.get(slide.frame or 0)
        picture, image = "", lesson.image if lesson else row and row["image"]
        with suppress(DamagedDiary):
            if large and row and not lesson:
                picture = data_address(original_of(diary, row["id"]), _LARGE)
            elif image:
                picture = data_address(diary.picture(image), _LARGE if large else _THUMBNAIL)
        drawn.append(
            {
                **asdict(slide),
                "caption": caption,
                "picture": picture,
                "state": "taught" if lesson else "unseen" if seen is None else "seen",
                "things": things_of(vocabulary, lesson.labels if lesson else seen or []),
            }
        )
    return drawn


def detected(diary: Diary, slide: Slide) -> list[Tagged]:
    """What the embedded detector finds with today's lessons. Nothing is recorded."""
    from engine.vision.seeing.detectors import open_detector  # it loads the models

    if diary.settings.models.detector != "local":
        raise WatchbookError('This needs detector = "local" under [models] in diary.toml.')
    jpeg = original_of(diary, slide.frame) if slide.frame else diary.picture(slide.image)
    (found,) = open_detector(diary, slide.camera).detect([View(jpeg, frame=slide.frame)])
    return things_of(Vocabulary(diary, slide.camera), found.detections if found else [])
