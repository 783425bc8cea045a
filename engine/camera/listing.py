import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from engine.camera.interface import CameraError
from engine.footage.finding import shown, walk_footage
from engine.footage.recorders import camera_in_path


def footage_in(folder: Path, part: str = "") -> Iterator[tuple[Path, os.stat_result]]:
    """The files that `replay` would find, one at a time. `part` is one of a recorder's cameras."""
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise CameraError(
            f"The camera's folder, {shown(folder)}, cannot be read ({error.strerror}). Check `source` under "
            "[camera], and that its drive is mounted."
        ) from None
    for path in walk_footage(folder, warn=lambda _: None):
        with suppress(OSError):  # The recorder has just deleted it.
            if (not part or camera_in_path(path) == part) and S_ISREG((status := path.stat()).st_mode):
                yield path, status
