"""An open diary: its settings and log, and the outside world as steps may reach it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo

from engine.base.progress import Reporter
from engine.camera import secrets_of
from engine.config.owner_files.env import read_env
from engine.config.settings import Settings
from engine.config.settings_file import load_settings, own_masks_in_file, privacy_in_file
from engine.config.tables.privacy import PrivacySettings
from events.cameras import SOLE_CAMERA, camera_key
from events.errors import DiaryBusy, WatchbookError
from events.frames import cameras_in, masks_on
from events.log import Log
from events.masks import Masks, masked
from events.times import utc_now

if TYPE_CHECKING:  # these are imported on use, so that a command which only reads starts quickly
    import httpx

    from engine.models.interface import Model

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


@dataclass
class Diary:
    folder: Path
    settings: Settings
    env: Mapping[str, str] = field(repr=False)
    log: Log
    report: Reporter = field(default_factory=Reporter)
    transport: "httpx.BaseTransport | None" = None
    models: dict[str, "Model"] = field(default_factory=dict)
    typed_masks: Masks = field(
        default_factory=Masks
    )  # all that the file has had since the settings were read
    put_off: list["DiaryTask"] | None = None  # the console keeps nobody waiting for these

    @classmethod
    def open(cls, folder: Path, *, read_only: bool = False, clock: Callable[[], datetime] = utc_now) -> Self:
        folder = folder.resolve()
        env = load_env(folder)
        return cls(folder, load_settings(folder, env), env, Log(folder, read_only=read_only, clock=clock))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.log.close()

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.place.zone

    @property
    def cache_folder(self) -> Path:
        """For indexes and embeddings. Anything in it can be deleted."""
        return self.folder / "cache"

    def privacy(self) -> PrivacySettings:
        """As it stands this instant. A run takes up a stricter edit at once, and a laxer one when it ends."""
        held, typed = self.settings.privacy, privacy_in_file(self.folder)
        masks = tuple(dict.fromkeys([*held.masks, *typed.masks]))
        strictest = PrivacySettings(
            masks=masks,
            approval=held.approval or typed.approval,
            people="private" if "private" in (held.people, typed.people) else "shown",
        )
        if strictest != held:
            self.settings = self.settings.model_copy(update={"privacy": strictest})
        return strictest

    def masks(self) -> Masks:
        """As strict as `privacy`, and with each camera's own."""
        self.privacy()
        self.typed_masks = self.typed_masks.with_(own_masks_in_file(self.folder))
        return self.settings.masks.with_(self.typed_masks)

    def cameras(self) -> list[str]:
        """Those with a table, and then any others that the diary has footage of."""
        tables, known = self.settings.all_cameras, cameras_in(self.log)
        is_split = SOLE_CAMERA not in known and set(known) - set(tables)  # [camera] is a recorder's folder
        return [name for name in dict.fromkeys([*tables, *known]) if not (is_split and name == SOLE_CAMERA)]

    def camera_called(self, typed: str | None) -> str:
        """With no name, the diary's only camera."""
        names = self.cameras()
        if typed is None and len(names) == 1:
            return names[0]
        if typed is None:
            raise WatchbookError(
                f"This diary has several cameras: {', '.join(names)}. Name one with --camera."
            )
        if camera_key(typed) not in [*names, *self.settings.all_cameras]:
            raise WatchbookError(
                f"There is no camera {typed!r}. This diary has: {', '.join(names)}. "
                "A [cameras.NAME] table in diary.toml adds one."
            )
        return camera_key(typed)

    def afterwards(self, chore: "DiaryTask") -> None:
        """For what follows an owner's act and may take long, such as building the site. It must pickle."""
        if self.put_off is None:
            chore(self)
        else:
            self.put_off.append(chore)

    def now(self) -> datetime:
        return self.log.clock()

    def http(self) -> "httpx.Client":
        import httpx

        return httpx.Client(transport=self.transport, timeout=15, follow_redirects=True)

    def picture(self, image: str) -> bytes:
        """A stored image as it may be sent anywhere: under the masks of today."""
        return masked(self.log.media.get(image), masks_on(self.log, self.masks(), image))

    def model(self, name: str) -> "Model":
        from engine.models.dialect_file import recall_dialect
        from engine.models.providers import open_model

        if name not in self.models:
            self.models[name] = open_model(name, self.settings.providers, self.env)
            recall_dialect(self.models[name], self.cache_folder, self.now())
        return self.models[name]

    def redact(self, message: str) -> str:
        """For text from outside that is about to be recorded or shown, such as a server's error."""
        for name, value in self.env.items():
            if _SECRET_NAME.search(name) and len(value) >= 6:
                message = message.replace(value, "***").replace(quote(value, safe=""), "***")
        for camera in self.settings.all_cameras.values():
            for secret in secrets_of(camera, self.env):
                message = message.replace(secret, "***") if len(secret) >= 6 else message
        return re.sub(r"(?<=://)[^/\s]*@", "***@", message)

    @contextmanager
    def sole_run(self, seconds: float = -1) -> Iterator[None]:
        """Admits one paying run at a time. Owner's commands and readers carry on beside it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / ".run.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if seconds:
                self.report.note("Another run is at work on this diary. Waiting for it to finish.")
            try:
                lock.acquire(timeout=seconds)
            except Timeout:
                raise DiaryBusy(
                    "Another run is at work on this diary. Try again when it has finished."
                ) from None
        try:
            yield
        finally:
            lock.release()


DiaryTask = Callable[[Diary], object]


def load_env(folder: Path) -> dict[str, str]:
    """The diary's .env, under the real environment."""
    saved = read_env(folder / ".env", os.environ)
    return {name: value for name, value in [*saved.items(), *os.environ.items()] if value}
