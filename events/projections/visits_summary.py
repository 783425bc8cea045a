"""What a visit's row says, worked out from its tally, its two ends and any tracks of Frigate's."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, get_args

from events.kinds import PERSON, lineage
from events.masks import Box
from events.payloads.detections import Witness
from events.projections.frigate_tracks import most_at_once, tracks_of
from events.projections.visits_timing import GlimpseRow, Query, extent, glimpses, path_of
from events.times import Interval

# By "WITNESS KIND", how many detections; and by "at once N", how many frames.
Tally = Counter[str]

_AT_ONCE = "at once "
_ENOUGH = 0.25  # of a visit's detections, to give it their species
_MOVED, _BY_THE_EDGE = 0.04, 0.03  # of the picture
_ONE_MOVEMENT = timedelta(seconds=30)  # frames further apart do not show the way between them
_FILLING = 0.85  # of its height or width; such a box shifts with the visitor's size, and not with its way


def tally_of(frames: Iterable[Sequence[tuple[str, str]]]) -> Tally:
    """From each frame's witnesses and kinds."""
    tally = Tally()
    for found in frames:
        tally.update([f"{_AT_ONCE}{len(found)}", *(f"{by} {kind}" for by, kind in found)])
    return tally


def narrowest(tally: Tally) -> str:
    """A visit's kinds are all of one line, such as animal, bird and chicken."""
    return max((kind for _, kind, _ in _kinds(tally)), key=lambda kind: len(lineage(kind)))


def summary(query: Query, visit: int, tally: Tally) -> dict[str, Any]:
    (first, coming), (last, going) = (_end(query, visit, order) for order in ("ASC", "DESC"))
    others = "SELECT 1 FROM visit_parts_rows WHERE frame = ? AND visit != ?"
    in_company = bool(query(others, last.id, visit))
    tracks = tracks_of(query, visit, first.camera)
    hours = extent(query, first, last, tracks, in_company=in_company)
    count = max(int(key.removeprefix(_AT_ONCE)) for key in tally if key.startswith(_AT_ONCE))
    count = max(count, most_at_once(tracks))
    if count > 1:  # the way of one of them is not the way of all
        coming = going = []
    else:
        if first.region and not query(others, first.id, visit):
            coming = _boxes(query, first, hours, "ASC") or coming
        if last.region and not in_company:
            going = _boxes(query, last, hours, "DESC")[::-1] or going
    return {
        "camera": first.camera,
        **vars(hours),
        "seconds": round((hours.end - hours.start).total_seconds(), 3),
        "kind": best_supported(tally),
        "count": count,
        "came_from": _side(coming),
        "went_to": _side(going),
    }


def _kinds(tally: Tally) -> list[tuple[str, str, int]]:
    said = (
        (key.partition(" "), times) for key, times in sorted(tally.items()) if not key.startswith(_AT_ONCE)
    )
    return [(by, kind, times) for (by, _, kind), times in said]


def best_supported(tally: Tally) -> str:
    """The narrowest kind that the owner gave, or enough detections. It is spelt as the most believed spelt it."""
    kinds = _kinds(tally)
    total = sum(times for *_, times in kinds)
    for exact in lineage(narrowest(tally)):
        backing = [(by, times) for by, kind, times in kinds if exact in lineage(kind)]
        if sum(total if by == "owner" else times for by, times in backing) >= _ENOUGH * total:
            break
    spellings = [
        (get_args(Witness).index(by), -times, kind) for by, kind, times in kinds if lineage(kind)[0] == exact
    ]
    return min(spellings)[2] if spellings and exact != PERSON else exact


def _end(query: Query, visit: int, order: str) -> tuple[GlimpseRow, list[Box]]:
    """Its first or last frame, and where a lone visitor was from there inwards."""
    rows = query(
        f"""SELECT frame, box, time FROM visit_parts_rows WHERE visit = ?
            ORDER BY time {order}, frame {order} LIMIT 3""",
        visit,
    )
    edge = glimpses(query, "id = ?", rows[0][0])[0]
    is_alone = len({frame for frame, *_ in rows}) == len(rows) and all(box for _, box, _ in rows)
    near = (box for _, box, time in rows if abs(datetime.fromisoformat(time) - edge.time) <= _ONE_MOVEMENT)
    return edge, list(map(json.loads, near)) if is_alone else []


def _boxes(query: Query, edge: GlimpseRow, hours: Interval, order: str) -> list[Box]:
    return [box for _, box in path_of(query, edge.region, hours, f"ORDER BY start {order} LIMIT 3")]


def _side(boxes: Sequence[Box]) -> str | None:
    """The edge that the first box is moving away from, if one more such step back would reach it."""
    for box in boxes[1:]:
        left, top, right, bottom = boxes[0]
        across, down = (box[0] + box[2] - left - right) / 2, (box[1] + box[3] - top - bottom) / 2
        if max(abs(across), abs(down)) > _MOVED:
            sides = [("left", left, across), ("right", 1 - right, -across)] * (right - left < _FILLING)
            sides += [("top", top, down), ("bottom", 1 - bottom, -down)] * (bottom - top < _FILLING)
            near = [(step, side) for side, gap, step in sides if step > _MOVED and gap - step <= _BY_THE_EDGE]
            return max(near)[1] if near else None
    return None
