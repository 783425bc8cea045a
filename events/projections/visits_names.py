"""Who each detection is, after the vote."""

import json
from datetime import datetime
from itertools import groupby

from events.payloads.detections import Detection
from events.projection import Projector, Table
from events.projections.visits_timing import GlimpseRow, around, glimpses
from events.visits_vote import REACH, Ballot, vote

NAMINGS = Table(
    "namings", {"frame": "INTEGER", "number": "INTEGER", "subject": "INTEGER"}, unique="frame, number"
)

_AT_ONCE = 500


def vote_again(tables: Projector, places: set[tuple[str, datetime, int]]) -> None:
    """Names the frames within reach of these places, at which one has come, gone or changed."""
    for camera, own in groupby(sorted(places, reverse=True), lambda place: place[0]):
        _vote_along(tables, camera, [(time, frame) for _, time, frame in own])


def _vote_along(tables: Projector, camera: str, waiting: list[tuple[datetime, int]]) -> None:
    """The places are given latest first."""
    while waiting:
        first = last = waiting.pop()
        run = glimpses(tables.execute, "time = ? AND id = ?", *first)
        before, after = around(tables.execute, camera, *first, 2 * REACH)
        # Places that are close together, as all are in a rebuild, share one reading of their frames.
        while waiting and len(run) < _AT_ONCE and after and waiting[-1] <= (after[-1].time, after[-1].id):
            while waiting and waiting[-1] <= (after[-1].time, after[-1].id):
                last = waiting.pop()
            run += [each for each in after if (each.time, each.id) <= last]
            after = around(tables.execute, camera, *last, 2 * REACH)[1]
        frames = [*reversed(before), *run, *after]
        _name(tables, frames, range(max(0, len(before) - REACH), len(frames) - max(0, len(after) - REACH)))


def _name(tables: Projector, frames: list[GlimpseRow], wanted: range) -> None:
    among = "IN (SELECT value FROM json_each(?))"
    looks, ids = [frame.look for frame in frames], [frame.id for frame in frames]
    tables.execute(f"DELETE FROM namings_rows WHERE frame {among}", ids[wanted.start : wanted.stop])
    owners = dict(tables.execute(f"SELECT id, subjects FROM owners_sightings_rows WHERE id {among}", ids))
    sql = f'SELECT look, kind, box, score, "by", subject, odds FROM detections_rows WHERE look {among}'
    rows = tables.execute(f"{sql} ORDER BY look, number", looks)
    if not owners and all(subject is None and odds == "{}" for *_, subject, odds in rows):
        return
    found: dict[int, list[Detection]] = {look: [] for look in looks}
    for look, kind, box, score, by, subject, odds in rows:
        box, odds = json.loads(box or "null"), json.loads(odds)
        found[look].append(Detection(kind=kind, box=box, score=score, by=by, subject=subject, odds=odds))
    ballots = [
        Ballot(each.time.timestamp(), each.region, found[each.look], json.loads(owners.get(each.id, "null")))
        for each in frames
    ]
    for at, subjects in zip(wanted, vote(ballots, wanted), strict=True):
        for number, subject in enumerate(subjects):
            if subject is not None:
                tables.put(NAMINGS, frame=ids[at], number=number, subject=subject)
