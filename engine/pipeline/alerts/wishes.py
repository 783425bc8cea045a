"""What a wish asks for, and whether a detection or a description plainly shows it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from events.beings import Being, beings_in
from events.denials import affirmed
from events.folding import fold
from events.kinds import ANIMAL, PERSON, VEHICLE, lineage

WishAnswer = Literal["yes", "no", "perhaps"]

_EXCEPT = re.compile(
    r"\b(?:(?:that|which|who)(?: is|'s| are)? (?:not|isn't|aren't)|other than|apart from|but not|except(?: for)?"
    r"|besides|but|not)\b"
)
_FILLER = re.compile(r"\b(?:an?|any|the|some|one of|my|our)\b")
_ANYTHING = (ANIMAL, PERSON, VEHICLE)
# A detector takes these for their broader kind, so only a description can show one.
_TOO_EXACT = re.compile(
    r"(?:wo|gentle)?m[ae]n|child(?:ren)?|lad(?:y|ies)|(?:boy|girl|kid|guy|worker|rooster|cockerel|chick|pullet|bantam"
    r"|pet|kitten|lamb|taxi|raven|hare)s?|pupp(?:y|ies)"
)
_SOME_ANIMAL = re.compile(
    r"\b(?:mammal|canine|canid|feline|predator|vixen|beast|fur|furry|paw|snout|figure)s?\b"
)


@dataclass(frozen=True)
class Sought:
    phrase: tuple[str, ...]
    kinds: tuple[Being, ...] = ()  # none unless the whole wish is a list of beings
    but_not: tuple[Being, ...] = ()

    @property
    def is_alive(self) -> bool:
        return bool(self.kinds) and not any(VEHICLE in lineage(each.kind) for each in self.kinds)

    def in_detection(self, kind: str) -> WishAnswer:
        """ "Perhaps" is for one that is known too roughly, such as an animal, when the wish is for a fox."""
        if self.phrase == _words(kind):  # a taught kind, such as an open door
            return "yes"
        if not self.kinds:
            return "no"
        if any(each.is_true_of(kind) for each in self.but_not) or not any(
            each.may_be(kind) for each in self.kinds
        ):
            return "no"
        if any(each.may_be(kind) for each in self.but_not):
            return "perhaps" if lineage(kind)[0] in _ANYTHING else "no"  # a bird among hens is a hen
        return "yes" if any(each.is_true_of(kind) for each in self.kinds) else "perhaps"

    def in_description(self, text: str) -> WishAnswer:
        """ "Perhaps" is for one that may say it in other words, which takes a model to tell."""
        said = affirmed(text).lower()
        if not self.kinds:
            return "yes" if self.phrase and _joined(self.phrase) in _joined(_words(said)) else "perhaps"
        there = [each for each in beings_in(text) if not each.is_denied]
        wanted = [each for each in there if not any(_is_a(each, other) for other in self.but_not)]
        unclear = [each for each in wanted if any(_is_a(other, each) for other in self.but_not)]
        if any(_is_a(each, kind) for each in wanted if each not in unclear for kind in self.kinds):
            return "yes"
        # In "A hen sits. The bird is asleep", the bird is the hen.
        vague = [
            each
            for each in wanted
            if not any(_is_a(other, each) and other.kind != each.kind for other in there)
        ]
        is_open = any(_is_a(kind, each) or _is_a(each, kind) for each in vague for kind in self.kinds)
        return "perhaps" if is_open or _SOME_ANIMAL.search(said) else "no"


@lru_cache(maxsize=64)
def sought(wish: str) -> Sought:
    wanted, *unwanted = _EXCEPT.split(fold(wish).lower().replace("’", "'"), maxsplit=1)
    if wanted.strip(" ,") == "anything" and unwanted:
        wanted = " or ".join(_ANYTHING)
    kinds, but_not = (
        _beings(wanted, r",|/|\bor\b"),
        [_beings(each, r",|/|\b(?:n?or|and)\b") for each in unwanted],
    )
    if kinds and all(but_not):
        return Sought(_words(wish), kinds, tuple(*but_not))
    return Sought(_words(wish))


def _beings(text: str, joints: str) -> tuple[Being, ...]:
    """None unless each item of the list is one, with nothing said of it."""
    items = [item for part in re.split(joints, text) if (item := _FILLER.sub("", part).strip(" .!"))]
    found = [beings_in(f"a {item}") for item in items]
    is_plain = all(
        len(beings) == 1 and beings[0].word == item and not _TOO_EXACT.fullmatch(item)
        for item, beings in zip(items, found, strict=True)
    )
    return tuple(beings[0] for beings in found) if is_plain else ()


def _is_a(being: Being, kind: Being) -> bool:
    return being.kind == kind.kind or (being.may_be(kind.kind) and not being.is_true_of(kind.kind))


def _words(text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+|[.;!?]", _FILLER.sub("", text.lower().strip(" .!")))
    return tuple(re.sub(r"(?:(?<=[sxh])es|(?<!s)s)$", "", word) for word in words)


def _joined(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
