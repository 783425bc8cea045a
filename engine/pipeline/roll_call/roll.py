"""What a roll call looks for and where, and whether it can succeed."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import time

from engine.config.settings import Settings
from engine.diary import Diary
from engine.vision.seeing.detectors import HOW_TO_TURN_ON
from events.cameras import zone_key
from events.detections import lessons
from events.errors import WatchbookError
from events.flock import kind_in
from events.folding import name_key
from events.kinds import ANIMAL, lineage, stock_kind
from events.masks import Box
from events.roster import Subject, roster
from events.story import Story
from events.visits_vote import area, shared_area
from events.visits_words import plural

_FEWEST_LESSONS = 3  # as the embedded detector needs, to look for a kind or know a subject


@dataclass(frozen=True)
class Roll:
    kinds: dict[str, int | None]  # how many of each are expected
    members: list[Subject] = field(default_factory=list)  # if it is the roster that is counted
    zone: Box | None = None
    ignored: tuple[Box, ...] = ()
    is_taught: bool = True  # so that what the detector does not find is not there
    knows_each: bool = False  # by sight, so that one whom it does not know is a stranger
    obstacle: str = ""  # why it cannot succeed

    @property
    def expected(self) -> int | None:
        return sum(count or 0 for count in self.kinds.values()) or None


def camera_for(settings: Settings, name: str) -> str:
    return settings.roll_calls[name].camera or next(iter(settings.all_cameras))


def roll_of(diary: Diary, name: str) -> Roll:
    settings, camera = diary.settings, camera_for(diary.settings, name)
    table, is_local = settings.roll_calls[name], settings.models.detector == "local"
    labelled = [lesson.labels for lesson in lessons(diary.log, camera)]
    shown = Counter(kind for labels in labelled for kind in {label.kind for label in labels})
    named = Counter(label.subject for labels in labelled for label in labels)
    members = [] if table.kind else [each for each in roster(Story(diary.log)) if not each.gone]
    kinds: dict[str, int | None] = {}
    if table.kind:
        kinds[next((kind for kind in shown if _is_called(kind, table.kind)), table.kind)] = table.expect
    for member in members:
        taught_as = (label.kind for labels in labelled for label in labels if label.subject == member.id)
        kind = lineage(next(taught_as, kind_in(member.looks, settings.keeper.subjects)))[0]
        kinds[kind] = (kinds.get(kind) or 0) + 1
    untaught = [
        kind
        for kind in kinds
        if sum(count for each, count in shown.items() if lineage(kind)[0] in lineage(each))
        < (_FEWEST_LESSONS if is_local else 1)
    ]
    zones = {zone_key(key): box for key, box in settings.all_cameras[camera].zones.items()}
    zone = zones.get(zone_key(table.zone))
    obstacle, place = "", zone or (0, 0, 1, 1)
    if settings.models.detector == "off":
        obstacle = f"This diary has no detector. {HOW_TO_TURN_ON}"
    elif not kinds:
        obstacle = "Nobody is on the roster. Use `watchbook subject add`, or give the roll call a kind."
    elif unknown := [kind for kind in untaught if not stock_kind(kind)]:
        obstacle = (
            f"The detector does not know {unknown[0]!r} on this camera. "
            f"Show it at least {_FEWEST_LESSONS} pictures with `watchbook teach`."
        )
    elif any(shared_area(mask, place) >= 0.99 * area(place) for mask in diary.masks().of(camera)):
        obstacle = "A mask hides the whole of the place where it counts."
    knows_each = is_local and bool(members) and all(named[each.id] >= _FEWEST_LESSONS for each in members)
    is_taught = not (is_local and any(ANIMAL in lineage(kind) for kind in untaught))
    return Roll(kinds, members, zone, settings.ignored_by(camera), is_taught, knows_each, obstacle)


def try_roll_calls(diary: Diary) -> str:
    """For `doctor`. It takes no picture."""
    settings, lines = diary.settings, []
    for name, table in settings.roll_calls.items():
        roll, camera = roll_of(diary, name), camera_for(settings, name)
        if roll.obstacle:
            raise WatchbookError(f"[roll_calls.{name}] cannot count. {roll.obstacle}")
        if not settings.all_cameras[camera].source:
            raise WatchbookError(
                f"[roll_calls.{name}] cannot count. Give [{settings.table_of(camera)}] a source."
            )
        what = plural(next(iter(roll.kinds))) if table.kind else f"the roster of {roll.expected}"
        advice = (
            "" if roll.is_taught else ", but will seldom be sure until it has lessons from `watchbook teach`"
        )
        at = f"{table.at:%H:%M}" if isinstance(table.at, time) else table.at
        lines.append(f"{name} counts {what} in {settings.view_of(camera)} at {at}{advice}")
    return "; ".join(lines) or "none are set"


def _is_called(taught: str, typed: str) -> bool:
    taught, typed = name_key(taught), name_key(typed)
    return typed in (taught, plural(taught)) or lineage(taught)[0] == lineage(typed)[0]
