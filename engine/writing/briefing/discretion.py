"""What a writer is not told of people, where they are private. It cannot publish what it does not know."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.diary.recipe import Recipe
from engine.writing.briefing.account import Account
from engine.writing.briefing.plain import SOME_TIME_AFTER, TimeWording
from events.journal import Frame
from events.people import is_a_person, people_told_of

_NEAR = timedelta(minutes=1)  # or the dog's time would give away its walker's


def private_moments(
    recipe: Recipe, frames: Sequence[Frame], account: Account | None
) -> list[tuple[datetime, datetime]]:
    """When people were in view, from and until."""
    if recipe.settings.privacy.people != "private":
        return []
    visits = [each.visit for each in account.happenings] if account else []
    return [
        *((visit.start, visit.end) for visit in visits if is_a_person(visit.kind)),
        *((frame.time, frame.time) for frame in frames if people_told_of(frame.description)),
    ]


def discreet_clock(recipe: Recipe, private: Sequence[tuple[datetime, datetime]]) -> TimeWording:
    """Gives only the hour while somebody is about. The nearest one could be later than the entry itself."""

    def clock(moment: datetime) -> str:
        if not any(start - _NEAR <= moment <= end + _NEAR for start, end in private):
            return recipe.clock(moment)
        hour = moment.astimezone(recipe.settings.place.zone).hour
        return SOME_TIME_AFTER + {0: "midnight", 12: "noon"}.get(
            hour, f"{hour % 12} {'am' if hour < 12 else 'pm'}"
        )

    return clock
