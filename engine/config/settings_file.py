"""Loads diary.toml over its preset."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pydantic import ValidationError

from engine.config.legacy_env import legacy_settings
from engine.config.owner_files import read_text, refuse_misnamed
from engine.config.owner_files.toml_syntax import parse_toml
from engine.config.owner_files.toml_values import explain, refuse_misreadings
from engine.config.presets import DEFAULT_PRESET, preset_settings
from engine.config.settings import Settings, overlay
from engine.config.tables.privacy import PrivacySettings
from engine.config.tables.schedule import WHEN_KEYS
from events.cameras import SOLE_CAMERA, camera_key
from events.errors import WatchbookError
from events.masks import Masks
from events.media import write_atomically

FILE_NAME = "diary.toml"


def load_settings(folder: Path, env: Mapping[str, str]) -> Settings:
    return parse_settings(settings_text(folder), folder / FILE_NAME, env)


def settings_text(folder: Path) -> str:
    refuse_misnamed(folder / FILE_NAME, "diary.txt")
    if not (folder / FILE_NAME).is_file():
        raise WatchbookError(
            f"{folder} is not a diary: it has no {FILE_NAME}. "
            "Name one with --diary, or make one with `watchbook init DIR`."
        )
    return read_text(folder / FILE_NAME)


def privacy_in_file(folder: Path) -> PrivacySettings:
    """[privacy] alone, so that it counts even while another table has a mistake. Unreadable, it adds nothing."""
    try:
        return _privacy_in(read_text(folder / FILE_NAME))
    except (WatchbookError, ValidationError, OSError):
        return PrivacySettings()


def own_masks_in_file(folder: Path) -> Masks:
    """Each camera's, whatever else in the file is amiss."""
    try:
        return _own_masks_in(read_text(folder / FILE_NAME))
    except (WatchbookError, OSError):
        return Masks()


@lru_cache(maxsize=1)
def _own_masks_in(text: str) -> Masks:
    typed, own = parse_toml(text, FILE_NAME), {}
    named = typed["cameras"] if isinstance(typed.get("cameras"), dict) else {}
    for name, table in [(SOLE_CAMERA, typed.get("camera")), *named.items()]:
        with suppress(ValidationError):
            if isinstance(table, dict) and "masks" in table:
                own[camera_key(name)] = PrivacySettings(masks=table["masks"]).masks
    return Masks(own=own)


@lru_cache(maxsize=1)  # a cycle asks some forty times
def _privacy_in(text: str) -> PrivacySettings:
    return PrivacySettings.model_validate(parse_toml(text, FILE_NAME).get("privacy", {}))


def write_settings(folder: Path, text: str) -> None:
    """Keeps the file's permissions, as it may hold a camera's password, and follows a link to it."""
    path = (folder / FILE_NAME).resolve()
    write_atomically(path, text.encode(), path.stat().st_mode & 0o777)


def parse_settings(text: str, path: Path, env: Mapping[str, str] = MappingProxyType({})) -> Settings:
    typed = parse_toml(text, path)
    try:
        preset = Settings.model_validate({"preset": typed.get("preset", DEFAULT_PRESET)}).preset
        layers = [preset_settings(preset), legacy_settings(env), typed]
        settings = Settings.model_validate(reduce(_over, layers))
    except ValidationError as error:
        raise explain(error, Settings, path, text) from None
    refuse_misreadings(typed, settings, path, text)
    return settings


def _over(below: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    """Half of the preset's place with half of the owner's would be nowhere. So it is with when cycles run."""
    below = {table: keys for table, keys in below.items() if table != "place" or not top.get("place")}
    if isinstance(schedule := top.get("schedule"), dict) and schedule.keys() & WHEN_KEYS:
        below["schedule"] = {
            key: value for key, value in below.get("schedule", {}).items() if key not in WHEN_KEYS
        }
    return overlay(below, top)
