"""Runs the live engine for ten years, on an injected clock, with everything going wrong.

    python -m benchmarks.soak [--days 3653] [--kills 1000] [--cameras 2]

The engine is a process of its own, and runs its errands itself, so that any leak adds up. It fetches
snapshots, and calls scripted models, over loopback HTTP. Its slots are 1:30 and 2:30 in Chicago, the two
hours that a change of the clocks repeats and skips. The watch runs in the same process. Each night a hen walks before
every camera and a fox before one, and the roll is called. Each week the owner teaches a frame, and takes back the
oldest lesson beyond twenty. The detector is the scripted vision model, so nothing is fitted from the lessons.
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
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
from PIL import Image

from engine.base.progress import Reporter
from engine.camera import CameraError, Shot
from engine.context.schedule import next_due
from engine.diary import Diary
from engine.owner.talking import add_subject
from engine.owner.teaching.forgetting import take_back
from engine.owner.teaching.lessons import teach_lessons
from engine.owner.teaching.marks import typed_sheet
from engine.pipeline.live.engine import Engine
from engine.pipeline.roll_call import call_roll, camera_for, rolls_due
from engine.watch.post import Detectors, WatchPost
from engine.watch.telling import Teller
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import entries, frames_of
from events.story import Story
from events.verify import find_faults
from events.visits import visits_between

START = datetime(2025, 1, 1, 6, tzinfo=UTC)
# Each trouble lasts from one share of the run to another. The kills end early, so that one process lives long.
CAMERA_DOWN = [(0.05, 0.07), (0.60, 0.62)]
MODELS_DOWN = [(0.12, 0.15), (0.70, 0.73)]
DISK_FULL = [(0.25, 0.27), (0.50, 0.52)]
KILLS_UNTIL = 0.5
KILLED_WITHIN = 0.2  # seconds of a model call, which reaches into the publishing
RATE_LIMITED = 0.05  # of calls
GATE = [0.5, 0.3, 1, 0.8]
WALK = timedelta(seconds=20)
LESSONS_KEPT = 20


class Sample(NamedTuple):
    share: float  # of the run
    memory: int
    files: int
    threads: int
    cpu: float  # seconds, for one cycle


class Fox(NamedTuple):
    """One that was watched to its end, with no kill, while the models and the disk were well."""

    camera: str
    came: datetime


class Silent(Reporter):
    def note(self, message):
        pass


def watch(folder, clock, days, reports):
    from tests.support.vigil import fox, glance_at, hen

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
    posts = {name: WatchPost(diary, name, detectors) for name in diary.settings.cameras}
    teller = Teller(diary, tuple, lambda: clock.value)

    def another_hen():
        """On a path of her own, since a picture that was seen before is answered from the log."""
        dice = random.Random(clock.value)
        at, to = ((dice.uniform(x, x + 0.1), dice.uniform(0.15, 0.3)) for x in (0.8, 0.1))
        return replace(hen(0, 12), at=at, to=to)

    def keep_watch(is_calm):
        foxed, walker = Fox(random.Random(clock.value).choice(list(posts)), now()), another_hen()
        for second in range(0, WALK.seconds, 2):
            for seed, (name, post) in enumerate(posts.items()):
                visits = [walker, *[fox(5, 12)] * (is_calm and name == foxed.camera)]
                post.offer(glance_at(visits, second, now(), seed, is_recorded=False))
                post.step()
            with suppress(WatchbookError):
                teller.step()
            clock.value += 2
        if is_calm:
            reports.send(foxed)

    def call_the_roll():
        for name in rolls_due(diary):
            walker = another_hen()
            shots = (Shot(glance_at([walker], second, now(), 0).jpeg, now()) for second in range(12))
            call_roll(diary, name, shots, detectors.of(camera_for(diary.settings, name)))
            teller.step()

    def teach():
        # The roll call's frame, since a lesson of a hen alone would rightly take the fox out of another.
        if frame := Frames(diary.log).at(now()).latest():
            teach_lessons(diary, typed_sheet(frame["id"], ["hen,Pearl,0.2,0.4,0.4,0.7"]))
        for (oldest,) in diary.log.tuples("SELECT id FROM standing_lessons ORDER BY id")[:-LESSONS_KEPT]:
            take_back(diary, [(oldest, oldest)])

    while (share := clock.value / (days * 86400)) < 1:
        # No file may grow, which is how a full disk looks to a process.
        is_full = within(DISK_FULL, share)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0 if is_full else -1, -1))
        began = time.process_time()
        engine.step()
        cpu = time.process_time() - began
        reports.send(Sample(share, process.memory_info().rss, process.num_fds(), process.num_threads(), cpu))
        due = max(next_due(diary), now() + timedelta(hours=3 * is_full))
        if due - now() > timedelta(hours=2):
            clock.value += 900  # past the roll call's time
            keep_watch(is_calm=not (is_full or within(MODELS_DOWN, share)))
            with suppress(*[WatchbookError, OSError] * is_full):
                call_the_roll()
                if now().weekday() == 5:
                    teach()
        clock.value = (due - START).total_seconds() + 1


def within(spells, share):
    return any(start <= share < end for start, end in spells)


def simulate(root, days, kills, cameras=2):
    from tests.support.clips import SIZE
    from tests.support.lab import Lab
    from tests.support.model_server import USUAL, ModelServer, refusal
    from tests.support.vigil import what_is_there
    from tests.support.yard import Loopback, picture

    spawn, dice = multiprocessing.get_context("forkserver"), random.Random(1)
    spawn.set_forkserver_preload(["benchmarks.warmed_up"])
    clock, troubles = spawn.RawValue("d", 0), Counter()
    doomed, seconds, foxes = [], [], []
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
    view = {"source": f"http://{loopback.address}/snapshot.jpg", "record": "off", "zones": {"gate": GATE}}
    lab = Lab(
        root,
        server,
        place={"timezone": "America/Chicago"},
        cameras={f"view {number}": view for number in range(cameras)},
        models={"detector": "vision"},
        schedule={"times": ["1:30", "2:30"], "quiet": "write", "digest": "monday"},
        alerts={"urls": [f"json://{loopback.address}/"], "watch_for": "a fox"},
        roll_calls={"night": {"at": "2:40", "camera": "view 0", "kind": "hen", "expect": 1}},
    )
    with lab.open(clock=lambda: START) as diary:
        add_subject(diary, "Pearl", "white hen", None)
    while share() < 1:
        receiver, sender = spawn.Pipe(duplex=False)
        engine = spawn.Process(target=watch, args=(lab.folder, clock, days, sender))
        engine.start()
        sender.close()
        samples.clear()
        with suppress(EOFError):
            while report := receiver.recv():
                (foxes if isinstance(report, Fox) else samples).append(report)
        engine.join()
        assert engine.exitcode in (0, -9), "the engine crashed"
        troubles["kills"] += engine.exitcode == -9
        seconds += samples[2:]
    server.close()
    loopback.close()
    first, last = (
        median([each.cpu for each in seconds if start <= each.share < start + 0.05] or [1])
        for start in (0.0, 0.95)
    )
    with lab.open() as diary:
        return {
            **troubles,
            **audit(diary),
            **audit_the_watch(diary.log, foxes),
            "alerts": len(loopback.alerts),
            "fox alerts": sum(alert.startswith("A fox") for alert in loopback.alerts),
            "a cycle's CPU time, last twentieth against first": round(last / first, 2),
        }, samples


def audit(diary):
    log, story = diary.log, Story(diary.log)
    journal = entries(story)
    told = Counter(frame.id for entry in journal for frame in frames_of(story, entry.number))
    sql = "SELECT json_group_array(frame) FROM camera_tries WHERE frame IS NOT NULL GROUP BY id"
    taken = [json.loads(frames) for (frames,) in log.tuples(sql)]
    passed_over = {frame for each in log.read(["frames.chosen"]) for frame in each.payload.passed_over}
    # A cycle that got no picture is rightly tried again.
    slots = Counter(row["time"][:13] for row in log.query("SELECT time FROM cycles WHERE fault = ''"))
    return {
        "cycles with a picture": len(taken),
        "entries": sum(entry.trigger != "digest" for entry in journal),
        "digests": sum(entry.trigger == "digest" for entry in journal),
        "pictures neither told nor passed over": len(set().union(*taken) - told.keys() - passed_over),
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


def audit_the_watch(log, foxes):
    def visits_of(fox):
        found = visits_between(log, fox.came, fox.came + WALK, kinds=["fox"])
        return sum(visit.camera == fox.camera for visit in found)

    alerted = {each.payload.frame for each in log.read(["alert.sent"])}
    met = [each for each in log.read(["wish.met"]) if each.payload.frame in alerted]
    alerts = Counter(sum(fox.came <= each.occurred_at <= fox.came + WALK for each in met) for fox in foxes)
    visits = Counter(map(visits_of, foxes))
    rolls = [each.payload for each in log.read(["roll.called"])]
    all_in = Counter(roll.due for roll in rolls if roll.outcome == "all")
    standing = [image for (image,) in log.tuples("SELECT image FROM standing_lessons")]
    return {
        "visits": len(visits_between(log)),
        "foxes": len(foxes),
        "foxes with no visit, or two": len(foxes) - visits[1],
        "foxes with no alert, or two": len(foxes) - alerts[1],
        "roll calls": len({roll.due for roll in rolls}),
        "roll calls that found the hen": len(all_in),
        "roll calls answered twice": sum(count > 1 for count in all_in.values()),
        "lessons taught": len(list(log.read(["lesson.taught"]))),
        "lessons standing": len(standing),
        "lessons with no picture": sum(bool(log.media.fault(image)) for image in standing),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=3653)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--cameras", type=int, default=2)
    days, kills, cameras = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory() as root:
        figures, samples = simulate(Path(root), days, kills, cameras)
    for name, figure in figures.items():
        print(f"{name}: {figure}")
    # By now the last process has met every trouble once, and so has loaded all that it will.
    early = next(sample for sample in samples if sample.share > MODELS_DOWN[-1][1] - 0.1)
    for share, memory, files, threads, _ in (samples[0], early, samples[-1]):
        print(f"day {share * days:.0f}: {memory / 1e6:.0f} MB, {files} open files, {threads} threads")
    print(f"memory at the end, against day {early.share * days:.0f}: {samples[-1].memory / early.memory:.2f}")


if __name__ == "__main__":
    main()
