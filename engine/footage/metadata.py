"""Reads the times that a camera wrote inside a file.

The DAV, Reconyx and camcorder files that this was tested on were generated ones.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.footage.finding import is_still
from engine.footage.stamps import Stamp
from engine.keyframes.demuxing import open_clip
from engine.keyframes.errors import BadFootage

if TYPE_CHECKING:
    from PIL.Image import Image

_FIRST_YEAR = 2001  # An unset clock reads 1904, 1970, 1980 or 2000.
_HEAD = 256 * 1024
_WRITTEN = re.compile(
    r"(?<!\d)(\d{4})[-:/.] ?(\d\d?)[-:/.] ?(\d\d?)[T :_]{1,2}(\d\d?)[-:.] ?(\d\d?)(?:[-:.] ?(\d\d?)(\.\d+)?)?"
    r" ?([AP]M)? ?(Z|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_CLIP_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date", "date_recorded", "creationdate")
_XMP_TAGS = ("DateTimeOriginal", "DateCreated", "CreateDate")
# How each Reconyx MakerNote starts, where its time is, and how it is packed. Seconds come first.
_RECONYX = [
    (b"\x01\xf1", 0x16, "<6H", "month day"),  # HyperFire
    (b"\x01\xf1", 0x16, ">6H", "month day"),  # Some swap the bytes of the time alone.
    (b"RECONYXUF", 0x3B, "<5BH", "day month"),  # UltraFire
    (b"RECONYXH2", 0x3E, "<6H", "day month"),  # HyperFire 2
]


@dataclass(frozen=True)
class Metadata:
    stamps: list[Stamp] = field(default_factory=list)  # The most trusted first.
    duration: float = 0.0


def metadata_of(path: Path) -> Metadata:
    try:
        stamps, duration = (_of_still(path), 0.0) if is_still(path) else _of_clip(path)
    except BadFootage:  # Scanning will say what is wrong with it.
        return Metadata()
    return Metadata([s for s in stamps if s and _FIRST_YEAR <= s.moment.year < 2200], duration)


def _of_clip(path: Path) -> tuple[list[Stamp | None], float]:
    with open_clip(path) as container:
        duration = (container.duration or 0) / 1e6
        if container.format.name == "dhav" and container.start_time:
            # Dahua stamps each frame with the recorder's local time, which FFmpeg reads as UTC.
            began = datetime.fromtimestamp(container.start_time / 1e6, UTC)
            return [Stamp(began.replace(tzinfo=None))], duration
        places = [container.metadata, *(stream.metadata for stream in container.streams.video)]
        tags = [{key.lower(): value for key, value in place.items()} for place in places]
    stamps = [_stamp(place.get(key, "")) for key in _CLIP_TAGS for place in tags]
    with path.open("rb") as file:
        head = file.read(_HEAD)
    # Makers put EXIF in places of their own in AVI and MOV files.
    exif = re.search(rb"20\d\d:\d\d:\d\d \d\d:\d\d:\d\d", head)
    return [*stamps, _avchd(head), _stamp(exif[0]) if exif else None], duration


def _avchd(head: bytes) -> Stamp | None:
    """Camcorders write the local time into the video itself, as decimal digits two to a byte."""
    note = head.partition(b"MDPM")[2][:32].replace(b"\0\0\3", b"\0\0")
    with suppress(ValueError):
        if found := re.match(rb".\x18.(...)\x19(....)", note, re.DOTALL):
            digits = (found[1] + found[2]).hex()
            return Stamp(datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}"))
    return None


def _of_still(path: Path) -> list[Stamp | None]:
    # Pillow would slow the start of every scan of clips.
    from PIL.ExifTags import IFD, Base

    from engine.keyframes.still import open_still

    with open_still(path) as image:
        exif = image.getexif()
        tags = {**exif, **exif.get_ifd(IFD.Exif)}
        offset = _text(tags.get(Base.OffsetTimeOriginal) or tags.get(Base.OffsetTime, ""))
        return [
            _stamp(_text(tags.get(Base.DateTimeOriginal, "")) + offset),
            _stamp(tags.get(Base.DateTimeDigitized, "")),
            *_reconyx(tags.get(Base.MakerNote)),
            *_in_other_standards(image),
            _stamp(tags.get(Base.DateTime, "")),  # An editor changes this one.
            _satellites(exif.get_ifd(IFD.GPSInfo)),
            _stamp(tags.get(Base.UserComment, "")),
            # Mobotix gives the date and the time a line each.
            _stamp(re.sub(r"\s+TIM=", " ", _text(image.info.get("comment", "")))),
        ]


def _reconyx(note: object) -> Iterator[Stamp]:
    for start, at, packing, order in _RECONYX:
        if isinstance(note, bytes) and note.startswith(start):
            with suppress(ValueError, struct.error):
                names = f"second minute hour {order} year".split()
                parts: dict[str, Any] = dict(zip(names, struct.unpack_from(packing, note, at), strict=True))
                yield Stamp(datetime(**parts))  # noqa: DTZ001


def _in_other_standards(image: "Image") -> Iterator[Stamp | None]:
    """XMP, and PNG's own text."""
    xmp = _text(image.info.get("xmp", ""))
    for tag in _XMP_TAGS:
        if found := re.search(rf":{tag}(?:=[\"']|>)([^\"'<]*)", xmp):
            yield _stamp(found[1])
    yield _stamp(image.info.get("Creation Time", ""))


def _satellites(gps: dict[int, Any]) -> Stamp | None:
    from PIL.ExifTags import GPS

    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        clock = ":".join(str(int(part)) for part in gps[GPS.GPSTimeStamp])
        return _stamp(f"{_text(gps[GPS.GPSDateStamp])} {clock}Z")
    return None


def _text(value: object) -> str:
    return (value.decode("latin-1") if isinstance(value, bytes) else str(value)).replace("\0", "").strip()


def _stamp(value: object) -> Stamp | None:
    """A `Z` is not taken on trust: FFmpeg adds one to whatever the camera's clock read."""
    text = _text(value)
    with suppress(ValueError, OverflowError):
        if not (found := _WRITTEN.search(text)):
            return Stamp(parsedate_to_datetime(text))
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        fraction, half, offset = (part.upper() for part in found.groups("")[6:])
        hour = hour % 12 + 12 * (half == "PM") if half else hour
        clock = f"{hour:02}:{minute:02}:{second:02}{fraction}{offset.removesuffix('Z')}"
        moment = datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{clock}")
        return Stamp(moment, "utc" if offset == "Z" else "local")
    return None
