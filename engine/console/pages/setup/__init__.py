"""Sets a diary up in a few steps, from an empty folder to its first entry. Each can be taken again."""

from engine.console.asking import Asked, Shown, Way
from engine.console.pages.setup import alerts, cameras, diary, first_entry, models
from engine.console.pages.setup.steps import STEPS
from engine.owner.setting_up.roll_calls import at_in_words
from engine.pipeline.live.reloading import settings_problems
from engine.pipeline.live.requests import is_running


def _page(asked: Asked) -> Shown:
    if not asked.has_diary:
        return diary.kind_page(asked)
    settings = asked.diary.settings
    views = [settings.view_of(name) for name, each in settings.all_cameras.items() if each.source]
    count, wishes = len(settings.alerts.urls), ", ".join(wish.what for wish in settings.alerts.watch_for)
    counts = ", ".join(at_in_words(each.at) for each in settings.roll_calls.values())
    duties = f", watching for {wishes}" * bool(wishes) + f", counting {counts}" * bool(counts)
    states = {
        "diary": settings.site.title,
        "cameras": f"Watching {', '.join(views)}" if views else "None yet",
        "place": settings.place.name or settings.place.timezone,
        "models": settings.models.writer,
        "cost": models.caps_in_words(settings),
        "alerts": f"{count or 'No'} address{'es' * (count > 1)}{duties}",
        "entry": "The diary is running" if is_running(asked.folder) else "The diary is not running",
    }
    steps = [(name, title, states[name]) for name, title in STEPS.items()]
    return Shown("setup/overview.html", {"steps": steps, "problems": settings_problems(asked.diary)})


WAYS = [
    Way("/setup", _page, needs_diary=False),
    *(way for part in (diary, cameras, models, alerts, first_entry) for way in part.WAYS),
]
