"""Compares the usual diary with one ten times its size: cycles, status, a fork, rebuild, appends and bytes.

    python benchmarks/large_diary.py /tmp/usual
    python benchmarks/large_diary.py /tmp/large --times 10
    python -m benchmarks.scale /tmp/usual /tmp/large

It works on copies, and needs four times the diaries' room.
"""

import argparse
import os
import platform
import sqlite3
import tempfile
from pathlib import Path

from benchmarks.scale import cycles, starting, storage

PARTS = {
    "start": starting.report,
    "cycles": cycles.report,
    "rebuild": storage.rebuilds,
    "append": storage.appends,
    "size": storage.sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("diaries", nargs=2, type=Path, metavar="DIARY")
    parser.add_argument("--only", choices=PARTS, action="append", help="may be given again")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the copies, to save time on a later run"
    )
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).resolve()
        scratch.mkdir(exist_ok=True)
        for part in options.only or PARTS:
            print(flush=True)
            PARTS[part](options.diaries, scratch)


if __name__ == "__main__":
    main()
