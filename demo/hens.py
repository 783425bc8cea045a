"""The demo's sample: an afternoon in a real coop, and pictures of other days from which to learn its hens.

The stills are from github.com/schollz/chickencam, under the MIT licence. They are fetched, and are no part of
Watchbook. The hens' names are ours, and lessons.csv is model-labelled.
"""

import csv
import io
import shutil
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException
from pathlib import Path

from PIL import Image

from events.media import write_atomically

_HERE = Path(__file__).parent
_COMMIT = "f60e54a559d2c5769e612916b80b7463f9c59e9b"
SOURCES = {
    "schollz/chickencam": f"https://raw.githubusercontent.com/schollz/chickencam/{_COMMIT}/classify/data",
    "the tests' pictures": (_HERE.parents[1] / "shared" / "animals" / "coop").as_uri(),
}
HENS = {"Pearl": "white hen", "Rusty": "brown hen"}
_TIMES = """
    130522 130822 130958 131322 131812 132127 132152 132601 132930 133531 133716 133831 134404 134725 135048
    135355 135700 142910 143006 144601 144803 145150 145322 145721 150009 150129 150527 150634 150944 151303
    151416 151956 152020 153405
"""
AFTERNOON = [f"20161002{time}.jpg" for time in _TIMES.split()]
SETTINGS: dict[str, dict[str, object]] = {
    "schedule": {"every_minutes": 60},
    "camera": {"zones": {"nest": [0.1, 0.35, 0.7, 0.7]}},
    "site": {"tagline": "An afternoon in a real coop. The pictures are from schollz/chickencam (MIT)."},
}


def fetch_stills(folder: Path) -> bool:
    """Leaves the afternoon there, and lessons.csv with its pictures. False if no source has them all."""
    folder.mkdir(parents=True, exist_ok=True)
    with shutil.copyfile(_HERE / "lessons.csv", folder / "lessons.csv").open(encoding="utf-8") as table:
        names = [*AFTERNOON, *(row["file"] for row in csv.DictReader(table))]
    for source, address in SOURCES.items():
        if wanted := [folder / name for name in names if not (folder / name).exists()]:
            print(f"Fetching {len(wanted)} stills of a hen coop from {source}.", flush=True)
            try:
                with ThreadPoolExecutor(4) as pool:
                    list(pool.map(partial(_fetch, address), wanted))
            except (OSError, HTTPException) as error:
                print(f"That did not work: {error}", flush=True)
    return all((folder / name).exists() for name in names)


def _fetch(address: str, path: Path) -> None:
    with urllib.request.urlopen(f"{address}/{path.name}", timeout=20) as response:
        jpeg = response.read()
    Image.open(io.BytesIO(jpeg)).load()  # a hotel's login page must not be kept as a still
    write_atomically(path, jpeg)
