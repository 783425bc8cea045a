"""The model calls that the watch and the roll calls make in a day, beside those of the cycles."""

from dataclasses import dataclass
from datetime import timedelta

from engine.config.settings import Settings
from engine.context.schedule import is_within
from engine.diary import Diary
from engine.diary.calls.workload import Chore, Work, work_of_a_look
from engine.pipeline.alerts.weighing import has_second_opinion
from engine.pipeline.alerts.wishes import sought
from engine.pipeline.frigate import frigate_cameras

WATCHING = "watch"  # the purpose that its calls are recorded with
CALLS_AN_HOUR = 120  # at most, for one camera
_MOVING = 0.5  # of the time, as hens are up for half the day
_CALLS_TO_COUNT = 3
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class WatchDay:
    likely: list[Chore]
    busiest: list[Chore]


def a_days_watch(diary: Diary, settings: Settings, cycles_a_day: float) -> WatchDay:
    """A guess, until the watch has run for a day."""
    models, hours = settings.models, _hours_watched(diary, settings)
    counting = _CALLS_TO_COUNT * len(settings.roll_calls) * (models.detector == "vision")
    may_ask = models.detector != "local" or has_second_opinion(settings)
    most = counting + CALLS_AN_HOUR * hours * may_ask
    if not most:
        return WatchDay([], [])
    # The embedded detector settles a wish for a kind by itself, unless it is in doubt.
    does_ask = models.detector != "local" or not all(
        sought(each.what).kinds for each in settings.alerts.watch_for
    )
    look = work_of_a_look(settings)
    guess = Chore(WATCHING, models.vision, look * (counting + (most - counting) * _MOVING * does_ask))
    recorded = _recorded(diary, models.vision, cycles_a_day)
    likely = Chore(WATCHING, models.vision, recorded, is_guess=False) if recorded else guess
    each = recorded * (1 / recorded.calls) if recorded else look
    return WatchDay([likely], [Chore(WATCHING, models.vision, each * max(most, likely.work.calls))])


def _hours_watched(diary: Diary, settings: Settings) -> int:
    """In the coming day, added up over the cameras. Frigate does its own looking."""
    hours = [diary.now() + timedelta(hours=count) for count in range(24)]
    return sum(
        any(is_within(hour, wish.hours, settings.place) for wish in settings.alerts.wishes_on(name))
        for name, camera in settings.all_cameras.items()
        if camera.source and name not in frigate_cameras(diary)
        for hour in hours
    )


def _recorded(diary: Diary, model: str, cycles_a_day: float) -> Work | None:
    """The days are counted in cycles, so that time in which the engine was stopped does not look cheap."""
    ((first, *sums),) = diary.log.tuples(
        """SELECT min(time), count(*), total(input_tokens), total(output_tokens) FROM model_calls
           WHERE time >= ? AND model = ? AND purpose = ? AND input_tokens > 0""",
        *(diary.now() - _RECENT, model, WATCHING),
    )
    ((cycles,),) = diary.log.tuples("SELECT count(*) FROM well_dated_cycles WHERE time >= ?", first)
    return Work(*sums) * (cycles_a_day / cycles) if cycles >= max(1, cycles_a_day) else None
