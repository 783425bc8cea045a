"""A frame as large as its footage has it. The diary itself keeps only a small copy."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from engine.diary import Diary
from engine.footage.finding import fingerprint, is_still
from engine.keyframes.clip import Clip
from engine.keyframes.errors import BadFootage
from engine.keyframes.still import upright_still
from events.errors import DamagedDiary
from events.frames import Frames
from events.log import Row
from events.masks import BLOCK, DARK, Box, masked

_LONGEST_SIDE = 2560  # pixels; the models gain nothing from more
_QUALITY = 92
_LIT = 32  # more than resizing and JPEG make of black


def original_of(diary: Diary, frame: int) -> bytes:
    row = Frames.ever(diary.log).row(frame)
    assert row is not None
    return dict(originals(diary, [row])).get(frame) or diary.picture(row["image"])


def originals(diary: Diary, frames: Sequence[Row]) -> Iterator[tuple[int, bytes]]:
    """Under today's masks, and those that it was stored under.

    If the footage has gone, the stored picture serves. With neither, a frame is left out.
    """
    for footage, group in groupby(frames, lambda frame: frame["footage"]):
        rows, found = list(group), {}
        with suppress(OSError, BadFootage):
            found = _in_footage(diary, footage, rows)
        for row in rows:
            stored, original = b"", found.get(row["id"])
            with suppress(DamagedDiary):
                stored = diary.log.media.get(row["image"])
            if jpeg := original or stored:
                earlier = _masks_in(stored, original) if stored and original else []
                yield row["id"], masked(jpeg, [*diary.masks().of(row["camera"]), *earlier])


def enlarged_still(file: Path | BinaryIO, aspect: str) -> bytes:
    upright_still(file, aspect, _fitted).save(jpeg := io.BytesIO(), "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def _in_footage(diary: Diary, footage: int | None, frames: list[Row]) -> dict[int, bytes]:
    source, settings = diary.log.one("SELECT * FROM footage WHERE id = ?", footage), diary.settings
    path = Path(source["path"] or "") if source else Path()
    if not (source and path.is_absolute() and fingerprint(path) == source["fingerprint"]):
        return {}
    if is_still(path):
        return {frames[0]["id"]: enlarged_still(path, settings.keyframes.aspect)}
    clip = Clip(path, fps=settings.footage.fps, aspect=settings.keyframes.aspect)
    photos = dict(clip.enlarged_at([frame["offset"] for frame in frames], _fitted))
    nearest = {
        frame["id"]: min(photos, key=lambda time: abs(time - frame["offset"])) for frame in frames if photos
    }
    return {frame: photos[time].jpeg for frame, time in nearest.items()}


def _masks_in(stored: bytes, original: bytes) -> list[Box]:
    """The log does not say what the masks were, but they are black in the stored picture and not in its footage."""
    small = Image.open(io.BytesIO(stored)).convert("L")
    black = _brightest_in_blocks(small) <= DARK
    if not black.any():
        return []
    shrunk = Image.open(io.BytesIO(original)).convert("L").resize(small.size, Image.Resampling.BOX)
    if _brightest_in_blocks(shrunk)[black].max() < _LIT:
        return []
    across, down = BLOCK / small.width, BLOCK / small.height
    return [
        (float(left * across), y * down, min(1.0, float(right * across)), min(1.0, (y + 1) * down))
        for y, row in enumerate(black)
        for left, right in np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2)
    ]


def _brightest_in_blocks(grey: Image.Image) -> np.ndarray:
    rows = np.maximum.reduceat(np.asarray(grey), range(0, grey.height, BLOCK), axis=0)
    return np.asarray(np.maximum.reduceat(rows, range(0, grey.width, BLOCK), axis=1))


def _fitted(width: float, height: float) -> tuple[int, int]:
    scale = min(1.0, _LONGEST_SIDE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
