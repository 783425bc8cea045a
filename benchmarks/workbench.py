"""Times the opening of each notebook and of Datasette's main pages, on a usual diary and on one ten times as long.

    python benchmarks/workbench.py USUAL LARGE

A folder that is not there is made by large_diary.py, which takes some minutes. Smaller diaries will do.

The usual diary has 1,000 entries and 100,000 events. These figures are from two heavily loaded AMD EPYC cores,
so trust the ratios more than the times. A notebook's is the CPU time of running every cell, best of three.
`seeing` has not been timed.

    Notebook                        Usual   Ten times   Ratio
    prompts                        961 ms     1001 ms    1.04
    vision                         609 ms      523 ms    0.86
    keyframes                      645 ms      510 ms    0.79
    replay                        1110 ms     1184 ms    1.07
    memory                         555 ms      541 ms    0.98
    overview                       983 ms     1171 ms    1.19

A page's is the time to answer, best of nine. The facets of long tables are counted as the server starts, and
the search cache was already built. Both of those grow with the diary, as do facets under a filter.

    Page                            Usual   Ten times   Ratio
    /                               74 ms       48 ms    0.65
    /diary                         782 ms     1140 ms    1.46
    /-/entry/{entry}                60 ms       62 ms    1.02
    /diary/events/{event}           36 ms       37 ms    1.02
    /diary/events                  439 ms      296 ms    0.68
    /diary/entries                 340 ms      478 ms    1.41
    /diary/frames                  345 ms      525 ms    1.52
    /diary/descriptions            196 ms      203 ms    1.04
    /diary/model_calls             153 ms      174 ms    1.14
    /diary/journal                 150 ms      167 ms    1.11
    /diary/day                     137 ms      134 ms    0.98
    /diary/last_seen               163 ms      185 ms    1.13
    /diary/cost_by_model            69 ms       70 ms    1.01
    /diary/failed                   95 ms       95 ms    0.99
    /diary/unsupported             205 ms      177 ms    0.86
    /diary/entries?_search=fox     540 ms      724 ms    1.34
    /diary/last_seen?subject=fox   240 ms      348 ms    1.45
"""

import argparse
import os
import runpy
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import httpx
from large_diary import USUAL_ENTRIES, make_diary

from engine.base.bundled_files import bundled
from engine.cli.notebook import NOTEBOOKS
from engine.diary import Diary
from events.journal import next_number

PAGES = [
    "/",
    "/diary",
    "/-/entry/{entry}",
    "/diary/events/{event}",
    *(f"/diary/{table}" for table in ("events", "entries", "frames", "descriptions", "model_calls")),
    *(
        f"/diary/{query}"
        for query in ("journal", "day", "last_seen", "cost_by_model", "failed", "unsupported")
    ),
    "/diary/entries?_search=fox",
    "/diary/last_seen?subject=fox",
]


def open_notebook(name: str, folder: Path) -> None:
    """Runs every cell. Imports and the browser, which take the same time on any diary, are left out."""
    os.environ["WATCHBOOK_DIARY"] = str(folder)
    runpy.run_path(str(bundled("notebooks") / f"{name}.py"))["app"].run()


@contextmanager
def datasette(folder: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "engine", "serve", "--diary", str(folder), "--port", str(port)]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as client,
    ):
        try:
            while server.poll() is None:
                try:
                    client.get("/")
                    break
                except httpx.ConnectError:
                    time.sleep(0.2)
            yield client
        finally:
            server.terminate()


def latest_in(folder: Path) -> dict[str, int]:
    with Diary.open(folder, read_only=True) as diary:
        return {"entry": next_number(diary.log) - 1, "event": diary.log.head() - 7}


def open_page(client: httpx.Client, path: str) -> None:
    client.get(path).raise_for_status()


def report(name: str, works: list[Callable[[], None]], clock: Callable[[], float], runs: int) -> None:
    """The two sizes take turns, so that a busy spell slows both."""
    best = [float("inf")] * len(works)
    for _ in range(runs):
        for size, work in enumerate(works):
            started = clock()
            work()
            best[size] = min(best[size], clock() - started)
    print(
        f"| {name} | {best[0] * 1000:.0f} ms | {best[1] * 1000:.0f} ms | {best[1] / best[0]:.2f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("usual", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--only", choices=["notebooks", "pages"])
    arguments = parser.parse_args()
    sizes = {arguments.usual: USUAL_ENTRIES, arguments.large: 10 * USUAL_ENTRIES}
    for folder, entries in sizes.items():
        if not folder.exists():
            make_diary(folder, entries)
    print("| Opening | Usual | Ten times | Ratio |\n|---|---|---|---|")
    for name in NOTEBOOKS if arguments.only != "pages" else []:
        report(name, [partial(open_notebook, name, folder) for folder in sizes], time.process_time, runs=3)
    if arguments.only != "notebooks":
        with ExitStack() as stack:
            clients = {stack.enter_context(datasette(folder)): latest_in(folder) for folder in sizes}
            for path in PAGES:
                works = [
                    partial(open_page, client, path.format(**latest)) for client, latest in clients.items()
                ]
                report(f"`{path}`", works, time.perf_counter, runs=9)


if __name__ == "__main__":
    main()
