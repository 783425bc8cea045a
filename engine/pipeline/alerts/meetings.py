"""Records that a wish was met, and judges whether that is news: once a visit, with a cooling-off time."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.config.tables.alerts import Wish
from engine.diary import Diary
from engine.diary.overtaking import stop_if_overtaken
from engine.pipeline.alerts.weighing import Showing, WishHit
from events.event import NewEvent
from events.frames import Frames
from events.log import Row
from events.payload import text_hash
from events.payloads.live import WishMet
from events.times import Interval, stamp

NEWS_FOR = timedelta(days=1)  # what is older is no longer worth an alert
_SLACK = timedelta(seconds=3)  # between the watch's clock and a clip's


def is_cooling_off(diary: Diary, wish: Wish, showing: Showing) -> bool:
    reach = timedelta(minutes=diary.settings.alerts.cool_off_minutes)
    return any(
        row["is_news"]
        for row in _met(diary, wish, showing.camera, showing.time - reach, showing.time + reach)
    )


def is_met_in(diary: Diary, wish: Wish, camera: str, span: Interval) -> bool:
    rows = _met(diary, wish, camera, span.start - NEWS_FOR, span.end + NEWS_FOR)
    return any(
        row["start"] <= stamp(span.end + _SLACK) and row["end"] >= stamp(span.start - _SLACK) for row in rows
    )


def record_met(
    diary: Diary,
    wish: Wish,
    showing: Showing,
    frame: int,
    match: WishHit,
    span: Interval | None = None,
    causes: Sequence[int] = (),
) -> None:
    """`span` is that of the visit or the frames that it stands for. The watch itself knows when a visit is new."""
    with diary.log.transaction():
        stop_if_overtaken(diary)
        is_old = span and (
            is_met_in(diary, wish, showing.camera, span)
            or (match.by != "detector" and _has_stayed(diary, wish, showing, span))
        )
        met = WishMet(
            wish=wish.what,
            camera=showing.camera,
            frame=frame,
            **vars(match),
            **vars(span or Interval(showing.time, showing.time)),
            is_news=not (is_old or is_cooling_off(diary, wish, showing)),
        )
        diary.log.append(
            NewEvent(met, showing.time, f"wish:{frame}:{text_hash(wish.what)}", causes=[frame, *causes])
        )


def _has_stayed(diary: Diary, wish: Wish, showing: Showing, span: Interval) -> bool:
    """No description since it was last met has been without it, nor has the view been passed over as empty."""
    if not (earlier := _met(diary, wish, showing.camera, span.start - NEWS_FOR, span.start)):
        return False
    since = datetime.fromisoformat(max(row["end"] for row in earlier)) + _SLACK
    skipped = "SELECT 1 FROM intervals WHERE outcome = 'quiet' AND start > ? AND start < ?"
    return not (
        Frames(diary.log).of(showing.camera).between(since, span.start).described().earliest("id")
        or (diary.settings.schedule.quiet == "skip" and diary.log.one(skipped, since - _SLACK, span.start))
    )


def _met(diary: Diary, wish: Wish, camera: str, start: datetime, end: datetime) -> list[Row]:
    sql = 'SELECT start, "end", is_news FROM wishes_met_rows WHERE time >= ? AND time < ? AND +camera = ? AND +wish = ?'
    return diary.log.query(sql, start, end, camera, text_hash(wish.what))
