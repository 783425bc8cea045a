"""Whether some words, or a detector's kind, tell of a person."""

from functools import lru_cache

from events.beings import Being, beings_in
from events.kinds import PERSON, lineage
from events.threads_words import hints_at_people


def people_told_of(text: str) -> list[Being]:
    return [being for being in beings_in(text) if being.kind == PERSON and not being.is_denied]


def tells_of_people(text: str) -> bool:
    """A mere hint counts too."""
    return bool(people_told_of(text)) or hints_at_people(text)


@lru_cache(maxsize=256)
def is_a_person(kind: str) -> bool:
    """A kind that the owner has taught, such as "postman", may be one."""
    return lineage(kind)[-1] == PERSON or tells_of_people(f"a {kind}")
