"""Takes the roll calls that are due, with fresh pictures."""

import time
from collections.abc import Callable, Iterator
from itertools import count

from engine.camera import Shot
from engine.diary import Diary
from engine.pipeline.live.sources import LiveCamera, folder_of, live_cameras
from engine.pipeline.roll_call.calling import call_roll
from engine.pipeline.roll_call.roll import camera_for
from engine.pipeline.roll_call.rounds import rolls_due
from engine.vision.seeing.interface import Detector

_APART = 1.0  # seconds


def call_due_rolls(
    diary: Diary, grab: Callable[[str], Shot], detector_of: Callable[[str], Detector | None]
) -> None:
    for name in rolls_due(diary):
        camera = camera_for(diary.settings, name)
        live = live_cameras(diary).get(camera)
        shots = _latest_in(diary, live) if live and folder_of(diary, live.settings) else _shots(grab, camera)
        call_roll(diary, name, shots, detector_of(camera))


def _latest_in(diary: Diary, folder: LiveCamera) -> Iterator[Shot]:
    """Its next picture may be minutes away."""
    yield from map(folder.open(diary).grab, count())


def _shots(grab: Callable[[str], Shot], camera: str) -> Iterator[Shot]:
    while True:
        began = time.monotonic()
        yield grab(camera)
        time.sleep(max(0, began + _APART - time.monotonic()))
