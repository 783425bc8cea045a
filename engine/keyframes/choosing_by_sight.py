"""Chooses frames by what a detector found in them: the best look at each scene, and no empty ones."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from events.kinds import lineage, may_be_the_same
from events.log import Row
from events.payloads.detections import Detection
from events.payloads.footage import SPARE

_LONGEST_SCENE = timedelta(minutes=10)  # a hen that stays longer gets another frame

ByFrame = Mapping[int, Sequence[Detection]]


@dataclass
class _Take:
    """A run of frames that show the same company."""

    cast: frozenset[tuple[str, int]]
    kinds: frozenset[str]  # the most exact that any of its frames gave
    names: set[int]
    frames: list[Row] = field(default_factory=list)

    def goes_on_with(self, frame: Row, other: "_Take") -> bool:
        first = self.frames[0]
        return (
            self.cast == other.cast
            and _are_among(self.kinds, other.kinds)
            and _are_among(other.kinds, self.kinds)
            and (self.names <= other.names or other.names <= self.names)
            and (
                frame["subject"] == first["subject"] or not frame["offset"]
            )  # a clip's movers are told apart
            and datetime.fromisoformat(frame["time"]) - datetime.fromisoformat(first["time"]) < _LONGEST_SCENE
        )


def may_show_somebody(frame: Row) -> bool:
    """Just before and after a mover, a clip is known to be at rest. Of a still, nothing is known."""
    return frame["role"] != SPARE and (frame["role"] not in ("before", "end") or not frame["offset"])


def best_looks(frames: Sequence[Row], seen: ByFrame, room: int) -> list[Row]:
    """Of the undecided frames, at most `room`. Everyone gets one before anyone gets two."""
    turns: Counter[object] = Counter()
    ranked = []
    for take in sorted(_takes(frames, seen), key=lambda take: (not _is_told(take), -_best(take)["showing"])):
        company = take.cast, take.kinds, frozenset(take.names)
        if not _is_told(take):
            ranked.append((turns[company], _best(take)))
        turns[company] += 1
    return [frame for _, frame in sorted(ranked, key=lambda pair: pair[0])[:room]]


def _takes(frames: Sequence[Row], seen: ByFrame) -> list[_Take]:
    takes: list[_Take] = []
    for frame in frames:
        if found := seen.get(frame["id"]):
            cast = frozenset(Counter(lineage(each.kind)[-1] for each in found).items())
            kinds = _most_exact(each.kind for each in found)
            take = _Take(cast, kinds, {each.subject for each in found if each.subject})
            if same := next((each for each in takes[:-4:-1] if each.goes_on_with(frame, take)), None):
                same.kinds = _most_exact(same.kinds | take.kinds)
                same.names |= take.names
            else:
                takes.append(take)
            (same or take).frames.append(frame)
    return takes


def _most_exact(kinds: Iterable[str]) -> frozenset[str]:
    lines = [lineage(kind) for kind in kinds]
    return frozenset(line[0] for line in lines) - {broader for line in lines for broader in line[1:]}


def _are_among(kinds: frozenset[str], others: frozenset[str]) -> bool:
    return all(any(may_be_the_same(kind, other) for other in others) for kind in kinds)


def _is_told(take: _Take) -> bool:
    return any(frame["chosen"] for frame in take.frames) or all(frame["chosen"] == 0 for frame in take.frames)


def _best(take: _Take) -> Row:
    return max(take.frames, key=lambda frame: (frame["chosen"] is None, frame["showing"]))
