"""The kinds of thing that are seen, and which are the same thing said more or less exactly."""

from functools import lru_cache

PERSON, VEHICLE, ANIMAL, BIRD = "person", "vehicle", "animal", "bird"

_NARROWER = {
    VEHICLE: ("car", "truck", "bus", "motorcycle", "bicycle", "tractor", "boat", "train"),
    ANIMAL: (
        *(
            BIRD,
            "cat",
            "dog",
            "fox",
            "coyote",
            "bobcat",
            "bear",
            "deer",
            "raccoon",
            "opossum",
            "skunk",
            "badger",
        ),
        *("weasel", "hedgehog", "squirrel", "rabbit", "rat", "snake", "horse", "cow", "sheep", "goat", "pig"),
    ),
    BIRD: ("chicken", "duck", "goose", "turkey", "crow", "magpie", "pigeon", "hawk", "owl"),
}
_BROADER = {kind: broad for broad, kinds in _NARROWER.items() for kind in kinds}
# What owners and models call them otherwise.
_OTHER_WORDS = {
    **dict.fromkeys(("human", "people", "man", "woman", "child", "boy", "girl", "pedestrian"), PERSON),
    **dict.fromkeys(("hen", "rooster", "cockerel", "chick", "pullet", "chook", "bantam"), "chicken"),
    **{"van": "truck", "lorry": "truck", "bike": "bicycle", "motorbike": "motorcycle", "possum": "opossum"},
    **{"geese": "goose", "dove": "pigeon", "raven": "crow", "mouse": "rat", "hare": "rabbit"},
}

STOCK_KINDS = (PERSON, VEHICLE, ANIMAL, *_BROADER)


@lru_cache(maxsize=1024)
def stock_kind(word: str) -> str | None:
    """Our own word for it: "chicken" for "Hens". None for a kind that only lessons can teach."""
    word = " ".join(word.casefold().split())
    for form in (word, word.removesuffix("s"), word.removesuffix("es")):
        if form in STOCK_KINDS or form in _OTHER_WORDS:
            return _OTHER_WORDS.get(form, form)
    return None


def singulars_for(kind: str) -> list[str]:
    return [kind, *(word for word, meant in _OTHER_WORDS.items() if meant == kind)]


def words_for(kind: str) -> list[str]:
    """Each lower-case spelling that `stock_kind` takes for it."""
    return [word + ending for word in singulars_for(kind) for ending in ("", "s", "es")]


def lineage(kind: str) -> list[str]:
    """From the most exact to the broadest: chicken, bird, animal."""
    line = [stock_kind(kind) or kind.casefold()]
    while line[-1] in _BROADER:
        line.append(_BROADER[line[-1]])
    return line


def may_be_the_same(a: str, b: str) -> bool:
    """A hen and a bird may be. A hen and a crow may not."""
    first, second = lineage(a), lineage(b)
    return first[0] in second or second[0] in first
