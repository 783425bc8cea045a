"""Asks what an entry changes among the keeper's concerns, plans, storylines, names and requests."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any, get_args

from engine.base.sentences import split_sentences, words
from engine.config.settings import Settings
from engine.diary.calls.asking import request_tokens
from engine.diary.calls.fitting import entry_that_fits, most_that_fits
from engine.diary.calls.questions import Question
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.models.interface import Message, Request
from engine.models.schemas import list_of, object_of, one_of, text_up_to
from engine.writing.keeping.mentions import plain_word
from engine.writing.keeping.money import parse_amount
from engine.writing.keeping.proposals import (
    TEXT_LENGTH,
    KeeperStep,
    ProposalRule,
    Refused,
    choice_of,
    fields_of,
    is_in_english,
    put_alone,
    says_the_same,
    text_of,
)
from engine.writing.keeping.recognition import says_more_from
from engine.writing.keeping.state import Item, State, open_items, state_of
from engine.writing.keeping.state_prompt import MOST_NOTES, ShownState, StateWording, labelled_items
from events.claims import supported_text
from events.errors import WatchbookError
from events.event import NewEvent
from events.folding import fold, name_key
from events.journal import Entry
from events.ledger import item_key, requests_and_acts
from events.payloads.budget import BudgetRequested, Priority
from events.payloads.keeping import ItemKind, ItemOpened, ItemResolved, SubjectNamed
from events.roster import roster, subject_called

MAX_PENDING = 10
DECLINED_FOR = timedelta(days=7)
_LEAST_STEPS, _MOST_STEPS, _STEPS = 3, 8, 24  # the state gets from an eighth to a third of the room
_NAME = re.compile(r"(?!unnamed\b|unknown\b)[^\W\d_]+(?:[ .'’-]{1,2}[^\W\d_]+){0,2}", re.IGNORECASE)
_NAME_LENGTH = 30
_NOTES_SHOWN = 2  # of each kind, for each subject
_NAMING = re.compile(r"\b(?:nam(?:e|ing)|call|dub|christen)", re.IGNORECASE)
_ASKING = re.compile(r"\b(?:need|buy|purchas|request|order|afford|could use|ask for)", re.IGNORECASE)
# A small model copies its entry into every list. What it copies must at least be of the list's kind.
_CUES = {
    "concern": re.compile(
        r"\b(?:worr|concern|afraid|fear|hope|hurt|ill\b|sick|injur|limp|missing)", re.IGNORECASE
    ),
    "plan": re.compile(
        r"\b(?:will|shall|should|must|plan|going to|mean to|keep an eye)\b|['’]ll\b", re.IGNORECASE
    ),
    "storyline": re.compile(r"\b(?:again|still|keeps?|every|daily|always|days|lately)\b", re.IGNORECASE),
}


def review(caller: Caller, recipe: Recipe, entry: Entry) -> Iterable[NewEvent]:
    return put_alone(caller, review_question(caller, recipe, entry, joined=False))


def review_question(caller: Caller, recipe: Recipe, entry: Entry, *, joined: bool) -> Question:
    """With `joined`, it is worded to follow a prompt that has shown the entry."""
    turn, is_edited = KeeperStep(caller, entry, "review"), recipe.is_edited("review.j2")
    nothing_to_ask = Question(None, lambda _: [turn.done()])
    if turn.is_overtaken:
        return nothing_to_ask
    entry = replace(entry, text=supported_text(turn.story.log, entry.position, entry.text))
    # A small model would ask for whatever is in the picture.
    asking = " ".join(filter(_ASKING.search, split_sentences(entry.text)))
    is_screened = caller.model.abilities.treatment.screened_proposals and is_in_english(recipe)
    wanted = set(map(plain_word, words(asking))) if is_screened else None
    state = state_of(turn.story, caller.diary.zone, entry.time, views_in(caller.diary))
    if is_screened and not (is_edited or asking or _may_change(state, f"{entry.title} {entry.text}")):
        return nothing_to_ask
    wording = StateWording(recipe, state, entry.text, MOST_NOTES if is_edited else _NOTES_SHOWN)
    room = caller.model.abilities.context_tokens

    def request_for(shown: ShownState, told: Entry) -> Request:
        unnamed = [subject.label for subject in shown.subjects if not subject.name]
        prompt = recipe.render(
            "review.j2", entry=told, state=shown.text, items=shown.items, unnamed=unnamed, joined=joined
        )
        schema = _schema(shown.items, unnamed, may_ask=wanted is None or bool(wanted))
        return Request((Message("user", prompt),), 450, schema=schema, shows_form=not is_edited)

    def fits(steps: int) -> bool:
        return request_tokens(request_for(wording.within(room * steps / _STEPS), told)) <= room

    told = entry_that_fits(entry, room, partial(request_for, wording.within(room * _LEAST_STEPS / _STEPS)))
    shown = wording.within(room * most_that_fits(0, _MOST_STEPS, fits) / _STEPS)
    judges = _Judges(turn, recipe.settings, shown.items, wanted)
    rules: dict[str, ProposalRule] = {
        "resolved": judges.resolving,  # first, to make room
        **{f"{kind}s": partial(judges.opening, kind) for kind in get_args(ItemKind)},
        "names": judges.naming,
        "requests": judges.request,
    }
    return Question(request_for(shown, told), partial(turn.judge, judges=rules))


def _may_change(state: State, text: str) -> bool:
    """Whether the words could open an item, touch an open one, or give a name."""
    return (
        any(cue.search(text) for cue in _CUES.values())
        or any(says_more_from(item.text, text, state.subjects) for item in labelled_items(state).values())
        or (any(not subject.name for subject in state.subjects) and bool(_NAMING.search(text)))
    )


def _schema(items: dict[str, Item], unnamed: list[str], *, may_ask: bool) -> dict[str, Any]:
    text = text_up_to(TEXT_LENGTH)
    request = object_of(
        item=text_up_to(60), priority=one_of(get_args(Priority)), reason=text, cost={"type": "number"}
    )
    parts = {"resolved": list_of(one_of(list(items)), len(items))} if items else {}
    parts |= {"concerns": list_of(text, 2), "plans": list_of(text, 1), "storylines": list_of(text, 1)}
    if unnamed:
        parts["names"] = list_of(object_of(who=one_of(unnamed), name=text_up_to(_NAME_LENGTH)), 1)
    return object_of(**parts, requests=list_of(request, int(may_ask)))


@dataclass(frozen=True)
class _Judges:
    turn: KeeperStep
    settings: Settings
    shown: dict[str, Item]
    wanted: set[str] | None  # for a small model, the words that a request may be for

    def resolving(self, label: Any) -> ItemResolved:
        item = self.shown.get(str(label).strip().upper())
        if item not in open_items(self.turn.story):
            raise Refused("No such item is open.")
        assert item
        return ItemResolved(entry=self.turn.entry.position, item=item.id)

    def opening(self, kind: ItemKind, proposal: Any) -> ItemOpened:
        text, limit = text_of(proposal), self.settings.keeper.limit_of(kind)
        if re.fullmatch(r"[CPS]\d+", text):
            raise Refused("That is a label, not a sentence.")
        if self.wanted is not None and text in self.turn.entry.text and not _CUES[kind].search(text):
            raise Refused(f"It is copied from the entry, and is no {kind}.")
        alike = [item for item in open_items(self.turn.story) if item.kind == kind]
        if any(says_the_same(text, item.text) for item in alike):
            raise Refused("It is already open.")
        if len(alike) >= limit:
            raise Refused(f"There are already {limit} {kind}s.")
        return ItemOpened(entry=self.turn.entry.position, kind=kind, text=text)

    def naming(self, proposal: Any) -> SubjectNamed:
        fields, subjects = fields_of(proposal), roster(self.turn.story)
        subject, name = subject_called(subjects, fields.get("who")), text_of(fields.get("name"))
        if subject is None or subject.name:
            raise Refused("Only a subject with no name can be named.")
        if len(name) > _NAME_LENGTH or not _NAME.fullmatch(fold(name)) or subject_called(subjects, name):
            raise Refused("That is taken, or is not a name.")
        if name_key(name) not in name_key(f"{self.turn.entry.title} {self.turn.entry.text}"):
            raise Refused("The entry does not give that name.")
        return SubjectNamed(entry=self.turn.entry.position, subject=subject.id, name=name)

    def request(self, proposal: Any) -> BudgetRequested:
        fields, entry = fields_of(proposal), self.turn.entry
        item, reason = text_of(fields.get("item"), 80), text_of(fields.get("reason"))
        priority = choice_of(fields.get("priority"), get_args(Priority))
        try:
            cost = parse_amount(fields.get("cost"), self.settings.budget.currency)
        except WatchbookError as error:
            raise Refused(str(error)) from None
        if self.wanted is not None and self.wanted.isdisjoint(map(plain_word, words(item)[-1:])):
            raise Refused("The entry does not ask for it.")
        if cost <= 0:
            raise Refused("It has no cost.")
        requests, _, _ = requests_and_acts(self.turn.story)
        for earlier in requests:
            lately = earlier.answered and entry.time - earlier.answered < DECLINED_FOR
            if item_key(earlier.item) == item_key(item) and (
                earlier.is_open or (earlier.status == "declined" and lately)
            ):
                raise Refused(f"A request for it is already {earlier.status}.")
        if sum(earlier.status == "pending" for earlier in requests) >= MAX_PENDING:
            raise Refused(f"There are already {MAX_PENDING} requests pending.")
        return BudgetRequested(entry=entry.position, item=item, priority=priority, reason=reason, cost=cost)
