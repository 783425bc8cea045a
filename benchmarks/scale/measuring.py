import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[2]
SIZES = ("usual", "large")


def copies(diaries: Sequence[Path], scratch: Path, purpose: str) -> list[Path]:
    folders = [scratch / f"{purpose}-{size}" for size in SIZES[: len(diaries)]]
    for diary, folder in zip(diaries, folders, strict=True):
        if not folder.exists():
            shutil.copytree(diary, folder, ignore=shutil.ignore_patterns("site", "cache"))
    return folders


def processes(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def python(*arguments: object, tree: Path = ROOT) -> None:
    """Runs the source in `tree`, and lets Python keep its bytecode."""
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run([sys.executable, *map(str, arguments)], cwd=tree, env=env, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    """User and system time, with that of any process that it waits for."""

    def so_far() -> float:
        used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(each.ru_utime + each.ru_stime for each in used)

    before = so_far()
    work(*arguments)
    return so_far() - before


def heading(*names: str) -> None:
    print(f"| {' | '.join(names)} |\n{'|---' * len(names)}|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
