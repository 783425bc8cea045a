"""Forks branches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from engine.diary import Diary
from engine.owner_files import read_text
from engine.presets import preset_settings, preset_templates
from engine.prompts import check_syntax
from engine.settings import Settings
from engine.telling import BRANCH_SETTINGS, Telling, record_telling
from engine.variety.lists import lists_in
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.branches import BranchForked
from events.story import branch_names


def fork(diary: Diary, parent: str, at: datetime, telling: Telling) -> Telling:
    """Starts `telling.branch` with what `parent` has told of the times before `at`. Nothing is copied."""
    log, name = diary.log, telling.branch
    if not re.fullmatch(r"\w[\w.:/@+-]{0,199}", name):
        raise WatchbookError(f"{name!r} cannot name a branch. Use letters, digits and . : / @ + - _ only.")
    with log.transaction():
        if name in branch_names(log):
            raise WatchbookError(f"There is already a branch {name!r}. Choose another name.")
        log.append(NewEvent(BranchForked(parent=parent, at=at), diary.now(), f"fork:{name}", name))
        return record_telling(diary, telling)


@dataclass(frozen=True)
class Changes:
    """What a fork does differently from its parent."""

    model: str | None = None
    preset: str | None = None
    prompts: Sequence[Path] = ()

    def applied_to(self, telling: Telling, branch: str) -> Telling:
        settings, templates = telling.settings, dict(telling.templates)
        if self.preset:
            defaults = Settings.model_validate(preset_settings(self.preset) | {"preset": self.preset})
            settings = settings.with_changes(defaults.model_dump(include=set(BRANCH_SETTINGS) - {"models"}))
            templates = preset_templates(self.preset)
        if self.model:
            settings = settings.with_changes({"models": {"writer": self.model}})
        for path in self.prompts:
            # A file with a name of its own, such as dry.j2, is taken as the writer's prompt.
            templates[path.name.lower() if path.name.lower() in templates else "write.j2"] = read_text(path)
        check_syntax(templates)
        lists_in(templates)
        return Telling(branch, settings, templates)
