"""Has the writer draft one entry, checks it, and sends it back once. It appends only its model calls."""

import time
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial
from statistics import fmean

from engine.config.variety.habits import word_runs
from engine.diary.calls.asking import afresh, record_failure, request_tokens
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.memory.outside import outside_tools
from engine.memory.tools import TOOLS, MemoryTools, memory_line
from engine.models.errors import CapReached, ModelError, RequestTooLarge
from engine.models.interface import Request
from engine.writing.briefing.account import Account
from engine.writing.briefing.counts import roll_call_line
from engine.writing.briefing.material import Material
from engine.writing.briefing.plain import title_of
from engine.writing.checking.draft import Draft
from engine.writing.checking.editing import Edited, cut, edit, kept_share
from engine.writing.checking.evidence import gather, light_during, outline_sources
from engine.writing.checking.review import Review, Reviewer
from engine.writing.checking.verdicts import Evidence
from engine.writing.drafting.conversation import Toolbox, converse
from engine.writing.drafting.mending import mended, untold
from engine.writing.drafting.polish import polish
from engine.writing.drafting.prompt import Prompt, assemble, retrieve
from engine.writing.drafting.prose import read_draft
from engine.writing.drafting.redraft import redraft_request
from events.payloads.calls import ModelCalled
from events.story import Story

_SHARES_OF_CONTEXT = (1, 0.5, 0.25)
_AN_INSTANT = timedelta(microseconds=1)
_TITLE_WORDS = 9
_MORE_CANDIDATES = 2


@dataclass(frozen=True)
class Attempt:
    review: Review
    repeated: list[str]
    seconds: float  # spent checking


@dataclass(frozen=True)
class Composition:
    attempts: list[Attempt]
    best: Review
    edited: Edited
    prompt: Prompt
    recalled: list[int]

    @property
    def draft(self) -> Draft:
        is_whole = self.edited.paragraphs == self.best.paragraphs
        return replace(self.best.draft, title=self.edited.title) if is_whole else self.edited.draft


def compose(
    caller: Caller, recipe: Recipe, story: Story, material: Material, failed_rounds: int = 0
) -> Composition:
    diary, abilities = caller.diary, caller.model.abilities
    with outside_tools(diary, diary.settings.mcp if abilities.tools else {}) as outside:
        for share in _SHARES_OF_CONTEXT:
            prompt = assemble(diary, recipe, story, material, abilities, share)
            try:
                return _Desk(caller, recipe, story, material, prompt).compose(outside, failed_rounds)
            except RequestTooLarge:
                if share == _SHARES_OF_CONTEXT[-1]:
                    raise
    raise AssertionError("unreachable")


@dataclass
class _Desk:
    caller: Caller
    recipe: Recipe
    story: Story
    material: Material
    prompt: Prompt
    found: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        visits = self.prompt.account.happenings if self.prompt.account else []
        until = max([self.material.moment, *(each.visit.end + _AN_INSTANT for each in visits)])
        self.memory = MemoryTools(self.prompt.recall, until)
        self.memory.shown.update(handed.entry for handed in self.prompt.memories)
        self.reviewer = Reviewer(self.caller, self.recipe)

    def compose(self, outside: Toolbox, failed_rounds: int) -> Composition:
        request = afresh(self.prompt.request, failed_rounds)
        if self.recipe.settings.variety.in_force().polish:
            request = self._polished(request)
        toolboxes: list[Toolbox] = [self.memory, outside] if self.prompt.uses_tools else []
        rounds = self.recipe.settings.writing.tool_rounds
        draft = converse(self.caller, request, toolboxes, read_draft, rounds, self._retrieved, self.found)
        self.memory.keep_only(self.prompt.memories, self.found)
        evidence = self._evidence()
        attempts = [self._checked(draft, evidence)]
        for _ in range(_MORE_CANDIDATES if self._has_few_facts else 1):
            if self._will_do(attempts[-1]) or not (again := self._redrafted(request, attempts)):
                break
            attempts.append(self._checked(again, evidence))
        outline = self.prompt.outline
        account = evidence.account if outline and outline.beats else None  # else the detector missed them
        best = max(reversed(attempts), key=partial(_merit, self.material.descriptions, account)).review
        edited = _edited(best, attempts, account)
        if account and outline and outline.is_terse and best.strictness != "fiction":
            # What cannot stand is kept whole for the owner to judge, but here it must be cut.
            edited = replace(cut(best), title=edited.title) if best.faults else edited
            edited = mended(edited, account, outline)
        return Composition(attempts, best, edited, self.prompt, sorted(self.memory.shown))

    def _checked(self, draft: Draft, evidence: Evidence) -> Attempt:
        started = time.monotonic()
        review = self.reviewer.review(draft, evidence)
        return Attempt(review, self.prompt.habits.repeated_in(draft.text), time.monotonic() - started)

    def _will_do(self, attempt: Attempt) -> bool:
        """Few facts are put right by rule, so their writer tries again only if it has lost its own thought."""
        review = attempt.review
        if not (self._has_few_facts and review.faults):
            return not (review.faults or attempt.repeated)
        return not attempt.repeated and any(review.verdicts[-1] in each for each in cut(review).paragraphs)

    def _redrafted(self, request: Request, attempts: list[Attempt]) -> Draft | None:
        """A writer with few facts would repeat any fault that it was told of, so it simply tries again."""
        first, abilities = attempts[0], self.caller.model.abilities
        if self._has_few_facts:
            again = replace(request, seed=request.seed + 7 * len(attempts))
        else:
            again = redraft_request(self.recipe, request, self.found, first.review, first.repeated, abilities)
        try:
            return read_draft(self.caller.call(again))
        except CapReached:
            raise
        except ModelError as error:
            record_failure(
                self.caller, f"redraft:{self.recipe.branch}:{self.material.context.position}", error
            )
            return None

    def _evidence(self) -> Evidence:
        log, calls = self.caller.diary.log, self.caller.calls
        replies = {position: log.get(position, ModelCalled).payload.reply for position in calls}
        # Memories are left to `gather`, which keeps what was seen apart from what was said.
        of_memory = ("Entry ", *(f"{tool.name} " for tool in TOOLS))
        given = [
            *self.prompt.given,
            *(
                (calls[-1], result.partition("\n")[2])
                for result in self.found
                if not result.startswith(of_memory)
            ),
            *((position, reply.web_results) for position, reply in replies.items() if reply),
        ]
        prompt, settings = self.prompt, self.recipe.settings
        given += [(call.id, roll_call_line(call, self.recipe)) for call in prompt.roll_calls]
        views = views_in(self.caller.diary)
        evidence = gather(self.story, settings.place.zone, prompt.shown, self.memory.shown, given, views)
        facts = outline_sources(prompt.outline, settings.place.zone) if prompt.outline else []
        evidence = replace(evidence, sources=(*evidence.sources, *facts), is_keeper=settings.keeper.enabled)
        if settings.place.language.partition("_")[0] != "en":
            return evidence
        light = light_during(self.material, settings.place)
        answers = (turn.content for turn in prompt.request.messages if turn.role == "assistant")
        return replace(
            evidence,
            account=prompt.account,
            unseen=prompt.unseen,
            roll_calls=tuple(prompt.roll_calls),
            light=light,
            has_few_facts=self._has_few_facts,
            examples=" ".join(answer.rpartition("\n\n")[2] for answer in answers),
        )

    @property
    def _has_few_facts(self) -> bool:
        return bool(self.prompt.outline and self.prompt.outline.is_terse)

    def _retrieved(self) -> str:
        count = self.recipe.settings.writing.retrieved if self.prompt.uses_tools else 0
        memories = retrieve(self.prompt.recall, self.material, count, self.prompt.memories)
        self.memory.shown.update(found.entry for found in memories)
        return "\n".join(memory_line(found, self.caller.diary.zone) for found in memories)

    def _polished(self, request: Request) -> Request:
        diary = self.caller.diary
        polisher = Caller(diary, self.recipe.summariser, "polish", self.caller.branch)
        facts = [
            self.prompt.shown.context.payload.text,
            *(text for _, text in self.prompt.given),
            *(scene.description for scene in self.prompt.briefing.scenes),
            *(roll_call_line(call, self.recipe) for call in self.prompt.roll_calls),
            *(memory_line(memory, diary.zone) for memory in self.prompt.memories),
        ]
        polished = polish(polisher, self.recipe, request, facts)
        self.caller.calls += polisher.calls
        return polished if request_tokens(polished) <= self.prompt.room else request


def _edited(best: Review, attempts: list[Attempt], account: Account | None) -> Edited:
    """A title that fails gives way to the other draft's, then to the account's, and last to the first sentence."""
    # If the checker failed between the drafts, one title was never judged.
    reviews = [best, *(attempt.review for attempt in attempts if attempt.review.checked != "unchecked")]
    titles = [review.draft.title for review in reviews if edit(review).title == review.draft.title]
    if account:
        titles = [*(title for title in titles if _is_a_title(title, best.draft)), title_of(account.main)]
    edited = edit(best)
    return replace(edited, title=next(iter(titles), edited.title))


def _is_a_title(title: str, draft: Draft) -> bool:
    return len(title.split()) <= _TITLE_WORDS and not (
        len(title) > 20 and draft.text.startswith(title.rstrip("…"))
    )


def _merit(
    descriptions: str, account: Account | None, attempt: Attempt
) -> tuple[bool, bool, int, float, int]:
    """A draft must not win by having no faults found: neither unchecked, nor by copying its notes."""
    review, given, edited = attempt.review, set(word_runs(descriptions)), edit(attempt.review)
    copied = [run in given for run in word_runs(review.draft.text)]
    own_share = kept_share(review) * (1 - fmean(copied or [0]))
    missed = len(untold(account, [each for some in edited.paragraphs for each in some])) if account else 0
    return review.checked != "unchecked", edited.stands, -missed, round(own_share, 1), -len(attempt.repeated)
