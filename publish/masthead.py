from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from events.masks import Masks
from events.visits import Zones


@dataclass(frozen=True)
class Masthead:
    """The owner's choices for the whole site. Templates see it as `site`, so it holds nothing private."""

    title: str
    tagline: str
    language: str
    zone: ZoneInfo
    masks: Masks = field(default_factory=Masks)
    url: str = ""  # ends in a slash
    look: str = "linen"
    branches: Sequence[str] = ()
    all_frames: bool = False
    fahrenheit: bool = False
    place: str = ""
    subjects: str = ""  # what a keeper minds; empty if there is no keeper
    donate: str = ""
    zones: Zones = field(default_factory=dict)
    approval: bool = False
    views: Mapping[str, str] = field(default_factory=dict)  # by camera, if there are several
    photos: bool = True
    spares_people: bool = False
    ignored: Masks = field(default_factory=Masks)  # where nobody is looked for
