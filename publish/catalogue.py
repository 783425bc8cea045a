"""A cache of records, so that a build reads from the log only the entries that new events bear on."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

import events
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import STANDING, entries
from events.log import Log
from events.projections.entries import ENTRIES
from events.resighting import revisions_sighted_anew
from events.story import Story, branch_names
from events.times import END, Interval
from publish.addresses import entry_path, shelf_of
from publish.contents import Contents
from publish.edition import Telling
from publish.masthead import Masthead
from publish.output import key_of
from publish.passers import Coarse
from publish.records import Body, Card, Picture, record_of
from publish.visits.changes import ALL_TIME, hours_changed, revisions_in
from publish.visits.days import VisitedDays
from publish.visits.public import PublicVisits

# The events that can change a revision's record after it was written, and their fields that say which.
_BEARING = {
    "entry.reflected": {"entry": "revisions"},
    "entry.withdrawn": {"revisions": "lenders", "deleted": "images"},
    "frame.captured": {"image": "images"},  # it may bring back an image that the quota took
    "frame.described": {"frame": "frames"},
    "frame.seen": {"frame": "frames"},
    "lesson.taught": {"frame": "frames"},
    "frame.withdrawn": {"frames": "frames", "deleted": "images"},
    "description.amended": {"frame": "frames"},
    "description.corrected": {"frames": "frames"},
    "subject.sighted": {"frame": "frames"},
    "sighting.corrected": {"frame": "frames"},
    "entry.imported": {"image": "images"},
    "images.lost": {"lost": "images"},
    "images.found": {"found": "images"},
    "images.pruned": {"deleted": "images"},
    "diary.erased": {"deleted": "images"},
}
_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS state (version TEXT, head INTEGER, digest TEXT);
    CREATE TABLE IF NOT EXISTS cards (branch, position, digest, card, PRIMARY KEY (branch, position));
    CREATE TABLE IF NOT EXISTS bodies (digest TEXT PRIMARY KEY, body TEXT);
    CREATE TABLE IF NOT EXISTS notes (kind TEXT PRIMARY KEY, note TEXT);
"""
_REARRANGING = """SELECT 1 FROM events WHERE position > ? AND (+type IN ('entry.withdrawn', 'branch.chosen')
    OR +type IN ('clock.came_back', 'clock.vindicated', 'footage.redated')
    OR +type IN ('entry.written', 'entry.imported') AND branch != ?) LIMIT 1"""
_AT_ONCE = 500

Cached = TypeVar("Cached", bound=BaseModel)


@cache
def code_version() -> str:
    """Changes with any upgrade that could change a record or a page."""
    folders = [Path(__file__).parent, Path(events.__file__).parent]
    sources = sorted(
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".toml")
    )
    return key_of(b"".join(path.read_bytes() for path in sources))


class _AllContents(BaseModel):
    model_config = ConfigDict(defer_build=True)

    arranged_for: str = ""
    of: dict[str, Contents] = {}


class Catalogue:
    """The standing entries of the live branch and of each listed one."""

    def __init__(self, db: sqlite3.Connection, story: Story, masthead: Masthead) -> None:
        self._db, self._log, self.story, self.masthead = db, story.log, story, masthead
        self._body, self._card = lru_cache(maxsize=512)(self._read_body), cache(self._read_card)
        listed = set(masthead.branches) & set(branch_names(story.log)) - {story.branch}
        stories = [story, *(Story(story.log, name) for name in sorted(listed, key=masthead.branches.index))]
        db.executescript(_SCHEMA)
        self.visited = VisitedDays(db, story, masthead)
        with db:
            all_contents = self._level_with_the_log(stories)
        self.live, *self.others = (self._telling(each.branch, all_contents[each.branch]) for each in stories)

    def noted(self, kind: type[Cached]) -> Cached | None:
        """Notes last only while entries are added to the end of the live branch, and nothing else changes."""
        row = self._db.execute("SELECT note FROM notes WHERE kind = ?", [kind.__name__]).fetchone()
        try:
            return kind.model_validate_json(row[0]) if row else None
        except ValidationError as error:
            raise sqlite3.DatabaseError("a note is damaged") from error

    def note(self, note: BaseModel) -> None:
        with self._db:
            self._note(note)

    def _note(self, note: BaseModel) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", [type(note).__name__, note.model_dump_json()])

    def _level_with_the_log(self, stories: list[Story]) -> dict[str, Contents]:
        state, kept = self._db.execute("SELECT * FROM state").fetchone(), None
        arranged_for = repr([self.masthead.zone, *(story.branch for story in stories)])
        is_ours = state is not None and state == self._state_at(
            state[1]
        )  # the same version, and the same log
        changed = hours_changed(self._log, state[1]) if is_ours else [ALL_TIME]
        self.visited.level_with_the_log(changed)
        if not is_ours:
            self._db.execute("DELETE FROM cards")
        elif not self._revise(stories, [*self._touched_since(state[1]), *revisions_in(self._log, changed)]):
            kept = self.noted(_AllContents)
        if not (kept and kept.arranged_for == arranged_for and self._extend(kept, state[1])):
            kept = _AllContents(arranged_for=arranged_for, of=self._contents_afresh(stories))
            self._db.execute("DELETE FROM notes")
            self._note(kept)
        if state != (now := self._state_at(self._log.head())):
            self._db.execute("DELETE FROM state")
            self._db.execute("INSERT INTO state VALUES (?, ?, ?)", now)
        return kept.of

    def _touched_since(self, position: int) -> list[int]:
        return [*_revisions_touched(self._log, position), *revisions_sighted_anew(self._log, position)]

    def _state_at(self, head: int) -> tuple[str, int, str]:
        chosen = self.masthead
        privacy = [chosen.masks, chosen.approval, chosen.photos, chosen.spares_people and chosen.ignored]
        version = repr([code_version(), chosen.all_frames, bool(chosen.subjects), *privacy])
        row = self._log.one("SELECT digest FROM events WHERE position = ?", head)
        return version, head, row["digest"] if row else ""

    def _revise(self, stories: list[Story], positions: list[int]) -> bool:
        """Reads these revisions again, where they are known. Returns whether any has changed or gone."""
        sql = """SELECT position, digest FROM cards
                 WHERE branch = ? AND position IN (SELECT value FROM json_each(?))"""
        has_changed = False
        for story in stories:
            known = dict(self._db.execute(sql, [story.branch, json.dumps(positions)]))
            has_changed |= self._record(story, list(known)) != known
        return has_changed

    def _extend(self, kept: _AllContents, after: int) -> bool:
        """Adds the entries written since that position. False if they do not simply follow the others."""
        live, contents = self.story.branch, kept.of[self.story.branch]
        if self._log.one(_REARRANGING, after, live):
            return False
        newer = f"position > ? AND {STANDING}"
        rows = self.story.rows(ENTRIES, newer, after, columns="id, position", order="+story_time, id")
        if not rows:
            return True
        if any(row["id"] in each.numbers for row in rows for each in kept.of.values()):
            return False
        self._record(self.story, positions := [row["position"] for row in rows])
        order = [self._card(live, position) for position in [*contents.positions[-1:], positions[0]]]
        if order != sorted(order, key=lambda card: (card.time, card.number)):
            return False
        for position in positions:
            contents.add(position, self._card(live, position))
        self._note(kept)
        return True

    def _contents_afresh(self, stories: list[Story]) -> dict[str, Contents]:
        """What another branch inherits from the live one is not read twice."""
        live, all_contents, execute = self.story.branch, dict[str, Contents](), self._db.execute
        branches = json.dumps([story.branch for story in stories])
        execute("DELETE FROM cards WHERE branch NOT IN (SELECT value FROM json_each(?))", [branches])
        for story in stories:
            standing = story.rows(ENTRIES, STANDING, columns="position", order="story_time, id")
            positions = [row["position"] for row in standing]
            own = set(positions).difference(all_contents[live].positions if all_contents else ())
            known = {at for (at,) in execute("SELECT position FROM cards WHERE branch = ?", [story.branch])}
            for position in known - own:
                execute("DELETE FROM cards WHERE branch = ? AND position = ?", [story.branch, position])
            self._record(story, sorted(own - known))
            contents = all_contents[story.branch] = Contents()
            for at in positions:
                contents.add(at, self._card(story.branch if at in own else live, at), inherited=at not in own)
        execute("DELETE FROM bodies WHERE digest NOT IN (SELECT digest FROM cards)")
        return all_contents

    def _record(self, story: Story, positions: list[int]) -> dict[int, str]:
        """Reads from the log those of these revisions that stand, and returns their digests."""
        digests = {}
        for at in range(0, len(positions), _AT_ONCE):
            batch = positions[at : at + _AT_ONCE]
            found = entries(story, "v.position IN (SELECT value FROM json_each(?))", batch)
            public = PublicVisits(
                self.story, self.masthead, min((entry.start for entry in found), default=END)
            )
            for entry in found:
                digest, card, body = record_of(story, entry, public=public, masthead=self.masthead)
                self._db.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?)", [digest, body])
                self._db.execute(
                    "REPLACE INTO cards VALUES (?, ?, ?, ?)", [story.branch, entry.position, digest, card]
                )
                digests[entry.position] = digest
        return digests

    def _telling(self, branch: str, contents: Contents) -> Telling:
        def card_at(place: int) -> Card:
            owner = self.story.branch if place in contents.inherited else branch
            return self._card(owner, contents.positions[place])

        return Telling(branch, self._shelf(branch), contents, card_at)

    def _shelf(self, branch: str) -> str:
        return "" if branch == self.story.branch else shelf_of(branch)

    def _read_card(self, branch: str, position: int) -> Card:
        sql = "SELECT digest, card FROM cards WHERE branch = ? AND position = ?"
        digest, stored = self._needed(sql, branch, position)
        fields = json.loads(stored)
        time = (Coarse if fields.pop("is_coarse") else datetime).fromisoformat(fields.pop("time"))
        photo = fields.pop("photo")
        day = time.astimezone(self.masthead.zone).date()
        path = entry_path(fields["number"], self._shelf(branch))
        cited = {datetime.fromtimestamp(at, self.masthead.zone).date() for at in fields.pop("cited_times")}
        fields.update(hours=Interval(*map(datetime.fromisoformat, fields["hours"])), cited_days=sorted(cited))
        return Card(digest, path, self._body, time, day, photo and Picture(*photo), **fields)

    def _read_body(self, digest: str) -> Body:
        return Body.model_validate_json(self._needed("SELECT body FROM bodies WHERE digest = ?", digest)[0])

    def _needed(self, sql: str, *parameters: Any) -> Any:
        if (row := self._db.execute(sql, parameters).fetchone()) is None:
            raise sqlite3.DatabaseError("a record is missing")
        return row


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
               UNION SELECT json_extract(told.value, '$.frame') FROM events, json_each(payload, '$.frames') told
               WHERE position IN (SELECT value FROM json_each(?3)))
           SELECT position FROM told_rows WHERE id IN touched
           UNION SELECT position FROM entries_rows WHERE photo IN touched
           UNION SELECT position FROM entries_rows WHERE image IN (SELECT value FROM json_each(?2))""",
        [*named["frames"], *Frames.ever(log).showing(named["images"]).ids()],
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
