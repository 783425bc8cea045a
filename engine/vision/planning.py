"""Decides which of an interval's frames need a description of their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.diary import Diary
from engine.keyframes.likeness import same_picture
from events.cameras import SOLE_CAMERA
from events.frames import Frames
from events.log import Log, Row
from events.times import Interval

REUSE_WINDOW = timedelta(hours=3)


@dataclass(frozen=True)
class DescriptionPlan:
    """Frames in time order, and for those that need no call of their own, the frame that they repeat."""

    frames: list[Row]
    repeats: dict[int, int]

    @property
    def originals(self) -> list[Row]:
        return [frame for frame in self.frames if frame["id"] not in self.repeats]

    def in_parts(self, calls: int) -> Iterator["DescriptionPlan"]:
        """Each needs at most that many calls."""
        part = DescriptionPlan([], self.repeats)
        for frame in self.frames:
            if frame["id"] not in self.repeats and len(part.originals) == calls:
                yield part
                part = DescriptionPlan([], self.repeats)
            part.frames.append(frame)
        yield part


def plan_descriptions(log: Log, interval: Interval) -> DescriptionPlan:
    start, end = interval.start, interval.end
    frames = Frames(log).between(start, end).chosen().undescribed().stored().rows()
    # A corrected description was wrong, so it is not handed on.
    sources = Frames(log).between(start - REUSE_WINDOW, end).described_first_hand().rows()
    repeats = {}
    for frame in frames:
        recent = [
            source
            for source in sources
            if source["camera"] == frame["camera"]
            and timedelta() <= time_of(frame) - time_of(source) <= REUSE_WINDOW
        ]
        for source in sorted(recent, key=lambda source: (source["time"], source["id"]), reverse=True):
            if frame["signature"] and same_picture(frame["signature"], source["signature"]):
                repeats[frame["id"]] = source["id"]
                break
        else:
            sources.append(frame)
    return DescriptionPlan(frames, repeats)


def camera_of(log: Log, frame: int) -> str:
    row = Frames.ever(log).row(frame, "camera")
    return row["camera"] if row else SOLE_CAMERA


def stated_view(diary: Diary, camera: str) -> str:
    """Only what the owner wrote as its `view`: a model told of a "fox cam" would see a fox."""
    table = diary.settings.all_cameras.get(camera)
    return table.view if table else ""


def time_of(frame: Row) -> datetime:
    return datetime.fromisoformat(frame["time"])
