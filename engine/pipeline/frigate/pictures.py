"""Fetches a picture of an object: the whole view, with nothing drawn on it, so that masks fall where they should."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from PIL import Image

from engine.camera import CameraError, Shot
from engine.camera.frigate_api import FrigateApi, FrigateSetup
from engine.camera.reader.pictures import jpeg_of_file
from engine.pipeline.frigate.objects import TrackedObject, time_of
from events.masks import Box

_SAME_SHAPE = 0.02


@dataclass(frozen=True)
class ObjectPicture:
    shot: Shot
    box: Box


@dataclass(frozen=True)
class PictureFetcher:
    api: FrigateApi
    setup: FrigateSetup
    aspect: str

    def snapshot(self, thing: TrackedObject, now: datetime) -> ObjectPicture | None:
        """Frigate's best so far. Not every version says when it was taken."""
        for name, query in self._snapshots(thing):
            reply = self.api.get(f"events/{thing.id}/{name}", may_fail=True, **query)
            if reply and (jpeg := self._whole_view(reply.content)):
                # Only a saved picture may be kept for long. It has ended meanwhile, and our query was ignored.
                if (
                    query
                    and self.setup.marks_snapshots
                    and "max-age" in reply.headers.get("cache-control", "")
                ):
                    continue
                guess = thing.start + (thing.end - thing.start) / 2 if thing.end else now
                taken = thing.snapshot_at or time_of(reply.headers.get("x-frame-time")) or guess
                return ObjectPicture(
                    Shot(jpeg, min(max(taken, thing.start), thing.end or now, now)), thing.box
                )
        return None

    def live(self, box: Box, now: datetime) -> ObjectPicture | None:
        with suppress(CameraError):
            if jpeg := self._whole_view(self.api.latest(self.setup)):
                return ObjectPicture(Shot(jpeg, now), box)
        return None

    def _snapshots(self, thing: TrackedObject) -> Iterator[tuple[str, dict[str, int]]]:
        plain = "snapshot.jpg", {"bbox": 0, "timestamp": 0, "crop": 0, "quality": 90}
        clean: list[tuple[str, dict[str, int]]] = [("snapshot-clean.webp", {}), ("snapshot-clean.png", {})]
        yield from [*clean, plain] if thing.end else [plain, *clean]

    def _whole_view(self, picture: bytes) -> bytes | None:
        with suppress(CameraError):
            jpeg = jpeg_of_file(io.BytesIO(picture), self.aspect)
            width, height = Image.open(io.BytesIO(picture)).size
            if abs(width * self.setup.height / (height * self.setup.width) - 1) <= _SAME_SHAPE:
                return jpeg
        return None
