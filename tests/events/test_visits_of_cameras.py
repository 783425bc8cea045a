"""Each camera's visits are what they would be if it were alone."""

import random

import pytest

from events.event import NewEvent
from events.payloads.clock import FootageRedated
from events.payloads.footage import SPARE, FootageScanned, FrameCaptured
from events.payloads.owner import FrameWithdrawn
from events.sightings import last_seen, sighting_at
from events.story import Story
from events.verify import log_faults
from events.visits import visits_between
from tests.support.seeing import found, record_seen
from tests.support.visiting import NOON, at, opened

HEN, FOX = found("chicken"), found("fox")
PEARL = 9001


@pytest.fixture
def log(tmp_path):
    with opened(tmp_path) as log:
        yield log
        assert log_faults(log) == []  # a rebuild gives the same


def scanned(log, camera, seconds):
    scan = FootageScanned(fingerprint=str(log.head()), path="", time_source="name", duration=0, camera=camera)
    return log.append(NewEvent(scan, at(seconds))).position


def snapshot(log, camera, seconds, *things, role="peak", footage=None):
    image = log.media.put(b"one picture")
    captured = FrameCaptured(image=image, width=16, height=9, role=role, footage=footage, camera=camera)
    record_seen(log, frame := log.append(NewEvent(captured, at(seconds))).position, *things)
    return frame


def told(log, camera):
    return sorted(
        (v.kind, (v.start - NOON).total_seconds(), (v.end - NOON).total_seconds(), v.count, v.subjects)
        for v in visits_between(log)
        if v.camera == camera
    )


@pytest.mark.parametrize("seed", range(3))
def test_two_cameras_interleaved_give_what_each_gives_alone(log, tmp_path, seed):
    draw = random.Random(seed)
    sure, unsure = (found("chicken", odds={PEARL: odds}) for odds in (0.99, 0.6))
    sights = [[], [sure], [sure], [unsure], [HEN, FOX], None]  # None is a still that showed nothing new
    steps = [(draw.choice(["coop", "run"]), at, draw.choice(sights)) for at in draw.sample(range(3000), 50)]

    def play(log, cameras):
        for camera, seconds, things in (step for step in steps if step[0] in cameras):
            footage = scanned(log, camera, seconds)
            if things is not None:
                snapshot(log, camera, seconds, *things, footage=footage)

    play(log, ["coop", "run"])
    for camera in ("coop", "run"):
        with opened(tmp_path / camera) as alone:
            play(alone, [camera])
            assert told(log, camera) == told(alone, camera) != []


def test_a_spare_frame_is_in_no_visit_and_cuts_none_short(log):
    snapshot(log, "coop", 0, HEN, footage=scanned(log, "coop", 0))
    scanned(log, "coop", 300)
    spare = snapshot(log, "coop", 100, FOX, role=SPARE)
    snapshot(log, "coop", -10, HEN)
    assert told(log, "coop") == [("chicken", -10, 300, 1, [])]
    log.append(NewEvent(FrameWithdrawn(frames=[spare]), NOON))
    assert told(log, "coop") == [("chicken", -10, 300, 1, [])]


def test_frames_from_no_file_are_redated_as_their_own_footage(log):
    frames = [snapshot(log, "run", seconds, FOX) for seconds in (0, 20, 40)]
    rest = {name: [] for name in ("cycles", "retired", "dissolved", "withdrawn", "carried", "dropped")}
    log.append(NewEvent(FootageRedated(footage=frames[1:], seconds=3600, asked="", **rest), NOON))
    assert told(log, "run") == [("fox", 0, 0, 1, []), ("fox", 3620, 3640, 1, [])]


def test_last_seen_spans_cameras_and_the_sighting_says_which(log):
    for camera, seconds in (("run", 60), ("coop", 30)):
        snapshot(log, camera, seconds, found("chicken", subject=PEARL))
    assert last_seen(Story(log), [PEARL]) == {PEARL: at(60)}
    assert [sighting_at(Story(log), PEARL, at(seconds)).camera for seconds in (30, 60)] == ["coop", "run"]
