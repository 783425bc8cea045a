"""Who was in each frame: by the owner's word, then by what was detected, then by a keeper's reading of looks."""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from events.frames import Frames, stands
from events.log import Row
from events.projections.keeping import SIGHTINGS
from events.sightings_seen import SeenSightings, Sighting
from events.story import Story
from events.times import BEGINNING, END

# What a model concluded from a frame falls with the frame, and with the description that it read.
FRAME_STANDS = f"""{stands("v.frame")}
    AND NOT EXISTS (SELECT 1 FROM corrections_rows c WHERE c.id = v.frame AND c.position > v.position)"""
# A lesson names all who are there, or a later look knows this subject by sight.
_OUTRANKED = """EXISTS (SELECT 1 FROM looks_rows l WHERE l.frame = v.frame AND l.stands AND iif(l.detector IS NULL,
    NOT EXISTS (SELECT 1 FROM detections_rows d WHERE d.look = l.id AND d.subject IS NULL),
    EXISTS (SELECT 1 FROM detections_rows d WHERE d.look = l.id
        AND json_extract(d.odds, '$."' || v.subject || '"') IS NOT NULL)))"""
_ITS_SOURCE_DISPUTED = """EXISTS (SELECT 1 FROM descriptions_rows d
    CROSS JOIN owners_sightings_rows o ON o.id = d.reused_from
    WHERE d.frame = v.frame AND v.subject NOT IN (SELECT value FROM json_each(o.subjects)))"""
_KEEPERS_STANDS = f"""{FRAME_STANDS} AND v.frame NOT IN (SELECT id FROM owners_sightings)
    AND NOT {_OUTRANKED} AND NOT {_ITS_SOURCE_DISPUTED}"""
_LATELY = timedelta(days=2)


def sightings_in(story: Story, frames: Iterable[int]) -> list[Sighting]:
    """In time order."""
    return _sightings(story, "{frame} IN (SELECT value FROM json_each(?))", list(frames))


def sightings_between(story: Story, start: datetime = BEGINNING, end: datetime = END) -> list[Sighting]:
    """In time order, from `start` up to, but not including, `end`."""
    return _sightings(story, "{time} >= ? AND {time} < ?", start, end)


def last_seen(story: Story, subjects: Iterable[int]) -> dict[int, datetime | None]:
    """Surely, by any camera."""
    owners, seen = _owners(story, "1"), SeenSightings(story)
    newest = Frames.ever(story.log).up_to(story.at).latest("time")
    lately = datetime.fromisoformat(newest["time"]) - _LATELY if newest else BEGINNING

    def since(floor: datetime, subject: int) -> datetime | None:
        kept = f"subject = ? AND sure = 1 AND time > ? AND {_KEEPERS_STANDS}"
        times = [
            _time(row) for row in story.rows(SIGHTINGS, kept, subject, floor, order="time DESC", limit=1)
        ]
        times += [each.time for each in owners if subject in each.subjects and each.time > floor]
        said = max(times, default=None)
        return seen.latest(subject, after=said or floor) or said

    # One witness may have said nothing for years, so each is first asked about the last days alone.
    return {subject: since(lately, subject) or since(BEGINNING, subject) for subject in subjects}


def sighting_at(story: Story, subject: int, time: datetime) -> Sighting | None:
    """The sure one behind a time that `last_seen` gave."""
    found = sightings_between(story, time, time + timedelta(microseconds=1))
    return next((each for each in found if each.sure and subject in each.subjects), None)


def _sightings(story: Story, condition: str, *parameters: Any) -> list[Sighting]:
    believed_first = [
        *_owners(story, condition.format(frame="o.id", time="o.time"), *parameters),
        *SeenSightings(story).where(condition.format(frame="g.id", time="g.time"), *parameters),
        *_keepers(story, condition.format(frame="v.frame", time="v.time"), *parameters),
    ]
    sure = {(each.frame, *each.subjects): each for each in reversed(believed_first) if each.sure}
    unsure = {}
    for each in reversed(believed_first):
        if rest := [subject for subject in each.subjects if (each.frame, subject) not in sure]:
            unsure[each.frame, *rest] = replace(each, subjects=rest)
    found = sorted([*sure.values(), *unsure.values()], key=lambda each: (each.time, each.subjects))
    frames = Frames.ever(story.log).numbered({each.frame for each in found})
    cameras = {row["id"]: row["camera"] for row in frames.rows("id, camera")} if found else {}
    return [replace(each, camera=cameras.get(each.frame, each.camera)) for each in found]


def _keepers(story: Story, condition: str, *parameters: Any) -> list[Sighting]:
    events: dict[int, list[Row]] = {}
    for row in story.rows(SIGHTINGS, f"{condition} AND {_KEEPERS_STANDS}", *parameters):
        events.setdefault(row["position"], []).append(row)
    return [
        Sighting(row["frame"], _time(row), sorted(r["subject"] for r in rows), bool(row["sure"]), "keeper")
        for rows in events.values()
        for row in rows[:1]
    ]


def _owners(story: Story, condition: str, *parameters: Any) -> list[Sighting]:
    sql = f"SELECT * FROM owners_sightings o WHERE {condition} AND time <= ? AND {stands('o.id')}"
    return [
        Sighting(row["id"], _time(row), [subject], True, "owner")
        for row in story.log.query(sql, *parameters, story.at)
        for subject in json.loads(row["subjects"])
    ]


def _time(row: Row) -> datetime:
    return datetime.fromisoformat(row["time"])
