"""The frames on which a lesson would teach the most."""

from datetime import datetime, timedelta

from events.detections import detections_in
from events.frames import Frames
from events.kinds import ANIMAL, BIRD
from events.log import Log
from events.payloads.detections import Detection

_MOST_WANTED = 8
_LATEST = 600  # frames
_APART = timedelta(minutes=20)  # nearer than this, two frames teach the same


def wanted_frames(log: Log, camera: str) -> list[tuple[int, str]]:
    rows = Frames(log).of(camera).stored().rows("id, time", newest_first=True, limit=_LATEST)
    times = {row["id"]: datetime.fromisoformat(row["time"]) for row in rows}
    seen = detections_in(log, times)
    taught = [times[frame] for frame, found in seen.items() if any(each.by == "owner" for each in found)]
    doubts = [(*max(map(_doubt, found)), frame) for frame, found in seen.items() if found]
    wanted: list[tuple[int, str]] = []
    for doubt, reason, frame in sorted(doubts, reverse=True):
        if (
            doubt > 0.2
            and len(wanted) < _MOST_WANTED
            and all(abs(times[frame] - each) > _APART for each in taught)
        ):
            wanted.append((frame, reason))
            taught.append(times[frame])
    return wanted


def _doubt(found: Detection) -> tuple[float, str]:
    doubts = [(1 - found.score, f"unsure whether there is any {found.kind}")]
    if found.odds and found.subject is None:
        doubts.append((1.2 - max(found.odds.values()), f"unsure which {found.kind} it is"))
    if found.kind in (ANIMAL, BIRD) and found.by != "owner":
        doubts.append((0.5, f"unsure what the {found.kind} is"))
    return max(doubts)
