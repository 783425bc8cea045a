"""References between entries, as they can be followed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from events.journal import Entry
from events.references import Reference, find_references


def links_in(text: str, entry: Entry, journal: Mapping[int, Entry]) -> list[Reference]:
    """The references that name an earlier entry which still stands. Any other stays plain text."""
    return [
        reference
        for reference in find_references(text)
        if reference.number in journal and journal[reference.number].time < entry.time
    ]


def pieces(text: str, entry: Entry, journal: Mapping[int, Entry]) -> list[tuple[str, Entry | None]]:
    """The whole text in order, each piece with the entry that it links to, if any."""
    parts: list[tuple[str, Entry | None]] = []
    done = 0
    for link in links_in(text, entry, journal):
        parts += [(text[done : link.start], None), (text[link.start : link.end], journal[link.number])]
        done = link.end
    return [*parts, (text[done:], None)]


def backlinks(journal: Sequence[Entry]) -> dict[int, list[Entry]]:
    """For each entry's number, the later entries that refer to it."""
    numbered = {entry.number: entry for entry in journal}
    referring = defaultdict(list)
    for entry in journal:
        for number in dict.fromkeys(link.number for link in links_in(entry.text, entry, numbered)):
            referring[number].append(entry)
    return dict(referring)
