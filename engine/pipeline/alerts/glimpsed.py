"""What the owner was alerted to goes into the diary, even if the look through the recording passed it by."""

from datetime import datetime, timedelta

from engine.diary import Diary
from engine.pipeline.alerts.wishes import sought
from events.event import NewEvent
from events.frames import Frames
from events.log import Log, Row
from events.payloads.detections import FrameSeen
from events.payloads.footage import SPARE, FrameCaptured
from events.visits import visits_between
from events.withdrawals import in_withdrawn_hours

_SLACK = timedelta(seconds=10)  # between the watch's clock and a clip's
_MET = """SELECT m.time, m.wish, m.camera, m.frame, l.id AS look
    FROM wishes_met m JOIN standing_looks l ON l.frame = m.frame
    WHERE m.time >= ? AND l.detector IS NOT NULL ORDER BY m.time"""


def keep_glimpsed(diary: Diary, since: datetime) -> None:
    """Call it once the recording is seen. A clip times a visit better, so until then the watch's picture is spare."""
    log = diary.log
    with log.transaction():
        for met in log.query(_MET, since - _SLACK):
            time, look = datetime.fromisoformat(met["time"]), log.get(met["look"], FrameSeen).payload
            if _is_only_spare(log, met["frame"]) and _has_no_visit(log, met, look, time):
                again = log.get(met["frame"], FrameCaptured).payload.model_copy(update={"role": "peak"})
                frame = log.append(NewEvent(again, time)).position
                look = look.model_copy(update={"frame": frame, "reused_from": met["frame"]})
                log.append(NewEvent(look, time, causes=[frame, met["look"]]))


def _is_only_spare(log: Log, frame: int) -> bool:
    row = Frames(log).well_dated().stored().row(frame, "image")
    if not row or in_withdrawn_hours(log, [frame]):
        return False
    return all(each["role"] == SPARE for each in Frames.ever(log).showing([row["image"]]).rows("role"))


def _has_no_visit(log: Log, met: Row, look: FrameSeen, time: datetime) -> bool:
    answer = sought(met["wish"]).in_detection
    kinds = {each.kind for each in look.detections if answer(each.kind) != "no"}
    return bool(kinds) and not any(
        visit.camera == met["camera"] and (visit.kind in kinds or answer(visit.kind) == "yes")
        for visit in visits_between(log, time - _SLACK, time + _SLACK)
    )
