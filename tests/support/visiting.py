"""Puts footage in the log without any files, for tests of visits. Times are seconds from the first day's noon."""

import io
from datetime import timedelta

from PIL import Image

from events.event import NewEvent
from events.log import Log
from events.payloads.footage import Activity, FootageScanned, FrameCaptured
from tests.support.history import add_entry, hour
from tests.support.seeing import record_seen

NOON = hour(12)


def opened(folder):
    folder.mkdir(exist_ok=True)
    log = Log(folder)
    log.db.execute("PRAGMA synchronous = OFF")
    return log


def at(seconds):
    return NOON + timedelta(seconds=seconds)


def add_footage(log, start, duration=0, activity=()):
    scanned = FootageScanned(
        fingerprint=str(log.head()),
        path="",
        time_source="name",
        duration=duration,
        activity=[Activity(**span) for span in activity],
    )
    return log.append(NewEvent(scanned, at(start))).position


def add_keyframe(log, seconds, footage, region=""):
    jpeg = io.BytesIO()
    Image.new("RGB", (16, 9), "green").save(jpeg, "JPEG")
    role = "peak" if region else "establishing"
    captured = FrameCaptured(
        image=log.media.put(jpeg.getvalue() + str(log.head()).encode()),
        **{"width": 16, "height": 9, "role": role, "footage": footage, "region": region},
    )
    return log.append(NewEvent(captured, at(seconds))).position


def add_still(log, seconds, *detections):
    frame = add_keyframe(log, seconds, add_footage(log, seconds))
    record_seen(log, frame, *detections)
    return frame


def add_clip(log, start, duration, activity, peaks):
    """`peaks` gives, by seconds into the clip, what was seen there."""
    footage, frames = add_footage(log, start, duration, activity), []
    for seconds, detections in peaks.items():
        region = next((span["region"] for span in activity if span["start"] <= seconds <= span["end"]), "")
        frames.append(add_keyframe(log, start + seconds, footage, region))
        record_seen(log, frames[-1], *detections)
    return frames


def add_seen_entry(log, hours, description, *detections):
    """An entry of one frame, so many hours into the first day. Returns the frame."""
    frame = add_entry(log, hour(hours), description=description).payload.frames[0].frame
    record_seen(log, frame, *detections)
    return frame
