"""Lists an interval's times, descriptions and photos, in no more room than there is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from engine.models.errors import RequestTooLarge
from engine.sentences import shorten
from events.journal import Frame

_MAX_TIMES = 6
_SHORTEST = 160


@dataclass(frozen=True)
class Scene:
    """One description, and each time that it was true. `photo` is its number in the briefing."""

    photo: int
    times: list[str]
    description: str
    frame: Frame


@dataclass(frozen=True)
class Briefing:
    scenes: list[Scene]
    left_out: int

    def frame_named(self, answer: object) -> Frame | None:
        """The frame that a model means by 2, "2" or "photo 2"."""
        named = re.findall(r"-?\d+", str(answer))
        return next((scene.frame for scene in self.scenes if [str(scene.photo)] == named), None)

    @property
    def best_photo(self) -> Frame:
        return max((scene.frame for scene in self.scenes), key=_interest)


def brief(
    frames: Sequence[Frame], clock: Callable[[datetime], str], fits: Callable[[Briefing], bool]
) -> Briefing:
    """To fit, descriptions are shortened first, and only then are the dullest scenes left out."""
    alike: dict[str, list[Frame]] = {}
    for frame in frames:
        alike.setdefault(frame.description, []).append(frame)
    scenes = []
    for description, group in alike.items():
        times = list(dict.fromkeys(clock(frame.time) for frame in group))
        times = times if len(times) <= _MAX_TIMES else [*times[: _MAX_TIMES - 1], times[-1]]
        scenes.append(Scene(0, times, description, max(group, key=_interest)))
    ranked = sorted(range(len(scenes)), key=lambda index: _interest(scenes[index].frame), reverse=True)

    def cut(count: int, length: int) -> Briefing:
        kept = [
            replace(scenes[index], photo=photo, description=shorten(scenes[index].description, length))
            for photo, index in enumerate(sorted(ranked[:count]), 1)
        ]
        return Briefing(kept, len(scenes) - count)

    for length in (2000, 450, 300):
        if fits(briefing := cut(len(scenes), length)):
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


def _interest(frame: Frame) -> tuple[bool, bool, bool, float]:
    return frame.corrected, frame.reused_from is None, frame.role == "peak", frame.score
