"""Scores how familiar a frame is, against its camera's last five from the same time of day."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from engine.diary import Diary
from engine.models.errors import ModelError
from engine.models.settings import OFF
from engine.vision.image_vectors import image_vectors
from engine.vision.planning import camera_of
from events.errors import DamagedDiary
from events.event import NewEvent
from events.frames import Frames
from events.log import Log, Row
from events.payloads.calls import StepFailed
from events.payloads.seeing import FrameScored

COMPARED = 5
_PARTS_BEGIN = (5, 11, 14, 18, 22)  # hours: morning, midday, afternoon, evening, night
_LOOK_BACK = timedelta(days=60)
_MOST_SEARCHED = 2000


def score_frames(diary: Diary, frames: Sequence[Row]) -> None:
    """A failure is recorded, and the frames go on without a score."""
    try:
        for frame in frames:
            score_frame(diary, frame)
    except (ModelError, DamagedDiary) as error:
        failure = StepFailed(step="boredom", job="boredom", reason=diary.redact(str(error)))
        diary.log.append(NewEvent(failure, diary.now()))
        diary.report.warn(f"Frames are described without a boredom score. {failure.reason}")


def score_frame(diary: Diary, frame: Row) -> bool:
    """False if this embedder has scored it already."""
    embedder, log = diary.settings.models.image_embedding, diary.log
    key = f"score:{frame['id']}:{embedder}"
    if embedder == OFF or log.find(key):
        return False
    earlier = _same_time_of_day(log, frame, diary.zone)
    vectors = image_vectors(diary, [row["image"] for row in [frame, *earlier]])
    # The closest counts: one visitor among the five should not make the empty yard look new.
    cosines = [round(float(vectors[frame["image"]] @ vectors[row["image"]]), 3) for row in earlier]
    similarity = max(cosines, default=None)
    scored = FrameScored(
        frame=frame["id"],
        embedder=embedder,
        similarity=similarity,
        band=None if similarity is None else diary.settings.boredom.band(embedder, similarity),
    )
    causes = [row["id"] for row in [frame, *earlier]]
    log.append(NewEvent(scored, datetime.fromisoformat(frame["time"]), key, causes=causes))
    return True


def band_of(log: Log, frames: Sequence[int], before: int = 2**62) -> str | None:
    """The band of the least familiar of these frames, by the scores in force at a log position."""
    row = log.one(
        """SELECT band FROM (
               SELECT max(id), band, similarity FROM scores
               WHERE frame IN (SELECT value FROM json_each(?)) AND id < ? GROUP BY frame
           ) WHERE band IS NOT NULL ORDER BY similarity LIMIT 1""",
        list(frames),
        before,
    )
    return row["band"] if row else None


def _same_time_of_day(log: Log, frame: Row, zone: ZoneInfo) -> list[Row]:
    def part_of_day(row: Row) -> int:
        hour = datetime.fromisoformat(row["time"]).astimezone(zone).hour
        return bisect_right(_PARTS_BEGIN, hour) % len(_PARTS_BEGIN)

    time = datetime.fromisoformat(frame["time"])
    earlier = Frames(log).of(camera_of(log, frame["id"])).between(time - _LOOK_BACK, time).chosen().stored()
    rows = earlier.rows("id, time, image", newest_first=True, limit=_MOST_SEARCHED)
    part = part_of_day(frame)
    return [row for row in rows if part_of_day(row) == part][:COMPARED]
