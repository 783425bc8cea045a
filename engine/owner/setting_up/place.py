"""Where the diary is."""

import re
from urllib.parse import unquote

from pydantic import ValidationError

from engine.config.tables.context import PlaceSettings
from engine.owner.configuring import SettingsEdit
from events.errors import WatchbookError

_NUMBER = r"\d{1,3}(?:\.\d+)?"
_ANGLE = rf"([-+]?)({_NUMBER})(?:[°º] ?(?:({_NUMBER})['′’] ?(?:({_NUMBER})(?:[\"″”]|''))?)?)? ?([NSEW]?)"
_IN_A_LINK = r"(?:@|GEO:|[?&](?:Q|LL|QUERY)=|#MAP=\d+/)(-?\d+\.\d+)[,/][ +]?(-?\d+\.\d+)"


def position_in(typed: str) -> dict[str, float]:
    """As maps give it: in degrees, in degrees and minutes, or inside a link. Raises ValueError."""
    text = " ".join(unquote(typed[:2000]).upper().replace("−", "-").strip("()[] ").split())
    if link := re.search(_IN_A_LINK, text):
        text = f"{link[1]} {link[2]}"
    elif "." not in text and len(re.findall(r"\d,\d", text)) == 2 and re.search("[; ]", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    found = re.fullmatch(rf"{_ANGLE}[,;\s]+{_ANGLE}", text)
    if not found or found[5] in ("E", "W") or found[10] in ("N", "S") or re.fullmatch(r"-?\d+,\d+", text):
        raise ValueError("Give the latitude and then the longitude, with decimal points: 29.96, -90.07")
    place = PlaceSettings(latitude=_degrees(*found.groups("")[:5]), longitude=_degrees(*found.groups("")[5:]))
    return place.model_dump(include={"latitude", "longitude"})


def set_place(edit: SettingsEdit, name: str, timezone: str, position: str, country: str) -> None:
    try:
        typed = {"name": name, "timezone": timezone, "country": country}
        place = PlaceSettings.model_validate(typed | (position_in(position) if position else {}))
    except ValidationError as error:
        fault = error.errors()[0]
        raise WatchbookError(f"The {fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}") from None
    except ValueError as error:
        raise WatchbookError(str(error)) from None
    for key, value in place.model_dump(include={*typed, "latitude", "longitude"}).items():
        edit.set(("place", key), None if value == "" else value)
    before = edit.settings.place
    edit.set(("place", "subdivision"), before.subdivision if place.country == before.country else None)


def _degrees(*parts: str) -> float:
    sign, degrees, minutes, seconds, side = parts
    if max(float(minutes or 0), float(seconds or 0)) >= 60:
        raise ValueError("Minutes and seconds are less than 60.")
    size = round(float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600, 6)
    return -size if sign == "-" or side in ("S", "W") else size
