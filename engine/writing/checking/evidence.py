"""Gathers what a draft may rest on: all that the writer was shown, and nothing else."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from engine.config.tables.context import PlaceSettings
from engine.context.sky import light_at
from engine.memory.seen import VisitTeller
from engine.memory.views import ONE_VIEW, Views, captioned
from engine.writing.briefing.material import Material
from engine.writing.briefing.outline import Outline
from engine.writing.checking.verdicts import Evidence, Source
from events.claims import supported_text
from events.journal import Entry, Frame, entries, frames_of
from events.roster import names_of
from events.story import Story
from events.times import Interval
from events.visits_within import by_kind, visits_within


def gather(
    story: Story,
    zone: ZoneInfo,
    material: Material,
    recalled: Iterable[int],
    given: Sequence[tuple[int, str]],
    views: Views = ONE_VIEW,
) -> Evidence:
    """`given` is the other context that the writer had, each with the position of its event."""
    past = story.until(material.just_before)
    shown = entries(past, "id IN (SELECT value FROM json_each(?))", list(recalled))
    moment = material.moment.astimezone(zone)
    sources = [
        *frame_sources(material.frames, zone),
        Source("context", material.context.position, material.context.payload.text, (moment,)),
        *(Source("context", position, text) for position, text in given if text),
        *(_entry_source(past, entry, zone, views) for entry in shown),
    ]
    return Evidence(moment, tuple(sources))


def outline_sources(outline: Outline, zone: ZoneInfo) -> list[Source]:
    """A fact from the detector is cited as the first frame of its visit."""
    return [
        Source(
            "frame",
            beat.frames[0],
            str(beat) if outline.is_terse else beat.fact,
            tuple(time.astimezone(zone) for time in beat.times),
        )
        for beat in [*outline.beats, *outline.unusual]
        if beat.frames
    ]


def light_during(material: Material, place: PlaceSettings) -> Literal["day", "night", ""]:
    lights = {light_at(time, place) for time in [*(frame.time for frame in material.frames), material.moment]}
    return lights.pop() if len(lights) == 1 and material.frames else ""


def frame_sources(frames: Sequence[Frame], zone: ZoneInfo) -> list[Source]:
    """One for each description, with every time that it was true."""
    alike: dict[str, list[Frame]] = {}
    for frame in frames:
        alike.setdefault(frame.description, []).append(frame)
    return [Source("frame", group[0].id, text, _times(group, zone)) for text, group in alike.items()]


def _entry_source(past: Story, entry: Entry, zone: ZoneInfo, views: Views) -> Source:
    frames = frames_of(past, entry.number)
    teller = VisitTeller(names_of(past), zone, views)
    visits = visits_within(past.log, Interval(entry.start, entry.end), teller.names)
    came = map(teller.of_one_kind, by_kind(visits).values())
    seen = " ".join(
        dict.fromkeys([*came, *(captioned(frame.description, views.get(frame.camera)) for frame in frames)])
    )
    times = (
        *_times(frames, zone),
        *(visit.start.astimezone(zone) for visit in visits),
        entry.time.astimezone(zone),
    )
    return Source(
        "entry", entry.number, seen, times, said=supported_text(past.log, entry.position, entry.text)
    )


def _times(frames: Sequence[Frame], zone: ZoneInfo) -> tuple[datetime, ...]:
    return tuple(frame.time.astimezone(zone) for frame in frames)
