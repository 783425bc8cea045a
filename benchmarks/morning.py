"""Times the embedded models on a real morning, beside the first release. The aim is a third of its time.

    python -m benchmarks.morning FOLDER

The morning is the coop's 82 stills of 4 October, from 08:00 to 12:00. Each version makes a diary with its own
`init`, and replays them in a new process. The first release wrote an entry for every two hours, so today's
code is timed both so and as the preset has it. Run it twice if the models have yet to be downloaded. FOLDER
must be new, and keeps the diaries to be read.
"""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.scale.measuring import ROOT
from benchmarks.scale.starting import RELEASE, unpack_release

COOP = ROOT.parent / "shared" / "animals" / "coop"
STILLS = sorted(path for hour in range(8, 12) for path in COOP.glob(f"20161004{hour:02}*.jpg"))


def seconds_to_tell(tree: Path, diary: Path, settings: str = "") -> float:
    def watchbook(*words: object) -> None:
        command = [sys.executable, "-m", "engine", *map(str, words)]
        subprocess.run(command, cwd=tree, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

    watchbook("init", diary, "--yes", "--preset", "coop")
    with (diary / "diary.toml").open("a", encoding="utf-8") as file:
        file.write(settings)
    for name, looks in {"Pearl": "white hen", "Rusty": "brown hen"}.items():
        watchbook("subject", "add", name, "--looks", looks, "--diary", diary)
    began = time.perf_counter()
    watchbook("replay", *STILLS, "--diary", diary)
    return time.perf_counter() - began


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    then = seconds_to_tell(unpack_release(folder), folder / "released")
    print(f"{RELEASE}: {then:.0f} s", flush=True)
    for name, settings in {"two-hourly": "\n[writing]\nblock_minutes = 120\n", "half-hourly": ""}.items():
        now = seconds_to_tell(ROOT, folder / name, settings)
        print(f"Now, {name}: {now:.0f} s, or {now / then:.2f} of that", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
