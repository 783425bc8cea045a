"""Joins a file's scan to the footage before it: regions carry on, and the view is not repeated."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from engine.keyframes.leavings import may_be
from engine.keyframes.likeness import arrivals, difference, same_picture, same_view
from engine.keyframes.picking import HALF_OUT, boxes_of, clarity, shows_more
from engine.keyframes.scanning import Keyframe, Scan
from engine.keyframes.scoring import SETTLE
from engine.keyframes.trails import Point, Trail

CAMERAS = 8  # How many earlier files are searched for one from the same camera.
_SEAM = 5.0  # Seconds between two files that still count as unbroken; names are often a little out.


@dataclass(frozen=True)
class Handover:
    """How a file left the scene. Mirrors the record kept in the log."""

    at: datetime
    last: str
    scene: str
    shown_at: datetime
    region: str = ""
    subject: str = ""
    peak: str = ""
    held_for: float = 0.0


@dataclass(frozen=True)
class ActiveSpan:
    start: float
    end: float
    region: str
    path: tuple[Point, ...] = ()
    stays: bool = False


@dataclass(frozen=True)
class Kept:
    frame: Keyframe
    region: str = ""
    subject: str = ""


@dataclass(frozen=True)
class Stitched:
    ending: Handover
    activity: list[ActiveSpan]
    frames: list[Kept]


def stitch(
    scan: Scan, name: str, start: datetime, earlier: Iterable[Handover], view_every: float | None
) -> Stitched:
    """`name` makes this file's region names unique, and `earlier` runs from the latest file back.

    With `view_every`, an unchanged view is still kept once in each such slot of the clock, so that every
    interval has a frame.
    """
    before = next(
        (ending for ending in earlier if same_view(ending.scene, scan.keyframes[0].signature)), None
    )
    gap = abs((start - before.at).total_seconds()) if before else float("inf")
    unbroken = gap <= (_SEAM if scan.duration else SETTLE)
    held_for = 0.0
    if before and (unbroken or not scan.duration):
        scan, held_for = _with_held_mover(scan, before, gap)

    carried = before if before and before.region and unbroken else None
    regions = [f"{name}:{number}" for number in range(len(scan.activity))]
    if carried and regions and scan.activity[0][0] == 0:
        regions[0] = carried.region

    frames: list[Kept] = []
    shown, shown_at = (before.last, before.shown_at) if before else ("", start)
    for number, frame in enumerate(scan.keyframes):
        region = "" if frame.region is None else regions[frame.region]
        moment = start + timedelta(seconds=frame.time)
        kept: Kept | None = Kept(frame, region)
        if frame.role == "peak":
            kept = Kept(frame, region, subject=f"{name}:{number}")
            if carried and region == carried.region and not frame.passing:
                kept = _carried_peak(kept, carried)
        elif frame.role == "establishing":
            due = view_every and moment.timestamp() // view_every != shown_at.timestamp() // view_every
            if number == 0 and carried and carried.region not in regions:
                kept = Kept(replace(frame, role="end"), carried.region)
            elif not due and same_picture(frame.signature, shown):
                kept = None
            elif number == 0 and not (unbroken and scan.duration):
                kept = Kept(replace(frame, score=_novelty(before, frame.signature)))
        if kept:
            frames.append(kept)
            shown, shown_at = frame.signature, moment

    ending = Handover(
        start + timedelta(seconds=scan.duration), scan.last, scan.scene, shown_at, held_for=held_for
    )
    if regions and scan.activity[-1][1] >= scan.duration:
        ending = replace(ending, region=regions[-1])
        if peaks := [k for k in frames if k.subject and k.region == ending.region and not k.frame.passing]:
            ending = replace(ending, subject=peaks[-1].subject, peak=peaks[-1].frame.signature)
        elif carried and carried.region == ending.region:
            ending = replace(ending, subject=carried.subject, peak=carried.peak)
    activity = [
        ActiveSpan(*span, region, trail.path, trail.stays)
        for span, region, trail in zip(scan.activity, regions, scan.trails, strict=True)
    ]
    if scan.duration and carried and carried.region not in regions and _still_there(scan, carried):
        activity.insert(0, ActiveSpan(0.0, 0.0, carried.region, stays=True))
    return Stitched(ending, activity, frames)


def _with_held_mover(scan: Scan, before: Handover, gap: float) -> tuple[Scan, float]:
    """A mover that never leaves is, to its own file, part of the scene. The file before knows better.

    Also gives how long that mover has now stood still.
    """
    opening = scan.keyframes[0]
    held_for = scan.duration + (before.held_for + gap if same_picture(opening.signature, before.last) else 0)
    if opening.role != "establishing" or held_for >= SETTLE:
        return scan, 0.0
    peaks = [frame for frame in scan.keyframes if frame.role == "peak"]
    at_rest = {scan.last, *(frame.signature for frame in scan.keyframes if frame.role != "peak")}
    size = min(clarity(arrivals(before.scene, picture)) for picture in at_rest)
    if size <= 0.25 * max((peak.score for peak in peaks), default=0):  # Gone, or outshone by someone new.
        return scan, 0.0
    if scan.duration and before.peak and not _still_there(scan, before):  # Only what it left behind.
        return scan, 0.0
    rescored = []
    for frame in [opening, *peaks]:
        movers = arrivals(before.scene, frame.signature)
        rescored.append(
            replace(frame, role="peak", region=0, score=clarity(movers), changes=boxes_of(movers))
        )
    trail = Trail(tuple((frame.time, box) for frame in rescored for box in frame.changes[:1]))
    held = replace(scan, activity=[(0.0, scan.duration)], trails=(trail,), keyframes=rescored)
    return replace(held, scene=before.scene), held_for


def _still_there(scan: Scan, before: Handover) -> bool:
    """Whether a file opens on the mover that the one before it showed."""
    movers = arrivals(before.scene, before.peak)[:1] if before.peak else []
    now = arrivals(before.scene, scan.keyframes[0].signature)
    return any(may_be(patch, mover) for patch in now for mover in movers)


def _carried_peak(kept: Kept, carried: Handover) -> Kept | None:
    """A mover that the file before has already shown is kept again only for a better look."""
    if not carried.peak:
        return kept
    old, new = arrivals(carried.scene, carried.peak), arrivals(carried.scene, kept.frame.signature)
    if shows_more(new, [old]) and (shows_more(old, [new]) or len(new) > len(old)):
        return kept
    # A visitor striding out past the lens looks larger, but must not replace a good portrait.
    margin = 1.15 if any(patch.cut_off > HALF_OUT for patch in old) else 2
    return replace(kept, subject=carried.subject) if clarity(new) > margin * clarity(old) else None


def _novelty(before: Handover | None, picture: str) -> float:
    """Above zero if things, and not only the light, changed while the camera was not recording."""
    if before is None:
        return 1.0
    changed = arrivals(before.scene, picture) or arrivals(picture, before.scene)
    return difference(before.scene, picture).area if changed else 0.0
