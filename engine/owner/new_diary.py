"""Makes a diary's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

import tomlkit

from engine.config import prompts
from engine.config.presets import preset_settings, preset_templates
from engine.config.settings_file import FILE_NAME
from engine.config.tables.context import PlaceSettings
from engine.owner.configuring import save_secrets
from events.errors import WatchbookError
from events.log import Log
from events.media import write_atomically

FIRST_PROMPTS = ("system.j2", "write.j2")  # `watchbook prompts` copies the others on request
_ENV = "# Keys and passwords go here, and never into the log or the site.\n# GROQ_API_KEY=\n"
_PLACE_HINTS = [
    "With coordinates, the writer knows the sun and weather; with a country, the holidays.",
    "latitude = 51.48",
    "longitude = -0.01",
    'country = "GB"',
]


Tables = Mapping[str, Mapping[str, Any]]


def refuse_a_diary(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        raise WatchbookError(
            f"{folder.resolve()} is already a diary. Edit its {FILE_NAME}, or name another folder."
        )


def create_diary(
    folder: Path, preset: str, tables: Tables, secrets: Mapping[str, str], notes: Sequence[str] = ()
) -> None:
    """Keeps any .env or prompt that is already there. `notes` become comments at the top of diary.toml."""
    refuse_a_diary(folder)
    for name in FIRST_PROMPTS:
        prompts.copy_template(folder, preset, name)
    Log(folder).close()
    if not (env := folder / ".env").exists():
        env.touch(0o600)
        env.write_text(_ENV, encoding="utf-8")
    save_secrets(folder, secrets)
    (folder / FILE_NAME).write_text(_settings_text(preset, tables, notes), encoding="utf-8")


def follow_preset(folder: Path, old: str, new: str) -> None:
    """Prompts that the owner has not edited become the new preset's."""
    before = preset_templates(old)
    for name, text in preset_templates(new).items():
        path = folder / prompts.FOLDER / name
        if path.is_file() and text != before.get(name) and path.read_bytes() == before.get(name, "").encode():
            write_atomically(path, text.encode())


def _settings_text(preset: str, tables: Tables, notes: Sequence[str]) -> str:
    defaults = preset_settings(preset)
    document = tomlkit.document()
    for note in ["Every key has a default. docs/settings.md lists them all.", *notes]:
        for line in wrap(note, 100):
            document.add(tomlkit.comment(line))
    document["preset"] = preset
    place = tomlkit.table()
    # The zone is written down so that the diary keeps it when it moves to another machine.
    place.update(tables.get("place") or defaults.get("place") or {"timezone": PlaceSettings().timezone})
    if "latitude" not in place:
        for hint in _PLACE_HINTS:
            if hint.partition(" = ")[0] not in place:
                place.add(tomlkit.comment(hint))
    document["place"] = place
    tables = {**tables, "privacy": {"people": "private", **tables.get("privacy", {})}}
    document.update({name: dict(table) for name, table in tables.items() if name != "place"})
    return tomlkit.dumps(document)
