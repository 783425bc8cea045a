"""Puts the keeper's state into words for its prompts."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from engine.diary.calls.asking import estimate_tokens
from engine.diary.calls.fitting import Amounts, clip, share_out, stems_of
from engine.diary.recipe import Recipe
from engine.writing.keeping.likeliest import SHORT_LOOKS, rank_roster
from engine.writing.keeping.money import show
from engine.writing.keeping.state import Item, State
from events.roster import Note, Subject

_NEWS_FOR = timedelta(days=7)
MOST_NOTES, _SHORT_TEXT, _LONGEST_TEXT = 100, 200, 10_000
_SMALL_WORD = 3  # letters


def labelled_items(state: State) -> dict[str, Item]:
    """C1, P1, S1…: short, and the same in any diary that has told the same story."""
    return {
        f"{kind[0].upper()}{count}": item
        for kind in ("concern", "plan", "storyline")
        for count, item in enumerate(state.of_kind(kind), 1)
    }


@dataclass(frozen=True)
class ShownState:
    text: str
    subjects: list[Subject]
    items: dict[str, Item]


class StateWording:
    """Words one state for any room. What bears on `about`, the descriptions or the entry, is the last to go."""

    def __init__(self, recipe: Recipe, state: State, about: str, most_notes: int = MOST_NOTES) -> None:
        self._most_notes = most_notes
        self._recipe, self._state, self._items = recipe, state, labelled_items(state)
        present = [subject for subject in state.subjects if not subject.gone]
        self._roster, said = rank_roster(present, about, recipe.settings.keeper.subjects), stems_of(about)

        def weight(item: Item) -> tuple[int, bool, datetime]:
            shared = [word for word in said & stems_of(item.text) if len(word) > _SMALL_WORD]
            return len(shared), item.kind == "concern", item.opened

        self._ranked_items = sorted(self._items, key=lambda label: weight(self._items[label]), reverse=True)
        self._requests = [
            request
            for request in (state.ledger.requests if state.ledger else [])
            if request.is_open or (request.answered and state.at - request.answered < _NEWS_FOR)
        ]

    def within(self, tokens: float) -> ShownState:
        count, likely = len(self._roster.subjects), self._roster.likely
        whole = {
            "subjects": count,
            "looks": self._roster.longest_looks,
            "with_notes": count,
            "notes": self._most_notes,
            "items": len(self._items),
            "requests": len(self._requests),
            "text": _LONGEST_TEXT,
        }
        least = {"subjects": 1, "looks": SHORT_LOOKS, "notes": 1, "text": _SHORT_TEXT}
        wishes = [
            *[("subjects", likely), ("items", 2), ("requests", 1), ("with_notes", likely), ("subjects", 12)],
            *[("items", 20), ("requests", 10), ("looks", _SHORT_TEXT), ("subjects", count)],
            *((part, whole[part]) for part in ("items", "requests", "with_notes", "notes", "looks", "text")),
        ]
        return self._cut(
            share_out(whole, least, wishes, lambda cut: estimate_tokens(self._cut(cut).text) <= tokens)
        )

    def _cut(self, amounts: Amounts) -> ShownState:
        ledger, length = self._state.ledger, amounts["text"]
        noted = self._roster.ranked[: amounts["with_notes"]]
        subjects = [
            replace(subject, notes=[_short(note, length) for note in subject.notes if subject.id in noted])
            for subject in self._roster.first(amounts["subjects"], amounts["looks"])
        ]
        labels = set(self._ranked_items[: amounts["items"]])
        items = {label: item for label, item in self._items.items() if label in labels}
        newest = self._requests[len(self._requests) - amounts["requests"] :]
        text = self._recipe.render(
            "state.j2",
            subjects=subjects,
            left_out=len(self._roster.subjects) - len(subjects),
            notes_shown=amounts["notes"],
            items=items,
            ledger=ledger,
            requests=[replace(request, answer=clip(request.answer or "", length)) for request in newest],
            money=lambda amount: show(amount, ledger.currency if ledger else "USD"),
            ago=self._ago,
            last_views=self._state.last_views,
        )
        return ShownState(text, subjects, items)

    def _ago(self, moment: datetime) -> str:
        zone = self._recipe.settings.place.zone
        days = (self._state.at.astimezone(zone).date() - moment.astimezone(zone).date()).days
        return {0: f"today at {self._recipe.clock(moment)}", 1: "yesterday"}.get(days, f"{days} days ago")


def _short(note: Note, length: int) -> Note:
    return note if len(note.text) <= length else replace(note, text=clip(note.text, length))
