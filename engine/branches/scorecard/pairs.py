"""Sets two tellings of the same moments against each other, pair by pair, and says what is more than luck."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from engine.branches.scorecard import Scorecard, ScoredText, sample_of, score
from engine.branches.scorecard.luck import chance_of, fewest_pairs, likely_range, odds
from events.journal import STANDING, as_entry, entries, held_entries
from events.projections.entries import ENTRIES, HELD
from events.story import Story
from events.visits_words import listed

# Six measures are tried at once, so each is held to a stricter level than the usual 1 in 20.
LEVEL = 0.01
_INVENTION = "Unsupported sentences in a first draft"
# Each has its format, and is None where an entry gives nothing to count.
_MEASURES: dict[str, tuple[str, Callable[[ScoredText, Scorecard], float | None]]] = {
    "Flourishes in 100 words": (".1f", lambda _, card: card.flourishes),
    "Sentences that only muse": (".0%", lambda _, card: card.musing),
    "Words an entry": (".0f", lambda _, card: card.words),
    _INVENTION: (".1f", lambda sample, _: _inventions(sample)),
    "Happenings mentioned": (".0%", lambda _, card: card.mentioned),
    "Wording copied from descriptions": (".0%", lambda _, card: card.copied),
}
_IN_WORDS = {  # when it is lower, and when it is higher
    "Flourishes in 100 words": ("fewer flourishes", "more flourishes"),
    "Sentences that only muse": ("less musing", "more musing"),
    "Words an entry": ("shorter entries", "longer entries"),
    _INVENTION: ("fewer unsupported sentences", "more unsupported sentences"),
    "Happenings mentioned": ("less of what happened", "more of what happened"),
    "Wording copied from descriptions": ("less copied wording", "more copied wording"),
}


@dataclass(frozen=True)
class Shift:
    """One measure's two means, and the number of pairs in which the second was lower or higher."""

    measure: str
    first: float
    second: float
    lower: int
    higher: int
    chance: float  # of so uneven a split, if the two were really alike


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    pairs: int
    shifts: list[Shift]
    more_unsupported: tuple[float, float] | None  # the likely range, in sentences a first draft

    @property
    def title(self) -> str:
        return f"Pair by pair, on {self.pairs} moment{'s' * (self.pairs != 1)}"

    @property
    def columns(self) -> dict[str, dict[str, str]]:
        cells: dict[str, Callable[[Shift], str]] = {
            self.first: lambda shift: format(shift.first, _MEASURES[shift.measure][0]),
            self.second: lambda shift: format(shift.second, _MEASURES[shift.measure][0]),
            f"{self.second} lower": lambda shift: str(shift.lower),
            f"{self.second} higher": lambda shift: str(shift.higher),
            "By luck": lambda shift: odds(shift.chance),
        }
        return {name: {shift.measure: cell(shift) for shift in self.shifts} for name, cell in cells.items()}

    @property
    def verdict(self) -> list[str]:
        real = [
            _IN_WORDS[shift.measure][shift.higher > shift.lower]
            for shift in self.shifts
            if shift.chance <= LEVEL
        ]
        if real:
            found = f"{self.second} has {listed(real)}. That is beyond luck."
        elif self.pairs < fewest_pairs(LEVEL):
            found = (
                f"Too few to tell from luck, which takes {fewest_pairs(LEVEL)} moments or more. Try 12 to 20."
            )
        else:
            found = "No difference here is beyond luck. A small one needs more moments to show."
        return [found, self._invention()]

    def _invention(self) -> str:
        if not any(shift.measure == _INVENTION for shift in self.shifts):
            return "Invention is unknown, as no checker judged both. Set `checker` under [models]."
        if self.more_unsupported is None:
            return "One moment says nothing about invention."
        least, most = (f"{abs(end):.1f} {'fewer' if end < 0 else 'more'}" for end in self.more_unsupported)
        return (
            f"Invention: {self.second} has from {least} to {most} unsupported sentences a draft (95% sure)."
        )


def contrast(
    first: str, second: str, firsts: Sequence[ScoredText], seconds: Sequence[ScoredText]
) -> Contrast:
    cards = [[(sample, score([sample])) for sample in pair] for pair in zip(firsts, seconds, strict=True)]
    shifts, more_unsupported = [], None
    for name, (_, measure) in _MEASURES.items():
        measured = [(measure(*one), measure(*other)) for one, other in cards]
        if not (both := [(a, b) for a, b in measured if a is not None and b is not None]):
            continue
        lower, higher = sum(b < a for a, b in both), sum(b > a for a, b in both)
        before, after = (round(fmean(side), 3) for side in zip(*both, strict=True))
        shifts.append(Shift(name, before, after, lower, higher, chance_of(lower, higher)))
        if name == _INVENTION and len(both) > 1:
            more_unsupported = likely_range([b - a for a, b in both])
    return Contrast(first, second, len(cards), shifts, more_unsupported)


def retold(stories: Sequence[Story], start: datetime, end: datetime) -> list[list[ScoredText]]:
    """Each story's samples of the moments that all have told, less those that all inherited. They line up."""
    told = [_positions(story, start, end) for story in stories]
    shared = [
        number
        for number in told[0]
        if all(number in each for each in told) and len({each[number] for each in told}) > 1
    ]
    return [[_sample(story, number) for number in shared] for story in stories]


def _positions(story: Story, start: datetime, end: datetime) -> dict[int, int]:
    """By entry number, in time order. An entry that stands outranks a revision of it that is held.

    The owner's own text says nothing of a writer, so it is left out.
    """
    where, columns = f"story_time BETWEEN ? AND ? AND {STANDING}", "id, position, story_time"
    held = story.rows(HELD, where, start, end, columns=columns)
    standing = story.rows(ENTRIES, f"{where} AND model IS NOT NULL", start, end, columns=columns)
    owners = {
        row["id"] for row in story.rows(ENTRIES, f"{where} AND checked = 'owner'", start, end, columns="id")
    }
    rows = {row["id"]: row for row in [*held, *standing] if row["id"] not in owners}.values()
    return {row["id"]: row["position"] for row in sorted(rows, key=lambda row: row["story_time"])}


def _sample(story: Story, number: int) -> ScoredText:
    for entry in entries(story, "id = ?", number):
        return sample_of(story, entry)
    return sample_of(story, as_entry(story, held_entries(story, "id = ?", number)[-1]), held=True)


def _inventions(sample: ScoredText) -> int | None:
    """A count, not a share, which would rise for a voice that only dropped its musings."""
    kinds = [claim.kind for claim in sample.first_draft]
    return kinds.count("unsupported") if kinds and "unchecked" not in kinds else None
