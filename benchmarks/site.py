"""Measures a full build of the site, and a cycle's after one more entry, beside Hugo on the same entries.

    python benchmarks/large_diary.py /tmp/usual
    python benchmarks/large_diary.py /tmp/large --times 10
    python benchmarks/site.py /tmp/usual /tmp/large

It works on copies. Times are CPU seconds, user and system, and leave out starting Python.
On a busy two-core machine:

    Entries   Full build   One more entry (median of 5)   Share   Same bytes as a full build   Hugo 0.111
      1,000          9.9                           0.17    1.7%                          yes          1.2
     10,000           82                           0.19    0.2%                          yes           12

Hugo is given the same entries as ready Markdown, with bare templates and resized photos, and makes no evidence,
archive or search. These diaries reuse 120 small photos; with real ones, resizing makes a full build much longer.
"""

import argparse
import hashlib
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from pathlib import Path
from unittest.mock import patch

import tomlkit

from engine.config.settings_file import settings_text, write_settings
from engine.diary import Diary
from engine.exchange.publishing.building import catalogue_path, masthead_of, write_site
from events.event import NewEvent
from events.journal import entries, next_number
from events.payloads.entries import EntryWritten, ToldFrame
from events.payloads.footage import FrameCaptured
from events.payloads.seeing import FrameDescribed
from events.story import Story
from publish.hugo import export_posts
from publish.pictures import Pictures

ADDED = 5
HUGO_FILES = {
    "config.toml": "baseURL = 'https://example.org/'\ndisableKinds = ['taxonomy', 'term']\nrssLimit = 20\n",
    "layouts/_default/single.html": "<h1>{{ .Title }}</h1>{{ .Content }}{{ with .Prev }}{{ .RelPermalink }}{{ end }}",
    "layouts/_default/list.html": "{{ range .Paginator.Pages }}{{ .RelPermalink }} {{ .Summary }}{{ end }}",
}


def cpu_seconds(work: Callable[[], object]) -> float:
    def so_far() -> float:
        used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(each.ru_utime + each.ru_stime for each in used)

    before = so_far()
    work()
    return so_far() - before


def add_entry(diary: Diary) -> None:
    """The last entry again, four hours on, with photos that the site has not seen."""
    log, later = diary.log, timedelta(hours=4)
    last = log.get(entries(Story(log), "model IS NOT NULL", last=1)[0].position, EntryWritten)
    frames = []
    for told in last.payload.frames:
        old = log.get(told.frame, FrameCaptured)
        image, at = log.media.put(log.media.get(old.payload.image) + b"\0"), old.occurred_at + later
        frame = log.append(NewEvent(old.payload.model_copy(update={"image": image}), at)).position
        described = log.get(told.description, FrameDescribed).payload.model_copy(update={"frame": frame})
        frames.append(ToldFrame(frame=frame, description=log.append(NewEvent(described, at)).position))
    changes = {"number": next_number(log), "frames": frames, "photo": frames[0].frame}
    changes |= {"start": last.payload.start + later, "end": last.payload.end + later}
    log.append(
        NewEvent(last.payload.model_copy(update=changes), last.occurred_at + later, branch=last.branch)
    )


def digests(folder: Path) -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def with_hugo(diary: Diary, blog: Path) -> float:
    """Hugo has no incremental build from the command line, so this is also its cost for one more entry."""
    for name, text in HUGO_FILES.items():
        (blog / name).parent.mkdir(parents=True, exist_ok=True)
        (blog / name).write_text(text)
    # The export is not timed, and a generated diary has few distinct photos.
    with patch.object(Pictures, "make", cache(Pictures.make)):
        export_posts(Story(diary.log), masthead_of(diary), catalogue_path(diary), blog, "posts", ())
    return cpu_seconds(lambda: subprocess.run(["hugo", "--quiet"], cwd=blog, check=True))


def measure(source: Path, scratch: Path) -> dict[str, float]:
    folder = shutil.copytree(source, scratch / "diary", ignore=shutil.ignore_patterns("site", "cache"))
    typed = tomlkit.parse(settings_text(folder))
    typed.setdefault("site", {}).update(url="https://example.org/", all_frames=True)
    write_settings(folder, tomlkit.dumps(typed))
    with Diary.open(folder) as diary:
        full, added = cpu_seconds(lambda: write_site(diary)), []
        for _ in range(ADDED):
            add_entry(diary)
            added.append(cpu_seconds(lambda: write_site(diary, quick=True)))
        incremental = digests(folder / "site")
        shutil.rmtree(folder / "site")
        catalogue_path(diary).unlink()
        full = min(full, cpu_seconds(lambda: write_site(diary)))
        if digests(folder / "site") != incremental:
            sys.exit("The incremental build differs from a full one.")
        return {
            "entries": next_number(diary.log) - 1 - ADDED,
            "files": len(incremental),
            "full": full,
            "added": statistics.median(added),
            "worst": max(added),
            "hugo": with_hugo(diary, scratch / "blog"),
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("diaries", nargs="+", type=Path)
    print("entries  files  full build  one more (median, worst)  of a full build  Hugo  same bytes")
    results = []
    for source in parser.parse_args().diaries:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(got := measure(source, Path(scratch)))
        print(
            f"{got['entries']:7} {got['files']:6} {got['full']:9.1f} s {got['added']:12.2f} s, {got['worst']:.2f} s"
            f"{got['added'] / got['full']:13.1%}, {got['worst'] / got['full']:.1%} {got['hugo']:5.1f} s  yes",
            flush=True,
        )
    more, longer = (results[-1][figure] / results[0][figure] for figure in ("entries", "full"))
    print(f"{more:.1f} times the entries took {longer:.1f} times as long.")


if __name__ == "__main__":
    main()
