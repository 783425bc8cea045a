"""Rebuilds, appends and bytes, each beside plain SQLite.

A rebuild aims at 15 times a plain read at most, and appends at a fifth of the rate of bare inserts. Both kinds of
insert commit each row, with WAL and synchronous=FULL; an append also validates, locks, hashes and projects. So the
slower the disk, the better the share, and the share by CPU time is that of a disk that syncs at once.

A real diary takes more bytes: its prompts are longer, most events have keys, and each frame has a signature.
"""

import json
import sqlite3
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import psutil

from benchmarks.scale.measuring import SIZES, copies, cpu_seconds, heading, processes, row
from events.event import NewEvent
from events.log import Log

APPENDED, IN_A_TURN = 2000, 100
_LATER = timedelta(days=30)  # footage that comes late costs more, as it may part or join visits
PARTS = {
    "Events": "tbl_name = 'events' AND type = 'table'",
    "Indexes of events": "tbl_name = 'events' AND type = 'index'",
    "Texts": "tbl_name = 'texts'",
    "Projections": "tbl_name GLOB '*_rows' AND type = 'table'",
    "Indexes of projections": "tbl_name GLOB '*_rows' AND type = 'index'",
}


def read_plainly(path: Path) -> None:
    with closing(sqlite3.connect(path)) as db:
        for *_, payload, _ in db.execute("SELECT * FROM events ORDER BY position"):
            json.loads(payload)


def rebuild(folder: Path) -> tuple[int, float, float, float, float]:
    """Events; CPU seconds to read them and to rebuild; seconds by the clock; and the most memory held."""
    with Log(folder) as log:
        reads, process, held = [cpu_seconds(read_plainly, log.path)], psutil.Process(), [0]

        def watch() -> None:
            held[0] = max(held[0], process.memory_info().rss)

        log.db.conn.set_progress_handler(watch, 100_000)
        started, took = time.perf_counter(), cpu_seconds(log.rebuild)
        waited = time.perf_counter() - started
        reads += [cpu_seconds(read_plainly, log.path) for _ in range(2)]
        return log.head(), statistics.median(reads), took, waited, held[0]


def rebuilds(diaries: Sequence[Path], scratch: Path) -> None:
    heading("Events", "Plain read, CPU", "Rebuild, CPU", "Ratio", "An event", "By the clock", "Most memory")
    for folder in copies(diaries, scratch, "stored"):
        with processes(1) as fresh:
            events, read, took, waited, held = fresh.submit(rebuild, folder).result()
        times = f"{read:.2f} s", f"{took:.1f} s", f"{took / read:.1f}×", f"{took / events * 1e6:.0f} µs"
        row(f"{events:,}", *times, f"{waited:.1f} s", f"{held / 1e6:.0f} MB")


def append_rates(folder: Path) -> list[float]:
    """The diary's last events again, a month on, each in its own transaction: bare, then through the log."""
    with Log(folder) as log, closing(sqlite3.connect(folder / "bare.db", isolation_level=None)) as bare:
        rows = list(log.rows(after=log.head() - APPENDED))
        bare.execute("PRAGMA journal_mode = WAL")
        bare.execute("PRAGMA synchronous = FULL")
        columns = ", ".join(f'"{name}"' for name in list(rows[0])[1:])
        bare.execute(f"CREATE TABLE IF NOT EXISTS events (position INTEGER PRIMARY KEY, {columns})")
        insert = f"INSERT INTO events VALUES (NULL{', ?' * (len(rows[0]) - 1)})"
        values = [list(each.values())[1:] for each in rows]
        events = [
            NewEvent(event.payload, event.occurred_at + _LATER, uuid4().hex, event.branch, event.causes)
            for event in map(log.decode, rows)
        ]
        plain, ours = [], []
        for at in range(0, len(rows), IN_A_TURN):
            plain.append(rates(partial(bare.execute, insert), values[at : at + IN_A_TURN]))
            ours.append(rates(log.append, events[at : at + IN_A_TURN]))
    return [statistics.median(turns) for each in (plain, ours) for turns in zip(*each, strict=True)]


def rates(store: Callable[[Any], object], items: Sequence[Any]) -> tuple[float, float]:
    """Items a second, by the clock and by CPU time."""
    clock, cpu = time.perf_counter(), time.process_time()
    for item in items:
        store(item)
    return len(items) / (time.perf_counter() - clock), len(items) / (time.process_time() - cpu)


def appends(diaries: Sequence[Path], scratch: Path) -> None:
    heading("Diary", "Bare inserts a second", "Appends a second", "Share", "Share, by CPU time")
    for size, folder in zip(SIZES, copies(diaries, scratch, "stored"), strict=True):
        bare, bare_cpu, ours, ours_cpu = append_rates(folder)
        row(size.title(), f"{bare:,.0f}", f"{ours:,.0f}", f"{ours / bare:.2f}", f"{ours_cpu / bare_cpu:.2f}")


def sizes(diaries: Sequence[Path], _scratch: Path) -> None:
    columns = []
    for folder in diaries:
        with closing(sqlite3.connect(f"{(folder / 'diary.db').resolve().as_uri()}?mode=ro", uri=True)) as db:
            (entries,) = db.execute("SELECT count(*) FROM entry_numbers").fetchone()
            sql = "SELECT sum(pgsize) FROM sqlite_master JOIN dbstat USING (name) WHERE {}"
            parts = [db.execute(sql.format(where)).fetchone()[0] for where in PARTS.values()]
        columns.append([size / entries / 1000 for size in [*parts, (folder / "diary.db").stat().st_size]])
    heading("kB an entry", *map(str.title, SIZES))
    for name, *figures in zip([*PARTS, "All of `diary.db`"], *columns, strict=True):
        row(name, *(f"{figure:.1f}" for figure in figures))
