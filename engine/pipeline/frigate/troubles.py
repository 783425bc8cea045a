"""Says once what is wrong with Frigate, however often it is tried."""

from engine.diary import Diary
from events.errors import WatchbookError
from events.event import NewEvent
from events.frigate import caught_up_to
from events.payload import text_hash
from events.payloads.calls import StepFailed

NO_SNAPSHOTS = (
    "Frigate keeps no clean snapshots of this camera, so objects are missed while Watchbook is not listening. "
    "In Frigate, set `enabled` and `clean_copy` to true under `snapshots`."
)


def worded(diary: Diary, camera: str, trouble: Exception | str) -> str:
    """An error of a kind that is not ours might quote Frigate, so only its name is given."""
    is_ours = isinstance(trouble, WatchbookError | str)
    words = str(trouble) if is_ours else f"Reading Frigate failed with {type(trouble).__name__}."
    return diary.redact(f"[{diary.settings.table_of(camera)}] {words}")


def record_trouble(diary: Diary, camera: str, trouble: Exception | str, *, daily: bool = False) -> None:
    """It is said again if Frigate has been read since. One that does not stop the reading is said `daily`."""
    log, now, reason = diary.log, diary.now(), worded(diary, camera, trouble)
    key = f"frigate:{text_hash(reason)}:{now.date() if daily else caught_up_to(log, camera)}"
    if not log.find(key):
        log.append(NewEvent(StepFailed(step="frigate", job=f"frigate:{camera}", reason=reason), now, key=key))
        diary.report.warn(reason)
