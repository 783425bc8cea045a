"""When cycles are due. It goes by the log and the clock alone, so a restart changes nothing."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from random import Random

from engine.config.settings import Settings
from engine.config.tables.context import PlaceSettings
from engine.config.tables.schedule import NEEDS_POSITION, SunTime, TimeOfDay, Window
from engine.config.tables.schedule import uses_the_sun as uses_the_sun
from engine.context.sky import is_daylight, sun_event
from engine.diary import Diary
from engine.diary.clock.judging import Doubt, judge_clock
from events.errors import WatchbookError
from events.log import Log, Row

_USUAL_MINUTES = 120
_LONGEST_NIGHT = 200  # days, at a pole
_DAY = timedelta(days=1)
_AT_THE_EQUINOX = {"dawn": 5.5, "sunrise": 6, "sunset": 18, "dusk": 18.5}  # hours
_SEASONS_SWING = 4  # hours


def next_due(diary: Diary) -> datetime | None:
    """However many slots were missed, one cycle makes up for them. A new diary's first is due at once."""
    now, settings = diary.now(), diary.settings
    if isinstance(doubt := judge_clock(diary.log), Doubt):
        return next_slot(doubt.earliest, settings) if doubt.last_cycle else None
    last = last_cycle(diary.log, now)
    due = next_slot(datetime.fromisoformat(last["time"]), settings) if last else now
    return due if due is None or due > now or is_watching_time(now, settings) else next_slot(now, settings)


def last_cycle(log: Log, now: datetime) -> Row | None:
    """One that is dated later was run by a wrong clock, and must not stall the schedule."""
    return log.one(
        "SELECT * FROM well_dated_cycles WHERE time <= ? ORDER BY time DESC LIMIT 1",
        now + timedelta(microseconds=1),
    )


def slots_after(moment: datetime, settings: Settings) -> Iterator[datetime]:
    """In UTC, earliest first."""
    day, barren = moment.astimezone(settings.place.zone).date(), 0
    while barren < _LONGEST_NIGHT:
        barren += 1
        for slot in slots_on(day, settings):
            if slot > moment:
                barren = 0
                yield slot
        day += _DAY


def next_slot(moment: datetime, settings: Settings) -> datetime | None:
    """None if the schedule names only hours that are always dark."""
    return next(slots_after(moment, settings), None)


def is_watching_time(moment: datetime, settings: Settings) -> bool:
    return not settings.schedule.daylight_only or is_daylight(moment, settings.place)


def slots_on(day: date, settings: Settings) -> list[datetime]:
    schedule, place = settings.schedule, settings.place
    midnight, tomorrow = (nearest_moment_on(each, time(), place) for each in (day, day + _DAY))
    slots = set()
    # A window may cross midnight, and a time by the sun may fall on either side of it.
    for near in (day - _DAY, day, day + _DAY)[: 2 + uses_the_sun([*schedule.times, *schedule.windows])]:
        slots |= {nearest_moment_on(near, each, place) for each in schedule.times}
        for window in schedule.windows:
            start, end = _window_on(near, window, place)
            share = Random(f"{settings.writing.seed}:{near}:{window[0]}").random()
            slots.add((start + (end - start) * share).replace(microsecond=0))
    if minutes := schedule.every_minutes or (not slots and _USUAL_MINUTES):
        step = timedelta(minutes=minutes)
        # Counted in real time from midnight, and never within half a step of the next midnight.
        slots |= {midnight + step * count for count in range(max(1, round((tomorrow - midnight) / step)))}
    return sorted(slot for slot in slots if midnight <= slot < tomorrow and is_watching_time(slot, settings))


def moment_on(day: date, time_of_day: TimeOfDay, place: PlaceSettings) -> datetime | None:
    """In UTC. None if the sun does no such thing that day."""
    moment, happens = _moment(day, time_of_day, place)
    return moment if happens else None


def nearest_moment_on(day: date, time_of_day: TimeOfDay, place: PlaceSettings) -> datetime:
    """Under the midnight sun, sunset is when the sun is lowest. In a polar night, it is when it is highest."""
    return _moment(day, time_of_day, place)[0]


def is_within(moment: datetime, windows: Sequence[Window], place: PlaceSettings) -> bool:
    """No windows is no limit, and nor is one that ends as it begins."""
    if not windows or any(opens == closes for opens, closes in windows):
        return True
    day = moment.astimezone(place.zone).date()
    spans = (_window_on(day + _DAY * days, window, place) for window in windows for days in (0, -1, 1, -2))
    return any(start <= moment < end for start, end in spans)


def _moment(day: date, when: TimeOfDay, place: PlaceSettings) -> tuple[datetime, bool]:
    if isinstance(when, time):
        # A time that the clocks skip falls an hour later, and one that they repeat counts once.
        return datetime.combine(day, when, place.zone).astimezone(UTC), True
    if place.position is None:
        raise WatchbookError(f"{str(when)!r}: {NEEDS_POSITION}")
    moment, happens = sun_event(when.event, day, place.position, place.zone)
    return moment + timedelta(minutes=when.minutes), happens


def _window_on(day: date, window: Window, place: PlaceSettings) -> tuple[datetime, datetime]:
    """When the sun sets at 22:10, "sunset-22:00" is empty. It does not last until the next evening."""
    opens, closes = window
    swing = _SEASONS_SWING * (isinstance(opens, SunTime) != isinstance(closes, SunTime))
    is_overnight = _usual_hour(closes) < _usual_hour(opens) - swing
    start = nearest_moment_on(day, opens, place)
    return start, max(start, nearest_moment_on(day + _DAY * is_overnight, closes, place))


def _usual_hour(when: TimeOfDay) -> float:
    if isinstance(when, time):
        return when.hour + when.minute / 60
    return _AT_THE_EQUINOX[when.event] + when.minutes / 60
