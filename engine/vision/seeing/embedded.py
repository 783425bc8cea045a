"""The detector that runs on this computer, and learns from the owner's lessons."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from engine.diary import Diary
from engine.models.percept import Cells
from engine.vision.seeing.eyes import Eyes, Spreader
from engine.vision.seeing.interface import Findings, View
from engine.vision.seeing.learning import Course
from engine.vision.seeing.placing import Studied
from engine.vision.seeing.spotting import Spotter
from engine.vision.seeing.usual_view import usual_frames
from events.cameras import SOLE_CAMERA
from events.detections import Lesson, lessons
from events.errors import DamagedDiary
from events.frames import Frames
from events.kinds import stock_kind
from events.payload import text_hash
from events.roster import roster
from events.story import Story

MOST_LESSONS = 150  # the latest are learnt from; each takes about 2 MB of memory
_MOST_GIVEN = 20  # of the pictures that are not the diary's, to serve as each other's usual view


class EmbeddedDetector:
    name = "local"
    is_paid = False

    def __init__(self, diary: Diary, mapper: Spreader | None = None, camera: str = SOLE_CAMERA) -> None:
        self._diary, self._camera = diary, camera
        kept = diary.cache_folder / "seeing"  # each camera tidies a folder of its own
        self._eyes = Eyes(kept if camera == SOLE_CAMERA else kept / text_hash(camera)[:12], mapper)
        self._fitted: tuple[object, Spotter] | None = None

    def detect(self, views: Sequence[View]) -> Iterator[Findings | None]:
        if not views:
            return
        spotter, usual = self._spotter(), self._usual(views[len(views) // 2].frame)
        strays = [index for index, view in enumerate(views) if view.frame is None]
        spread = strays[:: max(1, -(-len(strays) // _MOST_GIVEN))]
        given = dict(zip(spread, self._eyes.perceive(views[index].jpeg for index in spread), strict=True))
        rest = self._eyes.perceive(view.jpeg for index, view in enumerate(views) if index not in given)
        for index, view in enumerate(views):
            others = [cells for frame, cells in usual.items() if frame != view.frame]
            others += [each.cells for other, each in given.items() if views[other].jpeg != view.jpeg]
            yield Findings(spotter.detections(view, given.get(index) or next(rest), others))
        self._eyes.tidy()

    def course(self) -> tuple[Course, list[Lesson]]:
        """With the lessons that it holds, in its order. One whose picture is lost is left out."""
        standing, jpegs = [], []
        for lesson in lessons(self._diary.log, self._camera)[-MOST_LESSONS:]:
            with suppress(DamagedDiary):
                jpegs.append(self._diary.picture(lesson.image))
                standing.append(lesson)
        unknown = sum(not self._eyes.has_studied(jpeg) for jpeg in jpegs)
        shown = self._diary.report.track(jpegs, "Studying lessons", len(jpegs)) if unknown else jpegs
        percepts = [self._eyes.studied(jpeg) for jpeg in shown]
        studied = [
            Studied(percept, lesson.labels) for percept, lesson in zip(percepts, standing, strict=True)
        ]
        is_loose = any(label.box is None for lesson in standing for label in lesson.labels)
        needs_usual = is_loose and all(lesson.labels for lesson in standing)
        usual = list(self._usual(standing[-1].frame).values()) if needs_usual else []
        return Course(self._eyes, jpegs, studied, usual), standing

    def spotter_from(self, course: Course, chosen: Sequence[int]) -> Spotter:
        subjects = self._subjects()
        return Spotter(
            self._eyes, course.fit(chosen, subjects), self._expected if subjects else None, len(subjects)
        )

    def _spotter(self) -> Spotter:
        """Fitted afresh when a lesson, the roster or a mask changes, even in the middle of a run."""
        taught = [lesson.id for lesson in lessons(self._diary.log, self._camera)]
        basis = taught, self._subjects(), self._diary.masks().of(self._camera)
        if not self._fitted or self._fitted[0] != basis:
            course, standing = self.course()
            self._eyes.hold()
            self._fitted = basis, self.spotter_from(course, range(len(standing)))
        return self._fitted[1]

    def _subjects(self) -> set[int]:
        return {subject.id for subject in roster(Story(self._diary.log)) if not subject.gone}

    @cached_property
    def _expected(self) -> str | None:
        keeper = self._diary.settings.keeper
        return stock_kind(keeper.subjects) if keeper.enabled else None

    def _usual(self, frame: int | None) -> dict[int, Cells]:
        """Around the time of a frame, or else of the camera's latest."""
        frames, usual = Frames(self._diary.log).of(self._camera).well_dated(), {}
        if at := frames.row(frame, "time") or frames.latest("time"):
            for row in usual_frames(self._diary.log, self._camera, datetime.fromisoformat(at["time"])):
                with suppress(DamagedDiary):
                    usual[row["id"]] = self._eyes.cells(self._diary.picture(row["image"]))
        return usual
