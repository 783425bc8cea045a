import re
from typing import Literal

from pydantic import Field, field_validator

from engine.base.section import Section
from engine.keyframes.settings import Area, Areas
from events.cameras import zone_key

_SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
MOST_CAMERAS = 16
CAMERA_NAME = re.compile(r"\w[\w -]{0,39}")


class CameraSettings(Section):
    """[camera], or one of [cameras.NAME]."""

    source: str = Field(
        default="",
        repr=False,
        description="An rtsp://, http(s):// or frigate:// address, `usb:0`, `pi` or a folder. "
        "${NAME} is read from .env.",
    )
    record: Literal["daylight", "always", "off"] = Field(
        default="daylight",
        description="When a stream or a Pi camera is recorded. Left out, it is always if you `watch_for` anything.",
    )
    clip_seconds: float = Field(default=300, ge=1, le=3600, description="The length of a recorded clip.")
    resolution: Literal["480p", "720p", "1080p"] = Field(
        default="1080p", description="What a Pi or USB camera is asked for, and the most taken from HLS."
    )
    timeout: float = Field(
        default=30, ge=1, le=600, description="Seconds without a picture before the camera counts as down."
    )
    quota_gb: float = Field(
        default=10, gt=0, description="The disk space for recordings and keyframes, in GB."
    )
    cookies: str | None = Field(default=None, description="A cookies.txt file, if YouTube asks for a login.")
    view: str = Field(
        default="", max_length=60, description='What it looks at, such as "the hen run". Default: its name.'
    )
    masks: Areas = Field(default=(), description="Areas to black out, besides those under [privacy].")
    ignore: Areas = Field(
        default=(), description="Areas where change is not activity, besides those under [keyframes]."
    )
    zones: dict[str, Area] = Field(
        default={},
        max_length=100,
        description='Named parts of the view, such as `{ "nest box" = [0.6, 0.4, 0.9, 0.8] }`.',
    )

    @field_validator("zones", mode="before")
    @classmethod
    def _named_once_each(cls, zones: object) -> object:
        if not isinstance(zones, dict):
            raise ValueError('give each zone a name, as in zones = { "nest box" = [0.6, 0.4, 0.9, 0.8] }')
        names = [" ".join(name.split()) for name in zones]
        if not all(names) or len(set(map(zone_key, names))) < len(names):
            raise ValueError("give each zone a name of its own, whatever the letter case")
        for name, box in zip(names, zones.values(), strict=True):
            if not isinstance(box, list | tuple) or len(box) != 4:
                raise ValueError(
                    f'"{name}" needs four numbers, with points and not commas: [0.6, 0.4, 0.9, 0.8]'
                )
        return dict(zip(names, zones.values(), strict=True))

    @field_validator("record", "resolution", mode="before")
    @classmethod
    def _as_people_type_it(cls, value: object) -> object:
        if value is False:
            return "off"
        return (
            f"{value}p" if type(value) is int else value.strip().lower() if isinstance(value, str) else value
        )

    @property
    def size(self) -> tuple[int, int]:
        return _SIZES[self.resolution]
