"""The kind of diary, its subjects, and its place."""

from contextlib import suppress
from itertools import zip_longest

from engine.config.places import zone_named
from engine.config.presets import DEFAULT_PRESET, PRESETS, preset_settings
from engine.config.settings import Settings
from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.setup.steps import mark_of, require_unchanged, step
from engine.diary import load_env
from engine.exchange.publishing import refresh_site
from engine.models.choice import choose_detector, choose_models
from engine.owner.configuring import editing
from engine.owner.new_diary import create_diary, follow_preset
from engine.owner.setting_up.place import set_place
from engine.owner.talking import add_subject
from events.errors import WatchbookError
from events.roster import roster
from events.story import Story

KINDS = {
    "coop": ("A hen coop", "A keeper who knows each hen by name, and notices when one is missing."),
    "window": ("A window or a garden", "A plain diary of whatever the camera sees."),
    "street": ("A street", "A fond old robot watches people go by, and writes twice a day."),
}
_LONGEST_TITLE = 100


def _diary_mark(settings: Settings) -> str:
    return mark_of(settings.preset, settings.site.title)


def kind_page(asked: Asked) -> Shown:
    kinds = {name: (name.capitalize(), "") for name in PRESETS if name not in KINDS}
    if not asked.has_diary:
        return step("diary", kinds=KINDS | kinds, preset=DEFAULT_PRESET, title="", seen="")
    settings = asked.diary.settings
    is_usual = settings.site.title == preset_settings(settings.preset)["site"]["title"]
    title = "" if is_usual else settings.site.title
    return step("diary", kinds=KINDS | kinds, preset=settings.preset, title=title, seen=_diary_mark(settings))


def _choose_kind(asked: Asked) -> Done:
    preset, title = asked.text("preset"), " ".join(asked.text("title").split())
    if preset not in PRESETS:
        raise WatchbookError("Choose a kind of diary.")
    if len(title) > _LONGEST_TITLE or not title.isprintable():
        raise WatchbookError(f"A title is up to {_LONGEST_TITLE} ordinary characters.")
    if asked.has_diary:
        with editing(asked.folder) as edit:
            require_unchanged(asked, _diary_mark(edit.settings))
            edit.set(("preset",), preset)
            edit.set(("site", "title"), title or None)
        follow_preset(asked.folder, edit.settings.preset, preset)
        asked.chores.append(refresh_site)
    else:
        models = choose_models(load_env(asked.folder))
        tables = {"models": {**models, "detector": choose_detector(models)}}
        with suppress(ValueError):  # a browser may know a zone that we do not
            tables["place"] = {"timezone": zone_named(asked.text("timezone"))}
        create_diary(asked.folder, preset, tables | ({"site": {"title": title}} if title else {}), {})
    return Done("/setup/subjects" if asked.diary.settings.keeper.enabled else "/setup/cameras")


def _subjects_page(asked: Asked) -> Shown:
    return step("diary", "subjects", known=[each for each in roster(Story(asked.diary.log)) if not each.gone])


def _name_subjects(asked: Asked) -> Done:
    typed = zip_longest(*(map(str.strip, asked.texts(name)) for name in ("name", "looks")), fillvalue="")
    with asked.diary.log.transaction():
        for name, looks in filter(any, typed):
            if not looks:
                raise WatchbookError(
                    f"Say what {name} looks like, so that the keeper can tell which is which."
                )
            add_subject(asked.diary, name or None, looks, None)
    return Done("/setup/subjects" if asked.text("more") else "/setup/cameras")


def _place_page(asked: Asked) -> Shown:
    return step("place", place=asked.diary.settings.place, seen=mark_of(asked.diary.settings.place))


def _give_place(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        require_unchanged(asked, mark_of(edit.settings.place))
        set_place(edit, *map(asked.text, ("name", "timezone", "position", "country")))
    asked.chores.append(refresh_site)
    return Done("/setup/models", "The place is saved.")


WAYS = [
    Way("/setup/diary", kind_page, needs_diary=False),
    act("/setup/diary", _choose_kind, needs_diary=False),
    Way("/setup/subjects", _subjects_page),
    act("/setup/subjects", _name_subjects),
    Way("/setup/place", _place_page),
    act("/setup/place", _give_place),
]
