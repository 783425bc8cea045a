"""The cameras that the diary looks through, and where their recordings go."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from engine.camera import Camera, CameraError, open_camera
from engine.camera.clip_files import finished_clips
from engine.camera.kinds import FOLDER
from engine.camera.settings import CameraSettings
from engine.camera.source import parse_source
from engine.context.sky import is_daylight
from engine.diary import Diary
from engine.footage.recorders import cameras_in_folder
from engine.pipeline.frigate import frigate_cameras
from events.cameras import SOLE_CAMERA, zone_key
from events.errors import WatchbookError
from events.frames import cameras_in
from events.visits_words import listed

RECORDINGS = "recordings"


@dataclass(frozen=True)
class LiveCamera:
    name: str
    settings: CameraSettings
    table: str  # in diary.toml
    part: str = ""  # its name in a recorder's folder, which holds others too
    mistake: str = ""

    def open(self, diary: Diary) -> Camera:
        if self.mistake:
            raise CameraError(self.mistake, "setup")
        aspect = diary.settings.keyframes.aspect
        return open_camera(self.settings, diary.env, diary.now, diary.folder, aspect, self.part)

    def explain(self, trouble: object) -> str:
        """The camera layer knows only [camera]."""
        text = str(trouble).replace("[camera]", f"[{self.table}]")
        return text if self.table == "camera" and not self.part else f"Camera {self.name}: {text}"

    def is_recording_time(self, diary: Diary, moment: datetime) -> bool:
        """Foxes come at night, so a diary that watches for anything records then, unless it is told not to."""
        is_left_out = "record" not in self.settings.model_fields_set
        if self.settings.record == "always" or (is_left_out and diary.settings.alerts.wishes_on(self.name)):
            return True
        return is_daylight(moment, diary.settings.place)


def live_cameras(diary: Diary) -> dict[str, LiveCamera]:
    """Those with a source. If none has one, it is the first, which says so when it is opened."""
    tables = diary.settings.all_cameras
    sourced = {name: each for name, each in tables.items() if each.source} or dict(list(tables.items())[:1])
    cameras: dict[str, LiveCamera] = {}
    for name, settings in sourced.items():
        table, parts = diary.settings.table_of(name), _parts_of(diary, settings)
        if name in parts:
            cameras[name] = LiveCamera(name, settings, table, name)
        elif name == SOLE_CAMERA and (parts[1:] or set(parts) & set(cameras_in(diary.log))):
            cameras |= {
                part: LiveCamera(part, settings, table, part) for part in parts if part not in sourced
            }
        else:
            mistake = (
                f"Its folder holds {', '.join(parts)}. Name its table for one: [cameras.{parts[0]}]."
                if parts[1:]
                else ""
            )
            cameras[name] = LiveCamera(name, settings, table, mistake=mistake)
    return cameras


def check_wishes(diary: Diary) -> None:
    """A wish for a camera or zone that is not there would never be met. Frigate names its own zones."""
    settings, names = diary.settings, list(dict.fromkeys([*live_cameras(diary), *diary.cameras()]))
    for wish in settings.alerts.watch_for:
        if unknown := [name for name in wish.cameras if name not in names]:
            raise WatchbookError(
                f"The wish for {wish.what!r} names a camera {unknown[0]!r}. This diary has: {', '.join(names)}."
            )
        cameras = set(wish.cameras or names)
        zones = [zone for camera in sorted(cameras) for zone in settings.zones.get(camera, ())]
        unknown = [name for name in wish.zones if zone_key(name) not in map(zone_key, zones)]
        if unknown and not cameras.intersection(frigate_cameras(diary)):
            raise WatchbookError(
                f"The wish for {wish.what!r} names a zone {unknown[0]!r}. "
                f"Its cameras have: {', '.join(zones) or 'none'}. Draw one with `zones` in a camera's table."
            )


def delay_of_folders(diary: Diary) -> str:
    """A sentence, if a camera that is watched for something is a folder."""
    settings = diary.settings
    views = [
        settings.view_of(name)
        for name, camera in settings.all_cameras.items()
        if settings.alerts.wishes_on(name) and folder_of(diary, camera)
    ]
    late = "only when the recorder has finished each file. For alerts within seconds, use the camera's own stream."
    return f"A folder is watched for {listed(views)}, so alerts from there come {late}" if views else ""


def recordings_of(diary: Diary, camera: str) -> Path:
    return diary.folder / RECORDINGS / ("" if camera == SOLE_CAMERA else camera)


def all_recordings(diary: Diary) -> list[Path]:
    """The finished clips of every camera, oldest first."""
    top = diary.folder / RECORDINGS
    clips = (clip for folder in (top, *top.glob("*/")) for clip in finished_clips(folder))
    return sorted(clips, key=lambda clip: clip.name)


def _parts_of(diary: Diary, settings: CameraSettings) -> list[str]:
    folder = folder_of(diary, settings)
    return cameras_in_folder(folder) if folder else []


def folder_of(diary: Diary, settings: CameraSettings) -> Path | None:
    with suppress(CameraError):
        if (source := parse_source(settings.source, diary.env, diary.folder)).kind is FOLDER:
            return Path(source.address)
    return None
