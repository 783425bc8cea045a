"""A cycle's own time, `status` and a fork. The aim is at most 1.2 times the CPU time on the large diary.

A cycle is the engine's own, from a still picture to the site and alerts, with default settings. The writer
searches its memory once; one with no tools searches for a whole description, every word of which is in most
entries. Repeats move a ratio by up to 0.3. Deploying and the Hugo export, which list every file, are not counted.
"""

import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

import tomlkit
from click.testing import CliRunner

from benchmarks.large_diary import SETTINGS
from benchmarks.scale import models
from benchmarks.scale.measuring import copies, cpu_seconds, heading, processes, python, row
from benchmarks.scale.one_cycle import cycle
from benchmarks.scale.scenes import CAMERAS
from engine.cli.main import main
from engine.config.settings import overlay
from engine.diary import Diary
from engine.exchange.publishing import publish_site
from engine.memory.recall import update_index

PRESETS = ("window", "coop")
WARM, FRESH = 15, 3  # repeats in this process, and in new ones
Job = Callable[[Path], object]


def configure(folder: Path, addresses: tuple[str, str], *, tools: bool = True) -> None:
    cameras = {name: {"source": f"{addresses[0]}/{name}.jpg"} for name in CAMERAS}  # never opened
    settings_with(folder, SETTINGS, addresses, cameras=cameras, tools=tools)


def settings_with(
    folder: Path, settings: str, addresses: tuple[str, str], *, tools: bool = True, **more: object
) -> None:
    changes = {
        "preset": folder.name.partition("-")[0],
        "providers": {"lab": {"base_url": addresses[0], "tools": tools}},
        "alerts": {"urls": [addresses[1]]},
    }
    whole = overlay(tomlkit.loads(settings).unwrap(), changes | more)
    (folder / "diary.toml").write_text(tomlkit.dumps(whole))


def prepare(folder: Path) -> None:
    """A diary in use has its site and its search index."""
    with Diary.open(folder) as diary:
        publish_site(diary)
        update_index(diary)


def command(folder: Path, *arguments: str) -> None:
    result = CliRunner().invoke(main, [*arguments, "--diary", str(folder)], catch_exceptions=False)
    if result.exit_code:
        sys.exit(result.output)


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
            compare(f"Cycle, {preset}", folders, cycle, lambda folder: python("-m", cycle.__module__, folder))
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
