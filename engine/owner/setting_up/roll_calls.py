"""When, and on which camera, the roster is counted."""

from datetime import time

from engine.config.tables.schedule import SunTime, time_of_day
from engine.owner.configuring import CHANGED_ELSEWHERE, SettingsEdit
from events.errors import WatchbookError

ROLL_CALLS = "roll_calls"


def at_in_words(at: time | SunTime) -> str:
    if isinstance(at, time):
        return f"at {at:%H:%M}"
    way = "after" if at.minutes > 0 else "before"
    return (
        f"{abs(at.minutes)} minute{'s' * (abs(at.minutes) > 1)} {way} {at.event}"
        if at.minutes
        else f"at {at.event}"
    )


def add_roll_call(edit: SettingsEdit, typed: str, camera: str) -> None:
    settings = edit.settings
    if camera not in settings.all_cameras:
        raise WatchbookError(CHANGED_ELSEWHERE)
    if settings.models.detector == "off":
        raise WatchbookError(
            "Counting needs something that finds who is in each picture. Choose it under Models."
        )
    try:
        at = time_of_day(typed[:100])
    except ValueError:
        raise WatchbookError("Type a time such as 21:00, dusk, or 20 minutes after sunset.") from None
    if isinstance(at, SunTime) and settings.place.position is None:
        raise WatchbookError("A time by the sun needs your coordinates. Give them under The place.")
    if any(
        (each.at, each.camera or camera, each.kind) == (at, camera, "")
        for each in settings.roll_calls.values()
    ):
        raise WatchbookError("They are counted then already.")
    is_early = at.hour < 13 if isinstance(at, time) else at.event in ("dawn", "sunrise")
    stem, taken = "morning" if is_early else "bedtime", set(map(str.lower, settings.roll_calls))
    name = next(
        each for each in (stem, *(f"{stem} {n}" for n in range(2, len(taken) + 2))) if each not in taken
    )
    edit.set((ROLL_CALLS, name, "at"), f"{at:%H:%M}" if isinstance(at, time) else str(at))
    edit.set((ROLL_CALLS, name, "camera"), camera)
