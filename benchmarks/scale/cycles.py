"""A cycle's own time, `status` and a fork."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

import tomlkit
from click.testing import CliRunner

from benchmarks.large_diary import SETTINGS, draw_scene
from benchmarks.scale import models
from benchmarks.scale.measuring import copies, cpu_seconds, heading, processes, row
from engine.base.progress import Reporter
from engine.camera import Shot
from engine.cli.main import main
from engine.config.settings import overlay
from engine.diary import Diary
from engine.exchange.publishing import publish_site
from engine.memory.recall import update_index
from engine.pipeline.live.cycle import run_cycle
from engine.pipeline.live.outcome import outcome_of
from events.log import Log

PRESETS = ("window", "coop")
WARM, FRESH = 9, 3  # repeats in this process, and in new ones
Job = Callable[[Path], object]


class Silent(Reporter):
    def note(self, message: str) -> None:
        pass


def configure(folder: Path, addresses: tuple[str, str], *, tools: bool = True) -> None:
    changes = {
        "preset": folder.name.partition("-")[0],
        "providers": {"lab": {"base_url": addresses[0], "tools": tools}},
        "alerts": {"urls": [addresses[1]]},
    }
    (folder / "diary.toml").write_text(tomlkit.dumps(overlay(tomlkit.loads(SETTINGS).unwrap(), changes)))


def prepare(folder: Path) -> None:
    """A diary in use has its site and its search index."""
    with Diary.open(folder) as diary:
        publish_site(diary)
        update_index(diary)


def cycle(folder: Path, *, quiet: bool = False) -> None:
    """Opens the diary, half an hour after its last cycle, and shows the camera a new scene, or the same."""
    with closing(Log(folder, read_only=True)) as log:
        (last,) = log.query("SELECT max(time) AS time FROM cycles")
        (last_entry,) = log.query("SELECT max(id) AS id FROM entry_numbers")
    now = datetime.fromisoformat(last["time"]) + timedelta(minutes=30)
    jpeg = draw_scene(0 if quiet else 1 + last_entry["id"] % 1000).jpeg + uuid4().bytes
    with Diary.open(folder, clock=lambda: now) as diary:
        diary.report = Silent()
        trigger = "timer" if quiet else "request"
        outcome = outcome_of(diary.log, run_cycle(diary, [], lambda: {"main": Shot(jpeg, now)}, trigger))
    if outcome.failures or not (quiet or outcome.entries):
        sys.exit(f"The cycle did not go as planned: {outcome}")


def command(folder: Path, *arguments: str) -> None:
    result = CliRunner().invoke(main, [*arguments, "--diary", str(folder)], catch_exceptions=False)
    if result.exit_code:
        sys.exit(result.output)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)


def medians(job: Job, folders: Sequence[Path], repeats: int) -> list[str]:
    """The two sizes take turns, so that a busy machine slows both alike."""
    times = [[cpu_seconds(job, folder) for folder in folders] for _ in range(repeats)]
    usual, large = map(statistics.median, zip(*times, strict=True))
    return [f"{usual * 1000:,.0f} ms", f"{large * 1000:,.0f} ms", f"{large / usual:.2f}×"]


def compare(name: str, folders: Sequence[Path], warm: Job, fresh: Job | None = None) -> None:
    for folder in [*folders, *folders]:  # which loads what is imported on use, and fills the caches
        warm(folder)
    row(name, *medians(warm, folders, WARM), *(medians(fresh, folders, FRESH) if fresh else [""] * 3))


def report(diaries: Sequence[Path], scratch: Path) -> None:
    pairs = {preset: copies(diaries, scratch, preset) for preset in PRESETS}
    with processes(1) as server:
        addresses = server.submit(models.serve).result()
        for folder in (every := [folder for pair in pairs.values() for folder in pair]):
            configure(folder, addresses)
        with processes(2) as workers:
            list(workers.map(prepare, sorted(every)))
        heading("CPU time", "Usual", "Large", "Growth", "Usual, in a new process", "Large", "Growth")
        for preset, folders in pairs.items():
            compare(f"Cycle, {preset}", folders, cycle, lambda folder: python("-m", __name__, folder))
            compare(f"Cycle, {preset}, nothing new", folders, lambda folder: cycle(folder, quiet=True))
            for folder in folders:
                configure(folder, addresses, tools=False)
            compare(f"Cycle, {preset}, a writer with no tools", folders, cycle)
    for name, words in {
        "`status`": lambda: ["status"],
        "Fork": lambda: ["branch", "fork", uuid4().hex],
    }.items():
        compare(
            name,
            pairs["coop"],
            lambda folder, words=words: command(folder, *words()),
            lambda folder, words=words: python("-m", "engine", *words(), "--diary", folder),
        )


if __name__ == "__main__":
    cycle(Path(sys.argv[1]))
