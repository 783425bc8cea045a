from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from publish.records import Card


class Leaf(NamedTuple):
    path: str
    cards: list[Card]  # newest first
    older: str | None
    newer: str | None

    def variables(self) -> dict[str, Any]:
        return {"entries": self.cards, "older": self.older, "newer": self.newer}


def leaves(cards: Sequence[Card], folder: str, size: int) -> Iterator[Leaf]:
    """Numbered from the oldest, so that a new entry moves no other. The last, the index, holds up to twice the size."""
    numbered = max(0, (len(cards) - 1) // size - 1)
    paths = [
        *(f"{folder}page/{number}/index.html" for number in range(1, numbered + 1)),
        f"{folder}index.html",
    ]
    for at, path in enumerate(paths):
        is_last = at == numbered
        shown = cards[at * size : None if is_last else (at + 1) * size]
        yield Leaf(path, list(shown)[::-1], paths[at - 1] if at else None, None if is_last else paths[at + 1])
