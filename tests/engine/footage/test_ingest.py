import os
import shutil
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

import av
import pytest

from engine.footage.finding import find_footage, fingerprint
from engine.keyframes.choosing import choose_frames
from engine.keyframes.likeness import same_picture
from engine.keyframes.settings import KeyframeSettings
from events.errors import WatchbookError
from events.log import Log
from events.times import Interval
from tests.support.clips import BLUE, RED, WHITE, Visit, real_footage, share_of, write_clip, write_still, yard
from tests.support.ingesting import NOON, Notes, history, ingest_into, named, write_series


@pytest.fixture
def new_log(tmp_path):
    opened = []

    def new_log():
        (folder := tmp_path / f"diary{len(opened)}").mkdir()
        opened.append(Log(folder))
        return opened[-1]

    yield new_log
    for log in opened:
        log.close()


@pytest.fixture
def log(new_log):
    return new_log()


@pytest.fixture
def card(tmp_path):
    return tmp_path / "card"


def frames(log, where="1"):
    return log.query(f"SELECT * FROM frames WHERE {where} ORDER BY time, id")


def roles(log):
    return [frame["role"] for frame in frames(log)]


def choose(log, start=NOON, **settings):
    choose_frames(log, Interval(start, start + timedelta(hours=2)), KeyframeSettings(**settings))
    return frames(log, "chosen")


def needing_a_call(chosen):
    described = []
    for frame in chosen:
        if not any(same_picture(frame["signature"], other["signature"]) for other in described):
            described.append(frame)
    return described


def test_a_mixed_folder(log, card):
    write_clip(card / "a" / named(0, ".MP4"), 12, [Visit(4, 8)])
    whole = write_clip(card / "a" / named(60), 4).read_bytes()
    (cut := card / "a" / named(60)).write_bytes(whole[: whole.rindex(b"moov") - 4])
    write_still(card / "b" / "c" / named(120, ".JPG"), [Visit(0, 1, BLUE)])
    for stray in ("notes.txt", "._hidden.mp4", "@eaDir/thumb.jpg", "empty.mkv", "fake.png"):
        (card / stray).parent.mkdir(exist_ok=True)
        (card / stray).write_text("" if "empty" in stray else stray)
    (card / "loop").symlink_to(card)
    os.mkfifo(card / "pipe.mp4")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in (card / "a").iterdir()}

    result = ingest_into(log, [card], notes := Notes())
    assert (result.new, result.known, result.skipped) == (2, 0, 3)
    assert result.spans == [(NOON, NOON + timedelta(seconds=12)), (NOON + timedelta(seconds=120),) * 2]
    assert roles(log) == ["establishing", "before", "peak", "end", "peak"]
    assert all(name in notes.text for name in (cut.name, "empty.mkv", "fake.png", "pipe.mp4"))
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in before}

    head = log.head()
    again = ingest_into(log, [card])
    assert (again.new, again.known, again.skipped, again.spans) == (0, 2, 3, result.spans)
    assert log.head() == head
    cut.write_bytes(whole)
    assert ingest_into(log, [card]).new == 1


def test_nothing_to_read_is_an_error(card):
    with pytest.raises(WatchbookError, match="no file or folder"):
        find_footage([card], print)
    card.mkdir()
    with pytest.raises(WatchbookError, match=r"No footage.*\.mp4"):
        find_footage([card], print)


def test_a_name_that_is_not_text(log, card):
    write_clip(card / "a.mp4", 1).rename(card / os.fsdecode(b"caf\xe9: 100% ?.mp4"))
    assert ingest_into(log, [card]).new == 1


def test_a_copy_is_known_whatever_its_name(log, card):
    clip = write_clip(card / named(0), 4)
    shutil.copy(clip, card / "1 copy.mp4")
    result = ingest_into(log, [card])
    assert (result.new, result.known, result.spans[0][0]) == (1, 1, NOON)
    assert ingest_into(log, [clip.rename(card / "renamed.mp4")]).spans == result.spans


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="counts reads through Linux's /proc")
def test_a_fingerprint_reads_little(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(1 << 30)
    before = int(Path("/proc/self/io").read_text().split()[1])
    fingerprint(tmp_path / "big")
    assert int(Path("/proc/self/io").read_text().split()[1]) - before < 1 << 20


def test_a_clip_that_has_grown_repeats_no_frame(log, card):
    whole = (path := write_clip(card / named(0, ".ts"), 30, [Visit(4, 7), Visit(22, 26, BLUE)])).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    ingest_into(log, [card])
    path.write_bytes(whole)
    ingest_into(log, [card])
    assert roles(log) == ["establishing", *["before", "peak", "end"] * 2]


def test_a_still_scene_is_shown_once_a_quarter_hour_and_told_once(log, card):
    for minute in range(0, 40, 4):
        write_clip(card / named(minute * 60), 1)
    ingest_into(log, [card])
    assert [(frame["role"], frame["time"][14:16]) for frame in frames(log)] == [
        ("establishing", minute) for minute in ("00", "16", "32")
    ]
    assert len(choose(log)) == 1


@pytest.mark.parametrize("to", [(0.7, 0.55), None])
@pytest.mark.parametrize("end", [14, 20, 36])
def test_activity_across_clips_is_one_region(log, card, end, to):
    write_series(card, yard([Visit(6, end, to=to)]), clips=5)
    ingest_into(log, [card])
    assert [frame["role"] for frame in choose(log)] == ["establishing", "before", "peak", "end"]
    assert len({frame["region"] for frame in frames(log, "role != 'establishing'")}) == 1


def test_a_better_look_in_the_next_clip_is_the_one_told(log, card):
    write_series(card, yard([Visit(7, 17, area=0.08, at=(-0.03, 0.5), to=(0.3, 0.5))]), clips=2)
    ingest_into(log, [card])
    (peak,) = [frame for frame in choose(log) if frame["role"] == "peak"]
    assert share_of(RED, log.media.get(peak["image"])) > 0.075


def test_a_fox_among_hens_that_the_last_clip_showed_is_told(log, card):
    hens = [Visit(3, 60, area=0.03, at=(x, 0.5), to=(x + 0.1, 0.5)) for x in (0.2, 0.7)]
    fox = Visit(20, 22, area=0.02, at=(0.83, 0.4), to=(0.83, 0.6))
    write_series(card, yard([*hens, fox]), clips=3, seconds=14)
    ingest_into(log, [card])
    times = [(datetime.fromisoformat(frame["time"]) - NOON).total_seconds() for frame in choose(log)]
    assert sum(20 <= time < 22 for time in times) == 1


def test_two_cameras_keep_their_own_views(log, card):
    for camera in (1, 2):
        write_series(card / str(camera), yard([Visit(6, 14)] * (camera == 1), seed=camera), clips=3)
    ingest_into(log, [card])
    assert roles(log) == ["establishing", "establishing", "before", "peak", "end"]


def test_stills_in_sequence(log, card):
    hen = [Visit(0, 1, WHITE, 0.01)]
    for number, visits in enumerate([[], [], hen, hen, [], [], [Visit(0, 1, BLUE)]]):
        write_still(card / named(number * 10, ".jpg"), visits)
    ingest_into(log, [card])
    assert [(frame["role"], frame["time"][14:19]) for frame in frames(log)] == [
        ("establishing", "00:00"),
        ("peak", "00:20"),
        ("end", "00:40"),
        ("peak", "01:00"),
    ]
    assert len(needing_a_call(choose(log))) == 3


def test_a_trail_camera_never_sees_the_empty_scene(log, card):
    for number, colour in enumerate([RED, BLUE, WHITE]):
        visit = Visit(0, 1, colour, at=(0.2 + number / 4, 0.5))
        write_still(card / f"IMG_{number}.JPG", [visit], taken=f"2025:06:14 12:{number}5:00")
    ingest_into(log, [card])
    assert len(needing_a_call(choose(log))) == 3


def test_both_half_past_ones_survive_the_night_that_clocks_go_back(log, card):
    for hour in (0, 1):
        path = write_still(card / str(1 - hour) / "20251026_013000.jpg")
        os.utime(path, (datetime(2025, 10, 26, hour, 30, 1, tzinfo=UTC).timestamp(),) * 2)
    ingest_into(log, [card], zone=ZoneInfo("Europe/London"))
    assert [frame["time"][11:16] for frame in frames(log)] == ["00:30", "01:30"]


def test_a_start_time_lays_undated_files_end_to_end_even_when_resumed(log, card):
    for name, seconds in (("GX010042.MP4", 3), ("GX020042.MP4", 2), ("GX010043.MP4", 1)):
        write_clip(card / name, seconds)
    ingest_into(log, [card / "GX010042.MP4"], start="2025-06-14T14:00", timezone="Europe/Berlin")
    spans = ingest_into(log, [card], start="2025-06-14T14:00", timezone="Europe/Berlin").spans
    assert [[(moment - NOON).seconds for moment in span] for span in spans] == [[0, 3], [3, 5], [5, 6]]


def test_a_start_time_corrects_a_clock_that_was_reset(log, card):
    for minute in (0, 7):
        write_still(card / f"IMG_{minute}.JPG", taken=f"2015:01:01 00:0{minute}:00")
    assert [start for start, _ in ingest_into(log, [card], start=NOON).spans] == [
        NOON,
        NOON + timedelta(minutes=7),
    ]


def test_guesses_are_warned_of(log, card):
    os.utime(write_clip(card / "a.h264", 2, fps=25), (NOON.timestamp(),) * 2)
    result = ingest_into(log, [card], notes := Notes(), pattern="%Y%m%d%H")
    assert result.spans == [(NOON - timedelta(seconds=2), NOON)]
    assert all(words in notes.text for words in ("modification time", "25 fps", "does not match"))


def test_broken_parallel_and_unbroken_runs_give_the_same_events(new_log, card, monkeypatch):
    write_series(card, yard([Visit(6, 24, to=None), Visit(28, 33, BLUE)]), clips=4)
    (card / named(15)).write_text("not a clip")
    ingest_into(unbroken := new_log(), [card])
    ingest_into(parallel := new_log(), [card], workers=2)
    assert history(parallel) == history(unbroken)

    for stop_at in range(1, unbroken.head(), 2):
        log, calls = new_log(), count()

        def append(event, log=log, calls=calls, stop_at=stop_at):
            if next(calls) == stop_at:
                raise KeyboardInterrupt
            return Log.append(log, event)

        monkeypatch.setattr(log, "append", append)
        with pytest.raises(KeyboardInterrupt):
            ingest_into(log, [card])
        ingest_into(log, [card])
        assert history(log) == history(unbroken)


def test_the_cap_goes_to_the_most_different_peaks(log, card):
    visits = [Visit(3 + 8 * n, 6 + 8 * n, BLUE if n == 4 else RED, to=None) for n in range(7)]
    write_clip(card / named(0), 60, visits, fps=2, gop=2)
    ingest_into(log, [card])
    chosen = choose(log, per_block=2)
    assert sorted(share_of(BLUE, log.media.get(frame["image"])) > 0.03 for frame in chosen) == [False, True]
    assert [frame["role"] for frame in chosen] == ["peak", "peak"]
    head = log.head()
    assert (choose(log, per_block=2), log.head()) == (chosen, head)

    write_clip(card / named(1800), 4)
    ingest_into(log, [card])
    assert choose(log, per_block=2) == chosen
    write_clip(card / named(900), 12, [Visit(4, 8, WHITE)])
    ingest_into(log, [card])
    assert [frame["role"] for frame in choose(log, per_block=2)] == ["peak"] * 3


def cut_into_clips(source, folder, seconds):
    with av.open(str(source)) as whole:
        stream, part = whole.streams.video[0], None
        for packet in (packet for packet in whole.demux(stream) if packet.size):
            time = packet.pts * packet.time_base
            if packet.is_keyframe and time % seconds == 0:
                if part:
                    part.close()
                part, origin = av.open(str(folder / named(int(time), ".mkv")), "w"), packet.pts
                copy = part.add_stream_from_template(stream)
            packet.pts, packet.dts, packet.stream = packet.pts - origin, packet.dts - origin, copy
            part.mux(packet)
        part.close()


@pytest.mark.parametrize("seconds", [1000, 60, 10, 7])
def test_the_room_needs_eight_calls_at_most_however_it_is_cut(log, card, seconds):
    card.mkdir()
    cut_into_clips(real_footage("room.mp4"), card, seconds)
    ingest_into(log, [card])
    calls = needing_a_call(choose(log))
    times = [(datetime.fromisoformat(frame["time"]) - NOON).total_seconds() for frame in calls]
    visits = [(6, 19), (23, 44), (50, 69), (75, 86), (92, 119), (124, 135)]
    assert all(any(start <= time <= end for time in times) for start, end in visits)
    assert len(calls) <= 8
    assert len({frame["region"] for frame in frames(log, "role = 'peak'")}) == 6
