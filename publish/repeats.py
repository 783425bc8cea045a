"""Finds the frames of an entry that show a reader nothing new."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from events.beings import beings_in
from events.detections import detections_in
from events.journal import Frame
from events.log import Log
from events.payloads.detections import Detection


def repeats_among(log: Log, frames: Sequence[Frame], pictured: Collection[int]) -> dict[int, int]:
    """For each such frame, the one that stands for it. No camera's frame stands for another's."""
    repeats: dict[int, int] = {}
    for camera in dict.fromkeys(frame.camera for frame in frames):
        repeats |= _in_one_view(log, [frame for frame in frames if frame.camera == camera], pictured)
    return repeats


def _in_one_view(log: Log, frames: Sequence[Frame], pictured: Collection[int]) -> dict[int, int]:
    """Of the empty frames, one with a picture is kept."""
    found = detections_in(log, [frame.id for frame in frames])
    empty = [frame.id for frame in frames if _is_empty(frame, found.get(frame.id))]
    scene = min(empty, key=lambda frame: frame not in pictured, default=0)
    repeats = {frame: scene for frame in empty if frame != scene}

    def account(frame: Frame) -> tuple[str, list[tuple[str, int]]]:
        return frame.description, sorted((each.kind, each.subject or 0) for each in found.get(frame.id, ()))

    for before, frame in pairwise(frames):
        adds_no_picture = frame.id not in pictured or (frame.reused_from and before.id in pictured)
        if frame.id not in empty and adds_no_picture and account(frame) == account(before):
            repeats[frame.id] = repeats.get(before.id, before.id)
    return repeats


def _is_empty(frame: Frame, found: list[Detection] | None) -> bool:
    """A detector can miss what a description tells of. With no detector, the description must say so itself."""
    beings = beings_in(frame.description)
    if found or frame.corrected or not all(being.is_denied for being in beings):
        return False
    return found is not None or bool(beings)
