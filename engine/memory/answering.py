"""Answers the owner's question from the diary."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.diary import Diary
from engine.diary.calls.asking import ask, request_tokens
from engine.diary.calls.fitting import Amounts, clip, share_out
from engine.diary.calls.recording import Caller
from engine.diary.overtaking import until_undisturbed
from engine.diary.recipe import Recipe, recipe_of
from engine.diary.views import views_in
from engine.memory.dates import moments, period_in
from engine.memory.last_visit import last_visit
from engine.memory.latest import latest_sights
from engine.memory.memories import Memory
from engine.memory.recall import LONGEST_QUERY, Recall
from engine.memory.seen import besides, quoted
from engine.memory.terms import terms_of
from engine.models.errors import BadReply
from engine.models.interface import Message, Reply, Request
from engine.models.replies import read_prose
from events.errors import WatchbookError
from events.story import Story
from events.times import END, Interval

DO_NOT_KNOW = "I do not know: I found nothing about that in the diary."
_SHOWN = 4
_TOKENS = 160
_SHORTEST_SAID = 100  # characters; an imported entry has nothing else
_LATEST = re.compile(r"\b(last|latest|most recent(ly)?)\b", re.IGNORECASE)
_NOW = re.compile(r"\b(now|currently|at (the moment|present)|so far|lately|head ?count)\b", re.IGNORECASE)
_PRESENT_TENSE = re.compile(
    r"\b(is|are|has|have|do|does)(n['’]t)?\b|\b(what|who|where|how)['’]s\b|\b(still|yet|any(one|body)|every(one|body))\b",
    re.IGNORECASE,
)
_THEN = re.compile(r"\b(when|ever|did|was|were|(last|first) time)\b", re.IGNORECASE)
_ASKS_WHEN = re.compile(r"\b(when|last time|what (time|day|date)|how long)\b", re.IGNORECASE)
_EARLIEST = re.compile(r"\b(first|earliest)\b", re.IGNORECASE)
# Small models seldom say UNKNOWN as they are asked to. They say that the notes do not tell.
_UNKNOWN = re.compile(
    r"^\W*unknown|(?-i:UNKNOWN)|\bno (mention|record|information)\b|\bnone of the (notes|entries)\b"
    r"|(\bnot|n['’]t) (know|mention(ed)?|provided?|specif(y|ied)|say|answer)\b",
    re.IGNORECASE,
)
_NUMBER = r"#?\d{1,18}(?![\d:-]\d|\d)"
_CITATION = re.compile(
    rf"\bentry:? ?{_NUMBER}|\bentries:? {_NUMBER}(?:(?:,? and|,| or) {_NUMBER})*|\[\d{{1,18}}\]",
    re.IGNORECASE,
)


_CITES_THE_CAMERA = re.compile(r"\(camera\)|\blast look\b", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    text: str
    known: bool
    memories: list[Memory]  # those cited; or, if the model gave no usable answer, the closest
    sights: Sequence[str] = ()  # what the camera saw last, if the question was about now


@dataclass(frozen=True)
class _Reading:
    """What is put in front of the model."""

    memories: list[Memory]
    order: str = ""
    firm: bool = False  # they plainly have the topic
    sights: Sequence[str] = ()


def answer(diary: Diary, story: Story, question: str) -> Answer:
    question = " ".join(question.encode(errors="replace").decode().split())
    if not 0 < len(question) <= LONGEST_QUERY:
        raise WatchbookError(f"Ask a question of 1 to {LONGEST_QUERY:,} characters.")
    return until_undisturbed(diary, lambda: _answer(diary, story, question))


def _answer(diary: Diary, story: Story, question: str) -> Answer:
    recipe = recipe_of(diary, story.branch)
    recall = Recall(diary, story, recipe.settings.memory)
    if visit := last_visit(recall, recipe, question):
        return Answer(visit[0], True, visit[1])
    found = _look_up(recall, recipe, question)
    shown, order, sights = found.memories, found.order, found.sights
    if not (shown or sights):
        return Answer(DO_NOT_KNOW, False, [])
    dates = {memory.entry: f"{recipe.date(memory.time)} at {recipe.clock(memory.time)}" for memory in shown}
    caller = Caller(diary, recipe.writer, "ask", story.branch)

    def request_for(cut: Amounts) -> Request:
        memories = [replace(memory, said=clip(memory.said, cut["said"])) for memory in shown[: cut["count"]]]
        notes = {"memories": memories, "dates": dates, "order": order, "sights": sights[: cut["sights"]]}
        prompt = recipe.render("ask.j2", question=question, today=recipe.date(diary.now()), **notes)
        return Request((Message("user", prompt),), _TOKENS)

    # What the diarist said is shortened before any entry is left out.
    said = max((len(memory.said) for memory in shown), default=0)
    whole = {"count": len(shown), "sights": len(sights), "said": said}
    room = caller.model.abilities.context_tokens
    cut = share_out(
        whole,
        {"count": 1, "sights": 1, "said": _SHORTEST_SAID},
        whole.items(),
        lambda cut: request_tokens(request_for(cut)) <= room,
    )
    request, shown, sights = request_for(cut), shown[: cut["count"]], sights[: cut["sights"]]

    def read(reply: Reply) -> Answer:
        text = read_prose(reply, min_words=1)
        cited = {int(number) for found in _CITATION.findall(text) for number in re.findall(r"\d+", found)}
        unknown = _UNKNOWN.search(text)
        is_sourced = cited or (sights and _CITES_THE_CAMERA.search(text))
        if is_sourced and cited <= {memory.entry for memory in shown} and not unknown:
            return Answer(text, True, [memory for memory in shown if memory.entry in cited], sights)
        if found.firm:  # the search has settled it, whatever the model made of it
            number = shown[0].entry
            return Answer(f"The {order} entry with that is of {dates[number]} (entry {number}).", True, shown)
        if unknown:
            return Answer(DO_NOT_KNOW, False, [], sights)
        raise BadReply("The model's answer cites no entry, or one that it was not shown.")

    try:
        return ask(caller, request, read)
    except BadReply as error:
        diary.report.warn(diary.redact(str(error)))
        return Answer("I do not know for sure. These entries come closest.", False, shown, sights)


def _look_up(recall: Recall, recipe: Recipe, question: str) -> _Reading:
    zone = recall.diary.zone
    today = recall.now.astimezone(zone).date()
    period = period_in(question, today)
    topic = period.rest if period else question
    after, before = moments(period.first, period.last, zone) if period else (None, None)
    earliest, latest = (bool(pattern.search(topic)) for pattern in (_EARLIEST, _LATEST))
    if period:
        is_of_now = (period.first or today) <= today <= (period.last or today)
    else:
        is_of_now = bool(_NOW.search(topic) or (_PRESENT_TENSE.search(topic) and not _THEN.search(topic)))
    if latest and not terms_of(topic) and not period:
        found = _Reading(recall.recent(1), "latest", firm=True)
    elif earliest == latest or not terms_of(topic):
        found = _Reading(recall.query(topic, _SHOWN, after, before))
    else:
        seen = recall.sightings(topic, _SHOWN, after, before, earliest=earliest)
        # Small models cannot compare dates, so where one entry is plainly the answer, they get no other.
        found = _Reading(
            seen.memories[: 1 if seen.firm else _SHOWN], "earliest" if earliest else "latest", seen.firm
        )
    if latest and not period and not _ASKS_WHEN.search(topic):  # "what was the latest count?"
        is_of_now = True
    if earliest or not is_of_now or (found.firm and _ASKS_WHEN.search(topic)):
        return found
    midnight = moments(today, today, zone)[0]
    whole_day = Interval(midnight, END) if period and midnight else None
    sights = latest_sights(recall.story.until(recall.now), recipe, whole_day, views_in(recall.diary))
    return _Reading(_led_by_the_latest(recall, found.memories), "latest", sights=sights)


def _led_by_the_latest(recall: Recall, found: list[Memory]) -> list[Memory]:
    """The latest entry need share no word with a question about now. A digest saw nothing, and is passed over."""
    recent = recall.recent(2)
    if not recent:
        return found
    latest = next((memory for memory in recent if memory.seen), recent[0])
    for match in (memory for memory in found if memory.entry == latest.entry):
        latest = replace(latest, seen=quoted([latest.seen, besides(match.seen, latest.seen)]))
    others = [memory for memory in found if memory.entry != latest.entry][: _SHOWN - 1]
    return sorted([latest, *others], key=lambda memory: memory.time, reverse=True)
