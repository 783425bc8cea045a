"""A cache of records, so that a build reads from the log only the entries that new events bear on."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import events
from events.errors import WatchbookError
from events.journal import STANDING, entries
from events.log import Log
from events.projections.entries import ENTRIES
from events.story import Story, branch_names
from publish.addresses import entry_path, shelf_of
from publish.masthead import Masthead
from publish.output import key_of
from publish.records import Body, Card, Picture, record_of

# The events that can change a revision's record after it was written, and their fields that say which.
_BEARING = {
    "entry.reflected": {"entry": "revisions"},
    "entry.withdrawn": {"revisions": "lenders", "deleted": "images"},
    "frame.captured": {"image": "images"},  # it may bring back an image that the quota took
    "frame.described": {"frame": "frames"},
    "frame.withdrawn": {"frames": "frames", "deleted": "images"},
    "description.corrected": {"frames": "frames"},
    "subject.sighted": {"frame": "frames"},
    "sighting.corrected": {"frame": "frames"},
    "entry.imported": {"image": "images"},
    "images.pruned": {"deleted": "images"},
    "diary.erased": {"deleted": "images"},
}
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS state (version TEXT, head INTEGER, digest TEXT);
    CREATE TABLE IF NOT EXISTS cards (branch, position, digest, card, PRIMARY KEY (branch, position));
    CREATE TABLE IF NOT EXISTS bodies (digest TEXT PRIMARY KEY, body TEXT);
"""
_AT_ONCE = 500


@cache
def code_version() -> str:
    """Changes with any upgrade that could change a record or a page."""
    folders = [Path(__file__).parent, Path(events.__file__).parent]
    sources = sorted(
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".toml")
    )
    return key_of(b"".join(path.read_bytes() for path in sources))


class Catalogue:
    """The standing entries of the live branch and of each listed one, in time order."""

    def __init__(self, db: sqlite3.Connection, story: Story, masthead: Masthead) -> None:
        self._db, self._log, self._masthead = db, story.log, masthead
        self._body = lru_cache(maxsize=512)(self._read_body)
        listed = set(masthead.branches) & set(branch_names(story.log)) - {story.branch}
        others = sorted(listed, key=masthead.branches.index)
        db.executescript(_SCHEMA)
        with db:
            changes = db.total_changes
            self._forget_what_changed([story.branch, *others])
            lost_some = db.total_changes > changes
            live, lost = self._cards(story, "", {})
            self.live = list(live.values())
            self.others: dict[str, list[Card]] = {}
            for branch in others:
                cards, lost_here = self._cards(Story(story.log, branch), shelf_of(branch), live)
                self.others[branch], lost = list(cards.values()), lost or lost_here
            if lost or lost_some:
                db.execute("DELETE FROM bodies WHERE digest NOT IN (SELECT digest FROM cards)")
            self._note_state()

    def _read_body(self, digest: str) -> Body:
        row = self._db.execute("SELECT body FROM bodies WHERE digest = ?", [digest]).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a body is missing")
        return Body.model_validate_json(row[0])

    def _state_at(self, head: int) -> tuple[str, int, str]:
        version = f"{code_version()} {self._masthead.all_frames} {bool(self._masthead.subjects)}"
        row = self._log.one("SELECT digest FROM events WHERE position = ?", head)
        return version, head, row["digest"] if row else ""

    def _note_state(self) -> None:
        state = self._state_at(self._log.head())
        if self._db.execute("SELECT * FROM state").fetchone() != state:
            self._db.execute("DELETE FROM state")
            self._db.execute("INSERT INTO state VALUES (?, ?, ?)", state)

    def _forget_what_changed(self, branches: list[str]) -> None:
        state = self._db.execute("SELECT * FROM state").fetchone()
        if state is None or state != self._state_at(state[1]):  # another version, or another log
            self._db.execute("DELETE FROM cards")
            return
        self._db.execute(
            """DELETE FROM cards WHERE branch NOT IN (SELECT value FROM json_each(?))
               OR position IN (SELECT value FROM json_each(?))""",
            [json.dumps(branches), json.dumps(_revisions_touched(self._log, state[1]))],
        )

    def _cards(self, story: Story, shelf: str, shared: Mapping[int, Card]) -> tuple[dict[int, Card], bool]:
        """By position, and whether any had to be dropped. What is inherited from `shared` is not read twice."""
        standing = story.rows(ENTRIES, STANDING, columns="position", order="story_time, id")
        positions = [row["position"] for row in standing]
        own = set(positions) - shared.keys()
        rows = self._db.execute("SELECT position, digest, card FROM cards WHERE branch = ?", [story.branch])
        known = {position: (digest, card) for position, digest, card in rows}
        dropped = [(story.branch, position) for position in known.keys() - own]
        self._db.executemany("DELETE FROM cards WHERE branch = ? AND position = ?", dropped)
        known.update(self._read_afresh(story, sorted(own - known.keys())))
        cards = {at: shared.get(at) or self._card(*known[at], shelf) for at in positions}
        return cards, bool(dropped)

    def _read_afresh(self, story: Story, positions: list[int]) -> Iterator[tuple[int, tuple[str, str]]]:
        choices = {"all_frames": self._masthead.all_frames, "has_keeper": bool(self._masthead.subjects)}
        for at in range(0, len(positions), _AT_ONCE):
            batch = positions[at : at + _AT_ONCE]
            for entry in entries(story, "v.position IN (SELECT value FROM json_each(?))", batch):
                digest, card, body = record_of(story, entry, **choices)
                self._db.execute("REPLACE INTO bodies VALUES (?, ?)", [digest, body])
                self._db.execute(
                    "REPLACE INTO cards VALUES (?, ?, ?, ?)", [story.branch, entry.position, digest, card]
                )
                yield entry.position, (digest, card)

    def _card(self, digest: str, stored: str, shelf: str) -> Card:
        fields = json.loads(stored)
        time, photo = datetime.fromisoformat(fields.pop("time")), fields.pop("photo")
        day = time.astimezone(self._masthead.zone).date()
        path = entry_path(fields["number"], shelf)
        return Card(digest, path, self._body, time, day, photo and Picture(*photo), **fields)


def _revisions_touched(log: Log, after: int) -> list[int]:
    named: dict[str, list[Any]] = {"revisions": [], "lenders": [], "frames": [], "images": []}
    for row in log.rows(list(_BEARING), after):
        payload = json.loads(row["payload"])
        for field, kind in _BEARING[row["type"]].items():
            value = payload.get(field)
            named[kind] += value if isinstance(value, list) else [value]
    if not (named["frames"] or named["images"] or named["lenders"]):
        return named["revisions"]
    rows = log.query(
        """WITH touched AS (SELECT value AS id FROM json_each(?1)
               UNION SELECT id FROM frames_rows WHERE image IN (SELECT value FROM json_each(?2))
               UNION SELECT json_extract(told.value, '$.frame') FROM events, json_each(payload, '$.frames') told
               WHERE position IN (SELECT value FROM json_each(?3)))
           SELECT position FROM told_rows WHERE id IN touched
           UNION SELECT position FROM entries_rows
           WHERE photo IN touched OR image IN (SELECT value FROM json_each(?2))""",
        named["frames"],
        named["images"],
        named["lenders"],
    )
    return [*named["revisions"], *(row["position"] for row in rows)]


@contextmanager
def open_catalogue(path: Path, story: Story, masthead: Masthead) -> Iterator[Catalogue]:
    """A damaged file is deleted, and raises DamagedCatalogue: the next try starts afresh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as db:
            yield Catalogue(db, story, masthead)
    except sqlite3.OperationalError as error:
        raise WatchbookError(f"The site could not be built: {error}. Check the disk.") from error
    except sqlite3.DatabaseError as error:
        path.unlink(missing_ok=True)
        raise DamagedCatalogue(f"The site could not be built: {error}. Run `watchbook verify`.") from error


class DamagedCatalogue(WatchbookError):
    pass
