"""What the owner says of a picture, as typed and before it is checked against the diary."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engine.base.progress import printable
from events.detections import Lesson
from events.errors import WatchbookError
from events.masks import Box

MAX_KIND = 40
_OVERHANG = 0.05  # drawing tools let a box stray past the edge
# What spreadsheets and people put in a cell that has nothing to say.
_BLANKS = {
    "-",
    "--",
    "–",
    "—",
    "n/a",
    "#n/a",
    "na",
    "nan",
    "null",
    "none",
    "nothing",
    "nobody",
    "unknown",
    "?",
}
_UNSURE = {"unknown", "?"}

Pictured = Path | int | Lesson  # a file, the number of a frame, or an earlier lesson for its picture
Fault = tuple[str, str]  # where, and what is wrong there


@dataclass(frozen=True)
class Mark:
    """One thing in a picture. With no kind, it says that nothing is there."""

    where: str  # for a message, such as "labels.csv, line 3"
    picture: Pictured
    kind: str = ""
    name: str = ""
    box: Box | None = None


@dataclass
class Sheet:
    """Marks, and what is wrong with the rows that gave none. One fault stops it all from being taught."""

    marks: list[Mark] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def add(self, where: str, picture: Pictured, kind: str, name: str, edges: Sequence[str]) -> None:
        kind, name = _tidied(kind).rstrip("."), _cell(name)
        try:
            box = box_from(edges)
            if kind.casefold() in _UNSURE:
                raise WatchbookError(f'{kind!r} is no kind. Write "animal", or leave the picture out.')
            if kind.casefold() in _BLANKS or (kind.casefold() == "empty" and not box):
                kind = ""
            if not kind and (name or box):
                raise WatchbookError(f"it has a {'subject' if name else 'box'} but no kind. Say what it is.")
            if len(kind) > MAX_KIND or not kind.isprintable() or (kind and not any(map(str.isalpha, kind))):
                raise WatchbookError(f"a kind is a word or a few, of at most {MAX_KIND} characters.")
        except WatchbookError as error:
            self.faults.append((where, str(error)))
        else:
            self.marks.append(Mark(where, picture, kind, name, box))


def typed_sheet(picture: Path | int, things: Sequence[str]) -> Sheet:
    """Each thing is a kind, then perhaps a name, then perhaps a box, with commas between."""
    sheet = Sheet()
    for thing in things:
        kind, *rest = thing.split(",")
        name = rest.pop(0) if rest and not re.fullmatch(r"\s*[-\d.%]+\s*", rest[0]) else ""
        sheet.add(f"--shows {thing}", picture, kind, name, rest)
    return sheet


def refusal(faults: Sequence[Fault]) -> WatchbookError:
    """Names every bad row, and gives each cause once."""
    places: dict[str, list[str]] = {}
    for where, cause in faults:
        places.setdefault(cause, []).append(where)
    lines = ["Nothing was taught."]
    for cause, (first, *others) in places.items():
        file = first.partition(", line ")[0]
        lines.append(
            ", ".join([first, *(where.removeprefix(f"{file}, ") for where in others)]) + f": {cause}"
        )
    return WatchbookError(printable("\n  ".join(lines)))


def box_from(edges: Sequence[str]) -> Box | None:
    cells = [_cell(edge) for edge in edges]
    if not any(cells):
        return None
    if len(cells) != 4 or not all(cells):
        raise WatchbookError("a box needs all of left, top, right and bottom, or none of them.")
    numbers = [number_in(cell) for cell in cells]
    if not all(-_OVERHANG <= number <= 1 + _OVERHANG for number in numbers):
        raise WatchbookError(
            f"the box {' '.join(cells)} is not in fractions from 0 to 1. "
            "Divide pixels by the picture's width and height, and percentages by 100."
        )
    left, top, right, bottom = (round(min(1.0, max(0.0, number)), 4) for number in numbers)
    if left >= right or top >= bottom:
        raise WatchbookError(
            f"the box {' '.join(cells)} is empty. Give its left, top, right and bottom edges, "
            "measured from the top left, and not its width and height."
        )
    return left, top, right, bottom


def is_hidden(box: Box | None, masks: Sequence[Box]) -> bool:
    return box is not None and any(
        left <= box[0] and top <= box[1] and box[2] <= right and box[3] <= bottom
        for left, top, right, bottom in masks
    )


def number_in(cell: str) -> float:
    try:
        number = float(cell.removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise WatchbookError(f"{cell[:20]!r} is not a number such as 0.25.")
    return number / 100 if cell.endswith("%") else number


def _cell(text: str) -> str:
    return "" if _tidied(text).casefold() in _BLANKS else _tidied(text)


def _tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())
