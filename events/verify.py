"""Checks the log, the projections and the media, changing nothing."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import zip_longest

from events import database
from events.errors import DamagedDiary
from events.log import Log, chain_digest
from events.media import relative_path
from events.payload import text_hash
from events.projection import TABLES, Projector


def find_faults(log: Log) -> list[str]:
    return log_faults(log) or [describe_image(*fault) for fault in image_faults(log).items()]


def log_faults(log: Log) -> list[str]:
    """All of diary.db. Projections of a damaged record prove nothing, so they come second."""
    return record_faults(log) or _found_by(log, _projection_faults)


def record_faults(log: Log) -> list[str]:
    """The file, the events and their texts."""
    return file_faults(log) or _found_by(log, _event_faults, _text_faults)


def file_faults(log: Log) -> list[str]:
    return _found_by(log, _page_faults)


def image_faults(log: Log) -> dict[str, str]:
    """What is wrong with each image that the diary should hold."""
    stored = log.tuples("SELECT id FROM images WHERE NOT deleted")
    faults = {image: fault for (image,) in stored if (fault := log.media.fault(image))}
    deleted_meanwhile = {image for (image,) in log.tuples("SELECT id FROM images WHERE deleted")}
    return {image: fault for image, fault in faults.items() if image not in deleted_meanwhile}


def describe_image(image: str, fault: str) -> str:
    return f"{relative_path(image)} {fault}."


def _found_by(log: Log, *checks: Callable[[Log], Iterator[str]]) -> list[str]:
    try:
        with log.snapshot():
            return [fault for check in checks for fault in check(log)]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not database.is_damage(error):
            raise
        return [f"diary.db is damaged: {error}"]


def _page_faults(log: Log) -> Iterator[str]:
    for (message,) in log.db.execute("PRAGMA integrity_check"):
        if message != "ok":
            yield f"diary.db is damaged: {message.splitlines()[-1]}"
    if not {"events_refuse_update", "events_refuse_delete"} <= set(
        log.db.tools.table("events").triggers_dict
    ):
        yield "The triggers that keep events append-only have been removed."


def _event_faults(log: Log) -> Iterator[str]:
    position, digest = 0, ""
    for row in log.rows():
        if row["position"] != position + 1:
            yield f"Events {position + 1} to {row['position'] - 1} are missing."
        elif bytes in map(type, row.values()) or row["digest"] != chain_digest(digest, row):
            yield f"Event {row['position']} was changed after it was recorded."
        else:
            try:
                log.decode(row)
            except (ValueError, DamagedDiary) as error:
                yield f"Event {row['position']} cannot be read: {error}"
        position, digest = row["position"], str(row["digest"])


def _text_faults(log: Log) -> Iterator[str]:
    for digest, body in log.db.execute("SELECT hash, body FROM texts WHERE body IS NOT NULL"):
        if not isinstance(body, str) or text_hash(body) != digest:
            yield f"Text {digest} was changed after it was recorded."


def _projection_faults(log: Log) -> Iterator[str]:
    try:
        differing = _differing_tables(log, "")
    except sqlite3.OperationalError as error:
        if not database.is_disk_fault(error):
            raise
        differing = _differing_tables(log, ":memory:")  # no disk has room for a temporary file
    for name in differing:
        yield f"The projection {name} differs from the log. Run `watchbook rebuild`."


def _differing_tables(log: Log, scratch: str) -> list[str]:
    with closing(database.temporary(scratch)) as fresh, fresh.tools.atomic():
        Projector(fresh).project_afresh(log.read())
        differing = []
        for table in TABLES.values():
            sql = f"SELECT * FROM {table.stored} ORDER BY {table.key}"
            if not log.db.tools[table.stored].exists() or any(
                kept != due for kept, due in zip_longest(log.db.execute(sql), fresh.execute(sql))
            ):
                differing.append(table.name)
        return differing
