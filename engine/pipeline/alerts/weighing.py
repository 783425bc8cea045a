"""Weighs what a camera showed against a wish: by the detector, then by the description, and last by a model."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from engine.config.settings import Settings
from engine.config.tables.alerts import Wish
from engine.context.schedule import is_within
from engine.diary import Diary
from engine.diary.calls.asking import ask
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe
from engine.models.errors import BadReply
from engine.models.interface import Message, Reply, Request
from engine.models.profile import profile_of
from engine.models.replies import read_json
from engine.models.schemas import object_of
from engine.models.settings import OFF
from engine.pipeline.alerts.wishes import sought
from engine.writing.briefing.scenes import Briefing, brief_for
from events.beings import beings_in
from events.cameras import zone_key
from events.detections import lessons
from events.journal import Frame
from events.kinds import lineage, stock_kind
from events.masks import Box
from events.payloads.detections import Detection
from events.visits import is_in
from events.visits_words import counted

_ABOUT = timedelta(minutes=30)


@dataclass(frozen=True)
class Showing:
    """What is known of one picture."""

    camera: str
    time: datetime
    found: Sequence[Detection] | None  # None if no detector has looked
    changes: Sequence[Box] = ()
    zones: Sequence[str] = ()  # that Frigate says its objects are in
    regulars: Callable[[], Collection[str]] = tuple  # untaught kinds that are about at this hour


@dataclass(frozen=True)
class WishHit:
    seen: str
    by: Literal["detector", "description", "model"]


def has_second_opinion(settings: Settings) -> bool:
    """Beside a detector, a small model is asked only about colours and postures."""
    return (
        settings.models.detector == OFF
        or profile_of(settings.models.vision, settings.providers).size == "large"
    )


def wishes_for(settings: Settings, showing: Showing) -> list[Wish]:
    wishes = settings.alerts.wishes_on(showing.camera)
    return [wish for wish in wishes if is_within(showing.time, wish.hours, settings.place)]


def by_detector(settings: Settings, wish: Wish, showing: Showing, *, may_ask: bool = True) -> WishHit | None:
    kinds = _kinds(settings, wish, showing, "yes")
    if not kinds and sought(wish.what).but_not and not (may_ask and has_second_opinion(settings)):
        kinds = _strangers(settings, wish, showing)
    return WishHit(counted(kinds[0], kinds.count(kinds[0])), "detector") if kinds else None


def needs_description(settings: Settings, wish: Wish, showing: Showing) -> bool:
    """Whether one could show what the detector has not."""
    if sought(wish.what).kinds and showing.found is not None:
        return bool(_kinds(settings, wish, showing, "perhaps"))
    boxes = [*showing.changes, *(each.box for each in showing.found or ())]
    return not boxes or any(_is_placed(settings, wish, showing, box) for box in boxes)


def by_description(
    settings: Settings, wish: Wish, showing: Showing, text: str
) -> WishHit | Literal["ask"] | None:
    answer = sought(wish.what).in_description(text)
    boxes = [*showing.changes, *(each.box for each in showing.found or ())]
    if boxes and not any(_is_placed(settings, wish, showing, box) for box in boxes):
        return None
    if answer == "yes":
        return WishHit(text, "description")
    unknown = _kinds(settings, wish, showing, "perhaps") if sought(wish.what).but_not else []
    if unknown and not any(
        stock_kind(each.kind) and not each.is_denied and each.kind not in unknown for each in beings_in(text)
    ):
        return WishHit(
            counted(unknown[0], 1), "detector"
        )  # neither can say what it is, and that was the wish
    return "ask" if answer == "perhaps" else None


def by_model(caller: Caller, recipe: Recipe, wish: Wish, frames: Sequence[Frame]) -> Frame | None:
    """It reads the descriptions, so nothing that the writer made up can raise an alarm."""

    def request_for(briefing: Briefing) -> Request:
        photo = {"type": "integer", "enum": list(range(1, len(briefing.scenes) + 1))}
        text = recipe.render("lookout.j2", wish=wish.what, briefing=briefing)
        return Request((Message("user", text),), 40, schema=object_of(shown={"type": "boolean"}, photo=photo))

    briefing = brief_for(caller.model, frames, recipe.clock, request_for)
    return ask(caller, request_for(briefing), partial(_read, briefing))


def untaught_regulars(diary: Diary, camera: str, time: datetime) -> set[str]:
    """The kinds that this camera has seen in the last half hour, or at about this time in the last two days."""
    about = " OR ".join(['(+"end" >= ? AND +start <= ?)'] * 3)
    sql = f'SELECT DISTINCT kind FROM visits_rows WHERE "end" >= ? AND +camera = ? AND ({about})'
    bounds = [time - timedelta(days=days) + side for days in range(3) for side in (-_ABOUT, _ABOUT)]
    seen = {kind for (kind,) in diary.log.tuples(sql, min(bounds), camera, *bounds)}
    return seen - taught_kinds(diary, camera)


def taught_kinds(diary: Diary, camera: str) -> set[str]:
    """As they were spelt, and in our own words."""
    kinds = {label.kind for lesson in lessons(diary.log, camera) for label in lesson.labels}
    return kinds | {lineage(kind)[0] for kind in kinds}


def _strangers(settings: Settings, wish: Wish, showing: Showing) -> list[str]:
    """Animals with no name, as species are hard at night. But untaught, a hen is often no more than an animal."""
    unknown, but_not = _kinds(settings, wish, showing, "perhaps"), sought(wish.what).but_not
    about = (
        [*showing.regulars(), *(each.kind for each in showing.found or () if each.by == "detector")]
        if unknown
        else []
    )
    return [] if any(each.is_true_of(kind) for each in but_not for kind in about) else unknown


def _kinds(settings: Settings, wish: Wish, showing: Showing, answer: str) -> list[str]:
    return [
        each.kind
        for each in showing.found or ()
        if sought(wish.what).in_detection(each.kind) == answer
        and _is_placed(settings, wish, showing, each.box)
    ]


def _is_placed(settings: Settings, wish: Wish, showing: Showing, box: Box | None) -> bool:
    drawn = settings.zones.get(showing.camera, {})
    entered = [*showing.zones, *(name for name, zone in drawn.items() if box is None or is_in(box, zone))]
    return not wish.zones or any(zone_key(name) in map(zone_key, wish.zones) for name in entered)


def _read(briefing: Briefing, reply: Reply) -> Frame | None:
    answer = {key.lower(): value for key, value in read_json(reply).items()}
    shown, frame = str(answer.get("shown")).lower(), briefing.frame_named(answer.get("photo"))
    if shown == "false":
        return None
    if shown != "true" or frame is None:
        raise BadReply("The reply does not say whether it is shown, and in which photo.")
    return frame
