"""Answers "when did the fox come?" from the visits. A model would give the time of the entry."""

import re
from datetime import datetime, timedelta

from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.memory.dates import moments, period_in
from engine.memory.memories import Memory
from engine.memory.recall import Recall
from engine.memory.views import located
from events.journal import entries
from events.roster import names_of, roster, subject_called
from events.story import Story
from events.times import BEGINNING, Interval
from events.visits import Visit
from events.visits_wanted import Wanted, find_visits
from events.visits_within import visits_within
from events.visits_words import who

_ASKS = re.compile(
    r"(?:when|what time) (?:did|was|were) (?:the |an? |my )?(.+?) (?:last )?"
    r"(?:come|visit|arrive|appear|turn up|seen|here)(?: last| on| in)?\W*",
    re.IGNORECASE,
)
_INSTANT = timedelta(microseconds=1)
_DAYS_BACK = (1, 16, 256)  # so that years of hens are not read for this morning's


def last_visit(recall: Recall, recipe: Recipe, question: str) -> tuple[str, list[Memory]] | None:
    """With the entries that tell of those hours. None unless the question asks just that, and there is one."""
    story, zone = recall.story.until(recall.now), recall.diary.zone
    period = period_in(question, recall.now.astimezone(zone).date())
    if not (asked := _ASKS.fullmatch(" ".join((period.rest if period else question).split()))):
        return None
    after, before = moments(period.first, period.last, zone) if period else (None, None)
    hours = Interval(after or BEGINNING, min(before or recall.now, recall.now))
    if not (visit := _latest(story, asked[1], hours)):
        return None
    names, start, end = names_of(story), recipe.clock(visit.start), recipe.clock(visit.end)
    end += f" on {recipe.date(visit.end)}" * (recipe.date(visit.end) != recipe.date(visit.start))
    when = f"on {recipe.date(visit.start)} " + (f"at {start}" if start == end else f"from {start} to {end}")
    told = entries(story, 'start <= ? AND "end" > ? AND model IS NOT NULL', visit.start, visit.start)[:1]
    text = f"The camera last saw {who(visit, names)} {when}" + "".join(f" (entry {e.number})" for e in told)
    view = views_in(recall.diary).get(visit.camera, "")
    return located(f"{text}.", view), recall.numbered(each.number for each in told)


def _latest(story: Story, called: str, hours: Interval) -> Visit | None:
    subject, names = subject_called(roster(story), called), names_of(story)
    kind, id = (None, subject.id) if subject else (called, None)

    def stands(visit: Visit) -> bool:
        during = visits_within(story.log, Interval(visit.start, visit.end + _INSTANT), names)
        return any(each.id == visit.id for each in during)

    def back(days: int) -> datetime:
        return hours.end - min(timedelta(days), hours.end - hours.start)

    for start in dict.fromkeys([*map(back, _DAYS_BACK), hours.start]):
        found = find_visits(story.log, Wanted(start, hours.end, kind, id, as_of=story.at), {})
        if visit := next(filter(stands, sorted(found, key=lambda each: each.end, reverse=True)), None):
            return visit
    return None
