"""Robot Diary's .env, read as settings. They lie over the preset and under diary.toml."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, TypeAdapter, ValidationError

from engine.config.tables.publishing import DeploySettings
from engine.config.tables.schedule import ScheduleSettings, SunTime
from events.errors import WatchbookError

_USUAL_TIMES = "9:00,16:20"
_SCATTER = timedelta(minutes=45)
_yes_or_no = TypeAdapter(bool).validate_python
_count = TypeAdapter(NonNegativeInt).validate_python
_hours: Callable[[str], float] = TypeAdapter(Annotated[float, Field(ge=0.01, le=24)]).validate_python


def _times(typed: str) -> tuple[time | SunTime, ...]:
    return ScheduleSettings.model_validate({"times": typed}).times


def _deploy(key: str) -> Callable[[str], object]:
    return lambda typed: getattr(DeploySettings.model_validate({key: typed}), key)


# Variable: (table, key, how its text is read).
VARIABLES: dict[str, tuple[str, str, Callable[[str], object]]] = {
    "YOUTUBE_STREAM_URL": ("camera", "source", str),
    "DIARY_WRITING_MODEL": ("models", "writer", "groq:{}".format),
    "ENABLE_WEB_SEARCH": ("writing", "web_search", _yes_or_no),
    "USE_PROMPT_OPTIMIZATION": ("variety", "polish", _yes_or_no),
    "OBSERVATION_TIMES": ("schedule", "times", _times),
    "USE_SCHEDULED_OBSERVATIONS": ("schedule", "windows", _yes_or_no),
    "OBSERVATION_INTERVAL_HOURS": ("schedule", "every_minutes", lambda typed: round(60 * _hours(typed))),
    "MEMORY_RETENTION_DAYS": ("memory", "retention_days", _count),
    "MAX_MEMORY_ENTRIES": ("memory", "max_entries", _count),
    "DEPLOY_ENABLED": ("deploy", "enabled", _yes_or_no),
    "DEPLOY_DESTINATION": ("deploy", "destination", str),
    "DEPLOY_METHOD": ("deploy", "method", _deploy("method")),
    "DEPLOY_SSH_KEY": ("deploy", "ssh_key", str),
    "DEPLOY_HOST_IP": ("deploy", "host_address", _deploy("host_address")),
    "HUGO_SITE_PATH": ("hugo", "site", str),
    "HUGO_BUILD_ON_UPDATE": ("hugo", "build", _yes_or_no),
}


def legacy_settings(env: Mapping[str, str]) -> dict[str, Any]:
    typed = {variable: text for variable in VARIABLES if (text := env.get(variable, "").strip())}
    # What Robot Diary does when it is not told.
    if "DEPLOY_DESTINATION" in typed:
        typed.setdefault("DEPLOY_ENABLED", "false")
    if "HUGO_SITE_PATH" in typed:
        typed.setdefault("HUGO_BUILD_ON_UPDATE", "true")
    switch = "USE_SCHEDULED_OBSERVATIONS"
    is_scattered = _read(switch, typed.pop(switch)) if switch in typed else None
    keeps_an_interval = is_scattered is False and "OBSERVATION_INTERVAL_HOURS" in typed
    typed.pop("OBSERVATION_TIMES" if keeps_an_interval else "OBSERVATION_INTERVAL_HOURS", None)

    settings: dict[str, Any] = {}
    for variable, text in typed.items():
        table, key, _ = VARIABLES[variable]
        settings.setdefault(table, {})[key] = _read(variable, text)
    if is_scattered:
        times = settings.pop("schedule", {}).get("times") or _times(_USUAL_TIMES)
        if any(isinstance(at, SunTime) for at in times):
            raise WatchbookError(
                f"OBSERVATION_TIMES cannot follow the sun while {switch} is on. Set `windows` under [schedule] instead."
            )
        middles = [datetime.combine(date(2000, 1, 2), at) for at in times if isinstance(at, time)]
        settings["schedule"] = {
            "windows": [((at - _SCATTER).time(), (at + _SCATTER).time()) for at in middles]
        }
    return settings


def _read(variable: str, typed: str) -> object:
    try:
        return VARIABLES[variable][2](typed)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
        raise WatchbookError(
            f"{variable}, in .env or the environment: {cause}. Mend it, or remove it."
        ) from None
