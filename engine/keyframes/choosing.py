"""Chooses which of an interval's frames are worth describing and telling."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from engine.keyframes.choosing_by_sight import ByFrame, best_looks, may_show_somebody
from engine.keyframes.likeness import difference, distance, same_picture
from engine.keyframes.settings import KeyframeSettings
from events.cameras import SOLE_CAMERA
from events.detections import detections_in
from events.event import NewEvent
from events.frames import SHOWING, Frames
from events.log import Log, Row
from events.payloads.footage import SPARE, FramesChosen
from events.times import Interval

_LATE_EXTRA = 3  # Frames that late activity gets in an interval that is already full.
_MOST_COMPARED = 1000  # Beyond this many, an interval's faintest frames are passed over unseen.


def choose_frames(log: Log, interval: Interval, settings: KeyframeSettings) -> list[Row]:
    """Decides on the interval's undecided frames, and returns all that are chosen. Earlier choices stand."""
    within = Frames(log).between(interval.start, interval.end)
    if within.undecided().earliest("id"):
        decide_on_frames(log, interval, settings)
    return within.chosen().rows("id, time, role, score")


def decide_on_frames(log: Log, interval: Interval, settings: KeyframeSettings) -> list[int]:
    """Returns those that are newly chosen."""
    with log.transaction():
        within = Frames(log).between(interval.start, interval.end)
        frames = within.rows(
            f"id, time, role, offset, score, signature, subject, chosen, camera, {SHOWING} AS showing"
        )
        frames = [frame for frame in frames if frame["role"] != SPARE]
        new = [frame for frame in frames if frame["chosen"] is None]
        if not new:
            return []
        seen = detections_in(log, [frame["id"] for frame in frames])
        chosen = {frame["id"] for frame in _choose(frames, seen, settings.per_block)}
        ids = [frame["id"] for frame in new]
        payload = FramesChosen(
            **vars(interval),
            chosen=[id_ for id_ in ids if id_ in chosen],
            passed_over=[id_ for id_ in ids if id_ not in chosen],
        )
        log.append(NewEvent(payload, interval.start, key=f"frames.chosen:{max(ids)}", causes=payload.chosen))
        return payload.chosen


def _choose(frames: Sequence[Row], seen: ByFrame, cap: int) -> list[Row]:
    new, told = (
        [frame for frame in frames if frame["chosen"] is None],
        [frame for frame in frames if frame["chosen"]],
    )
    by_change = choose_among(new, told, cap)
    if not any(frame["id"] in seen for frame in new):
        return by_change
    room = max(cap - len(told), min(cap, _LATE_EXTRA))
    wanted, changed = {}, by_camera(by_change)
    for camera, own in by_camera(frames).items():
        if any(frame["id"] in seen and frame["chosen"] is None for frame in own):
            missed = [
                frame for frame in changed[camera] if may_show_somebody(frame) and frame["id"] not in seen
            ]
            wanted[camera] = best_looks(own, seen, room) + missed
        else:
            wanted[camera] = changed[camera]
    chosen = _in_turn(wanted, told)[:room]
    # If nobody came, one frame sets the scene: where something moved all the same, or else the latest.
    return (
        chosen
        if chosen or told
        else [max(reversed(new), key=lambda frame: frame["role"] == "peak" and frame["score"])]
    )


def choose_among(new: Sequence[Row], told: Sequence[Row], cap: int) -> list[Row]:
    """By what changed. Cameras share the room equally, and what one has no use for goes to the others."""
    room = max(0, cap - len(told))
    most, fresh, old = max(room, min(cap, _LATE_EXTRA)), by_camera(new), by_camera(told)
    chosen = _in_turn(
        {camera: _by_change(own, old[camera], room, most) for camera, own in fresh.items()}, told
    )
    if len(fresh) > 1:
        peaks = sum(frame["role"] == "peak" for frame in chosen)
        shares = Counter(frame["camera"] for frame in chosen[: max(room, min(most, peaks))])
        chosen = [
            frame
            for camera, share in shares.items()
            for frame in _by_change(fresh[camera], old[camera], share, share)
        ]
    return chosen if chosen or told else [new[0]]


def by_camera(frames: Sequence[Row]) -> dict[str, list[Row]]:
    """Any other camera has an empty list."""
    groups = defaultdict(list)
    for frame in frames:
        groups[frame.get("camera", SOLE_CAMERA)].append(frame)
    return groups


def _in_turn(wanted: Mapping[str, list[Row]], told: Sequence[Row]) -> list[Row]:
    """Every camera's first before any camera's second, and the quieter first. Views at rest come last."""
    if len(wanted) == 1:
        return next(iter(wanted.values()))
    had = by_camera(told)
    turns = [
        ((not may_show_somebody(frame), turn, len(own)), frame)
        for camera, own in wanted.items()
        for turn, frame in enumerate(own, len(had[camera]))
    ]
    return [frame for _, frame in sorted(turns, key=lambda pair: pair[0])]


def _by_change(new: Sequence[Row], told: Sequence[Row], room: int, most_peaks: int) -> list[Row]:
    peaks = _most_different(_best_of_each_mover(new, told), told, most_peaks)
    # Views in which things have changed unseen: between a trail camera's stills, say.
    views = [frame for frame in new if frame["role"] == "establishing" and frame["score"] > 0]
    chosen = peaks + _most_different(views, [*told, *peaks], room - len(peaks), repeats=False)
    if peaks and len(chosen) < room:
        surroundings = _surroundings(new, [*told, *chosen])
        chosen += _most_different(surroundings, [*told, *chosen], room - len(chosen))
    return chosen


def _surroundings(new: Sequence[Row], taken: Sequence[Row]) -> list[Row]:
    """Before and end frames, less those that would cost a description only to show a passing shadow."""
    frames = [frame for frame in new if frame["role"] in ("before", "end") and frame["signature"]]
    quiet = next((f["signature"] for f in [*taken, *frames] if f["role"] != "peak" and f["signature"]), "")
    return [
        f for f in frames if same_picture(f["signature"], quiet) or difference(quiet, f["signature"]).patches
    ]


def _best_of_each_mover(new: Sequence[Row], told: Sequence[Row]) -> list[Row]:
    best: dict[object, Row] = {}
    for frame in [*told, *new]:
        if frame["role"] not in ("establishing", "before", "end"):
            mover = frame["subject"] or frame["id"]
            if mover not in best or frame["score"] > best[mover]["score"]:
                best[mover] = frame
    return [frame for frame in best.values() if frame["chosen"] is None]


def _most_different(
    candidates: list[Row], taken: Sequence[Row], count: int, repeats: bool = True
) -> list[Row]:
    """Starts from the clearest, then adds whichever is furthest from all taken so far."""
    if repeats and len(candidates) <= count:
        return candidates
    left = sorted(candidates, key=lambda frame: -frame["score"])[:_MOST_COMPARED]
    nearest = {frame["id"]: 1.0 for frame in left}
    picked: list[Row] = []
    unweighed = list(taken)
    while left and len(picked) < count:
        for other in unweighed:
            for frame in left:
                nearest[frame["id"]] = min(nearest[frame["id"]], _distance(frame, other))
        best = max(left, key=lambda frame: nearest[frame["id"]])
        left.remove(best)
        unweighed = []
        if repeats or not any(same_picture(best["signature"], o["signature"]) for o in [*taken, *picked]):
            picked.append(best)
            unweighed = [best]
    return picked


def _distance(a: Row, b: Row) -> float:
    return distance(a["signature"], b["signature"]) if a["signature"] and b["signature"] else 1.0
