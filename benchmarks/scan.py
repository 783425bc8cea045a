"""Times `watchbook scan --out` beside ffmpeg and DVR-Scan, as whole processes, and measures its memory.

    python benchmarks/scan.py CLIP... [--dvr-scan PATH] [--runs N] [--longer]

"Decoding alone" is a process that decodes just the frames which the two-second guarantee needs, on one
thread, and does nothing with them. No scan can take less CPU time. On a busy machine, trust only CPU times.

DVR-Scan brings its own OpenCV, so install it in another environment. Tuned as below, version 1.8.2 takes about
as long as ffmpeg. `--longer` also scans the clip joined to itself ten times.
Needs ffmpeg, and Linux or macOS.

The clips in docs/footage.md are one-by-one-person-detection.mp4, from Intel's sample-videos, with sensor noise:

    ffmpeg -i SOURCE -vf scale=1920:1080,fps=15,noise=alls=5:allf=t -c:v libx264 -preset superfast \\
        -bf 0 -sc_threshold 0 -g 60 -b:v 4M -maxrate 4M -bufsize 4M OUT.mp4

- 1 s between I-frames, as a Raspberry Pi records: all 139 s, at fps=30, -g 30 and 8M.
- 4 s, as IP cameras often ship: all 139 s, as above.
- Mostly quiet: the 4 s clip's empty first 4 s, copied 14 times before its next 16 s and 17 times after.
- H.265: its first 48 s, by libx265 -preset ultrafast at 2M, with no B-frames.
- 10 s: its first 50 s, at -g 150.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

DECODING_ALONE = """
import sys
from pathlib import Path
from engine.keyframes.decoding import decode
from engine.keyframes.demuxing import Demuxer
from engine.keyframes.sampling import coarse_batches

with Demuxer(Path(sys.argv[1]), None) as clip:
    list(decode(clip.stream, coarse_batches(clip, []), lambda time, frame: time, threads=1, rough=True))
"""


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
    parser.add_argument("clips", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--dvr-scan", help="the dvr-scan program")
    parser.add_argument("--runs", type=int, default=3, help="the least of this many counts")
    parser.add_argument("--longer", action="store_true")
    arguments = parser.parse_args()
    for clip in arguments.clips:
        print(f"\n{clip.name}\n")
        compare(clip, arguments)


def compare(clip: Path, arguments: argparse.Namespace) -> None:
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    commands = {"ffmpeg -vf fps=1": [*ffmpeg, "-i", str(clip), "-vf", "fps=1", "%05d.jpg"]}
    if arguments.dvr_scan:
        tuned = ["-so", "-df", "6", "-fs", "4", "-b", "CNT"]
        commands["DVR-Scan, tuned"] = [arguments.dvr_scan, "-i", str(clip), *tuned]
    commands["Decoding alone"] = [sys.executable, "-c", DECODING_ALONE, str(clip)]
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
                costs[name].append(
                    measure(command, cached if command[0] == sys.executable else dict(os.environ))
                )

    best = {name: Cost(*map(min, zip(*map(astuple, runs), strict=True))) for name, runs in costs.items()}
    baseline = next(iter(best.values()))
    print("| Method | Time | Against ffmpeg | CPU time | Against ffmpeg | Peak memory |\n" + "|---" * 6 + "|")
    for name, cost in best.items():
        length = 10 if "ten times" in name else 1
        wall = f"{cost.wall:.2f} s | {length * baseline.wall / cost.wall:.1f}×"
        cpu = f"{cost.cpu:.2f} s | {length * baseline.cpu / cost.cpu:.1f}×"
        print(f"| {name} | {wall} | {cpu} | {cost.megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
