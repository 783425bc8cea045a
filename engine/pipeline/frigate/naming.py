"""What a label and a sub-label come to, in our own words."""

from events.flock import flocks
from events.kinds import ANIMAL, PERSON, lineage, stock_kind
from events.roster import names_of
from events.story import Story


def kind_and_subject(story: Story, label: str, sub_label: str) -> tuple[str, int | None]:
    """A sub-label counts if it is on the roster, or is a species. Any other is dropped."""
    kind, words = stock_kind(label) or label, _words(sub_label)
    if kind == PERSON or not words:
        return kind, None
    for subject, name in names_of(story).items():
        if _words(name) == words:
            own = [flock.kind for flock in flocks(story) if subject in flock.members]
            return own[-1] if own and kind in lineage(own[-1]) else kind, subject
    # Frigate's stock model takes a fox for a dog or a cat, so a species need not be a sort of its label.
    species = stock_kind(words[-1])
    if species and species not in lineage(kind) and lineage(species)[-1] == lineage(kind)[-1] == ANIMAL:
        return species, None
    return kind, None


def _words(name: str) -> list[str]:
    return name.casefold().replace("_", " ").split()
