"""Parts a flock's visit from an animal that was too unclear to name, but cannot have been one of them."""

from dataclasses import replace

from events.detections import detections_in
from events.kinds import ANIMAL, lineage
from events.log import Log
from events.visits import Visit, Whereabouts


def with_strangers_apart(log: Log, visit: Visit, flock: int) -> list[Visit]:
    """A visit takes "an animal" for one more hen. Beside all `flock` hens of the roster, it is not."""
    if not 0 < flock < visit.count:
        return [visit]
    found, broader = detections_in(log, visit.frames), lineage(visit.kind)[1:]
    own: list[Whereabouts] = []
    strange: list[Whereabouts] = []
    for place in visit.course:
        vague = [each.box for each in found.get(place.frame or 0, []) if each.kind in broader]
        others = [each for each in place.members if each[1] is None and (each[0] and tuple(each[0])) in vague]
        rest = [member for member in place.members if member not in others]
        is_apart = bool(others) and len(rest) >= flock
        own.append(replace(place, members=rest) if is_apart else place)
        strange += [replace(place, members=others)] * is_apart
    if not strange:
        return [visit]
    stranger = Visit(
        id=-visit.id,
        camera=visit.camera,
        start=strange[0].time,
        end=strange[-1].time,
        kind=ANIMAL,
        count=max(len(place.members) for place in strange),
        subjects=[],
        frames=[place.frame for place in strange if place.frame],
        came_from=None,
        went_to=None,
        zones=[],
        course=strange,
    )
    return [replace(visit, count=max(len(place.members) for place in own), course=own), stranger]
