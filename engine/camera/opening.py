"""Makes a camera from its settings."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.camera.interface import Camera, CameraError, Clock, Feed, Onlooker, Shot
from engine.camera.kinds import FOLDER, WEB, CameraKind
from engine.camera.process import ReaderJob, offset_of, run_job, shot_of
from engine.camera.source import parse_source, secrets_of
from engine.keyframes.shape import AUTO

if TYPE_CHECKING:  # A reader process does without pydantic.
    from engine.camera.settings import CameraSettings

_LOOKS_LIKE_A_SNAPSHOT = re.compile(r"\.(jpe?g|png|webp)(\?|$)|snap", re.IGNORECASE)


def open_camera(
    settings: "CameraSettings",
    env: Mapping[str, str],
    clock: Clock,
    base: Path,
    aspect: str = AUTO,
    part: str = "",
) -> Camera:
    """Touches neither the camera nor the network."""
    source = parse_source(settings.source, env, base)
    cookies = str((base / Path(settings.cookies).expanduser()).absolute()) if settings.cookies else None
    width, height = settings.size
    job = ReaderJob(
        task="grab",
        kind=source.kind.name,
        reader=source.kind.reader,
        address=source.address,
        secrets=secrets_of(settings, env),
        timeout=settings.timeout,
        width=width,
        height=height,
        clip_seconds=settings.clip_seconds,
        cookies=cookies,
        aspect=aspect,
        part=part,
    )
    return _Camera(source.kind, job, clock)


class _Camera:
    def __init__(self, family: CameraKind, job: ReaderJob, clock: Clock) -> None:
        self.kind = family.name
        self._family, self._job, self._clock = family, job, clock

    def grab(self, back: int = 0) -> Shot:
        return self._grab_within(self._job.timeout, back)

    def feed(
        self, folder: Path, is_wanted: Callable[[], bool], onlooker: Onlooker | None = None
    ) -> Feed | None:
        if self._family is FOLDER:
            from engine.camera.watching import WatchedFolder

            return WatchedFolder(self._job, self._clock, self.grab, onlooker)
        if self.kind == WEB.name:
            with suppress(CameraError):
                self.kind = run_job(replace(self._job, task="identify"), self._job.timeout)["source"]
        # While the camera is down there is only its address to go by.
        is_guess = self.kind == WEB.name and _LOOKS_LIKE_A_SNAPSHOT.search(
            self._job.address.rpartition("@")[2]
        )
        if is_guess or self.kind == "snapshot" or not self._family.records:
            if not onlooker:
                return None
            is_wanted = bool
        from engine.camera.recording import Recorder

        job = replace(self._job, task="record", folder=str(folder.absolute()), glances=bool(onlooker))
        return Recorder(job, self._clock, is_wanted, self._grab_within, self._family.shuns_retries, onlooker)

    def _grab_within(self, seconds: float, back: int = 0) -> Shot:
        answer = run_job(replace(self._job, clock_offset=offset_of(self._clock()), back=back), seconds)
        self.kind = answer.get("source", self.kind)
        return shot_of(answer, self._clock())
