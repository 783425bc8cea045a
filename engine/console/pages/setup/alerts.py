"""Where alerts go, a test of them, what is watched for, and the roll calls."""

from collections.abc import Mapping
from functools import partial

from engine.config.settings import Settings
from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.setup.steps import mark_of, step
from engine.owner.configuring import CHANGED_ELSEWHERE, editing
from engine.owner.setting_up.alerts import URLS, WISHES, add_address, add_wish, filled, service_of
from engine.owner.setting_up.roll_calls import ROLL_CALLS, add_roll_call, at_in_words
from engine.owner.setting_up.trials import try_parts
from engine.pipeline.live.reloading import open_live
from engine.pipeline.live.sources import delay_of_folders
from events.errors import WatchbookError

ALERTS = "alerts"  # the lane


def _addresses(settings: Settings, env: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each one's service and mark."""
    addresses = [filled(url, env) for url in settings.alerts.urls]
    return [(service_of(address) or "Another service", mark_of(address)) for address in addresses]


def _page(asked: Asked) -> Shown:
    settings = asked.diary.settings
    addresses = _addresses(settings, asked.diary.env)
    return step(
        "alerts",
        job=asked.jobs.get(ALERTS, mark_of(addresses)),
        addresses=addresses,
        has_home_assistant=settings.home_assistant.enabled,
        wishes=[(wish, mark_of(wish)) for wish in settings.alerts.watch_for],
        delay=delay_of_folders(asked.diary),
        roll_calls=[
            (name, each, at_in_words(each.at), mark_of(name, each))
            for name, each in settings.roll_calls.items()
        ],
        cameras={name: settings.view_of(name) for name, each in settings.all_cameras.items() if each.source},
        usual_time="20 minutes after sunset" if settings.place.position else "21:00",
    )


def _add_address(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        add_address(edit, asked.text("address"))
    return _test(asked)


def _test(asked: Asked) -> Done:
    with open_live(asked.folder, read_only=True) as diary:  # as it is after any change
        mark = mark_of(_addresses(diary.settings, diary.env))
    if not (job := asked.jobs.get(ALERTS, mark)) or job.is_over:
        asked.jobs.start(ALERTS, mark, partial(try_parts, ("alerts",)))
    return Done("/setup/alerts")


def _add_wish(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        add_wish(edit, asked.text("what"))
    return Done("/setup/alerts#watch")


def _add_roll_call(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        add_roll_call(edit, asked.text("at"), asked.text("camera"))
    return Done("/setup/alerts#roll-call")


def _remove_roll_call(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        names = {mark_of(name, each): name for name, each in edit.settings.roll_calls.items()}
        if asked.text("seen") not in names:
            raise WatchbookError(CHANGED_ELSEWHERE)
        edit.set((ROLL_CALLS, names[asked.text("seen")]), None)
    return Done("/setup/alerts", "Removed.")


def _remove(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        addresses = [mark for _, mark in _addresses(edit.settings, edit.env)]
        wishes = [mark_of(wish) for wish in edit.settings.alerts.watch_for]
        key, marks = (URLS, addresses) if asked.text("seen") in addresses else (WISHES, wishes)
        if asked.text("seen") not in marks:
            raise WatchbookError(CHANGED_ELSEWHERE)
        edit.drop(key, marks.index(asked.text("seen")))
    return Done("/setup/alerts", "Removed.")


WAYS = [
    Way("/setup/alerts", _page),
    act("/setup/alerts", _add_address),
    act("/setup/alerts/test", _test),
    act("/setup/alerts/watch", _add_wish),
    act("/setup/alerts/roll-call", _add_roll_call),
    act("/setup/alerts/roll-call/remove", _remove_roll_call),
    act("/setup/alerts/remove", _remove),
]
