"""What runs often must not read the whole diary. Work is counted in the steps of SQLite's engine."""

import re
import sqlite3
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from benchmarks import large_diary
from benchmarks.scale import cycles, models
from tests.support.yard import Loopback

SIZES = (12, 72)  # entries
A_SCAN = 2.5  # steps an entry, at the least
MAY_GROW = [
    # Each of these stops at a limit that so small a diary does not reach.
    r"FROM standing_frames f WHERE .* ORDER BY f.time DESC, f.id DESC LIMIT",
    r"FROM contexts WHERE time < \? .*ORDER BY time DESC LIMIT",
    r"^SELECT id FROM entries v .* ORDER BY story_time LIMIT",
    r"FROM passages WHERE passages MATCH",
    r'FROM visits_rows WHERE camera = \? AND "end" >= \? AND "end" < \?',
    r"FROM glimpses_rows g .* WHERE g.time >= \? AND g.time < \? GROUP BY visit",
    # These grow for good, by the little that docs/benchmarks.md reports.
    r"^SELECT id, CASE WHEN .* THEN position END FROM entries_rows v",
    r"FROM (subject_notes|items|requests|owners_acts) v",
]


@pytest.fixture(scope="module")
def diaries(tmp_path_factory):
    draw = cache(large_diary.draw_scene)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_diary, "draw_scene", lambda seed: draw(seed % 8))
        return [large_diary.make_diary(tmp_path_factory.mktemp("growth") / "coop", size) for size in SIZES]


def steps_by_statement(job, folder):
    """The mean for each time that it ran."""
    steps, runs, connect, running = Counter(), Counter(), sqlite3.connect, [""]

    class Counted(sqlite3.Connection):
        def execute(self, sql, *parameters):
            running[0] = " ".join(sql.split())
            runs.update(running)
            return super().execute(sql, *parameters)

    def counted(*arguments, **options):
        connection = connect(*arguments, **options, factory=Counted)
        connection.set_progress_handler(lambda: steps.update(running), 1)
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", counted)
        job(folder)
    return {sql: steps[sql] / count for sql, count in runs.items()}


def growing(job, diaries):
    small, large = (steps_by_statement(job, folder) for folder in diaries)
    assert len(small.keys() & large.keys()) > 5
    return [sql for sql in small if large.get(sql, 0) - small[sql] > A_SCAN * (SIZES[1] - SIZES[0])]


def test_a_cycle_scans_no_table_but_those_known(diaries, server):
    server.expect(*server.answers)
    server.answers |= models.ANSWERS
    alerts = Loopback(lambda: None)
    for folder in diaries:
        cycles.configure(folder, (server.url, f"json://{alerts.address}/"))
        cycles.prepare(folder)
        cycles.cycle(folder)
    found = growing(cycles.cycle, diaries)
    alerts.close()
    assert found and [sql for sql in found if not re.search("|".join(MAY_GROW), sql)] == []


@pytest.mark.parametrize("words", [["status"], ["branch", "fork", "drier"]])
def test_status_and_a_fork_scan_no_table(diaries, words):
    for folder in diaries:
        cycles.command(folder, "status")
    assert growing(lambda folder: cycles.command(folder, *words), diaries) == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("engine.cli.status", "av cv2"),
        ("engine.cli.run", "av cv2"),
        ("engine.camera.reader.rtsp", "pydantic cv2"),
    ],
)
def test_what_stays_in_memory_loads_no_more_than_it_needs(module, heavy):
    program = f"import sys, {module}; sys.exit(sorted({set(heavy.split())} & set(sys.modules)) or None)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
