import io
import struct
from datetime import UTC, datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

import av
import numpy as np
import pytest
from PIL import Image

from engine.footage.timing import time_of
from engine.keyframes.clip import Clip
from engine.keyframes.errors import BadFootage
from engine.keyframes.scanning import scan_clip, scan_still
from engine.keyframes.settings import KeyframeSettings
from tests.support.clips import RED, Visit, share_of, write_clip, write_still, yard

DEFAULTS = KeyframeSettings()
B_FRAMES = {"preset": "veryfast", "bf": "3"}
OPEN_GOP = B_FRAMES | {"x264-params": "open-gop=1"}


def assert_one_visit(result, start=4, end=8, duration=12):
    assert result.duration == pytest.approx(duration, abs=0.35)
    assert result.activity == [pytest.approx((start, end), abs=1.1)]
    assert [share_of(RED, frame.photo.jpeg) > 0.03 for frame in result.keyframes] == [
        False,
        False,
        True,
        False,
    ]


def marked(width, height):
    picture = np.full((height, width, 3), 128, np.uint8)
    picture[:12, :12] = RED
    return picture


def red_corner(photo):
    picture = np.asarray(Image.open(io.BytesIO(photo.jpeg))).astype(int)
    corners = {"top left": (4, 4), "top right": (4, -4), "bottom left": (-4, 4), "bottom right": (-4, -4)}
    return [name for name, at in corners.items() if np.abs(picture[at] - RED).max() < 40]


def packets_of(path):
    with av.open(str(path)) as container:
        return [(bytes(packet), packet.is_keyframe) for packet in container.demux() if packet.size]


@pytest.mark.parametrize("gop", [10, 35])
@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        *[(suffix, "libx264", {}) for suffix in ("mp4", "MOV", "mkv", "avi", "ts", "h264")],
        *[(suffix, "libx264", B_FRAMES) for suffix in ("mp4", "mkv", "avi", "ts", "h264")],
        *[(suffix, "libx264", OPEN_GOP) for suffix in ("mp4", "ts")],
        *[(suffix, "libx265", {}) for suffix in ("mp4", "mkv", "ts", "h265")],
        *[(suffix, "mjpeg", {}) for suffix in ("avi", "mov", "mkv", "mjpeg")],
        ("avi", "mpeg4", {}),
    ],
)
def test_containers_and_codecs(tmp_path, suffix, codec, options, gop):
    path = write_clip(
        tmp_path / f"a.{suffix}", 12, [Visit(4, 8)], size=(160, 90), codec=codec, options=options, gop=gop
    )
    assert_one_visit(scan_clip(path, DEFAULTS, fps=10, threads=2))


def test_dahua_dav(tmp_path):
    def frame(number, data, is_key):
        date = (25 << 26) | (6 << 22) | (14 << 17) | (15 << 12) | (30 << 6) | (5 + number // 10)
        extra = bytes([0x80, 0, 320 // 8, 176 // 8, 0x81, 0, 0x08, 10])
        length = 24 + len(extra) + len(data) + 8
        head = struct.pack(
            "<BBBBIIIHBB", 0xFD if is_key else 0xFC, 0, 0, 0, number, length, date, number * 100, 8, 0
        )
        return b"DHAV" + head + extra + data + b"dhav" + struct.pack("<I", length)

    raw = write_clip(tmp_path / "a.h264", 12, [Visit(4, 8)], size=(320, 176))
    (tmp_path / "a.dav").write_bytes(b"".join(frame(n, *packet) for n, packet in enumerate(packets_of(raw))))
    assert_one_visit(scan_clip(tmp_path / "a.dav", DEFAULTS))
    found = time_of(tmp_path / "a.dav", ZoneInfo("Europe/Berlin"), None, datetime(2026, 1, 1, tzinfo=UTC))
    assert (found.moment, found.source) == (datetime(2025, 6, 14, 13, 30, 5, tzinfo=UTC), "container")


def test_a_large_photo_is_the_same_kept_or_decoded_again(tmp_path, monkeypatch):
    path = write_clip(tmp_path / "a.mp4", 12, [Visit(4, 8)], size=(1820, 1024), fps=1, gop=1)
    assert_one_visit(kept := scan_clip(path, DEFAULTS, threads=2))
    monkeypatch.setattr("engine.keyframes.clip._KEPT_BYTES", 0)
    assert scan_clip(path, DEFAULTS) == kept


@pytest.mark.parametrize("options", [{}, B_FRAMES])
def test_photos_can_be_made_again_from_their_rounded_times(tmp_path, options):
    visits, rate = [Visit(4, 6, to=None), Visit(9, 14, to=None)], Fraction(2000, 1001)
    path = write_clip(tmp_path / "a.mp4", 14, visits, size=(1024, 1024), fps=rate, gop=7, options=options)
    photos = {frame.time: frame.photo for frame in scan_clip(path, DEFAULTS).keyframes}
    clip = Clip(path, aspect="16:9")
    assert set(clip.photos_again(photos, (512, 512))) == set(photos.values())
    assert {time in [round(key, 3) for key in clip.key_times] for time in photos if time} == {True, False}


def test_past_the_limit_of_keyframes_the_peaks_stay(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.keyframes.scanning.MAX_KEYFRAMES", 3)
    result = scan_clip(write_clip(tmp_path / "a.mp4", 20, [Visit(4, 8), Visit(13, 17)]), DEFAULTS)
    assert ([frame.role for frame in result.keyframes], result.thinned) == (
        ["establishing", "peak", "peak"],
        True,
    )


def test_one_gop_longer_than_is_held_at_once(tmp_path):
    path = write_clip(
        tmp_path / "a.mp4", 150, [Visit(130, 134)], size=(160, 90), gop=10_000, options=B_FRAMES
    )
    assert_one_visit(scan_clip(path, DEFAULTS, threads=2), 130, 134, 150)


def test_raw_video_takes_a_rate_or_says_which_it_assumed(tmp_path):
    path = write_clip(tmp_path / "a.h264", 2.4, fps=25)
    assert (scan_clip(path, DEFAULTS, fps=30).duration, scan_clip(path, DEFAULTS, fps=30).assumed_fps) == (
        2,
        None,
    )
    assert scan_clip(path, DEFAULTS).assumed_fps == 25


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_times_are_timestamps_when_the_rate_drops(tmp_path, suffix):
    times = [n / 30 for n in range(60)] + [2 + n / 5 for n in range(20)]
    path = write_clip(tmp_path / f"a.{suffix}", visits=[Visit(5, 7, to=None)], times=times, fps=30, gop=30)
    assert scan_clip(path, DEFAULTS).activity[0][0] == pytest.approx(5, abs=0.4)


@pytest.mark.parametrize(
    ("rotation", "size", "corner"),
    [(90, (32, 64), "bottom left"), (-90, (32, 64), "top right"), (180, (64, 32), "bottom right")],
)
def test_a_rotated_clip_is_set_upright_once(tmp_path, rotation, size, corner):
    path = write_clip(tmp_path / "a.mp4", 1, scene=lambda _: marked(64, 32), rotation=rotation)
    photo = scan_clip(path, DEFAULTS).keyframes[0].photo
    assert ((photo.width, photo.height), red_corner(photo)) == (size, [corner])


@pytest.mark.parametrize("suffix", ["jpg", "PNG", "webp"])
def test_a_rotated_still_is_set_upright_once(tmp_path, suffix):
    path = write_still(tmp_path / f"a.{suffix}", picture=marked(64, 32), orientation=6)
    photo = scan_still(path, DEFAULTS).keyframes[0].photo
    assert ((photo.width, photo.height), red_corner(photo)) == ((32, 64), ["top right"])
    assert not Image.open(io.BytesIO(photo.jpeg)).getexif()


def test_photos_are_512_high_and_true_in_colour(tmp_path):
    truth = np.asarray(Image.fromarray(yard(size=(1280, 720))(0)).resize((910, 512))).astype(int)
    clip = scan_clip(write_clip(tmp_path / "a.mp4", 0.3, size=(1280, 720)), DEFAULTS)
    still = scan_still(write_still(tmp_path / "a.jpg", size=(1280, 720)), DEFAULTS)
    for result in (clip, still):
        assert np.abs(np.asarray(Image.open(io.BytesIO(result.keyframes[0].photo.jpeg))) - truth).mean() < 3


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "I;16"])
def test_stills_of_any_depth(tmp_path, mode):
    grey = np.full((40, 60), 100, np.uint8)
    image = (
        Image.fromarray(grey.astype(np.uint16) * 257)
        if mode == "I;16"
        else Image.fromarray(grey).convert(mode)
    )
    image.save(tmp_path / "a.png")
    assert share_of((100, 100, 100), scan_still(tmp_path / "a.png", DEFAULTS).keyframes[0].photo.jpeg) == 1


@pytest.mark.parametrize(("suffix", "codec"), [("h264", "libx264"), ("h265", "libx265")])
def test_frames_before_the_first_i_frame_are_dropped(tmp_path, suffix, codec):
    path = write_clip(tmp_path / f"a.{suffix}", 6, codec=codec)
    first, *rest = (data for data, _ in packets_of(path))
    headers = first[: first.rindex(b"\0\0\1")]
    path.write_bytes(headers + b"".join(rest))
    result = scan_clip(path, DEFAULTS, fps=10)
    assert result.activity == []
    assert share_of((128, 128, 128), result.keyframes[0].photo.jpeg) < 0.9


@pytest.mark.parametrize("suffix", ["ts", "mkv"])
def test_a_recording_cut_short_gives_what_it_has(tmp_path, suffix):
    path = write_clip(tmp_path / f"a.{suffix}", 20, [Visit(2, 6)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert scan_clip(path, DEFAULTS).activity == [pytest.approx((2, 6), abs=0.6)]


def test_joined_streams_whose_clock_restarts(tmp_path):
    parts = [write_clip(tmp_path / "1.ts", 8), write_clip(tmp_path / "2.ts", 12, [Visit(4, 8)])]
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_one_visit(scan_clip(tmp_path / "a.ts", DEFAULTS), 12, 16, 20)


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi", "mkv", "h264", "jpg", "png"])
def test_damage_gives_a_scan_or_a_refusal(tmp_path, suffix):
    still = suffix in ("jpg", "png")
    path = tmp_path / f"a.{suffix}"
    whole = (write_still(path) if still else write_clip(path, 5, [Visit(1, 4)], size=(96, 54))).read_bytes()
    random, outcomes = np.random.default_rng(3), set()
    for count in [0, 1, 3, 10, 30, 100, 300, 1000, 30_000] * 3:
        data = np.frombuffer(whole, np.uint8).copy()
        data[random.integers(0, len(data), count)] = random.integers(0, 256, count)
        path.write_bytes(data.tobytes())
        try:
            outcomes.add(bool((scan_still if still else scan_clip)(path, DEFAULTS).keyframes))
        except BadFootage:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_playlist_under_a_clips_name_opens_nothing_else(tmp_path):
    write_clip(tmp_path / "other.ts", 2)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    with pytest.raises(BadFootage, match="not a video"):
        scan_clip(tmp_path / "a.mp4", DEFAULTS)


def test_pictures_over_the_limits_are_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "large.png")
    Image.new("1", (2000, 20)).save(tmp_path / "thin.png")
    with pytest.raises(BadFootage, match=r"9000×9000.*16-megapixel"):
        scan_still(tmp_path / "large.png", DEFAULTS)
    with pytest.raises(BadFootage, match="crop"):
        scan_still(tmp_path / "thin.png", DEFAULTS)
    with av.open(str(tmp_path / "large.avi"), "w") as container:
        stream = container.add_stream("mjpeg", rate=1, width=8000, height=6000, pix_fmt="yuvj420p")
        container.mux(stream.encode(av.VideoFrame(8000, 6000, "yuvj420p")))
    with pytest.raises(BadFootage, match=r"35.megapixel"):
        scan_clip(tmp_path / "large.avi", DEFAULTS)
