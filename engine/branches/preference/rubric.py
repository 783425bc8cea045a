"""Puts two entries before a judge model, under the owner's rubric, and reads its choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from engine.branches.changes import RUBRIC
from engine.branches.reach import variables_in
from engine.diary import Diary
from engine.diary.calls.asking import request_tokens
from engine.diary.calls.fitting import most_that_fits
from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.memory.views import captioned, located
from engine.models.errors import BadReply, RequestTooLarge
from engine.models.interface import Message, Reply, Request
from engine.models.replies import read_json
from engine.models.schemas import object_of, one_of, text_up_to
from engine.writing.briefing.counts import roll_calls_in
from engine.writing.briefing.material import material_of
from engine.writing.drafting.portions import spread
from events.errors import WatchbookError
from events.journal import Entry
from events.roster import roster
from events.story import Story
from events.visits import visits_between
from events.visits_words import roughly, way, who

Side = Literal["A", "B", "same"]
_REASON_LENGTH = 300
# The reason comes first, so that the choice follows from it.
_SCHEMA = object_of(reason=text_up_to(_REASON_LENGTH), better=one_of(get_args(Side)))
_TOKENS = 150


@dataclass(frozen=True)
class Contender:
    title: str
    text: str

    @property
    def quoted(self) -> str:
        """Each line is marked, so that an entry cannot pass for a part of the rubric."""
        return "\n".join(f"> {line}".rstrip() for line in f"{self.title}\n\n{self.text}".splitlines())


@dataclass(frozen=True)
class Happenings:
    """What the two entries had to tell. It is the same whichever is shown first."""

    context: str
    seen: list[str]
    is_disputed: bool  # the branches have different descriptions of a frame


@dataclass(frozen=True)
class Ruling:
    choice: Side
    reason: str


def happenings_of(diary: Diary, recipe: Recipe, pair: Sequence[Entry]) -> Happenings:
    log, entry, views = diary.log, pair[0], views_in(diary)
    materials = [material_of(Story(log, each.branch), each) for each in pair]
    names = {each.id: each.name for each in roster(Story(log, at=entry.time)) if each.name}
    visits = visits_between(log, entry.start, entry.end, diary.settings.zones)
    lines = {
        (
            visit.start,
            located(
                f"Detected for {roughly(visit.seconds)}: {who(visit, names)} {way(visit)}".strip() + ".",
                views.get(visit.camera, ""),
            ),
        )
        for visit in visits
        if entry.start < entry.end
    }
    described = {(frame.id, frame.description) for each in materials for frame in each.frames}
    frames = (frame for each in materials for frame in each.frames)
    lines |= {(frame.time, captioned(frame.description, views.get(frame.camera))) for frame in frames}
    lines |= {(call.time, f"Roll call: {call.message}") for call in roll_calls_in(log, materials[0].interval)}
    earliest = {text: time for time, text in sorted(lines, reverse=True)}
    seen = [f"{recipe.clock(time)} {' '.join(text.split())}" for text, time in reversed(earliest.items())]
    return Happenings(materials[0].context.payload.text, seen, len(dict(described)) < len(described))


def check_rubric(recipe: Recipe) -> None:
    if not {"a", "b"} <= variables_in(recipe.templates, RUBRIC):
        raise WatchbookError(
            f"prompts/{RUBRIC} must show the judge both entries, as {{{{ a }}}} and {{{{ b }}}}."
        )


def ruling_request(recipe: Recipe, room: int, happenings: Happenings, a: Contender, b: Contender) -> Request:
    """What was seen is thinned to fit. The entries are never cut."""

    def showing(count: int) -> Request:
        seen, left_out = spread(happenings.seen, count), len(happenings.seen) - count
        prompt = recipe.render(
            RUBRIC, context=happenings.context, seen=seen, left_out=left_out, a=a.quoted, b=b.quoted
        )
        return Request((Message("user", prompt),), _TOKENS, schema=_SCHEMA)

    request = showing(most_that_fits(0, len(happenings.seen), lambda n: request_tokens(showing(n)) <= room))
    if request_tokens(request) > room:
        raise RequestTooLarge(
            "The rubric and two entries do not fit in this judge. Choose one that holds more."
        )
    return request


def read_ruling(reply: Reply) -> Ruling:
    answer = {key.lower(): value for key, value in read_json(reply).items()}
    named = str(answer.get("better")).strip(" .").lower().removeprefix("entry ")
    for choice in get_args(Side):
        if named == choice.lower():
            return Ruling(choice, " ".join(str(answer.get("reason") or "").split())[:_REASON_LENGTH])
    raise BadReply("The judge named neither entry.")
