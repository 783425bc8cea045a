"""Small pictures for notebooks, under the diary's masks."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from engine.diary import Diary
from events.errors import DamagedDiary
from events.frames import Frames
from events.journal import Entry, Frame

_WIDTH = 400


@dataclass(frozen=True)
class ShownPhoto:
    source: str  # a data: address; empty if the image is gone
    clock: str
    description: str


def data_address(jpeg: bytes, width: int = _WIDTH) -> str:
    picture, small = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    picture.thumbnail((width, width))
    picture.convert("RGB").save(small, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(small.getvalue()).decode()}"


def shot_of(diary: Diary, frame: Frame) -> ShownPhoto:
    try:
        source = data_address(diary.picture(frame.image))
    except DamagedDiary:  # the disk quota took it, or `verify` will name it
        source = ""
    clock = f"{frame.time.astimezone(diary.zone):%H:%M}"
    return ShownPhoto(source, clock + camera_note(diary, frame), frame.description)


def camera_note(diary: Diary, frame: Frame) -> str:
    return f" · {frame.camera}" if len(diary.cameras()) > 1 else ""


def frames_from(diary: Diary, camera: str | None) -> Frames:
    return Frames(diary.log).of(camera) if camera else Frames(diary.log)


def photo_of(diary: Diary, entry: Entry) -> ShownPhoto | None:
    return shot_of(diary, entry.photo) if entry.photo else None
