"""A diary of two cameras, the coop and the run, whose stills were taken at the same moments."""

import io

from PIL import Image

from engine.base.progress import Reporter
from engine.footage.executors import open_executor
from engine.footage.ingest import ingest
from engine.footage.settings import FootageOptions
from events.frames import Frames
from tests.support.lab import draw_still
from tests.support.seeing import found, record_seen

LEFT, RIGHT = [0, 0, 0.3, 1], [0.7, 0, 1, 1]
OWN_MASKS = {"Coop": {"masks": [LEFT]}, "run": {"masks": [RIGHT]}}


def two_views(lab):
    """Entry 1 has a hen in the coop and a fox in the run, and entry 2 only the run. Returns entry 1's frames."""
    lab.configure(cameras={"Coop": {}, "run": {"view": "the hen run"}}, site={"all_frames": True})
    frames, options = {}, FootageOptions(workers=1)
    for camera, kind, days in (("coop", "hen", [14]), ("run", "fox", [14, 15])):
        stills = [
            draw_still(lab.footage / camera / f"IMG_202506{day}_090000.jpg", f"{camera} {day}")
            for day in days
        ]
        with lab.open() as diary, open_executor(options) as executor:
            ingest(
                diary.log,
                stills,
                zone=diary.zone,
                footage=options,
                keyframes=diary.settings.scanning(camera),
                executor=executor,
                report=Reporter(),
                camera=camera,
            )
            frames[camera] = Frames(diary.log).of(camera).ids()[0]
            record_seen(diary.log, frames[camera], found(kind, box=(0.4, 0.3, 0.6, 0.7)))
    lab.run("replay", lab.footage / "run", "--camera", "run")
    return frames


def blacked_out(jpeg):
    """Which sides of a picture are under a mask."""
    picture = Image.open(io.BytesIO(jpeg)).convert("L")
    width, height = picture.size
    sides = {"left": (0, 0, width // 5, height), "right": (width * 4 // 5, 0, width, height)}
    return "+".join(side for side, box in sides.items() if max(picture.crop(box).tobytes()) < 20)
