"""The watch, as `watchbook run` keeps it, on real streams and pictures.

    python -m benchmarks.watch live [--cameras 4] [--gap 4] [--detector local] [--clip-seconds 60] [--laps 1]
    python -m benchmarks.watch strangers

`live` plays ../shared/footage/room.mp4 through mediamtx at 1080p, with `gap` seconds between I-frames, and times
each alert from when its person came into view. Hosted models are scripted, behind the real SDK, and answer at
once. Memory and CPU are those of the engine and its children. The baseline only imports the libraries.
`strangers` asks the embedded detector for "any animal that is not a hen".

docs/watching.md has the times and peaks. They are from two x86 cores, at 4 Mbit/s with 4 s between I-frames, with
30 s clips and a cycle in the middle. Every camera shows each person at the same instant. The moments at which
people enter are model-labelled, and good to about a second.

    Detector  Cameras  Visits told            Cores
    Embedded  1        4 of 4                 1.1
    Hosted    4        16 of 16               1.0
    Embedded  4        16 of 16, and 2 twice  1.7

Memory counts shared pages once. The hosted run's 509 MB is 5.1 times the baseline, and 711 MB if added up process
by process. `strangers` teaches two hens in 30 lessons, then tries a later day in that coop, and trail cameras.
"""

import argparse
import io
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import psutil
from PIL import Image, ImageChops

from tests.support.lab import WATCHBOOK, Lab
from tests.support.model_server import ModelServer
from tests.support.streams import MediaServer, wait_for
from tests.support.yard import Loopback

FOOTAGE = Path(__file__).parents[2] / "shared" / "footage"
BASELINE = "import av, cv2, openai, pydantic, jinja2, sys; print(flush=True); sys.stdin.read()"
LENGTH = 90  # seconds of the clip, which hold four visits
EMPTY_FOR = 4  # of those, at the start


def encoded(gap: int, seconds: int) -> Path:
    """As an IP camera sends it: 15 frames a second, at 4 Mbit/s, with sensor noise."""
    path = Path(tempfile.gettempdir(), f"watchbook-room-{gap}-{seconds}.mp4")
    if not path.exists():
        video = "-vf fps=15,scale=1920:1080,noise=alls=5:allf=t -c:v libx264 -preset superfast -bf 0 -sc_threshold 0"
        rate = f"-g {15 * gap} -b:v 4M -maxrate 4M -bufsize 4M -an -t {seconds}"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", FOOTAGE / "room.mp4", *f"{video} {rate}".split(), path],
            check=True,
        )
    return path


def usage(pid: int) -> tuple[float, float, float]:
    """Megabytes with shared pages counted once, and in each process; and CPU seconds."""
    totals = [0.0, 0.0, 0.0]
    for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            figures = memory.pss / 1e6, memory.rss / 1e6, sum(process.cpu_times()[:4])
            totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
    return totals[0], totals[1], totals[2]


def parts_of(pid: int) -> dict[str, int]:
    parts: Counter[str] = Counter()
    for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
        with suppress(psutil.Error, ValueError):
            parts[process.cmdline()[process.cmdline().index("-m") + 1]] += round(
                process.memory_full_info().pss / 1e6
            )
    return dict(parts)


def scripted_detector(empty_room: Path):
    """A person is there if the picture is unlike the empty room."""
    first = subprocess.run(
        ["ffmpeg", "-v", "error", "-i", empty_room, *["-frames:v", "1", "-f", "mjpeg", "-"]],
        capture_output=True,
        check=True,
    )

    def small(jpeg: bytes) -> Image.Image:
        return Image.open(io.BytesIO(jpeg)).convert("L").resize((64, 36), Image.Resampling.BOX)

    def answer(call):
        changed = sum(ImageChops.difference(small(first.stdout), small(call.image)).histogram()[40:])
        person = {"bbox_2d": [300, 100, 600, 900], "kind": "person", "label": "", "sure": True}
        return {"things": [person] * (changed > 25)}

    return answer


def live(cameras: int, gap: int, detector: str, clip_seconds: int, laps: int) -> None:
    clip, names = encoded(gap, LENGTH), ["coop", "run", "gate", "shed"][:cameras]
    entrances = [
        start for start, _ in json.loads((FOOTAGE / "labels.json").read_text())["room.mp4"] if start < LENGTH
    ]
    with subprocess.Popen(
        [sys.executable, "-c", BASELINE], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as bare:
        bare.stdout.readline()
        baseline = usage(bare.pid)[1]
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        media, server, phone = MediaServer(Path(root)), ModelServer(), Loopback(lambda: None)
        stack.callback(media.close)
        server.expect(*server.answers)
        server.answers["detect"] = scripted_detector(clip)
        lab = Lab(
            Path(root),
            server,
            cameras={
                name: {"source": media.rtsp(f"open/{name}", login=""), "clip_seconds": clip_seconds}
                for name in names
            },
            models={"detector": detector, "checker": "off"},
            alerts={"urls": [f"json://{phone.address}/"], "watch_for": ["a person"], "cool_off_minutes": 0},
        )
        publishers = [media.publish(f"open/{name}", clip).repeat(EMPTY_FOR // gap * gap) for name in names]
        stack.callback(lambda: [publisher.stop() for publisher in publishers])
        engine = subprocess.Popen([*WATCHBOOK, "run", "--diary", lab.folder])
        stack.callback(lambda: (engine.terminate(), engine.wait()))
        wait_for(lambda: (lab.folder / "site/index.html").exists(), 300)
        time.sleep(20 * (detector == "local"))
        began = {}
        for name, publisher in zip(names, publishers, strict=True):
            began[name] = publisher.play_whole()
        start, samples, has_asked = time.monotonic(), [], False
        while time.monotonic() - start < laps * LENGTH + 4:
            samples.append(usage(engine.pid))
            if samples[-1] == max(samples):
                parts = parts_of(engine.pid)
            if not has_asked and time.monotonic() - start > laps * LENGTH / 2:
                has_asked = True
                (lab.folder / ".request").touch()  # a cycle, in the midst of it
            time.sleep(
                1 if detector != "local" else 3
            )  # reading a large process's memory takes time of its own
        seconds = time.monotonic() - start
        with lab.open(read_only=True) as diary:
            sql = "SELECT max(unixepoch(started_at) + duration), total(duration) FROM footage GROUP BY camera"
            behind = max(datetime.now(UTC).timestamp() - end for end, _ in diary.log.tuples(sql))
            breaks = len(diary.log.query("SELECT 1 FROM failures WHERE step IN ('record', 'watch')"))
    delays, others = [], 0
    for name in names:
        times = [
            at - began[name] for at, alert in phone.received if re.search(f"in the {name},", alert["message"])
        ]
        starts = [lap * LENGTH + each for lap in range(laps) for each in entrances]
        for opens, closes in zip(starts, [*starts[1:], seconds], strict=True):
            own = [at - opens for at in times if opens - 1 <= at < closes - 1]
            delays.append(own[0] if own else None)
            others += max(0, len(own) - 1)
    told = [delay for delay in delays if delay is not None]
    print(
        f"visits told: {len(told)} of {len(delays)}, with {others} repeats; {[round(each, 1) for each in told]}"
    )
    print(f"seconds to the alert: median {median(told):.1f}, worst {max(told):.1f}")
    shared, added = (max(sample[part] for sample in samples) for part in (0, 1))
    print(
        f"peak memory: {shared:.0f} MB ({shared / baseline:.1f} of the libraries alone); {added:.0f} MB if added up"
    )
    print(f"at the peak: {parts}")
    print(f"usual memory: {median(sample[0] for sample in samples):.0f} MB")
    print(
        f"cores: {(samples[-1][2] - samples[0][2]) / seconds:.2f}; unscanned: {behind:.0f} s; breaks: {breaks}"
    )
    print(f"calls: {dict(Counter(call.kind for call in server.calls))}")


def strangers() -> None:
    """Ten lessons a hen and ten empty, from the days before."""
    from benchmarks.seeing import LAST_DAY, labels_of, look, new_diary, share, teach
    from engine.pipeline.alerts.weighing import Showing, by_detector

    coop, birds = labels_of("coop"), {"chicken", "crow"}
    wild = [path for path, rows in labels_of("visitors").items() if {row["kind"] for row in rows} - birds]
    earlier = {path: rows for path, rows in coop.items() if LAST_DAY not in path.name}
    lessons = {}
    for subjects in ([], ["Pearl"], ["Rusty"]):
        own = [path for path, rows in earlier.items() if [row["subject"] for row in rows] == subjects]
        lessons |= {path: earlier[path] for path in own[:: max(1, len(own) // 10)][:10]}
    with new_diary("coop", ["Pearl", "Rusty"]) as diary:
        teach(diary, lessons)
        settings = diary.settings.with_changes({"alerts": {"watch_for": ["any animal that is not a hen"]}})
        groups = {
            "the coop's last day": look(diary, [path for path in coop if path not in earlier]).values(),
            "wild mammals": [look(diary, [path])[path] for path in wild],
        }
    for name, looks in groups.items():
        showings = (Showing("main", datetime.now(UTC), found) for found in looks)
        matches = [by_detector(settings, settings.alerts.watch_for[0], each) for each in showings]
        print(
            f"{name}: {share(list(map(bool, matches)))} alert", Counter(each.seen for each in matches if each)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["live", "strangers"])
    for option, default in {
        "cameras": 1,
        "gap": 4,
        "detector": "local",
        "clip-seconds": 300,
        "laps": 1,
    }.items():
        parser.add_argument(f"--{option}", type=type(default), default=default)
    options = vars(parser.parse_args())
    strangers() if options.pop("part") == "strangers" else live(**options)


if __name__ == "__main__":
    main()
