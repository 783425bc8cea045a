"""Reads the time that a camera wrote into a file's path.

The forms come from makers' documents, public code and owners' reports, and none was tried on the device.
tests/engine/footage/test_timing.py has examples.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from engine.footage.stamps import Stamp

_Y, _M, _D = r"(?P<year>20\d\d)", r"(?P<month>[01]\d)", r"(?P<day>[0-3]\d)"
_H, _MIN, _S = r"(?P<hour>[0-2]\d)", r"(?P<minute>[0-5]\d)", r"(?P<second>[0-5]\d)"
_DATE = rf"(?<!\d){_Y}[-_./]?{_M}[-_./]?{_D}"
_SEP = r"[-_.:hm ]?"
_OFFSET = r"(?P<offset>Z(?![a-z])| ?\+\d\d[-:_]?\d\d(?!\d)|\+\d\d(?![\da-z])| ?-(?:0\d|1[0-2]):?[03]0(?!\d))?"
_YEAR_LAST = rf"(?<!\d)(?P<month>\d\d?)(?P<between>[-_.])(?P<day>\d\d?)(?P=between){_Y}"
_THEN = r"(?:[-_, ]{1,3}| at )"
_TWELVE_HOUR = rf"(?P<hour>\d\d?)[-.:_]{_MIN}(?:[-.:_]{_S})?[\s_-]?(?P<half>[ap]m)(?![a-z])"
_IN_NAME = r"[^/]*$"  # A time in a folder's name alone is not each file's time.

# The specific come first. An empty `utc` group marks a camera whose names ignore its own zone, `either` one
# whose firmwares differ in that, and `shared` a time that a folder gives to all its files.
_CAMERAS = [
    rf"/{_Y}-{_M}-{_D}/{_H}/[^/]+/{_MIN}\.{_S}(?P<utc>)\.\w+$",  # Frigate
    rf"/{_Y}-{_M}/{_D}/{_H}/[^/]+/{_MIN}\.{_S}\.\w+$",  # Frigate before 0.12
    rf"/(?P<short_year>\d\d)-{_M}-{_D}/{_H}-{_MIN}-{_S}(?P<utc>){_IN_NAME}",  # Blink
    rf"/PXL_{_Y}{_M}{_D}_{_H}{_MIN}{_S}(?P<fraction>\d{{3}})(?P<utc>){_IN_NAME}",  # Pixel
    rf"/{_Y}Y{_M}M{_D}D{_H}H/?(?:E\d)?{_MIN}M{_S}S(?P<either>)(?!_\d{{10}}){_IN_NAME}",  # Yi
    rf"{_DATE}{_THEN}{_TWELVE_HOUR}{_OFFSET}{_IN_NAME}",
    rf"{_YEAR_LAST}{_THEN}{_TWELVE_HOUR}{_OFFSET}{_IN_NAME}",  # UniFi Protect
    rf"(?<!\d){_Y}{_M}{_D}-{_H}{_MIN}{_S}-\d{_IN_NAME}",  # What follows is a counter, not an offset.
    # The date and then the time, in the name: Motion, Reolink, Hikvision, Tapo, Android and most scripts.
    rf"(?<!\d){_Y}[-_.]?{_M}[-_.]?{_D}(?:[-_T, ]{{0,3}}| at ){_H}{_SEP}{_MIN}{_SEP}{_S}"
    rf"(?:\.?(?P<fraction>\d{{3}}(?:\d{{3}})?))?(?!\d){_OFFSET}{_IN_NAME}",
    rf"{_YEAR_LAST}{_THEN}(?P<hour>[0-2]?\d)[-_.:h]{_MIN}[-_.:m]{_S}(?!\d){_OFFSET}{_IN_NAME}",  # UniFi Protect
    rf"(?<!\d){_Y}[-_.]?{_M}[-_.]?{_D}[-_T ]{{0,3}}{_H}{_SEP}{_MIN}(?!\d){_OFFSET}{_IN_NAME}",
    rf"{_YEAR_LAST}{_THEN}{_H}{_SEP}{_MIN}{_S}?(?!\d){_OFFSET}{_IN_NAME}",
    rf"(?<!\d){_Y}-(?P<month>\d\d?)-(?P<day>\d\d?){_THEN}(?P<hour>\d\d?)[-_.:]{_MIN}[-_.:]{_S}(?!\d){_IN_NAME}",
    # CamHi, and dashcams
    rf"/(?:[AP]|FILE|EMER)(?P<short_year>[1-4]\d){_M}{_D}[-_]?{_H}{_MIN}{_S}{_IN_NAME}",
    rf"{_DATE}/(?:[^/]+/){{0,3}}?{_H}[-_.:]{_MIN}[-_.:]{_S}(?!\d){_IN_NAME}",  # motionEye, Dahua clips
    rf"/(?:20)?(?P<short_year>\d\d)/{_M}/{_D}/{_H}/{_MIN}/{_S}(?P<shared>)/[^/]+$",  # ZoneMinder
    rf"{_DATE}/(?:[^/]+/){{0,2}}?{_H}/{_MIN}/{_S}(?!\d){_IN_NAME}",  # Dahua stills
    rf"{_DATE}/{_H}/{_MIN}[-_.]{_S}(?!\d){_IN_NAME}",
    rf"{_DATE}/{_H}/{_MIN}\.[a-z]\w*$",  # Wyze
    rf"{_DATE}/{_H}{_MIN}{_S}\.\w+$",
    rf"/{_M}{_D}{_H}{_MIN}{_S}\.\w+$",  # rpicam-still --datetime
    rf"(?<![\da-z])(?P<epoch>\d{{10}})(?:\.?(?P<fraction>\d{{3}})|\.(?P<decimals>\d{{1,6}}))?(?![\da-z]){_IN_NAME}",
]
_COMPILED = [re.compile(pattern, re.IGNORECASE) for pattern in _CAMERAS]
_EARLIEST_EPOCH = datetime(2010, 1, 1, tzinfo=UTC)

# Some of these mean other zones elsewhere, so the camera's own zone has the first claim to a name.
ZONE_HOURS = {
    **{"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5},
    **{"EST": -5, "EDT": -4, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "JST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_ZONE_NAME = re.compile(rf"(?:\d|[AaPp][Mm])[ _]?({'|'.join(ZONE_HOURS)})(?![A-Za-z\d])")
_FROM_UTC = re.compile(
    r"(?<![a-z])(?:UTC|GMT)(?![a-z])(?:([+-])(1[0-4]|0?\d)(?:[:._]?(00|30|45))?(?![\d-]))?", re.IGNORECASE
)


def stamp_in_path(path: Path, modified: datetime, now: datetime, own: re.Pattern[str] | None) -> Stamp | None:
    """With `own`, only that pattern is tried."""
    text = path.absolute().as_posix()
    for pattern in [own] if own else _COMPILED:
        matches = list(pattern.finditer(text))
        in_name = [match for match in matches if match.end() > text.rindex("/")]
        for match in in_name or reversed(matches):
            with suppress(ValueError, OverflowError):  # 31 June is a serial number.
                parts = {k: v for k, v in match.groupdict().items() if v is not None}
                stamp = _stamp(parts, path.name, modified)
                is_guess = not own and "epoch" in parts
                if not is_guess or _EARLIEST_EPOCH <= stamp.moment <= max(now, modified) + timedelta(days=2):
                    return stamp
    return None


def _stamp(parts: dict[str, str], name: str, modified: datetime) -> Stamp:
    if "offset" not in parts and (zone := _FROM_UTC.search(name)):
        sign, hours, minutes = zone.groups("0")
        parts["offset"] = f"{sign}{hours:0>2}{minutes:0>2}" if zone[1] else "Z"
    swapped = None
    if "between" in parts:  # The year is last. Dots mean that the day is first, and others the month.
        day_first = parts | {"month": parts["day"], "day": parts["month"]}
        if int(parts["month"]) > 12 or (parts["between"] == "." and int(parts["day"]) <= 12):
            parts, day_first = day_first, parts
        is_american = "half" in parts and parts["between"] == "-"
        if int(parts["month"]) != int(parts["day"]) <= 12 and not is_american:
            swapped = _moment(day_first, modified)
    return Stamp(
        _moment(parts, modified),
        "utc" if "utc" in parts else "either" if "either" in parts else "local",
        zone_name=found[1] if (found := _ZONE_NAME.search(name)) else "",
        swapped=swapped,
        is_shared="shared" in parts,
    )


def _moment(parts: dict[str, str], modified: datetime) -> datetime:
    fraction = timedelta(seconds=float("0." + parts.get("fraction", parts.get("decimals", "0"))))
    if "epoch" in parts:
        return datetime.fromtimestamp(int(parts["epoch"]), UTC) + fraction
    month, day, hour, minute, second = (
        int(parts.get(k, 0)) for k in ("month", "day", "hour", "minute", "second")
    )
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    if "year" in parts or "short_year" in parts:
        year = int(parts.get("year") or "20" + parts["short_year"])
    else:  # The last such day on or before the file was written, give or take a zone.
        latest = modified + timedelta(days=1)
        year = latest.year - ((month, day) > (latest.month, latest.day))
        year -= year % 4 if (month, day) == (2, 29) else 0
    offset = re.sub(r"(?<=\d)[-_]", ":", parts.get("offset", "").strip().upper())
    return (
        datetime.fromisoformat(f"{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{offset}")
        + fraction
    )
