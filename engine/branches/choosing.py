"""Makes a branch the live one. The diary's files then hold its settings and prompts."""

from dataclasses import replace
from typing import Any

import tomlkit

from engine.branches.changes import RUBRIC, changed_keys
from engine.config import prompts
from engine.config.settings_file import (
    FILE_NAME,
    load_settings,
    parse_settings,
    settings_text,
    write_settings,
)
from engine.config.settings_lock import settings_lock
from engine.diary import Diary
from engine.diary.recipe import BRANCH_SETTINGS, Recipe, recipe_in_files, recipe_of, record_recipe
from events.errors import WatchbookError
from events.event import NewEvent
from events.journal import STANDING
from events.media import write_atomically
from events.payloads.branches import BranchChosen
from events.projections.entries import ENTRIES
from events.story import Story


def choose(diary: Diary, name: str) -> list[str]:
    """Returns what changed in the files. What they said stays in the log, and returns with its branch."""
    Story(diary.log, name)  # refuses an unknown branch
    leaving = record_recipe(diary, recipe_in_files(diary))
    if name == leaving.branch:
        raise WatchbookError(f"Branch {name} is live already. `watchbook branch` lists the others.")
    arriving = recipe_of(diary, name)
    with diary.log.transaction():
        diary.log.append(NewEvent(BranchChosen(), diary.now(), branch=name))
        put_in_files(diary, leaving, arriving)
    retold = f"id IN (SELECT id FROM withdrawn_hours) AND {STANDING}"
    for row in Story(diary.log, name).rows(ENTRIES, retold, columns="id"):
        diary.report.warn(
            f"Entry {row['id']} was withdrawn from another branch only, and {name} has a telling of its own. "
            f"To take that out too: watchbook withdraw entry {row['id']}"
        )
    return changed_keys(leaving, arriving)


def put_in_files(diary: Diary, leaving: Recipe, arriving: Recipe) -> None:
    """Changes prompts/ and diary.toml, which say `leaving`, to say `arriving`."""
    with settings_lock(diary.folder):
        text = settings_text(diary.folder)
        settings = parse_settings(text, diary.folder / FILE_NAME, diary.env)
        new_settings = _settings_saying(diary, text, arriving)
        now = replace(
            leaving, settings=settings, templates=prompts.load_templates(diary.folder, settings.preset)
        )
        if changed_keys(leaving, now) or settings_text(diary.folder) != text:  # an editor takes no lock
            raise WatchbookError(
                f"{FILE_NAME} or a prompt was changed elsewhere just now, so nothing was saved. Try again."
            )
        _write_templates(diary, leaving, arriving)
        write_settings(diary.folder, new_settings)
    diary.settings = load_settings(diary.folder, diary.env)


def _write_templates(diary: Diary, leaving: Recipe, arriving: Recipe) -> None:
    for path in (diary.folder / prompts.FOLDER).glob("*"):
        if path.name != path.name.lower() and path.name.lower() in arriving.templates:
            path.rename(path.with_name(path.name.lower()))
    for template, text in arriving.templates.items():
        if template != RUBRIC and leaving.templates.get(template) != text:
            write_atomically(diary.folder / prompts.FOLDER / template, text.encode())


def _settings_saying(diary: Diary, typed: str, recipe: Recipe) -> str:
    """diary.toml with only the keys that differ changed, so that its comments and order survive."""
    path = diary.folder / FILE_NAME
    document: Any = tomlkit.parse(typed)
    wanted = recipe.settings.model_dump(mode="json", include=BRANCH_SETTINGS)
    if (preset := wanted.pop("preset")) != diary.settings.preset:
        document["preset"] = preset
        # The place may have come from the old preset, and belongs to no branch.
        if not document.get("place"):
            document["place"] = diary.settings.place.model_dump(mode="json", exclude_none=True)
    current, unset = (
        parse_settings(text, path, diary.env).model_dump(mode="json")
        for text in (tomlkit.dumps(document), tomlkit.dumps({"preset": preset}))
    )
    for table, keys in wanted.items():
        for key, value in keys.items():
            if value == current[table][key]:
                continue
            # Spelt out, a default would outrank the next preset's. A model is kept, as defaults change.
            if value is None or (value == unset[table][key] and table != "models"):
                document.get(table, {}).pop(key, None)
            else:
                document.setdefault(table, tomlkit.table())[key] = value
        # An empty heading would clash with the table that the owner may paste in from the manual.
        if keys != current[table] and table in document and not document[table].as_string().strip():
            del document[table]
    return tomlkit.dumps(document)
