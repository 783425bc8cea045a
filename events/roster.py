"""The subjects that a keeper minds, and its notes on them, with the owner's corrections on top."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from events.folding import name_key
from events.log import Row
from events.projections.keeping import KEEPERS_NAMES, PROFILES, SUBJECT_NOTES
from events.sightings import FRAME_STANDS, last_seen
from events.story import Story

_OWNER_DISPUTES = """EXISTS (SELECT 1 FROM owners_sightings o WHERE o.id = v.frame
    AND v.subject NOT IN (SELECT value FROM json_each(o.subjects)))"""
ENTRY_STANDS = "v.entry NOT IN (SELECT id FROM withdrawn_entries)"
_NOTE_STANDS = f"v.id NOT IN fallen_notes AND {ENTRY_STANDS} AND {FRAME_STANDS} AND NOT {_OWNER_DISPUTES}"
_NOTE_COLUMNS = "*, (SELECT text FROM note_corrections c WHERE c.id = v.id) AS corrected"


@dataclass(frozen=True)
class Note:
    id: int
    time: datetime
    kind: str
    text: str
    by_owner: bool
    merged: bool = False  # it stands for several older notes


@dataclass(frozen=True)
class Subject:
    id: int
    name: str | None
    named_by: str | None  # owner or keeper
    label: str  # the name, or "unnamed 2" for the second subject added
    looks: str
    gone: bool
    last_seen: datetime | None
    notes: list[Note]

    def notes_on(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note.kind == kind]


def roster(story: Story) -> list[Subject]:
    profiles = _profiles(story)
    latest = last_seen(story, profiles)
    return [
        Subject(
            id=id,
            name=profile["name"],
            named_by=profile["named_by"],
            label=profile["label"],
            looks=profile.get("looks", ""),
            gone=bool(profile.get("gone")),
            last_seen=latest[id],
            notes=_notes(story, id),
        )
        for id, profile in profiles.items()
    ]


def names_of(story: Story) -> dict[int, str]:
    """Of the subjects that have one. It reads no sightings and no notes."""
    return {id: profile["name"] for id, profile in _profiles(story).items() if profile["name"]}


def _profiles(story: Story) -> dict[int, dict[str, Any]]:
    profiles: dict[int, dict[str, Any]] = {}
    for row in story.rows(PROFILES, order="position"):
        if row["id"] == row["subject"]:
            profiles[row["id"]] = {}
        if row["subject"] in profiles:
            profiles[row["subject"]] |= {
                part: row[part] for part in ("name", "looks", "gone") if row[part] is not None
            }
    keepers = {row["id"]: row["name"] for row in story.rows(KEEPERS_NAMES, ENTRY_STANDS)}
    owners = {name_key(profile["name"]) for profile in profiles.values() if "name" in profile}
    for count, (id, profile) in enumerate(profiles.items(), 1):
        name, named_by = profile.get("name"), "owner"
        if not name:  # a name that the owner has since given to another is theirs
            name, named_by = keepers.get(id), "keeper"
            name = name if name and name_key(name) not in owners else None
        profile.update(name=name, named_by=named_by if name else None, label=name or f"unnamed {count}")
    return profiles


def subject_called(subjects: list[Subject], name: object) -> Subject | None:
    wanted = name_key(str(name))
    return next((subject for subject in subjects if name_key(subject.label) == wanted), None)


def _notes(story: Story, subject: int) -> list[Note]:
    rows = story.rows(SUBJECT_NOTES, f"subject = ? AND {_NOTE_STANDS}", subject, columns=_NOTE_COLUMNS)
    rows += _unmerged(story, subject)
    # Consolidated notes tell of the oldest days.
    rows.sort(key=lambda row: (row["frame"] is not None, row["story_time"], row["position"]))
    notes = [
        Note(
            id=row["id"],
            time=datetime.fromisoformat(row["story_time"]),
            kind=row["kind"],
            text=row["text"] if row["corrected"] is None else row["corrected"],
            by_owner=row["corrected"] is not None,
            merged=row["frame"] is None,
        )
        for row in rows
    ]
    return [note for note in notes if note.text]


def _unmerged(story: Story, subject: int) -> list[Row]:
    """When a merged note falls, the others that it stood for come back, unless the owner had overruled it."""
    undone = "SELECT id FROM fallen_notes EXCEPT SELECT id FROM note_corrections_rows"
    rows = story.log.query(
        f"""SELECT {_NOTE_COLUMNS} FROM subject_notes v WHERE +subject = ? AND {_NOTE_STANDS}
            AND id IN (SELECT id FROM subject_notes_rows WHERE removed AND position IN ({undone}))""",
        subject,
    )

    def is_back(note: int) -> bool:
        merges = [row["position"] for row in story.versions(SUBJECT_NOTES, note) if row["removed"]]
        return bool(merges) and all(map(is_undone, merges))

    def is_undone(merge: int) -> bool:
        """It may have gone into a further merge, and then that must be undone too."""
        further = [row["position"] for row in story.versions(SUBJECT_NOTES, merge) if row["removed"]]
        return bool(story.log.one(f"SELECT 1 WHERE ? IN ({undone})", merge)) and all(map(is_undone, further))

    return [row for row in rows if is_back(row["id"])]
