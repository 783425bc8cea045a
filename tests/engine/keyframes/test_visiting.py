"""From files to visits, with a detector that is always right."""

import json
from datetime import datetime
from itertools import groupby

import av
import pytest

from events.frames import Frames
from events.log import Log
from events.visits import visits_between
from tests.support.clips import BLACK, BLUE, WHITE, YELLOW, Visit, real_footage, write_still, yard
from tests.support.ingesting import NOON, ingest_into, named, write_series
from tests.support.seeing import found, record_seen


@pytest.fixture
def visits(tmp_path):
    """Reads the footage in `tmp_path / "in"`, in which `kind` is in view during `stays`."""
    (tmp_path / "in").mkdir()

    def visits(kind, stays, zones=None):
        with Log(tmp_path) as log:
            ingest_into(log, [tmp_path / "in"])
            for frame in Frames(log).rows():
                seconds = since_noon(datetime.fromisoformat(frame["time"]))
                if frame["role"] in ("peak", "establishing") or any((tmp_path / "in").glob("*.jpg")):
                    box = next(iter(json.loads(frame["changes"])), (0.4, 0.4, 0.6, 0.6))
                    there = [found(kind, box) for start, end in stays if start <= seconds <= end]
                    record_seen(log, frame["id"], *there)
            return visits_between(log, zones={"main": zones or {}})

    return visits


def since_noon(time):
    return (time - NOON).total_seconds()


def edges(visits):
    return [(since_noon(visit.start), since_noon(visit.end)) for visit in visits]


def cut(source, folder, groups):
    """Into files of so many I-frames each, with no re-encoding."""
    with av.open(str(source)) as whole:
        stream, packets, keys = whole.streams.video[0], [], -1
        for packet in whole.demux(stream):
            if packet.size:
                keys += packet.is_keyframe
                packets.append((keys // groups, packet))
        for _, numbered in groupby(packets, lambda each: each[0]):
            part = [packet for _, packet in numbered]
            first = part[0].pts
            with av.open(str(folder / named(round(first * stream.time_base))), "w") as file:
                copy = file.add_stream_from_template(stream)
                for packet in part:
                    packet.pts, packet.dts, packet.stream = packet.pts - first, packet.dts - first, copy
                    file.mux(packet)


@pytest.mark.parametrize(
    ("name", "kind", "groups"),
    [
        *(("room.mp4", "person", n) for n in (1000, 30, 20, 10, 7, 4)),
        *(("cars.mp4", "car", n) for n in (1000, 2, 1)),
    ],
)
def test_real_footage_whole_or_in_short_files(tmp_path, visits, name, kind, groups):
    labels = json.loads(real_footage("labels.json").read_text())[name]
    cut(real_footage(name), tmp_path / "in", groups)
    seen = visits(kind, labels)
    assert edges(seen) == [pytest.approx(tuple(label), abs=2) for label in labels]
    assert {(visit.kind, visit.count) for visit in seen} == {(kind, 1)}


@pytest.mark.parametrize("seconds", [60, 20, 6, 4])
@pytest.mark.parametrize("colour", [YELLOW, BLUE])
def test_visits_stay_apart_after_one_has_left_a_parcel(tmp_path, visits, seconds, colour):
    stays = [(3, 11), (21, 29), (41, 49)]
    parcel = Visit(7, 99, colour, 0.012, (0.5, 0.6), None)
    callers = [Visit(*stay, BLUE, 0.06, (0.05, 0.55), (0.95, 0.55)) for stay in stays]
    write_series(tmp_path / "in", yard([parcel, *callers]), 60 // seconds, seconds)
    seen = visits("person", stays, {"path": (0.4, 0.4, 0.6, 0.7), "roof": (0, 0, 1, 0.2)})
    assert edges(seen) == [pytest.approx(stay, abs=2) for stay in stays]
    assert [visit.zones for visit in seen] == [["path"]] * 3
    if seconds == 60:
        assert {(visit.came_from, visit.went_to) for visit in seen} == {("left", "right")}


def test_one_who_waits_when_the_other_has_gone_is_no_parcel(tmp_path, visits):
    waiting = [
        Visit(3, 20, WHITE, at=(0.3, 0.3), to=None),
        Visit(20, 26, WHITE, at=(0.3, 0.3), to=(0.9, 0.3)),
    ]
    write_series(tmp_path / "in", yard([*waiting, Visit(3, 9, BLACK, at=(0.5, 0.8), to=(0.9, 0.8))]), 1, 30)
    assert edges(visits("person", [(3, 26)])) == [pytest.approx((3, 26), abs=2)]


@pytest.mark.parametrize("seconds", [240, 80, 40])
def test_a_hen_that_sits_until_she_is_scenery_makes_one_visit(tmp_path, visits, seconds):
    hen = [
        Visit(24, 30, to=(0.5, 0.55)),
        Visit(30, 210, at=(0.5, 0.55), to=None),
        Visit(210, 216, at=(0.5, 0.55)),
    ]
    write_series(tmp_path / "in", yard(hen, size=(160, 90)), 240 // seconds, seconds)
    assert edges(visits("hen", [(24, 216)])) == [pytest.approx((24, 216), abs=2)]


@pytest.mark.parametrize("every", [20, 90])
def test_stills_of_a_sitting_hen_make_one_visit(tmp_path, visits, every):
    for number in range(12):
        write_still(
            tmp_path / "in" / named(number * every, ".jpg"), [Visit(0, 1, to=None)] * (2 <= number < 9)
        )
    assert edges(visits("hen", [(2 * every, 8 * every)])) == [(2 * every, 8 * every)]
