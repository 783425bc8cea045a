"""The models, a trial of them, and what a month of them costs."""

from collections.abc import Mapping
from functools import partial

from engine.config.settings import Settings
from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.setup.steps import mark_of, require_unchanged, step
from engine.diary.calls.spend import has_cap
from engine.models.catalogue import catalogue
from engine.models.choice import choose_models, download_gb, hosted_keys
from engine.models.local import extra
from engine.models.pricing import is_countable
from engine.models.profile import profile_of
from engine.owner.configuring import editing, is_overridden
from engine.owner.setting_up.models import SERVERS, set_cap, use_embedded, use_hosted, use_server
from engine.owner.setting_up.trials import month_ahead, try_parts
from engine.pipeline.live.reloading import open_live
from events.errors import WatchbookError

MODELS, COST = "models", "cost"  # lanes
_SPELT = {"openai": "OpenAI", "openrouter": "OpenRouter"}


def _mark(settings: Settings, env: Mapping[str, str]) -> str:
    variables = [*hosted_keys().values(), *(each.api_key_env for each in settings.providers.values())]
    return mark_of(settings.models, settings.providers, [env.get(name or "") for name in variables])


def _page(asked: Asked) -> Shown:
    settings, env = asked.diary.settings, asked.diary.env
    profiles = {name: profile_of(f"{name}:any", settings.providers) for name in (*hosted_keys(), *SERVERS)}
    keys = {name: profile.api_key_env for name, profile in profiles.items() if profile.key_from(env)}
    return step(
        "models",
        job=asked.jobs.get(MODELS, seen := _mark(settings, env)),
        seen=seen,
        models=settings.models,
        provider=settings.models.writer.partition(":")[0],
        hosted={name: _SPELT.get(name, name.capitalize()) for name in hosted_keys()},
        servers=SERVERS,
        keyed=list(keys),
        overridden=[variable for variable in keys.values() if variable and is_overridden(variable)],
        embedded_gb=None if extra.missing(extra.FOR_GENERATION) else download_gb(choose_models({}).values()),
        detector_gb=None if extra.missing(extra.FOR_SEEING) else download_gb(catalogue()["seeing"].values()),
    )


def _choose(asked: Asked) -> Done:
    provider, names = asked.text("provider"), (asked.text("vision"), asked.text("writer"))
    with editing(asked.folder) as edit:
        require_unchanged(asked, _mark(edit.settings, edit.env))
        if provider == "local":
            use_embedded(edit)
        elif provider in SERVERS:
            use_server(edit, provider, asked.text("address"), asked.text("key"), *names)
        else:
            use_hosted(edit, provider, asked.text("key"), *names)
        if asked.text("detector") == "local" and extra.missing(extra.FOR_SEEING):
            raise WatchbookError(f"The detector is not installed. {extra.HOW_TO_INSTALL}")
        edit.set(("models", "detector"), asked.text("detector") or edit.settings.models.detector)
    return _try(asked)


def _try(asked: Asked) -> Done:
    with open_live(asked.folder, read_only=True) as diary:  # as it is after any change
        mark = _mark(diary.settings, diary.env)
    if not (job := asked.jobs.get(MODELS, mark)) or job.is_over:
        asked.jobs.start(MODELS, mark, partial(try_parts, ("vision", "writer")))
    return Done("/setup/models")


def caps_in_words(settings: Settings) -> str:
    caps = {"day": settings.spend.daily, "month": settings.spend.monthly}
    said = " and ".join(f"${cap:.2f} a {period}" for period, cap in caps.items() if cap is not None)
    return f"At most {said}" if said else "There is no cap"


def _cost_page(asked: Asked) -> Shown:
    diary = asked.diary
    key = mark_of(diary.settings, f"{diary.now():%F %H}")
    job = asked.jobs.get(COST, key) or asked.jobs.start(COST, key, month_ahead)  # a sum, which costs nothing
    return step("cost", job=job, spend=diary.settings.spend, seen=mark_of(diary.settings.spend.monthly))


def _cap(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        require_unchanged(asked, mark_of(edit.settings.spend.monthly))
        set_cap(edit, asked.text("cap"))
    with open_live(asked.folder, read_only=True) as diary:  # as it is after the change
        settings = diary.settings
    names = {settings.models.vision, settings.models.writer}
    unpriced = sorted(name for name in names if not is_countable(name, settings.providers))
    warning = f" It cannot count {' or '.join(unpriced)}, whose price is unknown." * bool(
        unpriced and has_cap(diary)
    )
    return Done("/setup/entry", f"{caps_in_words(settings)}.{warning}")


WAYS = [
    Way("/setup/models", _page),
    act("/setup/models", _choose),
    act("/setup/models/try", _try),
    Way("/setup/cost", _cost_page),
    act("/setup/cost", _cap),
]
