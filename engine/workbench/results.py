"""What came of a trial, in the one shape that is shown, scored and picked from."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from engine.branches.scorecard import ScoredText
from engine.branches.scorecard.luck import picks_verdict
from engine.branches.scorecard.pairs import Contrast
from engine.workbench.photos import ShownPhoto
from engine.workbench.previews import Preview
from engine.workbench.variants import Variant
from events.payloads.checking import Claim, DraftChecked

PUBLISHED = "Published"


@dataclass(frozen=True)
class Sentence:
    text: str
    kind: str = "unchecked"
    fault: str = ""
    cut: bool = False


@dataclass(frozen=True)
class Result:
    title: str = ""
    paragraphs: Sequence[Sequence[Sentence]] = ()
    shot: ShownPhoto | None = None
    note: str = ""  # it may give away which variant this is
    sample: ScoredText | None = None
    sent: Preview | None = None
    error: str = ""
    warning: str = ""  # shown even in a blind pick, so it names no model

    @property
    def text(self) -> str:
        return "\n\n".join(" ".join(s.text for s in each if not s.cut) for each in self.paragraphs).strip()

    @property
    def look(self) -> tuple[str, str, ShownPhoto | None]:
        return self.title, self.text, self.shot


@dataclass(frozen=True)
class TrialRow:
    label: str
    shots: list[ShownPhoto]
    results: dict[str, Result] = field(default_factory=dict)  # by variant


@dataclass(frozen=True)
class Trial:
    rows: list[TrialRow]
    scorecards: dict[str, dict[str, str]]  # by variant
    seed: int = field(default_factory=lambda: random.randrange(2**32))
    variants: Sequence[Variant] = ()
    contrasts: Sequence[Contrast] = ()

    def shuffled(self, row: TrialRow) -> dict[str, str]:
        """The variants to pick from blind, by number. Twins would give each other away, so one stands for both."""
        names = list({result.look: name for name, result in row.results.items() if not result.error}.values())
        random.Random(f"{self.seed}:{row.label}").shuffle(names)
        return {str(number): name for number, name in enumerate(names, 1)}

    def wins(self, picks: Sequence[str | None]) -> dict[str, int] | None:
        """None until every row is picked from. Twins share a win, and one that never ran has no score."""
        tally = Counter({name: 0 for name in self.scorecards if self.failures(name) < len(self.rows)})
        for row, pick in zip(self.rows, picks, strict=True):
            if hidden := self.shuffled(row):
                if pick is None:
                    return None
                best = row.results[hidden[pick]].look
                tally.update(
                    name for name, result in row.results.items() if not result.error and result.look == best
                )
        return dict(tally.most_common())

    def failures(self, name: str) -> int:
        return sum(bool(row.results[name].error) for row in self.rows if name in row.results)

    def favourite(self, names: Sequence[str], picks: Sequence[str | None]) -> str | None:
        """The first of `names` with the most wins. Until all is picked, the last with the fewest failures."""
        if wins := self.wins(picks):
            return next((name for name in names if wins.get(name) == max(wins.values())), None)
        return min(reversed(names), key=self.failures)

    def verdict(self, picks: Sequence[str | None]) -> str:
        failed = [
            f"{name} failed on {count} of {len(self.rows)}, and a failure is not counted as a loss."
            for name in self.scorecards
            if (count := self.failures(name))
        ]
        return " ".join([self._lead(picks), *failed])

    def _lead(self, picks: Sequence[str | None]) -> str:
        """Sets the winner against the runner-up, on the rows where both ran and just one was picked."""
        picked = [
            (row, row.results[self.shuffled(row)[pick]].look)
            for row, pick in zip(self.rows, picks, strict=True)
            if pick
        ]
        twins: dict[tuple[object, ...], list[str]] = {}
        for name in self.wins(picks) or ():
            twins.setdefault(tuple(row.results[name].look for row, _ in picked), []).append(name)
        if len(twins) < 2:
            return "There was nothing to choose between. Change a variant, and run again."
        best, next_best = list(twins.values())[:2]
        outcomes = [
            (row.results[best[0]].look == look, row.results[next_best[0]].look == look)
            for row, look in picked
            if not (row.results[best[0]].error or row.results[next_best[0]].error)
        ]
        won, lost = outcomes.count((True, False)), outcomes.count((False, True))
        return picks_verdict(" = ".join(best), " = ".join(next_best), won, lost)


def plain(text: str) -> list[list[Sentence]]:
    return [[Sentence(paragraph)] for paragraph in text.split("\n\n") if paragraph.strip()]


def marked(text: str, claims: Sequence[Claim], drafts: Sequence[DraftChecked]) -> list[list[Sentence]]:
    """An entry with the verdict on each sentence, and with what the checker cut put back in its place."""
    if not claims:
        return plain(text)
    kept = {claim.text for claim in claims}
    drafted = (draft.claims for draft in reversed(drafts) if kept <= {claim.text for claim in draft.claims})
    return [
        [Sentence(claim.text, claim.kind, claim.fault, claim.text not in kept) for claim in paragraph]
        for _, paragraph in groupby(next(drafted, claims), lambda claim: claim.paragraph)
    ]


def column(rows: Sequence[TrialRow], name: str) -> list[Result]:
    return [row.results[name] for row in rows]


def only(card: Mapping[str, str], *rows: str) -> dict[str, str]:
    return {name: value for name, value in card.items() if name.startswith(rows)}
