"""Checks the log, the projections and the media, changing nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import zip_longest

from pydantic import ValidationError
from sqlite_utils import Database

from events.errors import DamagedDiary
from events.log import Log, chain_digest
from events.media import image_hash, relative_path
from events.payload import text_hash
from events.projection import TABLES, Projector


def find_faults(log: Log) -> list[str]:
    with log.snapshot():
        try:
            faults = [*_file_faults(log), *_event_faults(log), *_text_faults(log)]
            # Projections of a damaged log prove nothing.
            return faults or [*_projection_faults(log), *_media_faults(log)]
        except sqlite3.DatabaseError as error:
            return [f"diary.db is damaged: {error}"]


def _file_faults(log: Log) -> Iterator[str]:
    for (message,) in log.db.execute("PRAGMA integrity_check"):
        if message != "ok":
            yield f"diary.db is damaged: {message}"
    if not {"events_refuse_update", "events_refuse_delete"} <= set(log.db.table("events").triggers_dict):
        yield "The triggers that keep events append-only have been removed."


def _event_faults(log: Log) -> Iterator[str]:
    position, digest = 0, ""
    for row in log.rows():
        if row["position"] != position + 1:
            yield f"Events {position + 1} to {row['position'] - 1} are missing."
        elif row["digest"] != chain_digest(digest, row):
            yield f"Event {row['position']} was changed after it was recorded."
        position, digest = row["position"], row["digest"]
        try:
            log.decode(row)
        except (ValidationError, ValueError, DamagedDiary) as error:
            yield f"Event {position} cannot be read: {error}"


def _text_faults(log: Log) -> Iterator[str]:
    for digest, body in log.db.execute("SELECT hash, body FROM texts WHERE body IS NOT NULL"):
        if text_hash(body) != digest:
            yield f"Text {digest} was changed after it was recorded."


def _projection_faults(log: Log) -> Iterator[str]:
    # An empty name gives a temporary database on disk, so memory stays flat.
    with closing(Database(sqlite3.connect(""), execute_plugins=False)) as fresh, fresh.atomic():
        Projector(fresh).project_afresh(log.read())
        for table in TABLES.values():
            sql = f"SELECT * FROM {table.stored} ORDER BY {table.key}"
            if not log.db[table.stored].exists() or any(
                kept != due for kept, due in zip_longest(log.db.execute(sql), fresh.execute(sql))
            ):
                yield f"The projection {table.name} differs from the log. Run `watchbook rebuild`."


def _media_faults(log: Log) -> Iterator[str]:
    if not log.db["images_rows"].exists():
        return
    for (image,) in log.db.execute("SELECT id FROM images WHERE NOT deleted"):
        path = log.media.path(image)
        if not path.exists():
            yield f"{relative_path(image)} is missing."
        elif image_hash(path.read_bytes()) != image:
            yield f"{relative_path(image)} is damaged."
