"""Builds the diary's site, and sends it where the owner has asked."""

from pathlib import Path
from typing import TYPE_CHECKING

from events.errors import WatchbookError

if TYPE_CHECKING:
    from engine.diary import Diary

# The modules are imported on use: every command loads this package for its settings.


def publish_site(diary: "Diary", *, quick: bool = False) -> Path:
    """Writes site/, and returns the page to open. What it had to work round is a warning."""
    from engine.exchange.publishing.building import FOLDER, note_problems, write_site

    note_problems(diary, write_site(diary, quick=quick))
    return diary.folder / FOLDER / "index.html"


def deploy_site(diary: "Diary") -> None:
    """Updates the Hugo site and the deployed copy, if there are any. A failure is recorded, and raised."""
    from engine.exchange.publishing.delivering import deliver

    deliver(diary)


def refresh_site(diary: "Diary") -> None:
    """Brings the site and its copies up to date, if there is one. The owner's act stands even if that fails."""
    deploy, hugo = diary.settings.deploy, diary.settings.hugo
    if not ((diary.folder / "site").is_dir() or deploy.is_set or hugo.site):
        return
    try:
        publish_site(diary, quick=True)
        deploy_site(diary)
    except (WatchbookError, OSError) as error:
        diary.report.warn(f"{error} Readers see the old copy until the next cycle or `watchbook publish`.")
    if deploy.is_set and not deploy.enabled:
        diary.report.warn(
            "Deploying is switched off, so readers still see the old copy of the site. "
            "Set enabled = true under [deploy], and run `watchbook publish`."
        )
    if hugo.site and not hugo.build:
        diary.report.warn(
            "Readers of the Hugo site still see the old copy. "
            "Run `hugo --cleanDestinationDir` there, and upload it again."
        )
