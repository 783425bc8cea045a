"""Joins a file's scan to the footage before it: regions carry on, and the view is not repeated."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from engine.keyframes.likeness import arrivals, difference, same_picture, same_view
from engine.keyframes.picking import clarity, shows_more
from engine.keyframes.scanning import Keyframe, Scan
from engine.keyframes.scoring import SETTLE

CAMERAS = 8  # How many earlier files are searched for one from the same camera.
_SEAM = 5.0  # Seconds between two files that still count as unbroken; names are often a little out.


@dataclass(frozen=True)
class Ending:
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
class Span:
    start: float
    end: float
    region: str


@dataclass(frozen=True)
class Kept:
    frame: Keyframe
    region: str = ""
    subject: str = ""


@dataclass
class Stitched:
    ending: Ending
    activity: list[Span] = field(default_factory=list)
    frames: list[Kept] = field(default_factory=list)


def stitch(
    scan: Scan, name: str, start: datetime, earlier: Iterable[Ending], view_every: float | None
) -> Stitched:
    """`name` makes this file's region names unique, and `earlier` runs from the latest file back.

    With `view_every`, an unchanged view is still kept once in each such slot of the clock, so that every
    block has a frame.
    """
    opening = scan.keyframes[0] if scan.keyframes else None
    before = next((e for e in earlier if opening and same_view(e.scene, opening.signature)), None)
    gap = (start - before.at).total_seconds() if before else float("inf")
    unbroken = abs(gap) <= (_SEAM if scan.duration else SETTLE)
    carried = before if before and before.region and unbroken else None
    scene, held_for = scan.scene, 0.0
    if before and opening and opening.role == "establishing":
        held_for = before.held_for + abs(gap) if same_picture(opening.signature, before.last) else 0.0
        could_be_new = unbroken or not scan.duration
        if could_be_new and held_for + scan.duration < SETTLE and arrivals(before.scene, opening.signature):
            scan, scene = _held_throughout(scan, before.scene), before.scene
            held_for += scan.duration
        else:
            held_for = 0.0

    regions = [f"{name}:{number}" for number in range(len(scan.activity))]
    if carried and regions and scan.activity[0][0] == 0:
        regions[0] = carried.region
    ends_open = bool(regions) and scan.activity[-1][1] >= scan.duration
    ending = Ending(start + timedelta(seconds=scan.duration), scan.last, scene, start, held_for=held_for)
    result = Stitched(
        ending, [Span(*span, region) for span, region in zip(scan.activity, regions, strict=True)]
    )

    shown, shown_at = (before.last, before.shown_at) if before else ("", start)
    latest = carried or ending  # Whose `subject` and `peak` are the open region's.
    for number, frame in enumerate(scan.keyframes):
        region, subject = "" if frame.region is None else regions[frame.region], ""
        moment = start + timedelta(seconds=frame.time)
        if frame.role == "peak":
            subject = f"{name}:{number}"
            if carried and region == carried.region and carried.peak:
                old, new = arrivals(scene, carried.peak), arrivals(scene, frame.signature)
                if not (shows_more(new, [old]) and shows_more(old, [new])) and len(new) <= max(1, len(old)):
                    if clarity(new) < 1.15 * clarity(old):
                        continue
                    subject = carried.subject
            if latest.region != region or latest is carried or subject == latest.subject or not latest.peak:
                latest = replace(latest, region=region, subject=subject, peak=frame.signature)
        elif frame.role == "establishing" and number == 0 and carried and carried.region not in regions:
            frame, region = replace(frame, role="end"), carried.region
        elif frame.role == "establishing" and shown:
            new_slot = view_every and moment.timestamp() // view_every != shown_at.timestamp() // view_every
            if same_picture(frame.signature, shown) and not new_slot:
                continue
            if number == 0 and before and (not scan.duration or not unbroken):
                frame = replace(frame, score=_novelty(before.scene, frame.signature))
        elif frame.role == "establishing":
            frame = replace(frame, score=1.0)  # A view not seen before.
        result.frames.append(Kept(frame, region, subject))
        shown, shown_at = frame.signature, moment

    result.ending = replace(ending, shown_at=shown_at)
    if ends_open:
        result.ending = replace(result.ending, region=regions[-1], subject=latest.subject, peak=latest.peak)
    return result


def _held_throughout(scan: Scan, scene: str) -> Scan:
    """A subject that never left is, to its own file, part of the scene. The file before knows better."""
    candidates = [frame for frame in scan.keyframes if frame.role == "peak" or frame is scan.keyframes[0]]
    peaks = [
        replace(frame, role="peak", region=0, score=clarity(arrivals(scene, frame.signature)))
        for frame in candidates
    ]
    return replace(scan, activity=[(0.0, scan.duration)], keyframes=peaks)


def _novelty(scene: str, picture: str) -> float:
    """Above zero if things, and not only the light, changed while the camera was not recording."""
    if arrivals(scene, picture) or arrivals(picture, scene):
        return difference(scene, picture).area
    return 0.0
