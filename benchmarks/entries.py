"""Has the embedded models tell the real footage in ../shared, and lays each entry beside its pictures.

    python -m benchmarks.entries FOLDER [room cars demo 20161002 20161003 20161004]

It runs the commands as an owner would, untaught, and carries on where it stopped. FOLDER gets the diaries, and
for each entry its text and a sheet of its frames, by which to judge it.

A model that had not seen the descriptions judged the entries against the pictures, so this is model-labelled:

                                              room, cars, 2 and 3 October   demo, 4 October
    Entries                                   22                            10
    Entries with a being that was not there   0                             0
    Sentences that are false or invented      7 of 63                       4 of 25
    Main visits that are told or summed up    25 of 26                      9 of 10

The prompts and rules were tuned on the first column. The second is not untouched either: unseen, it had 9
false sentences in 26 and two entries with a hen too many, and the telling of stills was changed for that.

Of the 11 false sentences, six give the wrong hours for a stay, five of them because the detector missed the
hen in some stills. Three mistake how or how long she sat, one misses a second hen, and one names a hen by her
colour in infra-red. Two entries in three open as an earlier one did. Each takes about half a minute to write
and check on one core.

The default writer is SmolLM2-1.7B because SmolLM3-3B, on five of these intervals, took over twice as long and
invented more, though it was a little livelier.
"""

import sys
import time
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from demo import street
from demo.__main__ import SAMPLES
from engine.cli.main import main as watchbook
from engine.diary import Diary
from events.frames import Frames
from events.journal import Entry, entries, held_entries
from events.story import Story

SHARED = Path(__file__).parents[2] / "shared"
DAYS = ("20161002", "20161003", "20161004")
CLIPS = {
    "room": lambda: SHARED / "footage" / "room.mp4",
    "cars": lambda: SHARED / "footage" / "cars.mp4",
    "demo": lambda: street.fetch_clip(SAMPLES),
}
_TILE, _ACROSS, _MOST_TILES = (320, 240), 6, 18


def run(*words: object) -> None:
    watchbook.main(list(map(str, words)), standalone_mode=False)


def tell(folder: Path, part: str) -> Path:
    diary = folder / ("coop" if part in DAYS else part)
    if not diary.exists():
        run("init", diary, "--yes", "--preset", "coop" if part in DAYS else "window")
        for name, looks in {"Pearl": "white hen", "Rusty": "brown hen"}.items() if part in DAYS else []:
            run("subject", "add", name, "--looks", looks, "--diary", diary)
    if part in DAYS:
        run("replay", *sorted((SHARED / "animals" / "coop").glob(f"{part}*.jpg")), "--diary", diary)
    else:
        run("replay", CLIPS[part](), "--start", "2025-06-14T09:05", "--diary", diary)
    return diary


def sheet_of(diary: Diary, entry: Entry) -> Image.Image:
    """All of the interval's frames, and not only those that were described."""
    frames: list[Any] = Frames(diary.log).between(entry.start, entry.end).rows("time, image")
    frames = frames[:: -(-len(frames) // _MOST_TILES)]
    sheet = Image.new("RGB", (_TILE[0] * _ACROSS, _TILE[1] * -(-len(frames) // _ACROSS)))
    for at, frame in enumerate(frames):
        tile = Image.open(diary.log.media.path(frame["image"])).resize(_TILE)
        ImageDraw.Draw(tile).text((4, 4), frame["time"][11:19], "yellow", font_size=20, stroke_width=1)
        sheet.paste(tile, (at % _ACROSS * _TILE[0], at // _ACROSS * _TILE[1]))
    return sheet


def lay_out(folder: Path) -> None:
    with Diary.open(folder) as diary:
        for entry in entries(Story(diary.log)):
            name = f"{folder.name}-{entry.number:02}"
            sheet_of(diary, entry).save(folder.parent / f"{name}.png")
            (folder.parent / f"{name}.txt").write_text(f"{entry.title} ({entry.mood})\n\n{entry.text}\n")
        print(f"{folder.name}: {len(held_entries(Story(diary.log)))} held")


def main(folder: Path, parts: list[str]) -> None:
    for part in parts or [*CLIPS, *DAYS]:
        began = time.process_time()
        lay_out(tell(folder, part))
        print(f"{part} took {time.process_time() - began:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
