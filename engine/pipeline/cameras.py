"""Which camera a file is from."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from engine.camera import CameraError
from engine.camera.kinds import FOLDER
from engine.camera.source import parse_source
from engine.diary import Diary
from engine.footage.finding import find_footage, shown, walk_footage
from engine.footage.recorders import camera_in_path, cameras_beside
from events.errors import WatchbookError
from events.frames import cameras_in


def camera_of_file(diary: Diary, path: Path) -> str | None:
    """None if there is no telling."""
    recorded, tables = camera_in_path(path), diary.settings.all_cameras
    if recorded and (recorded in tables or recorded in cameras_in(diary.log) or cameras_beside(path)[1:]):
        return recorded
    cameras = diary.cameras()
    return _owner_of_folder(diary, path) if cameras[1:] else cameras[0]


def files_by_camera(diary: Diary, paths: Sequence[Path], typed: str | None) -> dict[str, list[Path]]:
    """Raises unless every file has a camera. `typed` is the owner's word for them all."""
    if typed is not None:
        return {diary.camera_called(typed): list(paths)}
    find_footage(paths, lambda _: None)  # refuses what is missing, empty or too much
    known: dict[object, str | None] = {}
    found: dict[str, list[Path]] = {}
    for path in paths:
        for file in walk_footage(path, diary.report.warn) if path.is_dir() else [path]:
            if (place := (file.parent, camera_in_path(file))) not in known:
                known[place] = camera_of_file(diary, file)
            if (camera := known[place]) is None:
                raise WatchbookError(
                    f"This diary has several cameras, and nothing says which took {shown(file)}. "
                    f"Name one with --camera: {', '.join(diary.cameras())}."
                )
            found.setdefault(camera, []).append(file)
    return found


def _owner_of_folder(diary: Diary, file: Path) -> str | None:
    """Where one camera's folder lies within another's, the inner one counts."""
    owners = {(diary.folder / "recordings" / name).resolve(): name for name in diary.cameras()}
    for name, camera in diary.settings.all_cameras.items():
        with suppress(CameraError):
            if (source := parse_source(camera.source, diary.env, diary.folder)).kind is FOLDER:
                owners[Path(source.address).resolve()] = name
    above = (folder.resolve() for folder in file.absolute().parents)
    return next((owners[folder] for folder in above if folder in owners), None)
