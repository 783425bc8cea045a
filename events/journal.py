"""Entries and frames as readers should get them: withdrawals gone, and corrections in place."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from events.cameras import SOLE_CAMERA
from events.errors import WatchbookError
from events.event import Event
from events.frames import SHOWING, STORED, Frames
from events.log import Log, Row
from events.payloads.entries import EntryHeld
from events.projections.entries import ENTRIES, HELD, REFLECTIONS, TOLD
from events.story import Story
from events.times import stamp

# A condition on rows of ENTRIES, for queries that do not go through `entries`.
STANDING = """(v.position NOT IN (SELECT id FROM withdrawn_entries)
    AND v.position NOT IN (SELECT id FROM retired_entries))"""


@dataclass(frozen=True)
class Frame:
    id: int
    time: datetime
    image: str
    width: int
    height: int
    role: str
    score: float
    description: str
    description_id: int
    reused_from: int | None
    corrected: bool
    stored: bool = True
    showing: float = 0  # how large, whole and well exposed its detections are, up to 1
    camera: str = SOLE_CAMERA


@dataclass(frozen=True)
class Entry:
    number: int
    branch: str  # the one it was read from, which may have inherited it
    position: int
    revision: int
    time: datetime
    start: datetime
    end: datetime
    title: str
    text: str
    mood: str | None
    trigger: str
    model: str | None  # None for an imported entry
    image: str | None
    photo: Frame | None
    checked: str | None = None  # see events.payloads.checking; None for an imported entry
    edits: int | None = None  # if the owner made this revision, the position of the one first written

    @property
    def is_owners(self) -> bool:
        """The text is theirs. `model` then names only the writer of what it replaced."""
        return self.checked == "owner"

    @property
    def is_renamed(self) -> bool:
        """The owner has changed a name in it, and nothing else."""
        return bool(self.edits) and not self.is_owners

    @property
    def paragraphs(self) -> list[str]:
        return [paragraph for paragraph in self.text.split("\n\n") if paragraph.strip()]


def frames_described_by(log: Log, descriptions: Mapping[int, int]) -> list[Frame]:
    """Frames in time order, given each one's description id."""
    rows = log.query(
        f"""SELECT f.id, f.time, f.image, f.width, f.height, f.role, f.score, f.camera,
                  d.id AS description_id, coalesce(c.text, d.text, '') AS description, d.reused_from,
                  c.id IS NOT NULL AS corrected, {STORED} AS stored, {SHOWING} AS showing
           FROM json_each(?) j CROSS JOIN descriptions d ON d.id = j.value
           CROSS JOIN standing_frames f ON f.id = d.frame LEFT JOIN corrections c ON c.id = f.id
           ORDER BY f.time, f.id""",
        list(descriptions.values()),
    )
    for row in rows:
        row.update(
            time=datetime.fromisoformat(row["time"]),
            corrected=bool(row["corrected"]),
            stored=bool(row["stored"]),
        )
    return [Frame(**row) for row in rows]


def described_frames(frames: Frames) -> list[Frame]:
    """Those of a selection that have a description, with their newest."""
    rows = frames.described().rows("id, description_id")
    return frames_described_by(frames.log, {row["id"]: row["description_id"] for row in rows})


def frames_of(story: Story, number: int) -> list[Frame]:
    """An entry's frames, with the descriptions that it used."""
    told = story.rows(TOLD, "entry = ?", number)
    return frames_described_by(story.log, {row["id"]: row["description_id"] for row in told})


def entries(story: Story, where: str = "1", *parameters: Any, last: int | None = None) -> list[Entry]:
    """In time order; with `last`, only that many from the end."""
    rows = story.rows(
        ENTRIES,
        f"({where}) AND {STANDING}",
        *parameters,
        order="story_time DESC, id DESC",
        limit=-1 if last is None else last,
    )
    return [_entry(story, row) for row in reversed(rows)]


def entry_numbered(story: Story, number: int) -> Entry:
    found = entries(story, "id = ?", number) if abs(number) < 2**63 else []
    if not found:
        raise WatchbookError(f"Branch {story.branch} has no entry {number}. `watchbook entries` lists them.")
    return found[0]


def held_entries(story: Story, where: str = "1", *parameters: Any) -> list[Event[EntryHeld]]:
    rows = story.rows(HELD, f"({where}) AND {STANDING}", *parameters)
    return [story.log.get(row["position"], EntryHeld) for row in rows]


def as_entry(story: Story, held: Event[EntryHeld]) -> Entry:
    """A held entry, for the few readers that may see one."""
    fields = held.payload.model_dump(mode="json", include=set(ENTRIES.columns))
    version = {"id": held.payload.number, "position": held.position, "story_time": stamp(held.occurred_at)}
    return _entry(story, fields | version | {"image": None})


def unedited(log: Log, row: Row) -> Row:
    """A row of ENTRIES, with the words that it had before the owner edited it."""
    sql = "SELECT position, title, text FROM entries WHERE position = ?"
    return row | (log.one(sql, row["edits"]) or {}) if row["edits"] else row


def number_for(log: Log, start: datetime, end: datetime) -> int:
    """The number that an interval has on any branch, else a new one. Call it inside the transaction."""
    row = log.one('SELECT id FROM entry_numbers WHERE "end" = ? AND start = ?', end, start)
    return int(row["id"]) if row else next_number(log)


def next_number(log: Log) -> int:
    return int(log.query("SELECT coalesce(max(id), 0) + 1 AS number FROM entry_numbers")[0]["number"])


def _borrowed(log: Log, frame: int | None) -> list[Frame]:
    """A digest has no frames, and shows one of its week's."""
    return described_frames(Frames(log).numbered([frame])) if frame else []


def _entry(story: Story, row: Row) -> Entry:
    reflection = story.row(REFLECTIONS, row["position"]) or {}
    own = frames_of(story, row["id"]) if row["start"] < row["end"] else _borrowed(story.log, row["photo"])
    frames = {frame.id: frame for frame in own if frame.stored}
    # The pick may have been withdrawn since.
    picks = [reflection.get("photo"), row["photo"], *sorted(frames, key=lambda id: -frames[id].showing)]
    photo = next((frames[pick] for pick in picks if pick in frames), None)
    return Entry(
        number=row["id"],
        branch=story.branch,
        position=row["position"],
        revision=row["revision"],
        time=datetime.fromisoformat(row["story_time"]),
        start=datetime.fromisoformat(row["start"]),
        end=datetime.fromisoformat(row["end"]),
        title=row["title"] or "",
        text=row["text"] or "",
        mood=reflection.get("mood"),
        trigger=row["trigger"] or "",
        model=row["model"],
        image=photo.image if photo else row["image"],
        photo=photo,
        checked=row["checked"],
        edits=row["edits"],
    )
