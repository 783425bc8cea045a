"""Lists an interval's times, descriptions and photos, in no more room than there is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from engine.base.sentences import shorten, split_sentences, words
from engine.diary.calls.asking import request_tokens
from engine.memory.views import Views, captioned
from engine.models.errors import RequestTooLarge
from engine.models.interface import Model, Request
from events.journal import Frame

BESIDE_BRIEFING = 0.7  # of the room
_MAX_TIMES = 6
_SHORTEST = 160
_ABOUT_THE_LIGHT = re.compile(r"The light(?:ing)? (?:is|comes|in)\b")
_ABOUT_THE_SUBJECT = re.compile(r"(?:He|She|They|His|Her|Their|The (?:person|man|woman|child))\b")


@dataclass(frozen=True)
class Scene:
    """One description, and each time that it was true. `photo` is its number in the briefing."""

    photo: int
    times: list[str]
    description: str
    frame: Frame


Described = TypeVar("Described", Scene, Frame)


@dataclass(frozen=True)
class Briefing:
    scenes: list[Scene]
    left_out: int

    def frame_named(self, answer: object) -> Frame | None:
        """The frame that a model means by 2, "2" or "photo 2"."""
        named = re.findall(r"-?\d+", str(answer))
        return next((scene.frame for scene in self.scenes if [str(scene.photo)] == named), None)

    def saying(self, more: Callable[[Scene], Sequence[str]]) -> "Briefing":
        """With sentences added to each description, which no shortening may cut."""
        return replace(self, scenes=[adding(scene, more(scene)) for scene in self.scenes])

    def placed(self, views: Views) -> "Briefing":
        """With each description under the name of its view."""
        scenes = [
            replace(each, description=captioned(each.description, views.get(each.frame.camera)))
            for each in self.scenes
        ]
        return replace(self, scenes=scenes)


def adding(described: Described, sentences: Sequence[str]) -> Described:
    return replace(described, description=" ".join([described.description, *sentences]))


def brief(
    frames: Sequence[Frame],
    clock: Callable[[datetime], str],
    fits: Callable[[Briefing], bool],
    *,
    terse: bool = False,
) -> Briefing:
    """To fit, repeated scenery goes first, then descriptions are shortened, and last the dullest scenes go.

    With `terse`, repeated scenery goes even if there is room for it.
    """
    alike: dict[tuple[str, str], list[Frame]] = {}
    for frame in frames:
        alike.setdefault((frame.description, frame.camera), []).append(frame)
    scenes = []
    for (description, _), group in alike.items():
        times = list(dict.fromkeys(clock(frame.time) for frame in group))
        times = times if len(times) <= _MAX_TIMES else [*times[: _MAX_TIMES - 1], times[-1]]
        scenes.append(Scene(0, times, description, max(group, key=interest)))
    if terse and any(scene.frame.role == "peak" for scene in scenes):
        # A small writer spends its entry on whatever comes first, which would be the same empty view each time.
        scenes = [scene for scene in scenes if scene.frame.role == "peak" or scene.frame.reused_from is None]
    ranked = sorted(range(len(scenes)), key=lambda index: interest(scenes[index].frame), reverse=True)

    def cut(count: int, length: int, *, whole: bool = False) -> Briefing:
        kept = [scenes[index] for index in sorted(ranked[:count])]
        texts = [_without_the_light(scene.description) if terse else scene.description for scene in kept]
        kept = [
            replace(scene, photo=photo, description=shorten(text, length))
            for photo, (scene, text) in enumerate(
                zip(kept, texts if whole else _said_once(texts), strict=True), 1
            )
        ]
        return Briefing(kept, len(scenes) - count)

    for length, whole in ((2000, not terse), (2000, False), (300, False)):
        if fits(briefing := cut(len(scenes), length, whole=whole)):
            return briefing
    count = len(scenes)
    while count:
        if fits(briefing := cut(count, _SHORTEST)):
            return briefing
        count = count * 9 // 10
    raise RequestTooLarge(
        "The prompt leaves no room for the briefing. Shorten it, lower `words` under [writing], "
        "or raise `context_tokens` for the provider."
    )


def brief_for(
    model: Model,
    frames: Sequence[Frame],
    clock: Callable[[datetime], str],
    request_for: Callable[[Briefing], Request],
) -> Briefing:
    """The fullest briefing whose request fits the model."""
    room = model.abilities.context_tokens
    return brief(frames, clock, lambda briefing: request_tokens(request_for(briefing)) <= room)


def bare(frames: Sequence[Frame]) -> Briefing:
    """One that takes no room, yet has the first scene that a template may ask for."""
    return Briefing([Scene(1, [""], "", frame) for frame in frames[:1]], 0)


def fits_beside_briefing(
    frames: Sequence[Frame],
    clock: Callable[[datetime], str],
    request_for: Callable[[Briefing], Request],
    room: float,
) -> bool:
    """Whether the rest of a request leaves the briefing its share of the room, or all that it needs."""
    taken = request_tokens(request_for(bare(frames)))
    if taken > room or not frames:
        return taken <= room
    whole = brief(frames, clock, lambda _: True)
    return taken <= room * BESIDE_BRIEFING or request_tokens(request_for(whole)) <= room


def _without_the_light(description: str) -> str:
    """A small vision model ends each description by saying where the light is, which a small writer repeats."""
    first, *rest = split_sentences(description) or [""]
    return " ".join([first, *(sentence for sentence in rest if not _ABOUT_THE_LIGHT.match(sentence))])


def _said_once(descriptions: list[str]) -> list[str]:
    """Drops scenery that an earlier description gave. A first sentence, or one about its subject, stays."""
    said: set[str] = set()
    shortened = []
    for description in descriptions:
        first, *rest = split_sentences(description) or [""]
        kept = [
            sentence
            for sentence in rest
            if _ABOUT_THE_SUBJECT.match(sentence)
            or len(set(words(sentence)) - said) > 0.4 * len(words(sentence))
        ]
        said.update(words(description))
        shortened.append(" ".join([first, *kept]))
    return shortened


def interest(frame: Frame) -> tuple[bool, float, bool, bool, float]:
    return frame.corrected, frame.showing, frame.reused_from is None, frame.role == "peak", frame.score
