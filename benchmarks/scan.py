"""Times `watchbook scan --out` beside ffmpeg and DVR-Scan, as whole processes, and measures its memory.

    python benchmarks/scan.py CLIP [--dvr-scan PATH] [--runs N] [--longer]

DVR-Scan brings its own OpenCV, so install it in another environment. `--longer` also scans the clip joined
to itself ten times. Needs ffmpeg, and Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str], environment: dict[str, str]) -> Cost:
    """Runs in an empty folder, which takes the pictures."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[0]} failed:\n{output.read().decode(errors='replace')}")
    return Cost(
        wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    )


def watchbook(clip: Path) -> list[str]:
    return [sys.executable, "-m", "engine", "scan", str(clip), "--json", "--out", "."]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=lambda text: Path(text).resolve())
    parser.add_argument("--dvr-scan", help="the dvr-scan program")
    parser.add_argument("--runs", type=int, default=3, help="the quickest of this many counts")
    parser.add_argument("--longer", action="store_true")
    arguments = parser.parse_args()
    clip = arguments.clip
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    commands = {"ffmpeg -vf fps=1": [*ffmpeg, "-i", str(clip), "-vf", "fps=1", "%05d.jpg"]}
    if arguments.dvr_scan:
        tuned = ["-so", "-df", "6", "-fs", "4", "-b", "CNT"]
        commands["DVR-Scan, tuned"] = [arguments.dvr_scan, "-i", str(clip), *tuned]
    commands["watchbook scan --out"] = watchbook(clip)

    with tempfile.TemporaryDirectory() as scratch:
        if arguments.longer:
            longer = Path(scratch, "longer" + clip.suffix)
            subprocess.run([*ffmpeg, "-stream_loop", "9", "-i", clip, "-c", "copy", longer], check=True)
            commands["watchbook, ten times the length"] = watchbook(longer)
        # An installed package has its bytecode compiled, which a checkout may not.
        cached = os.environ | {"PYTHONPYCACHEPREFIX": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        measure(watchbook(clip), cached)
        costs: dict[str, list[Cost]] = {name: [] for name in commands}
        for _ in range(arguments.runs):  # In turn, so that all meet the same machine.
            for name, command in commands.items():
                costs[name].append(measure(command, cached if "watchbook" in name else dict(os.environ)))

    best = {name: min(runs, key=lambda cost: cost.wall) for name, runs in costs.items()}
    baseline = next(iter(best.values()))
    print("| Method | Time | Against ffmpeg | CPU time | Peak memory |\n|---|---|---|---|---|")
    for name, cost in best.items():
        ratio = baseline.wall / cost.wall * (10 if "ten times" in name else 1)
        print(f"| {name} | {cost.wall:.2f} s | {ratio:.1f}× | {cost.cpu:.1f} s | {cost.megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
