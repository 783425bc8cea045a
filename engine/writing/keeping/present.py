from datetime import datetime

from engine.diary import Diary
from engine.diary.recipe import recipe_of
from engine.diary.views import views_in
from engine.writing.keeping.dating import best_known_time, story_present
from engine.writing.keeping.state import State, state_of
from engine.writing.keeping.terms import record_terms
from events.projections.budget import OWNERS_ACTS
from events.projections.keeping import PROFILES
from events.story import Story
from events.times import BEGINNING


def state_as_of(diary: Diary, branch: str | None, at: datetime | None) -> tuple[Story, State]:
    """With no time, the story's own present: a diary of last summer's footage is still in last summer."""
    now = diary.now()
    if recipe_of(diary, Story(diary.log, branch).branch).settings.keeper.enabled:
        now = best_known_time(diary)
        record_terms(diary)
    whole = Story(diary.log, branch)
    if at:
        return whole.until(at), state_of(whole, diary.zone, at, views_in(diary))
    owners = [row["story_time"] for table in (OWNERS_ACTS, PROFILES) for row in whole.rows(table)]
    latest = max([story_present(whole), *map(datetime.fromisoformat, owners)])
    return whole, state_of(whole, diary.zone, latest if latest > BEGINNING else now, views_in(diary))
