"""The roll calls that an entry tells of."""

from engine.diary.calls.fitting import clip
from engine.diary.recipe import Recipe
from events.log import Log
from events.roll_calls import RollCall, roll_calls_between
from events.times import Interval

_LONGEST = 240  # characters


def roll_calls_in(log: Log, interval: Interval) -> list[RollCall]:
    """The last of each name, since one that is short is taken again until all are in."""
    last = {call.name: call for call in roll_calls_between(log, interval.start, interval.end)}
    return sorted(last.values(), key=lambda call: call.time)


def roll_call_line(call: RollCall, recipe: Recipe) -> str:
    return f"Roll call at {recipe.clock(call.time)}: {clip(call.message, _LONGEST)}"
