"""What the camera saw last, which may be newer than any entry. Questions about now are answered from it."""

from datetime import datetime, timedelta

from engine.diary.recipe import Recipe
from engine.memory.seen import VisitTeller
from engine.memory.views import ONE_VIEW, Views
from events.frames import cameras_in
from events.log import Row
from events.roster import Subject, roster
from events.sightings import sightings_in
from events.story import Story
from events.times import Interval
from events.visits_within import by_kind, in_view, visits_within
from events.visits_words import listed

_INSTANT = timedelta(microseconds=1)
_LATELY = timedelta(days=1)
_MOST_KINDS = 4
_MOST_NAMED = 12
_LONGEST_LINE = 300


def latest_sights(story: Story, recipe: Recipe, today: Interval | None, views: Views = ONE_VIEW) -> list[str]:
    """Each camera's last head count, today's visits if they are wanted, and each kind's latest visit."""
    log, zone = story.log, recipe.settings.place.zone
    sql = "SELECT * FROM glimpses_rows WHERE camera = ? AND time <= ? ORDER BY time DESC, id DESC LIMIT 1"
    lasts = [row for camera in cameras_in(log) if (row := log.one(sql, camera, story.at))]
    if not lasts:
        return []
    time, subjects = max(datetime.fromisoformat(last["time"]) for last in lasts), roster(story)
    teller = VisitTeller({each.id: each.name for each in subjects if each.name}, zone, views)
    lines = [_last_look(story, recipe, last, subjects, teller) for last in lasts]
    if today and (visits := visits_within(log, today, teller.names)):
        lines.append(f"Today in all: {teller.of_all(visits, _LONGEST_LINE)}")
    lately = by_kind(
        visits_within(log, Interval(time - _LATELY, min(time + _LATELY, story.at + _INSTANT)), teller.names)
    )
    latest = sorted((group[-1] for group in lately.values()), key=lambda visit: visit.end, reverse=True)
    return lines + [
        f"The latest {visit.kind} visit, on {recipe.date(visit.start)}: {teller.of_one_kind([visit])}"
        for visit in latest[:_MOST_KINDS]
    ]


def _last_look(story: Story, recipe: Recipe, last: Row, subjects: list[Subject], teller: VisitTeller) -> str:
    time, view = datetime.fromisoformat(last["time"]), teller.views.get(last["camera"])
    visits = visits_within(story.log, Interval(time, time + _INSTANT), teller.names)
    there = by_kind([visit for visit in visits if visit.camera == last["camera"]])
    count = [in_view(group) for group in there.values()] or ["Nobody was in view."]
    sure = {id for each in sightings_in(story, [last["id"]]) if each.sure and there for id in each.subjects}
    for words, is_sure in (("Surely there", True), ("On the roster, but not made out", False)):
        named = [each.label for each in subjects if not each.gone and (each.id in sure) == is_sure]
        count += [f"{words}: {listed(named)}."] * (0 < len(named) <= _MOST_NAMED)
    look = f"The last look at {view}" if view else "The camera's last look"
    return f"{look}, on {recipe.date(time)} at {recipe.clock(time)}: {' '.join(count)}"
