"""Finds the people, animals and vehicles that English prose speaks of, and whether it denies them."""

import re
from dataclasses import dataclass

from events.denials import denials_in
from events.folding import fold
from events.kinds import ANIMAL, BIRD, PERSON, VEHICLE, lineage, stock_kind
from events.visits_words import SMALL_NUMBERS

# Words that no detector of ours uses. The first of each group say no more than their kind does.
_AS_BROAD = {
    PERSON: """men women children kid kids lady ladies guy guys gentleman gentlemen somebody someone nobody anybody
        anyone passerby passersby passer-by passers-by individuals worker workers""",
    ANIMAL: "creature creatures pet pets",
    BIRD: "fowl poultry",
    VEHICLE: "traffic",
    "car": "hatchback hatchbacks sedan sedans saloon suv suvs automobile automobiles taxi taxis",
    "dog": "puppy puppies",
    "cat": "kitten kittens",
    "rat": "mice rodent rodents",
    "sheep": "lamb lambs",
    "rabbit": "bunny bunnies",
}
_NARROWER = {
    ANIMAL: """hamster gerbil guinea-pig chinchilla ferret mink otter beaver wolf donkey llama alpaca monkey elephant
        lion tiger fawn calf frog toad lizard turtle tortoise fish insect spider butterfly moth bee""",
    BIRD: """sparrow robin finch wren starling jay blackbird gull seagull swan heron eagle falcon parrot parakeet
        cockatoo penguin pheasant quail peacock duckling""",
}
_KINDS = {word: kind for kind, words in _AS_BROAD.items() for word in words.split()}
_SPECIES = {word: kind for kind, words in _NARROWER.items() for word in words.split()}
_ALSO_VERBS = re.compile(r"(?:duck|bear|train|crow|badger|snake|hawk|fish|bus|skunk|cow)(?:e?s)?|dove")
_WORD = re.compile(r"[a-z]+(?:-by)?|\d+|[,;:.!?]")
# A chicken coop is no chicken.
_MAKES_A_THING = frozenset(
    re.findall(
        r"\w+",
        """coop coops house houses wire feed feeder feeders bath cage run pen hutch kennel flap door bed bowl food
        park stop station track tracks lane rack seed nest box statue toy keeper farm enclosure shelter droppings
        light lights cone cones sign crossing eye""",
    )
)
_POINTS = frozenset(("a", "an", "the", "some", "no", "one", "two", "three", "several", "another", "that"))
_ENDS_A_CLAUSE = frozenset(
    (";", ":", ".", "!", "?", "but", "except", "only", "just", "until", "though", "yet")
)
_NUMBERS = {"a": 1, "an": 1, "both": 2, "pair": 2, "couple": 2, "dozen": 12} | {
    word: count for count, word in enumerate(SMALL_NUMBERS) if count
}
_ENDS_A_PHRASE = frozenset(
    re.findall(r"\w+", "the my our these those and or of in on at by to with is are was were minutes seconds")
)
_MOST_ADJECTIVES = 3


@dataclass(frozen=True)
class Being:
    word: str
    kind: str  # "chicken" for "hens"
    start: int  # in the text
    end: int
    count: int | None  # if it is given
    is_denied: bool

    def is_true_of(self, seen: str) -> bool:
        """A hen is a bird. But what was only seen to be a bird cannot be called a hen."""
        return self.kind in lineage(seen)

    def may_be(self, seen: str) -> bool:
        line = [self.kind, *lineage(_SPECIES[self.kind])] if self.kind in _SPECIES else lineage(self.kind)
        return self.is_true_of(seen) or lineage(seen)[0] in line


def beings_in(text: str) -> list[Being]:
    found = list(_WORD.finditer("".join(letter.lower()[0] for letter in fold(text))))
    words = [each[0] for each in found]
    denied = {at for start, end in denials_in(text) for at in range(start, end)}
    return [
        Being(word, kind, *found[at].span(), _count_before(words, at), found[at].start() in denied)
        for at, word in enumerate(words)
        if (kind := _kind_of(word)) and _is_a_being(words, at)
    ]


def _kind_of(word: str) -> str | None:
    species = next((each for each in (word, word.removesuffix("s")) if each in _SPECIES), None)
    return stock_kind(word) or _KINDS.get(word) or species


def _is_a_being(words: list[str], at: int) -> bool:
    word, before, after = words[at], words[max(0, at - _MOST_ADJECTIVES) : at], words[at + 1 : at + 2]
    if _ALSO_VERBS.fullmatch(word) and (not _POINTS.intersection(before) or _kind_of(before[-1])):
        return False
    is_a_tool = word == "mouse" and {"computer", "keyboard"}.intersection(before)
    is_singular = not word.endswith("s") and word not in ("people", "men", "women", "children")
    return not (is_a_tool or (is_singular and _MAKES_A_THING.intersection(after)))


def _count_before(words: list[str], at: int) -> int | None:
    before = words[max(0, at - _MOST_ADJECTIVES - 1) : at]
    for back, word in enumerate(reversed(before), 1):
        if word in _NUMBERS or (word.isdigit() and len(word) < 4 and ":" not in before):
            count = _NUMBERS.get(word) or int(word)
            is_plural = words[at].endswith(("s", "men", "people", "children", "mice", "geese"))
            return None if count == 1 and is_plural else count  # "a few hens"
        is_a_pair = word == "of" and before[-back - 1 : -back] in (["pair"], ["couple"])
        if not is_a_pair and (word in _ENDS_A_PHRASE or _kind_of(word) or word in _ENDS_A_CLAUSE):
            return None
    return None
