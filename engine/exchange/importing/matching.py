"""Tells which posts a branch already has. It goes by content, so files may be moved and renamed."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from engine.exchange.importing.posts import Post
from events.journal import STANDING, unedited
from events.log import Log
from events.payload import text_hash
from events.projections.entries import ENTRIES, REFLECTIONS
from events.story import Story, branch_names, dropped_names

_DISTINCTIVE_CHARACTERS = 200  # a shorter text may well be written twice
_SHARED_WORDS = 0.7


@dataclass(frozen=True)
class Known:
    number: int
    position: int
    time: datetime
    title: str
    text: str
    mood: str | None
    image: str | None
    imported: bool
    withdrawn: bool


@dataclass
class Matches:
    new: list[Post] = field(default_factory=list)
    same: list[tuple[Post, Known]] = field(default_factory=list)
    changed: list[tuple[Post, Known]] = field(default_factory=list)
    copies: int = 0  # of another post, of a withdrawn entry, or of an entry as it was before a change


def _plain(text: str | None) -> str:
    return " ".join(unicodedata.normalize("NFC", text or "").split())


def key_of(post: Post, branch: str) -> str:
    return f"import:{branch}:{post.written_time}:{text_hash(repr((_plain(post.title), _plain(post.text))))}"


def _content(entry: Post | Known) -> tuple[datetime, str, str]:
    return entry.time, _plain(entry.title), _plain(entry.text)


def match(story: Story, posts: Sequence[Post]) -> Matches:
    known, was_withdrawn = _known_entries(story), _withdrawn_imports(story.log)
    branches = [*branch_names(story.log), *dropped_names(story.log)] if was_withdrawn else []
    by_content = {_content(entry): entry for entry in known}
    matches, seen, claimed, rest = Matches(), set(), set(), []
    for post in posts:
        entry = by_content.get(_content(post))
        if _content(post) in seen or (entry and entry.withdrawn):
            matches.copies += 1
        elif entry:
            matches.same.append((post, entry))
        elif story.log.find(key_of(post, story.branch)) or any(
            key_of(post, branch) in was_withdrawn for branch in branches
        ):
            matches.copies += 1
        else:
            rest.append(post)
        seen.add(_content(post))
        claimed.add(entry.number if entry else None)

    # An entry whose own file is here unchanged cannot be what another file was edited from.
    near: dict[object, list[Known]] = defaultdict(list)
    for entry in known:
        if entry.number not in claimed:
            near[entry.time].append(entry)
            near[_signature(entry)].append(entry)
    for post in rest:
        # Edited where it stands, or given another date.
        candidates = chain(
            (entry for entry in near[post.time] if _is_edit(post, entry)), near[_signature(post)]
        )
        entry = next((entry for entry in candidates if entry.number not in claimed), None)
        if entry is None:
            matches.new.append(post)
        else:
            claimed.add(entry.number)
            matches.changed.append((post, entry))
    return matches


def _signature(entry: Post | Known) -> tuple[str, int | None]:
    """What shows two entries to be one, whatever their dates."""
    text = _plain(entry.text)
    return text, None if len(text) >= _DISTINCTIVE_CHARACTERS else entry.number or 0


def _is_edit(post: Post, entry: Known) -> bool:
    if post.number == entry.number:
        return True
    ours, theirs = set(post.text.casefold().split()), set(entry.text.casefold().split())
    alike = len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs))
    return alike or _plain(post.title) == _plain(entry.title)


def _withdrawn_imports(log: Log) -> set[str]:
    """Their keys, which tell the post even after its words have been erased."""
    return {row["key"] for row in log.query("SELECT key FROM events WHERE position IN withdrawn_entries")}


def _known_entries(story: Story) -> list[Known]:
    """The branch's own, and before them all that were withdrawn from any branch, in every revision."""
    rows = story.log.query("SELECT *, 0 AS standing FROM entries WHERE position IN withdrawn_entries")
    own = [unedited(story.log, row) for row in story.rows(ENTRIES, columns=f"*, {STANDING} AS standing")]
    moods = {row["id"]: row["mood"] for row in story.rows(REFLECTIONS)}
    return [
        Known(
            number=row["id"],
            position=row["position"],
            time=datetime.fromisoformat(row["story_time"]),
            title=row["title"] or "",
            text=row["text"] or "",
            mood=moods.get(row["position"]),
            image=row["image"],
            imported=row["model"] is None,
            withdrawn=not row["standing"],
        )
        for row in [*rows, *own]
    ]
