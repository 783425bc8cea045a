"""One cycle, importing no more than the engine's worker does, so that a new process can be timed.

python -m benchmarks.scale.one_cycle FOLDER
"""

import os
import sys
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from uuid import uuid4

from engine.base.importing import importing_for_good

with importing_for_good():
    from benchmarks.scale.scenes import draw_scene
    from engine.base.progress import Reporter
    from engine.camera import Shot
    from engine.diary import Diary
    from engine.pipeline.live.cycle import run_cycle
    from engine.pipeline.live.outcome import outcome_of
    from events.log import Log


class Silent(Reporter):
    def note(self, message: str) -> None:
        pass


def cycle(folder: Path, *, quiet: bool = False) -> None:
    """Opens the diary, half an hour after its last cycle, and shows each camera new hens, or none."""
    with closing(Log(folder, read_only=True)) as log:
        (last,) = log.query("SELECT max(time) AS time FROM cycles")
        (last_entry,) = log.query("SELECT max(id) AS id FROM entry_numbers")
    now = datetime.fromisoformat(last["time"]) + timedelta(minutes=30)
    with Diary.open(folder, clock=lambda: now) as diary:
        cameras = diary.settings.all_cameras
        seeds = count(len(cameras) * (1 + last_entry["id"] % 1000))
        scenes = {camera: draw_scene(next(seeds), night=quiet) for camera in cameras}
        shots = {camera: Shot(scene.jpeg + uuid4().bytes, now) for camera, scene in scenes.items()}
        diary.report = Silent()
        trigger = "timer" if quiet else "request"
        outcome = outcome_of(diary.log, run_cycle(diary, [], shots.copy, trigger))
    if outcome.failures or not (quiet or outcome.entries):
        sys.exit(f"The cycle did not go as planned: {outcome}")


if __name__ == "__main__":
    cycle(Path(sys.argv[1]))
    os._exit(0)  # the engine ends its worker as abruptly
