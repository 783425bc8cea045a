"""A cycle and `status` in a new process, beside the first release. They aim at 0.45 and 0.33 of its CPU time.

Each version runs its own benchmark's cycle, with its own scripted models, on the usual diary as it generates
it. The release's has one camera and no detector, and today's has two cameras and visits. Python's bytecode is
on disk, as it is after an install. The figures are medians, and the versions take turns.
"""

import statistics
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.scale.cycles import configure, settings_with
from benchmarks.scale.measuring import ROOT, copies, cpu_seconds, heading, python, row

RELEASE = "b76e26c"
REPEATS = 9
_SERVE = (
    "from benchmarks.scale import models; import sys; print(*models.serve(), flush=True); sys.stdin.read()"
)


def release_in(scratch: Path) -> tuple[Path, Path]:
    """Its source, and its usual diary."""
    tree, diary = scratch / RELEASE, scratch / "coop-released"
    if not diary.exists():
        archive = scratch / f"{RELEASE}.tar"
        subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
        with tarfile.open(archive) as files:
            files.extractall(tree, filter="data")
        python("-m", "benchmarks.large_diary", diary, tree=tree)
    return tree, diary


@contextmanager
def models_of(tree: Path) -> Iterator[tuple[str, str]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _SERVE], cwd=tree, text=True, **pipes) as server:
        yield tuple(server.stdout.readline().split())


def report(diaries: Sequence[Path], scratch: Path) -> None:
    (usual,), (release, released) = copies(diaries[:1], scratch, "coop"), release_in(scratch)
    jobs = {
        "Cycle, coop": [
            lambda: python("-m", "benchmarks.scale.cycles", released, tree=release),
            lambda: python("-m", "benchmarks.scale.one_cycle", usual),
        ],
        "`status`": [
            lambda: python("-m", "engine", "status", "--diary", released, tree=release),
            lambda: python("-m", "engine", "status", "--diary", usual),
        ],
    }
    with models_of(release) as theirs, models_of(ROOT) as ours:
        settings_with(released, (released / "diary.toml").read_text(), theirs)
        configure(usual, ours)
        heading("CPU time, in a new process", RELEASE, "Now", "Share")
        for name, pair in jobs.items():
            times = [[cpu_seconds(job) for job in pair] for _ in range(2 + REPEATS)]
            then, now = map(statistics.median, zip(*times[2:], strict=True))  # the first two fill caches
            row(name, f"{then:.2f} s", f"{now:.2f} s", f"{now / then:.2f}")
