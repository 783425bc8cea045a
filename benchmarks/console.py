"""Times the console's pages, and weighs what it adds to the engine.

    python benchmarks/large_diary.py /tmp/large --times 10
    python -m benchmarks.console /tmp/large

The baseline is the login page, which opens no diary. Memory is this process's, which first imports what
`watchbook run` does. The detector and video decoders run in other processes, and are not counted.
"""

import sys
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

import engine.cli.run  # noqa: F401
from engine.base.progress import Reporter
from engine.config.tables.console import ConsoleSettings
from engine.diary import Diary
from events.journal import entries
from events.story import Story

PORT, REPEATS = 8419, 7


def main(folder: Path) -> None:
    with Diary.open(folder) as diary:
        (last,) = entries(Story(diary.log), last=1)
    paths = ["/login", "/", "/waiting", "/who", "/entries", f"/entries/{last.number}", "/subjects", "/setup"]
    with httpx.Client(base_url=f"http://127.0.0.1:{PORT}") as client:
        before = psutil.Process().memory_info().rss
        from engine.console.serving import serving

        with serving(folder, ConsoleSettings(port=PORT), Reporter()):
            times = {}
            for path in [*paths, f"/pictures/entries/{last.number}?width=300"]:
                taken = []
                for _ in range(REPEATS):
                    began = time.perf_counter()
                    assert client.get(path).status_code in (200, 303), path
                    taken.append(1000 * (time.perf_counter() - began))
                times[path] = median(taken)
                print(
                    f"{path:<36}{times[path]:6.0f} ms ({times[path] / times['/login']:.0f}), at first {taken[0]:.0f}"
                )
            added = psutil.Process().memory_info().rss - before
    print(f"memory: {added / 1e6:.0f} MB more ({1 + added / before:.2f})")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
