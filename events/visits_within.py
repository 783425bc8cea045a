"""The visits of one entry's hours. Only those hours' frames are read, however long a visit or the diary is."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

from events.beings import beings_in
from events.denials import affirmed
from events.folding import name_key
from events.kinds import lineage
from events.log import Log, Row
from events.projections.frigate_tracks import most_at_once, tracks_in
from events.projections.visits_summary import best_supported, tally_of
from events.times import Interval
from events.visits import Visit, Whereabouts, Zones, placed, subjects_of
from events.visits_words import counted


def visits_within(log: Log, hours: Interval, names: Mapping[int, str]) -> list[Visit]:
    """Each cut to these hours, earliest first, with no zones. One that the owner has corrected away is left out."""
    visits = _parts_within(log, hours)
    found = [
        _cut(log, parts, hours) for parts in visits if not any(_is_overruled(each, names) for each in parts)
    ]
    return sorted(found, key=lambda visit: (visit.start, visit.kind))


def placed_within(log: Log, hours: Interval, zones: Zones) -> list[Visit]:
    """Each cut to these hours, earliest first, with its zones, and whatever the owner's corrections say."""
    last = hours.end - timedelta(microseconds=1)
    with log.snapshot():
        cut = (_cut(log, parts, hours) for parts in _parts_within(log, hours))
        found = [placed(log, replace(visit, end=min(visit.end, last)), zones) for visit in cut]
    return sorted(found, key=lambda visit: (visit.start, visit.frames, visit.kind))


def _parts_within(log: Log, hours: Interval) -> list[list[Row]]:
    rows = log.query(
        """SELECT p.visit, p.frame, p.time, p.kind, p."by", p.box, n.subject, c.text AS correction,
                  v.camera, v.start, v."end", v.came_from, v.went_to
           FROM glimpses_rows g CROSS JOIN visit_parts_rows p ON p.frame = g.id
           CROSS JOIN visits_rows v ON v.id = p.visit LEFT JOIN corrections c ON c.id = g.id
           LEFT JOIN namings_rows n ON n.frame = p.frame AND n.number = p.number
           WHERE g.time >= ? AND g.time < ? ORDER BY +p.visit, g.time, g.id""",
        hours.start,
        hours.end,
    )
    return [list(parts) for _, parts in groupby(rows, lambda row: row["visit"])]


def by_kind(visits: list[Visit]) -> dict[str, list[Visit]]:
    """By our own word for it, so that hens and chickens are one."""
    groups: dict[str, list[Visit]] = {}
    for visit in visits:
        groups.setdefault(lineage(visit.kind)[0], []).append(visit)
    return groups


def in_view(visits: list[Visit]) -> str:
    """Visits of one kind, by the most at once: "Three hens were in view."."""
    most = max(visits, key=lambda visit: visit.count)
    who = counted(most.kind, most.count)
    return f"{who[0].upper()}{who[1:]} {'was' if most.count == 1 else 'were'} in view."


def _cut(log: Log, parts: list[Row], hours: Interval) -> Visit:
    whole, frames = (
        Interval.of_row(parts[0]),
        [list(each) for _, each in groupby(parts, lambda p: p["frame"])],
    )
    course = [
        Whereabouts(
            datetime.fromisoformat(found[0]["time"]),
            found[0]["frame"],
            [(json.loads(each["box"] or "null"), each["subject"]) for each in found],
        )
        for found in frames
    ]
    return Visit(
        id=parts[0]["visit"],
        camera=parts[0]["camera"],
        start=max(whole.start, hours.start),
        end=min(whole.end, hours.end),
        kind=best_supported(tally_of([(each["by"], each["kind"]) for each in found] for found in frames)),
        count=max(*map(len, frames), most_at_once(tracks_in(log.tuples, [each["frame"] for each in parts]))),
        subjects=subjects_of(course),
        frames=[found[0]["frame"] for found in frames],
        came_from=parts[0]["came_from"] if whole.start >= hours.start else None,
        went_to=parts[0]["went_to"] if whole.end <= hours.end else None,
        zones=[],
        course=course,
    )


def _is_overruled(part: Row, names: Mapping[int, str]) -> bool:
    """The owner has said in words what the frame shows, and this detection is none of it."""
    if part["correction"] is None or part["by"] == "owner":
        return False
    said = name_key(affirmed(part["correction"]))
    if name_key(part["kind"]) in said or (
        part["subject"] in names and name_key(names[part["subject"]]) in said
    ):
        return False
    return not any(being.may_be(part["kind"]) for being in beings_in(said))
