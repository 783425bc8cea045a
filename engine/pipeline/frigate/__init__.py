"""Takes what Frigate has tracked as visits, so that its work is not done twice."""

from engine.camera.kinds import FRIGATE
from engine.camera.source import is_of_kind
from engine.diary import Diary


def frigate_cameras(diary: Diary) -> list[str]:
    cameras = diary.settings.all_cameras
    return [name for name, camera in cameras.items() if is_of_kind(FRIGATE, camera.source, diary.env)]
