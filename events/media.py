"""Images, outside the log and named by content hash."""

import hashlib
import os
import tempfile
from pathlib import Path

from events.errors import DamagedDiary


def image_hash(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()


def relative_path(image: str) -> str:
    """Where an image lies, from the diary folder."""
    return f"media/{image[:2]}/{image}.jpg"


def write_atomically(path: Path, content: bytes, mode: int = 0o644) -> None:
    """After a crash or power cut, `path` holds its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", suffix=".part", delete=False) as part:
        try:
            part.write(content)
            part.flush()
            os.fsync(part.fileno())
        except BaseException:
            Path(part.name).unlink()
            raise
    Path(part.name).chmod(mode)
    Path(part.name).replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class MediaStore:
    def __init__(self, diary_folder: Path) -> None:
        self._diary_folder = diary_folder

    def path(self, image: str) -> Path:
        return self._diary_folder / relative_path(image)

    def put(self, jpeg: bytes) -> str:
        image = image_hash(jpeg)
        if not self.path(image).exists():
            write_atomically(self.path(image), jpeg)
        return image

    def get(self, image: str) -> bytes:
        try:
            return self.path(image).read_bytes()
        except FileNotFoundError:
            raise DamagedDiary(
                f"{self.path(image)} is missing. Restore it from a backup; `watchbook verify` lists all such."
            ) from None
