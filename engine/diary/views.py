"""Which view is which. A diary with one camera never says."""

from engine.diary import Diary


def views_in(diary: Diary) -> dict[str, str]:
    """What each camera looks at, by its name. It is empty unless there are several."""
    names = diary.cameras()
    return {name: diary.settings.view_of(name) for name in names} if len(names) > 1 else {}
