"""The posts of the owner's Hugo site that entries were imported from. They keep their files and addresses."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.diary import Diary
from engine.exchange.importing.posts import Post, read_post
from engine.exchange.importing.source import JournalFolder
from events.errors import WatchbookError
from events.journal import STANDING, unedited
from events.log import Row
from events.projections.entries import ENTRIES
from events.story import Story
from events.times import stamp
from publish.output import read_manifest


@dataclass(frozen=True)
class Original:
    number: int
    path: Path
    photo: Path | None
    is_withdrawn: bool
    is_replaced: bool = False  # by the owner's own text


def originals_in(site: Path, diary: Diary) -> Iterator[Original]:
    """A post is known by its time, and by whichever of its number, title and text has not been edited."""
    columns = f"id, story_time, title, text, checked, edits, {STANDING} AS standing"
    imported = Story(diary.log).rows(ENTRIES, f"model IS NULL AND {STANDING}", columns=columns)
    # Those of any branch, as the live one may have been forked from before them.
    imported += diary.log.query(f"SELECT {columns} FROM entries v WHERE model IS NULL AND NOT {STANDING}")
    imported = [unedited(diary.log, row) for row in imported]
    by_time = defaultdict(list)
    for post in owners_posts(site, diary) if imported else ():
        by_time[stamp(post.time)].append(post)
    pairs = [(_likeness(post, row), row, post) for row in imported for post in by_time[row["story_time"]]]
    folder, numbers, paths = JournalFolder(site), set(), set()
    for likeness, row, post in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if any(likeness) and row["id"] not in numbers and post.path not in paths:
            numbers.add(row["id"])
            paths.add(post.path)
            yield Original(
                row["id"], post.path, _photo_of(post, folder), not row["standing"], row["checked"] == "owner"
            )


def _likeness(post: Post, row: Row) -> tuple[bool, ...]:
    """Of an erased entry there may be only the time to go by."""
    return post.text == row["text"], post.number == row["id"], post.title == row["title"], row["text"] is None


def _photo_of(post: Post, folder: JournalFolder) -> Path | None:
    try:
        photo = folder.photo_of(post)
    except WatchbookError:  # then it was not imported either
        return None
    return photo and Path(os.path.normpath(photo))


def owners_posts(site: Path, diary: Diary) -> Iterator[Post]:
    ours = read_manifest(site)
    for path in sorted((site / "content").rglob("*")):
        if path.suffix.lower() in (".md", ".markdown") and path.relative_to(site).as_posix() not in ours:
            with suppress(WatchbookError, OSError):  # then it was not imported either
                if post := read_post(path, diary.zone):
                    yield post
