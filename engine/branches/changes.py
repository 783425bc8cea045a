"""What one recipe does differently from another: how such changes are asked for, applied and listed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches, unified_diff
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from engine.config.owner_files import MAX_BYTES, read_text
from engine.config.presets import preset_settings, preset_templates
from engine.config.prompts import check_syntax
from engine.config.settings import Settings
from engine.config.variety.lists import lists_in
from engine.diary.recipe import BRANCH_SETTINGS, Recipe
from events.errors import WatchbookError

RUBRIC = "judge.j2"  # it is the diary's, and stays as it is whichever branch is live
Values = Mapping[str, Any]  # by a template's name, or by a setting's, such as "models.writer"


@dataclass(frozen=True)
class Changes:
    """What a fork does differently from its parent."""

    model: str | None = None
    preset: str | None = None
    prompts: Sequence[Path] = ()
    values: Values = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.model or self.preset or self.prompts or self.values)

    def applied_to(self, recipe: Recipe, branch: str) -> Recipe:
        settings, templates = recipe.settings, recipe.templates
        if self.preset:
            defaults = Settings.model_validate(preset_settings(self.preset) | {"preset": self.preset})
            settings = settings.with_changes(defaults.model_dump(include=set(BRANCH_SETTINGS) - {"models"}))
            templates = preset_templates(self.preset)
        return with_values(Recipe(branch, settings, templates), self._named(templates))

    def asked_of(self, before: Recipe, after: Recipe) -> list[str]:
        """The keys that differ because they were named, and not because a preset brought them along."""
        named = self._named(after.templates)
        return [key for key in changed_keys(before, after) if key in named]

    def _named(self, templates: Mapping[str, str]) -> Values:
        values = dict(self.values)
        if self.model and values.setdefault("models.writer", self.model) != self.model:
            raise WatchbookError("--model and --set models.writer name different writers. Give one of them.")
        for path in self.prompts:
            # A file with a name of its own, such as dry.j2, is taken as the writer's prompt.
            name = path.name.lower() if path.name.lower() in templates else "write.j2"
            if name == RUBRIC:
                raise WatchbookError(
                    f"{RUBRIC} judges branches, and belongs to none. Run `watchbook prompts judge`, and edit that copy."
                )
            if name in values:
                raise WatchbookError(f"Two files would replace {name}. Name each after its template.")
            values[name] = read_text(path)
        return values


@dataclass(frozen=True)
class ChangedKey:
    key: str
    lines: list[str]  # each begins with -, + or a space


def is_template(key: str) -> bool:
    return key.endswith((".j2", ".toml"))


def typed_values(assignments: Iterable[str]) -> Values:
    """Reads TABLE.KEY=VALUE, as on a command line, where a text needs no quotes of its own."""
    defaults, values = _branch_settings(Settings()), {}
    for assignment in assignments:
        typed, equals, text = (part.strip() for part in assignment.partition("="))
        if (key := typed.lower()) not in defaults:
            near = [each for each in defaults if each.endswith(f".{key}")] or get_close_matches(
                key, defaults, 1, 0.8
            )
            hint = (
                f"Did you mean {near[0]}?"
                if near
                else "Write it as narrator.persona=TEXT. See docs/branches.md."
            )
            raise WatchbookError(f"{typed[:60]!r} is not one of a branch's own settings. {hint}")
        if not equals:
            raise WatchbookError(f"Give {key} a value, as in {key}=VALUE.")
        try:
            values[key] = text if isinstance(defaults[key], str) else tomlkit.value(text).unwrap()
        except TOMLKitError:
            values[key] = text
    return values


def with_values(recipe: Recipe, values: Values) -> Recipe:
    templates = dict(recipe.templates)
    changes: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        if is_template(key):
            templates[key] = value.replace("\r\n", "\n")
            if len(value.encode(errors="replace")) > MAX_BYTES:
                raise WatchbookError(f"{key} is larger than the limit of {MAX_BYTES // 1000} kB. Shorten it.")
        else:
            table, _, name = key.partition(".")
            is_unset = key == "models.summary" and not str(value).strip()
            changes.setdefault(table, {})[name] = None if is_unset else value
    check_syntax(templates)
    lists_in(templates)
    return replace(recipe, settings=changed_settings(recipe.settings, changes), templates=templates)


def changed_settings(settings: Settings, changes: dict[str, Any]) -> Settings:
    try:
        return settings.with_changes(changes)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"][:2]))
        raise WatchbookError(f"{key}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}.") from None


def values_of(recipe: Recipe) -> dict[str, Any]:
    return {
        **{name: text for name, text in recipe.templates.items() if name != RUBRIC},
        "preset": recipe.settings.preset,
        **_branch_settings(recipe.settings),
    }


def changed_keys(before: Recipe, after: Recipe) -> list[str]:
    old = values_of(before)
    return [key for key, value in values_of(after).items() if old.get(key) != value]


def differences(before: Recipe, after: Recipe) -> list[ChangedKey]:
    old, new = values_of(before), values_of(after)
    return [
        ChangedKey(key, _changed_lines(key, old.get(key, ""), new[key]))
        for key in changed_keys(before, after)
    ]


def _changed_lines(key: str, old: Any, new: Any) -> list[str]:
    if not is_template(key):
        return [f"-{old}", f"+{new}"]
    lines = list(unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[3:]
    return [" …" if line.startswith("@@") else line for line in lines] or [" (only its last line break)"]


def _branch_settings(settings: Settings) -> dict[str, Any]:
    tables = settings.model_dump(mode="json", include=BRANCH_SETTINGS, exclude={"preset"})
    return {f"{table}.{key}": value for table, keys in tables.items() for key, value in keys.items()}
