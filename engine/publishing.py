from pathlib import Path

from filelock import FileLock

from engine.diary import Diary
from events.story import Story
from publish.site import Masthead, build_site


def publish_site(diary: Diary) -> Path:
    """Writes the live branch to site/, and returns the page to open."""
    settings = diary.settings
    masthead = Masthead(
        settings.site.title,
        settings.site.tagline,
        settings.place.language,
        diary.zone,
        settings.privacy.masks,
    )
    with FileLock(diary.folder / ".site.lock"), diary.log.snapshot():
        return build_site(Story(diary.log), masthead, diary.folder / "site")


def refresh_site(diary: Diary) -> None:
    """Brings the site up to date, if there is one."""
    if (diary.folder / "site").is_dir():
        publish_site(diary)
