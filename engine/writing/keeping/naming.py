"""Tells a model who is in a photo."""

from collections.abc import Collection, Sequence

from engine.diary.calls.fitting import clip
from engine.writing.keeping.headcount import Headcount
from engine.writing.keeping.likeliest import SHORT_LOOKS
from engine.writing.keeping.mentions import spotted
from events.roster import Subject

_MOST_NAMED = 6


def names_seen(count: Headcount, already_named: Collection[str] = ()) -> list[str]:
    """Facts, from the detector or the owner."""
    seen = [subject for subject in count.seen if subject.name not in already_named]
    return [f"{subject.label} ({_looks(subject)}) is in view." for subject in seen[:_MOST_NAMED]]


def names_by_looks(description: str, subjects: Sequence[Subject], plural: str, count: Headcount) -> list[str]:
    """For a small writer, which would never work them out from the roster."""
    found = [(who[0], is_sure) for who, is_sure in spotted(description, subjects, plural)]
    sure = [subject for subject, is_sure in found if is_sure and subject.id in count.open_to_looks]
    if count.room is not None and len(sure) > count.room:
        return []
    return [f"The {_looks(subject)} is {subject.name}." for subject in sure if subject.name][:_MOST_NAMED]


def unseen_names(
    subjects: Sequence[Subject], counts: Sequence[Headcount], told: Sequence[str]
) -> tuple[str, ...]:
    """Those that the writer was not told of, and that no count leaves it to work out from looks."""
    possible = {id for count in counts for id in [*count.open_to_looks, *(each.id for each in count.seen)]}
    text = " ".join(told)
    return tuple(
        each.name for each in subjects if each.name and each.id not in possible and each.name not in text
    )


def _looks(subject: Subject) -> str:
    return clip(subject.looks, SHORT_LOOKS).rstrip(".")
