import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import time
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from engine.base.section import AnyCase, Section
from engine.config.tables.keeper import Weekday

WHEN_KEYS = ("every_minutes", "times", "windows")
NEEDS_POSITION = "a time that follows the sun needs latitude and longitude under [place]."
SUN_WORD = re.compile(r"dawn|dusk|sun[ -]?(?:rise|set|up|down)", re.IGNORECASE)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h](\d\d))?(?::00)? ?(?:([ap])\.?m\.?)?")
_NAMED = {"noon": time(12), "midday": time(12), "midnight": time(0)}
_SPAN = re.compile(
    r"(?:(\d{1,2}(?:\.\d+)?) ?(?:hours?|hrs?|h|:(?=\d\d)))? ?(?:(\d{1,4}) ?(?:minutes?|mins?|m)?)?"
)
_SIGNED = re.compile(rf"(?P<event>{SUN_WORD.pattern})(?: ?(?P<way>[-+–—−]|plus|minus) ?(?P<span>.+))?")
_WORDED = re.compile(rf"(?P<span>.+) (?P<way>before|after) (?P<event>{SUN_WORD.pattern})")
_FURTHEST = 6 * 60  # minutes from the sun's own time
_LONGEST_TEXT = 100


@dataclass(frozen=True)
class SunTime:
    event: str  # dawn, sunrise, sunset or dusk
    minutes: int = 0  # after it

    def __str__(self) -> str:
        return f"{self.event}{self.minutes:+}" if self.minutes else self.event


def time_of_day(typed: object) -> time | SunTime:
    if isinstance(typed, SunTime) or (isinstance(typed, time) and typed.tzinfo is None):
        return typed
    text = " ".join(typed.lower().split()) if isinstance(typed, str) else ""
    if SUN_WORD.search(text):
        return _sun_time(text)
    if text in _NAMED:
        return _NAMED[text]
    if (found := _CLOCK.fullmatch(text)) and (found[2] or found[3]):
        hour, minute = int(found[1]), int(found[2] or 0)
        if minute < 60 and (1 <= hour <= 12 if found[3] else hour < 24):
            return time(hour % 12 + 12 * (found[3] == "p") if found[3] else hour, minute)
    raise ValueError('write a time of day in quotes, such as "9:00", "16:20", "4:20 pm" or "sunset+20"')


def _sun_time(text: str) -> SunTime:
    text = re.sub(r"\b(?:an|one) hour", "1h", text.replace("half an hour", "30"))
    found = _SIGNED.fullmatch(text) or _WORDED.fullmatch(text)
    span = found and _SPAN.fullmatch(found["span"] or "")
    if not found or not span:
        raise ValueError('write a time by the sun as "dawn", "sunset+20" (in minutes) or "sunrise-1h"')
    minutes = round(float(span[1] or 0) * 60) + int(span[2] or 0)
    if minutes > _FURTHEST:
        raise ValueError(f"a time can be at most {_FURTHEST // 60} hours from dawn, sunrise, sunset or dusk")
    event = re.sub("[ -]", "", found["event"]).replace("up", "rise").replace("down", "set")
    return SunTime(event, minutes if found["way"] in ("+", "plus", "after") else -minutes)


def _window(typed: object) -> object:
    if isinstance(typed, list | tuple) and len(typed) == 2:
        return typed
    text = typed.lower().strip() if isinstance(typed, str) and len(typed) <= _LONGEST_TEXT else ""
    text = re.sub(r"^(?:from|between) ", "", text)
    # A dash may also be a minus, so each is tried.
    joints = list(re.finditer(r"\b(?:to|till?|until|and)\b", text)) or list(re.finditer("[-–—]", text))
    halves = [(text[: joint.start()], text[joint.end() :]) for joint in joints]
    if len(halves) == 1:
        return _ends(*halves[0])
    for opens, closes in halves:
        with suppress(ValueError):
            return _ends(opens, closes)
    raise ValueError('write a window as "9:00-11:00" or "sunset+20 to dawn"')


def _ends(opens: str, closes: str) -> tuple[time | SunTime, time | SunTime]:
    end = time_of_day(closes)
    is_bare = re.fullmatch(r"\s*(?:1[0-2]|[1-9])(?:[:.]\d\d)?\s*", opens)
    if is_bare and isinstance(end, time) and re.search(r"[ap]\.?m", closes):
        # In "1:00-3:00 pm", the start is in whichever half of the day makes the window shorter.
        starts = [time_of_day(f"{opens} {half}") for half in ("am", "pm")]
        earlier = (start for start in starts if isinstance(start, time) and start < end)
        return max(earlier, default=starts[1]), end
    return time_of_day(opens), end


def uses_the_sun(times: Iterable[object]) -> bool:
    """Of times, or of windows."""
    return any(uses_the_sun(each) if isinstance(each, tuple) else isinstance(each, SunTime) for each in times)


def _listed(typed: object) -> object:
    if isinstance(typed, str):
        return [part for part in re.split("[,;]", typed) if part.strip()]
    return [typed] if isinstance(typed, time) else typed


TimeOfDay = Annotated[
    time | SunTime,
    PlainValidator(time_of_day),
    PlainSerializer(lambda each: each if isinstance(each, time) else str(each)),
]
Window = Annotated[tuple[TimeOfDay, TimeOfDay], BeforeValidator(_window)]


class ScheduleSettings(Section):
    every_minutes: int = Field(
        default=0, ge=0, le=1440, description="Run a cycle this often. With no times or windows either, 120."
    )
    times: Annotated[tuple[TimeOfDay, ...], BeforeValidator(_listed)] = Field(
        default=(),
        max_length=100,
        description='Run a cycle at each of these local times: ["9:00", "sunset+20"].',
    )
    windows: Annotated[tuple[Window, ...], BeforeValidator(_listed)] = Field(
        default=(),
        max_length=100,
        description='Run a cycle at a random time in each of these: ["8:00-10:00", "16:00 to dusk"].',
    )
    daylight_only: bool = Field(default=False, description="Run no cycle while the sun is down.")
    quiet: Annotated[Literal["brief", "skip", "write"], AnyCase] = Field(
        default="brief",
        description='When nothing has changed: one short entry for each quiet spell or day ("brief"), none '
        '("skip"), or an entry every time ("write").',
    )
    digest: Annotated[Weekday | Literal["off"], AnyCase] = Field(
        default="off", description='The day on which the past week is summed up, such as "monday", or "off".'
    )
    news_every_days: int = Field(
        default=0, ge=0, le=365, description="Write an entry about the news alone this often. 0 is never."
    )
