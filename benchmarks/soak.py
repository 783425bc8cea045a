"""Runs the live engine for ten years, on an injected clock, with everything going wrong.

    python -m benchmarks.soak [--days 3653] [--kills 1000] [--cameras 1]

The engine is a process of its own, and runs its errands itself, so that any leak adds up. It fetches
snapshots, and calls scripted models, over loopback HTTP. Its slots are 1:30 and 2:30 in Chicago, the two
hours that a change of the clocks repeats and skips. With several cameras, the watch runs in the same process,
and between cycles a hen walks before each, and a fox before one.

The figures in docs/operations.md are from a run of one year. It met 15 kills, 142 rate limits, and two spells each of
a dead camera, dead models and a full disk, and `verify` was clean. The process held 225 MB on day 230 and 246 MB on
day 364, with 14 open files at both. Each cycle leaves garbage that waits for Python's rare full collection, and
almost none survives that. With `--days 31 --cameras 4 --kills 5`, 57 foxes gave 57 alerts, and 57 cycles 57 entries.
"""

import argparse
import io
import json
import multiprocessing
import random
import resource
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
from PIL import Image

from engine.base.progress import Reporter
from engine.camera import CameraError, Shot
from engine.context.schedule import next_due
from engine.diary import Diary
from engine.pipeline.live.engine import Engine
from engine.watch.post import Detectors, WatchPost
from engine.watch.telling import Teller
from events.errors import WatchbookError
from events.journal import entries, frames_of
from events.story import Story
from events.verify import find_faults

START = datetime(2025, 1, 1, 6, tzinfo=UTC)
# Each trouble lasts from one share of the run to another. The kills end early, so that one process lives long.
CAMERA_DOWN = [(0.05, 0.07), (0.60, 0.62)]
MODELS_DOWN = [(0.12, 0.15), (0.70, 0.73)]
DISK_FULL = [(0.25, 0.27), (0.50, 0.52)]
KILLS_UNTIL = 0.5
KILLED_WITHIN = 0.2  # seconds of a model call, which reaches into the publishing
RATE_LIMITED = 0.05  # of calls


class Silent(Reporter):
    def note(self, message):
        pass


def watch(folder, clock, days, samples, foxes):
    def now():
        return START + timedelta(seconds=clock.value)

    def grab(camera):  # the camera's own reader is a process a picture, which would take most of the time
        try:
            with urlopen(diary.settings.all_cameras[camera].source) as answer:
                return Shot(answer.read(), now())
        except HTTPError as error:
            raise CameraError(str(error)) from None

    diary = Diary.open(folder, clock=now)
    diary.report = Silent()
    engine, process = Engine(diary, lambda errand: errand.run(diary)), psutil.Process()
    engine.watch.grab = grab
    detectors = Detectors(diary, lambda: clock.value)
    posts = [WatchPost(diary, name, detectors) for name in diary.settings.cameras]
    teller = Teller(diary, tuple, lambda: clock.value)

    def keep_watch(share):
        from tests.support.vigil import fox, glance_at, hen

        clock.value += 900  # past the cooling-off time
        foxed = random.Random(clock.value).choice(posts)
        is_calm = not (within(MODELS_DOWN, share) or within(DISK_FULL, share))
        foxes.value += is_calm
        for second in range(0, 20, 2):
            for seed, post in enumerate(posts):
                visits = [hen(0, 12), *[fox(5, 12)] * (is_calm and post is foxed)]
                post.offer(glance_at(visits, second, now(), seed))
                post.step()
            with suppress(WatchbookError):
                teller.step()
            clock.value += 2

    while (share := clock.value / (days * 86400)) < 1:
        # No file may grow, which is how a full disk looks to a process.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0 if within(DISK_FULL, share) else -1, -1))
        began = time.process_time()
        engine.step()
        samples.send(
            (
                share,
                process.memory_info().rss,
                process.num_fds(),
                process.num_threads(),
                time.process_time() - began,
            )
        )
        if posts:
            keep_watch(share)
        due = max(next_due(diary), now() + timedelta(hours=3 * within(DISK_FULL, share)))
        clock.value = (due - START).total_seconds() + 1


def within(spells, share):
    return any(start <= share < end for start, end in spells)


def simulate(root, days, kills, cameras=1):
    from tests.support.clips import SIZE
    from tests.support.lab import Lab
    from tests.support.model_server import USUAL, ModelServer, refusal
    from tests.support.vigil import what_is_there
    from tests.support.yard import Loopback, picture

    spawn, dice = multiprocessing.get_context("forkserver"), random.Random(1)
    spawn.set_forkserver_preload(["benchmarks.warmed_up"])
    clock, troubles = spawn.RawValue("d", 0), Counter()
    doomed, seconds = [], []
    kill_at = sorted(dice.uniform(0, KILLS_UNTIL) for _ in range(kills))

    def share():
        return clock.value / (days * 86400)

    def camera():
        troubles["pictures refused"] += within(CAMERA_DOWN, share())
        return None if within(CAMERA_DOWN, share()) else picture(dice.random(), dice.getrandbits(16))

    def answer(call):
        server.calls.clear()
        if kill_at and share() >= kill_at[0] and engine not in doomed and dice.random() < 0.3:
            kill_at.pop(0)
            doomed[:] = [engine]
            threading.Timer(dice.uniform(0, KILLED_WITHIN), engine.kill).start()
        if within(MODELS_DOWN, share()):
            troubles["calls to a model that was down"] += 1
            return refusal(503, "overloaded")
        if dice.random() < RATE_LIMITED:
            troubles["rate limits"] += 1
            return refusal(429, "rate_limit_exceeded")
        # A cycle's own picture is smaller, and its visitor of any colour, a fox's too.
        is_glance = call.kind == "detect" and Image.open(io.BytesIO(call.image)).size == SIZE
        return (what_is_there if is_glance else USUAL[call.kind])(call)

    server, loopback, samples = ModelServer(), Loopback(camera), []
    server.answers = dict.fromkeys(USUAL, answer)
    server.expect(*USUAL)
    lab = Lab(
        root,
        server,
        place={"timezone": "America/Chicago"},
        camera={"source": f"http://{loopback.address}/snapshot.jpg", "record": "off"},
        schedule={"times": ["1:30", "2:30"], "quiet": "write", "digest": "monday"},
        alerts={"urls": [f"json://{loopback.address}/"]},
    )
    if cameras > 1:
        tables = dict.fromkeys((f"view {number}" for number in range(cameras)), lab.settings.pop("camera"))
        lab.configure(cameras=tables, models={"detector": "vision"}, alerts={"watch_for": "a fox"})
    foxes = spawn.RawValue("i", 0)
    while share() < 1:
        receiver, sender = spawn.Pipe(duplex=False)
        engine = spawn.Process(target=watch, args=(lab.folder, clock, days, sender, foxes))
        engine.start()
        sender.close()
        samples.clear()
        with suppress(EOFError):
            while True:
                samples.append(receiver.recv())
        engine.join()
        assert engine.exitcode in (0, -9), "the engine crashed"
        troubles["kills"] += engine.exitcode == -9
        seconds += [(sample[0], sample[-1]) for sample in samples[2:]]
    server.close()
    loopback.close()
    with lab.open() as diary:
        first, last = (
            [cpu for at, cpu in seconds if start <= at < start + 0.05] or [1] for start in (0.0, 0.95)
        )
        growth = {"a cycle's CPU time, last twentieth against first": round(median(last) / median(first), 2)}
        if cameras > 1:
            told = sum(alert.startswith("A fox") for alert in loopback.alerts)
            troubles |= Counter({"foxes while models and disk were well": foxes.value, "fox alerts": told})
        return {**troubles, **audit(diary), "alerts": len(loopback.alerts), **growth}, samples


def audit(diary):
    log, story = diary.log, Story(diary.log)
    journal = entries(story)
    told = Counter(frame.id for entry in journal for frame in frames_of(story, entry.number))
    sql = "SELECT json_group_array(frame) FROM camera_tries WHERE frame IS NOT NULL GROUP BY id"
    taken = [json.loads(frames) for (frames,) in log.tuples(sql)]
    slots = Counter(row["time"][:13] for row in log.query("SELECT time FROM cycles"))
    return {
        "cycles with a picture": len(taken),
        "entries": sum(entry.trigger != "digest" for entry in journal),
        "digests": sum(entry.trigger == "digest" for entry in journal),
        "pictures in no entry": sum(not told.keys() & frames for frames in taken),
        "pictures in two entries": sum(count > 1 for count in told.values()),
        "entries written twice": sum(entry.revision > 1 for entry in journal),
        "slots run twice": sum(count > 1 for count in slots.values()),
        "entries with no summary": len(journal) - len(log.query("SELECT 1 FROM memories")),
        "entries missing from the site": sum(
            not (diary.folder / f"site/entries/{entry.number}/index.html").exists() for entry in journal
        ),
        "leftovers of killed writes": sum(1 for _ in diary.folder.rglob("*.part")),
        "megabytes of log": round(log.path.stat().st_size / 1e6),
        "faults found by verify": len(find_faults(log)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=3653)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--cameras", type=int, default=1)
    days, kills, cameras = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory() as root:
        figures, samples = simulate(Path(root), days, kills, cameras)
    for name, figure in figures.items():
        print(f"{name}: {figure}")
    # By now the last process has met every trouble once, and so has loaded all that it will.
    early = next(sample for sample in samples if sample[0] > MODELS_DOWN[-1][1] - 0.1)
    for share, memory, files, threads, _ in (samples[0], early, samples[-1]):
        print(f"day {share * days:.0f}: {memory / 1e6:.0f} MB, {files} open files, {threads} threads")
    print(f"memory at the end, against day {early[0] * days:.0f}: {samples[-1][1] / early[1]:.2f}")


if __name__ == "__main__":
    main()
