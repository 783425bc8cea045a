"""Loads diary.toml over its preset."""

from pathlib import Path

from pydantic import ValidationError

from engine.owner_files import parse_toml, read_text
from engine.presets import DEFAULT_PRESET, preset_settings
from engine.settings import Settings, overlay
from engine.toml_errors import explain
from events.errors import WatchbookError

FILE_NAME = "diary.toml"


def load_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not path.is_file():
        raise WatchbookError(
            f"{folder} is not a diary: it has no {FILE_NAME}. "
            "Name one with --diary, or make one with `watchbook init DIR`."
        )
    return parse_settings(read_text(path), path)


def parse_settings(text: str, path: Path) -> Settings:
    typed = parse_toml(text, path)
    try:
        preset = Settings.model_validate({"preset": typed.get("preset", DEFAULT_PRESET)}).preset
        defaults = preset_settings(preset)
        if typed.get("place"):
            # Half of the preset's place with half of the owner's would be nowhere.
            defaults.pop("place", None)
        return Settings.model_validate(overlay(defaults, typed))
    except ValidationError as error:
        raise WatchbookError(explain(error, Settings, path, text)) from None
