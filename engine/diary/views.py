"""Which view is which. A diary with one camera never says."""

from collections.abc import Iterable, Mapping

from engine.diary import Diary
from events.roster import Subject
from events.sightings import sighting_at
from events.story import Story


def views_in(diary: Diary) -> dict[str, str]:
    """What each camera looks at, by its name. It is empty unless there are several."""
    names = diary.cameras()
    return {name: diary.settings.view_of(name) for name in names} if len(names) > 1 else {}


def where_last_seen(story: Story, subjects: Iterable[Subject], views: Mapping[str, str]) -> dict[int, str]:
    """Each one's view, by id."""
    seen = {
        each.id: sighting_at(story, each.id, each.last_seen) for each in subjects if views and each.last_seen
    }
    return {
        id: views[sighting.camera] for id, sighting in seen.items() if sighting and sighting.camera in views
    }
