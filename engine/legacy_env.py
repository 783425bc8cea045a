"""Robot Diary's .env, read as settings. They lie over the preset and under diary.toml."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from engine.live.settings import ScheduleSettings
from engine.publishing.settings import DeploySettings
from events.errors import WatchbookError

_USUAL_TIMES = "9:00,16:20"
_SCATTER = timedelta(minutes=45)
_yes_or_no = TypeAdapter(bool).validate_python
_count = TypeAdapter(NonNegativeInt).validate_python


def _times(typed: str) -> object:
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
    settings: dict[str, Any] = {}
    for variable, (table, key, read) in VARIABLES.items():
        if typed := env.get(variable, "").strip():
            try:
                settings.setdefault(table, {})[key] = read(typed)
            except ValidationError as error:
                cause = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise WatchbookError(f"{variable}, in .env or the environment: {cause}.") from None
    if settings.get("schedule", {}).pop("windows", False):
        middles = [
            datetime.combine(date(2000, 1, 2), at)
            for at in settings["schedule"].pop("times", _times(_USUAL_TIMES))
        ]
        settings["schedule"]["windows"] = [((at - _SCATTER).time(), (at + _SCATTER).time()) for at in middles]
    return settings
