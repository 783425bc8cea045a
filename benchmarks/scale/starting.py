"""A cycle and `status` in a new process, beside the first release. They aim at 0.45 and 0.33 of its CPU time.

Each version runs its own benchmark's cycle, with its own scripted models, on a copy of the usual diary as the
release generates it: one camera and no detector. Today's also runs on its own, with two cameras and visits.
Python's bytecode is on disk, as it is after an install. The figures are medians, and the versions take turns.
"""

import statistics
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.scale.cycles import configure, settings_with
from benchmarks.scale.measuring import ROOT, copies, cpu_seconds, heading, python, row

RELEASE = "b76e26c"
REPEATS = 7
_SERVE = (
    "from benchmarks.scale import models; import sys; print(*models.serve(), flush=True); sys.stdin.read()"
)


def unpack_release(scratch: Path) -> Path:
    archive = scratch / f"{RELEASE}.tar"
    subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(scratch / RELEASE, filter="data")
    return scratch / RELEASE


def release_in(scratch: Path) -> tuple[Path, Path]:
    """Its source, and its usual diary."""
    tree, diary = scratch / RELEASE, scratch / "coop-released"
    if not diary.exists():
        python("-m", "benchmarks.large_diary", diary, tree=unpack_release(scratch))
    return tree, diary


@contextmanager
def models_of(tree: Path) -> Iterator[tuple[str, str]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _SERVE], cwd=tree, text=True, **pipes) as server:
        yield tuple(server.stdout.readline().split())


def report(diaries: Sequence[Path], scratch: Path) -> None:
    release, released = release_in(scratch)
    (upgraded,), (usual,) = copies([released], scratch, "coop-upgraded"), copies(diaries[:1], scratch, "coop")
    cycles = [
        ("benchmarks.scale.cycles", released),
        *(("benchmarks.scale.one_cycle", f) for f in (upgraded, usual)),
    ]
    statuses = [("engine", "status", "--diary", folder) for folder in (released, upgraded, usual)]
    with models_of(release) as theirs, models_of(ROOT) as ours:
        for folder, addresses in ((released, theirs), (upgraded, ours)):
            settings_with(folder, (folder / "diary.toml").read_text(), addresses)
        configure(usual, ours)
        heading("CPU time, in a new process", RELEASE, "Now", "Share", "Two cameras and visits", "Share")
        for name, commands in {"Cycle, coop": cycles, "`status`": statuses}.items():
            trees = zip(commands, (release, ROOT, ROOT), strict=True)
            jobs = [partial(python, "-m", *words, tree=tree) for words, tree in trees]
            times = [[cpu_seconds(job) for job in jobs] for _ in range(2 + REPEATS)]
            then, *now = map(statistics.median, zip(*times[2:], strict=True))  # the first two fill caches
            row(
                name,
                f"{then:.2f} s",
                *(cell for each in now for cell in (f"{each:.2f} s", f"{each / then:.2f}")),
            )
