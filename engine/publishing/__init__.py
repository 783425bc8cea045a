"""Builds the diary's site, and sends it where the owner has asked."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.diary import Diary

# The modules are imported on use: every command loads this package for its settings.


def publish_site(diary: "Diary") -> Path:
    """Writes site/, and returns the page to open. What it had to work round is a warning."""
    from engine.publishing.building import FOLDER, note_problems, write_site

    note_problems(diary, write_site(diary))
    return diary.folder / FOLDER / "index.html"


def refresh_site(diary: "Diary") -> None:
    """Brings the site up to date, if there is one."""
    if (diary.folder / "site").is_dir():
        publish_site(diary)
