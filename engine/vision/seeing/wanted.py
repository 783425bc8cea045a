"""The frames on which a lesson would teach the most."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import islice

from events.detections import detections_in, lessons
from events.frames import Frames
from events.kinds import ANIMAL, BIRD
from events.log import Log
from events.payloads.detections import Detection
from events.withdrawals import in_withdrawn_hours

_MOST_WANTED = 8
_LATEST = 600  # frames
_WELL_APART = 180  # minutes; the nearer two frames are, the more they teach the same
_EMPTY_EVERY = 4  # lessons; a view that seems empty is either scenery to learn, or a miss
_FOR_EACH_BOX = 0.1  # since each is one more question


def wanted_frames(log: Log, camera: str) -> list[tuple[int, str]]:
    return list(islice(frames_to_ask(log, camera), _MOST_WANTED))


def frames_to_ask(
    log: Log, camera: str, skipped: Collection[int] = (), *, finds_first: bool = False
) -> Iterator[tuple[int, str]]:
    """Each with why. Doubtful ones come first, but far in time from the rest, and of whoever is least taught."""
    frames, standing = Frames(log).of(camera), lessons(log, camera)
    dealt = frames.numbered([*skipped, *(each.frame for each in standing if each.frame)]).rows("time, image")
    images = {row["image"] for row in dealt}
    rows = frames.stored().well_dated().rows("id, time, image", newest_first=True, limit=_LATEST)
    barred = in_withdrawn_hours(log, [row["id"] for row in rows])
    times = {
        row["id"]: _minutes(row["time"])
        for row in rows
        if row["id"] not in barred and row["image"] not in images
    }
    seen, taken = detections_in(log, times), [_minutes(row["time"]) for row in dealt]
    gaps = {frame: min([_WELL_APART, *(abs(at - each) for each in taken)]) for frame, at in times.items()}
    taught = Counter(label.subject for each in standing for label in each.labels if label.subject)

    def worth(frame: int) -> tuple[bool, float]:
        found, spread = seen.get(frame, []), math.log1p(gaps[frame]) / math.log1p(_WELL_APART)
        is_empty_due = not finds_first and len(taken) % _EMPTY_EVERY == _EMPTY_EVERY - 1
        if not found:
            return not finds_first, spread + 2 * is_empty_due
        known = max(taught[_likeliest(each)] for each in found) / (taught.total() + 1)
        return True, spread + max(map(_doubt, found))[0] - known - _FOR_EACH_BOX * (len(found) - 1)

    while gaps:
        best = max(gaps, key=worth)
        found = seen.get(best, [])
        yield best, max(map(_doubt, found))[1] if found else "it may be empty, or something was missed"
        taken.append(times[best])
        taught.update(filter(None, map(_likeliest, found)))
        gaps = {
            frame: min(gap, abs(times[frame] - times[best])) for frame, gap in gaps.items() if frame != best
        }


def _minutes(time: str) -> float:
    return datetime.fromisoformat(time).timestamp() / 60


def _likeliest(found: Detection) -> int:
    return found.subject or max(found.odds, key=found.odds.__getitem__, default=0)


def _doubt(found: Detection) -> tuple[float, str]:
    doubts = [(1 - found.score, f"unsure whether there is any {found.kind}")]
    if found.odds and found.subject is None:
        doubts.append((1.2 - max(found.odds.values()), f"unsure which {found.kind} it is"))
    if found.kind in (ANIMAL, BIRD):
        doubts.append((0.5, f"unsure what the {found.kind} is"))
    return max(doubts)
