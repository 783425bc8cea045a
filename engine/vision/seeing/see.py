"""The step that looks at frames and records what is in them. If it cannot, the diary goes on without."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

import numpy as np
from PIL import Image

from engine.diary import Diary
from engine.diary.overtaking import stop_if_overtaken, until_undisturbed
from engine.diary.recipe import Recipe
from engine.footage.executors import Executor
from engine.keyframes.choosing import by_camera, choose_among
from engine.keyframes.choosing_by_sight import may_show_somebody
from engine.keyframes.likeness import same_picture
from engine.keyframes.settings import KeyframeSettings
from engine.models.errors import ModelError
from engine.vision.describing.amending import amend_descriptions
from engine.vision.planning import REUSE_WINDOW, time_of
from engine.vision.seeing.detectors import open_detector
from engine.vision.seeing.interface import Detector, View
from engine.vision.seeing.originals import originals
from events.errors import DiskFault, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.log import Row
from events.masks import Box, masked
from events.payloads.calls import StepFailed
from events.payloads.detections import Detection, FrameSeen
from events.times import Interval
from events.withdrawals import in_withdrawn_hours

BY_FRIGATE = "frigate"  # as a look's detector. Its objects hang on those looks, so they are not made again.
_AT_ONCE = 24  # full-size pictures in memory
_LARGE = 0.15  # of the picture; a subject is shown no better for filling more
_EDGE = 0.01


@dataclass
class Seer:
    """Carries each camera's detector through a run. After one failure of theirs, it looks no more."""

    diary: Diary
    detector_of: Callable[[str], Detector]  # by camera
    failure: str = ""
    in_hand: dict[int, bytes] = field(default_factory=dict)  # by frame: full-size pictures that have no file

    def __post_init__(self) -> None:
        self.detector_of = cache(self.detector_of)
        self.detector = self.detector_of(self.diary.cameras()[0])  # all have its name and price

    @classmethod
    def of(
        cls, diary: Diary, executor: Executor | None = None, recipe: Recipe | None = None
    ) -> "Seer | None":
        is_off = diary.settings.models.detector == "off"
        return None if is_off else cls(diary, partial(open_detector, diary, executor=executor, recipe=recipe))

    def see_interval(self, interval: Interval, settings: KeyframeSettings) -> None:
        """One that has been told already is left alone: to see the past is the owner's choice."""
        within = Frames(self.diary.log).between(interval.start, interval.end)
        if within.undecided().earliest("id") or within.chosen().undescribed().earliest("id"):
            frames = within.stored().unseen().rows()
            if self.detector.is_paid:
                new, told = within.undecided().rows(), within.chosen().rows()
                worth = by_camera([*told, *(choose_among(new, told, settings.per_block) if new else [])])
                for camera, own in by_camera(
                    new
                ).items():  # a hen may be sitting in a view that has not changed
                    worth[camera] = worth[camera] or own[:1]
                ids = {frame["id"] for own in worth.values() for frame in own}
                frames = [frame for frame in frames if frame["id"] in ids]
            self.see(frames)

    def see(self, frames: Sequence[Row]) -> int:
        """Returns how many were seen."""
        due = [frame for own in by_camera(frames).values() for frame in own if may_show_somebody(frame)]
        if not due or self.failure:
            return 0
        head = self.diary.log.head()
        try:
            for at in self.diary.report.track(range(len(due)), "Seeing", len(due)):
                if at % _AT_ONCE == 0:
                    until_undisturbed(self.diary, partial(self._see_part, due[at : at + _AT_ONCE], head))
        except DiskFault:
            raise
        except Exception as error:  # torch, a cluster and scikit-learn each raise kinds of their own
            is_worded = isinstance(error, WatchbookError)
            self.failure = self.diary.redact(str(error) if is_worded else f"The detector failed: {error!r}")
            if not (self.detector.is_paid and isinstance(error, ModelError)):  # recorded with its calls
                failed = StepFailed(step="detect", job=f"detect:{self.detector.name}", reason=self.failure)
                self.diary.log.append(NewEvent(failed, self.diary.now()))
                self.diary.report.warn(f"Frames are told without the detector. {self.failure}")
        return len(self._seen_since(head, [frame["id"] for frame in due]))

    def _see_part(self, frames: Sequence[Row], head: int) -> None:
        log, ids = self.diary.log, [frame["id"] for frame in frames]
        open_ = (
            set(Frames(log).numbered(ids).ids()) - in_withdrawn_hours(log, ids) - self._seen_since(head, ids)
        )
        firsts: list[Row] = []
        repeats: list[Row] = []
        for frame in (frame for frame in frames if frame["id"] in open_):
            if self.detector.is_paid and any(_repeats(frame, first) for first in firsts):
                repeats.append(frame)
            elif not self._reuse(frame):
                firsts.append(frame)
        for camera, own in by_camera(firsts).items():
            self._look_at(camera, own)
        for camera, own in by_camera([frame for frame in repeats if not self._reuse(frame)]).items():
            self._look_at(camera, own)

    def _look_at(self, camera: str, frames: Sequence[Row]) -> None:
        due = {frame["id"]: frame for frame in frames}
        views = [
            View(
                masked(self.in_hand[id], self.diary.masks().of(camera)) if id in self.in_hand else jpeg,
                tuple(map(tuple, json.loads(due[id]["changes"] or "[]"))),
                id,
            )
            for id, jpeg in originals(self.diary, list(due.values()))
        ]
        for view, findings in zip(views, self.detector_of(camera).detect(views), strict=True):
            if findings and view.frame:
                ignored = self.diary.settings.ignored_by(camera)
                found = [each for each in findings.detections if not is_ignored(each.box, ignored)]
                seen = FrameSeen(
                    frame=view.frame,
                    detector=self.detector.name,
                    detections=found,
                    showing=showing(view.jpeg, found),
                )
                self._append(due[view.frame], seen, findings.calls)

    def _reuse(self, frame: Row) -> bool:
        """A view that has not changed is not paid for twice."""
        if not self.detector.is_paid or not frame["signature"]:
            return False
        log, time = self.diary.log, time_of(frame)
        earlier = (
            Frames(log)
            .of(frame["camera"])
            .between(time - REUSE_WINDOW, time)
            .rows("id, signature", newest_first=True, limit=20)
        )
        first_hand = "SELECT id FROM standing_looks WHERE frame = ? AND detector = ? AND reused_from IS NULL"
        for source in earlier:
            look = log.one(first_hand, source["id"], self.detector.name)
            if look and same_picture(frame["signature"], source["signature"]):
                seen = log.get(look["id"], FrameSeen).payload
                self._append(
                    frame,
                    seen.model_copy(update={"frame": frame["id"], "reused_from": source["id"]}),
                    [look["id"]],
                )
                return True
        return False

    def _append(self, frame: Row, seen: FrameSeen, causes: Sequence[int]) -> None:
        with self.diary.log.transaction():
            stop_if_overtaken(self.diary)
            self.diary.log.append(NewEvent(seen, time_of(frame), causes=[frame["id"], *causes]))
            amend_descriptions(self.diary, [frame["id"]])

    def _seen_since(self, head: int, frames: list[int]) -> set[int]:
        sql = "SELECT frame FROM looks WHERE id > ? AND frame IN (SELECT value FROM json_each(?))"
        return {row["frame"] for row in self.diary.log.query(sql, head, frames)}


def is_ignored(box: Box | None, areas: Sequence[Box]) -> bool:
    """Its middle is in an area where change is not activity."""
    if box is None or box == (0, 0, 1, 1):
        return False
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in areas)


def _repeats(frame: Row, earlier: Row) -> bool:
    is_recent = frame["camera"] == earlier["camera"] and time_of(frame) - time_of(earlier) <= REUSE_WINDOW
    return bool(is_recent and frame["signature"] and same_picture(frame["signature"], earlier["signature"]))


def see_the_past(
    seer: Seer, start: datetime, end: datetime, *, again: bool, camera: str | None = None
) -> tuple[int, int]:
    """Returns how many frames were seen, of how many. A paid detector looks only at those that were told."""
    frames = Frames(seer.diary.log).since(start).up_to(end).stored()
    frames = frames.of(camera) if camera else frames
    frames = frames.chosen() if seer.detector.is_paid else frames
    due = [frame for frame in (frames if again else frames.unseen()).rows() if may_show_somebody(frame)]
    log, ids = seer.diary.log, [frame["id"] for frame in due]
    frigates = "SELECT frame FROM looks_rows WHERE frame IN (SELECT value FROM json_each(?)) AND detector = ?"
    barred = in_withdrawn_hours(log, ids) | {frame for (frame,) in log.tuples(frigates, ids, BY_FRIGATE)}
    due = [frame for frame in due if frame["id"] not in barred]
    return seer.see(due), len(due)


def showing(jpeg: bytes, found: Sequence[Detection]) -> float:
    """From 0 to 1: how large, whole, well exposed and sure the best of them is."""
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("L", (256, 256))
    grey, merits = np.asarray(picture.convert("L")), [0.0]
    for each in found:
        left, top, right, bottom = each.box or (0, 0, 1, 1)
        rows, columns = (
            slice(int(a * n), int(b * n) + 1)
            for a, b, n in ((top, bottom, len(grey)), (left, right, grey.shape[1]))
        )
        levels = grey[rows, columns]
        exposed = ((levels > 20) & (levels < 232)).sum() / max(1, levels.size)
        cut_sides = sum(edge < _EDGE for edge in (left, top, 1 - right, 1 - bottom))
        size = min(1, (right - left) * (bottom - top) / _LARGE) ** 0.5
        merits.append(size * 0.6**cut_sides * (0.1 + 0.9 * exposed**2) * each.score**0.5)
    return round(float(max(merits)), 3)
