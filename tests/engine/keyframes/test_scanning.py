import json
from fractions import Fraction

import cv2
import numpy as np
import pytest

from engine.keyframes.clip import Clip
from engine.keyframes.regions import find_regions
from engine.keyframes.scanning import scan_clip
from engine.keyframes.scoring import Scorer
from engine.keyframes.settings import KeyframeSettings
from tests.support.clips import (
    BLACK,
    BLUE,
    RED,
    WHITE,
    YELLOW,
    Visit,
    real_footage,
    share_of,
    write_clip,
    yard,
)


@pytest.fixture
def scan(tmp_path):
    def scan(*arguments, settings=None, **options):
        path = write_clip(tmp_path / "clip.mp4", *arguments, **options)
        return scan_clip(path, KeyframeSettings(**settings or {}))

    return scan


def peaks(result):
    return [frame for frame in result.keyframes if frame.role == "peak"]


def shows(result, visit):
    return any(share_of(visit.colour, peak.photo.jpeg) > 0.7 * visit.area for peak in peaks(result))


def lit(scene, light):
    return lambda time: np.clip(light(scene(time).astype(float), time), 0, 255).astype(np.uint8)


def infrared(picture):
    grey = 255 * (picture @ [0.75, 0.35, -0.1] / 255).clip(0) ** 0.6
    return np.dstack([grey] * 3)


def with_clock(scene, corner, scale):
    def stamped(time):
        picture = scene(time)
        text = f"2025-06-14 15:{(3595 + int(time)) // 60 % 60:02}:{(55 + int(time)) % 60:02}"
        for colour, thickness in ((BLACK, 4), (WHITE, 2)):
            cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, thickness)
        return picture

    return stamped


def test_a_visit_gives_before_peak_and_end(scan):
    result = scan(14, [Visit(4, 9)])
    assert [frame.role for frame in result.keyframes] == ["establishing", "before", "peak", "end"]
    assert result.activity == [pytest.approx((4, 9), abs=0.6)]
    assert [share_of(RED, frame.photo.jpeg) > 0.03 for frame in result.keyframes] == [
        False,
        False,
        True,
        False,
    ]


def test_a_still_minute_is_one_view_and_few_frames(scan):
    result = scan(60, fps=30, gop=30, size=(160, 90))
    assert result.activity == []
    assert [frame.role for frame in result.keyframes] == ["establishing"]
    assert result.frames_scored <= 31


@pytest.mark.parametrize("gop", [1, 7, 10, 15, 20, 24, 48, 1000])
def test_two_seconds_of_a_hen_are_found_at_any_phase(scan, gop):
    starts = [3 + 6.3 * number for number in range(7)]
    hens = [Visit(start, start + 2, area=0.01, to=None) for start in starts]
    result = scan(46, hens, gop=gop)
    assert len(result.activity) == len(peaks(result)) == len(hens)
    assert all(share_of(RED, peak.photo.jpeg) > 0.007 for peak in peaks(result))


@pytest.mark.parametrize(
    ("codec", "gop"), [("libx264", 40), ("libx264", 100), ("libx265", 40), ("libx265", 100)]
)
def test_two_seconds_between_distant_i_frames_are_found_alone_or_in_company(scan, codec, gop):
    lone, hen = Visit(5.3, 7.3, WHITE, 0.01, to=None), Visit(11, 38, area=0.06, to=None)
    fox = Visit(24.9, 26.9, YELLOW, 0.02, (0.8, 0.3), None)
    result = scan(42, [lone, hen, fox], codec=codec, gop=gop)
    assert result.activity == [pytest.approx(span, abs=1.1) for span in [(5.3, 7.3), (11, 38)]]
    assert all(shows(result, visit) for visit in (lone, hen, fox))


@pytest.mark.parametrize("gop", [10, 40, 100])
@pytest.mark.parametrize("start", [12.3, 13.9, 17.1])
def test_a_fox_that_brushes_past_a_hen_of_its_colour_is_shown(scan, gop, start):
    hens = [Visit(2, 30, area=0.03, at=(x, 0.5), to=None) for x in (0.2, 0.7)]
    fox = Visit(start, start + 2, area=0.02, at=(0.8, 0.35), to=(0.8, 0.65))
    result = scan(26, [*hens, fox], gop=gop, size=(160, 90))
    assert [start <= peak.time < start + 2 for peak in peaks(result)].count(True) == 1
    assert len(peaks(result)) <= 2


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_i_frames_are_photographed_where_they_show_the_same(scan, codec):
    result = scan(34, [Visit(12.5, 26, to=None)], codec=codec, gop=100, size=(160, 90))
    assert [(frame.role, frame.time) for frame in result.keyframes] == [
        ("establishing", 0),
        ("before", 10),
        ("peak", 20),
        ("end", 30),
    ]


def test_an_i_frame_with_the_visitors_nose_in_it_is_no_before_frame(scan):
    nose = Visit(7.9, 8.4, area=0.002, at=(0.02, 0.5), to=None)
    result = scan(14, [nose, Visit(8.4, 12, to=None)], gop=40)
    assert [frame.time for frame in result.keyframes if frame.role == "before"] == [4]


def test_ntsc_rate_decodes_only_i_frames(scan):
    assert scan(10, fps=Fraction(30000, 1001), gop=60, size=(160, 90)).frames_scored <= 7


@pytest.mark.parametrize("gop", [10, 20, 50])
def test_the_peak_of_a_quick_crossing_shows_it_whole(scan, gop):
    dash = Visit(3.9, 6.1, area=0.06, at=(-0.08, 0.5), to=(1.08, 0.5))
    assert share_of(RED, peaks(scan(10, [dash], gop=gop))[0].photo.jpeg) > 0.055


def test_a_subject_that_differs_only_in_colour(scan):
    def scene(time):
        picture = np.full((180, 320, 3), 88, np.uint8)
        Visit(3, 7, area=0.01).draw(picture, time)
        return picture

    assert shows(scan(10, scene=scene), Visit(3, 7, area=0.01))


@pytest.mark.parametrize("colour", [BLACK, WHITE, RED])
@pytest.mark.parametrize("at", [(0.1, 0.08), (0.5, 0.93), (0.97, 0.5)])
def test_a_hen_by_the_edge_is_not_a_clock(scan, at, colour):
    assert len(scan(10, [Visit(3, 7, colour, 0.01, at, None)]).activity) == 1


@pytest.mark.parametrize("colour", [BLACK, WHITE, RED])
def test_nor_is_one_in_front_of_a_busy_fence(scan, colour):
    def scene(time):
        picture = yard()(time)
        picture[:36, np.arange(320) // 6 % 2 == 0] = 190
        Visit(3, 7, colour, 0.01, (0.5, 0.1), None).draw(picture, time)
        return picture

    assert len(scan(10, scene=scene).activity) == 1


def test_a_subject_in_the_first_frame_is_not_the_scene(scan):
    result = scan(20, [Visit(0, 8, to=None)])
    assert result.activity == [pytest.approx((0, 8), abs=0.6)]
    assert shows(result, Visit(0, 8))


def test_a_subject_that_stays_for_most_of_the_clip(scan):
    result = scan(40, [Visit(2, 40, to=None)])
    assert result.activity == [pytest.approx((2, 40), abs=1)]


def test_what_is_left_behind_becomes_the_scene(scan):
    parked, later = Visit(4, 120, to=None), Visit(90, 96, BLUE, at=(0.6, 0.3), to=(0.8, 0.3))
    result = scan(140, [parked, later], fps=2, gop=2)
    assert [start for start, _ in result.activity] == pytest.approx([4, 90, 120], abs=1)
    assert shows(result, later)


def test_a_brief_second_subject_during_a_long_visit(scan):
    long, brief = Visit(2, 28, area=0.1, to=None), Visit(14.5, 16.5, YELLOW, 0.01, (0.8, 0.3), None)
    result = scan(30, [Visit(2, 6, area=0.14, to=None), long, brief])
    assert len(result.activity) == 1
    assert shows(result, brief)


def test_one_visitor_replaced_by_another_with_no_pause(scan):
    visits = [Visit(2, 10, to=None), Visit(10, 18, BLUE, to=None), Visit(18, 26, BLACK, to=None)]
    result = scan(30, visits)
    assert len(peaks(result)) == 3
    assert all(shows(result, visit) for visit in visits)


def test_a_subject_that_fills_the_lens(scan):
    close = Visit(4, 7, BLACK, area=0.9, at=(0.5, 0.5), to=None)
    assert [round(peak.time) in (4, 5, 6, 7) for peak in peaks(scan(12, [close]))] == [True]


def test_a_scene_that_never_rests_gives_a_few_frames(scan):
    random = np.random.default_rng(1)
    crowd = [
        Visit(t, t + 6, tuple(random.integers(0, 255, 3).tolist()), 0.02, (0, y), (1, y))
        for t, y in zip(range(-4, 100, 2), random.uniform(0.2, 0.8, 52), strict=True)
    ]
    assert 2 <= len(peaks(scan(100, crowd, fps=2, gop=2))) <= 8


LIGHTS = {
    "doubling": lambda p, t: p * (2 if t >= 5 else 1),
    "darkening": lambda p, t: p * (0.35 if t >= 5 else 1),
    "swinging": lambda p, t: p * (1 + 0.45 * np.sin(t * 1.3)),
    "lifting": lambda p, t: p + (50 if t >= 5 else 0),
    "gamma": lambda p, t: 255 * (p / 255) ** (0.5 if t >= 5 else 1),
    "warming": lambda p, t: p * ((1.2, 1, 0.8) if t >= 5 else 1),
    "cloud": lambda p, t: p * (1 - 0.4 * np.exp(-(((np.arange(320) - 40 * t + 60) / 70) ** 2)))[:, None],
    "infrared": lambda p, t: p if t < 4 else p * 0 + 255 if t < 5 else infrared(p),
    "daybreak": lambda p, t: infrared(p) if t < 5 else p,
    "noise": lambda p, t: p * 0.5 + np.random.default_rng(int(t * 10)).normal(0, 20, p.shape),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_light_is_not_activity(scan, light):
    result = scan(12, scene=lit(yard(), LIGHTS[light]), fps=5, gop=5)
    assert result.activity == []
    assert len(result.keyframes) <= 2


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("area", [0.01, 0.05])
def test_movement_during_a_change_of_light_is(scan, light, area):
    result = scan(12, scene=lit(yard([Visit(5, 8, area=area)]), LIGHTS[light]), fps=5, gop=5)
    assert len(result.activity) == 1
    assert peaks(result)
    assert all(5 <= peak.time < 8 for peak in peaks(result))


@pytest.mark.parametrize(
    ("size", "corner", "scale"),
    [((1280, 720), (20, 40), 1.0), ((640, 360), (300, 350), 0.8), ((320, 240), (4, 24), 0.8)],
)
def test_a_burned_in_clock_is_not_activity(scan, size, corner, scale):
    assert scan(12, scene=with_clock(yard(size=size), corner, scale), fps=1, gop=1).activity == []
    visited = with_clock(yard([Visit(4, 8, area=0.01)], size=size), corner, scale)
    assert len(scan(12, scene=visited, fps=1, gop=1).activity) == 1


def test_ignored_areas_and_sensitivity(scan):
    flag, mouse = Visit(2, 5, at=(0.2, 0.5), to=None), Visit(9, 13, WHITE, 0.0015, (0.7, 0.6), None)

    def starts(**settings):
        return [round(start) for start, _ in scan(16, [flag, mouse], settings=settings).activity]

    assert starts() == [2]
    assert starts(ignore=[(0, 0, 0.4, 1)]) == []
    assert len(starts(sensitivity=4)) == 2


def test_samples_can_be_scored_again_without_decoding(tmp_path):
    clip = Clip(write_clip(tmp_path / "clip.mp4", 12, [Visit(4, 8, area=0.01)]))
    samples = list(clip.samples())
    (tmp_path / "clip.mp4").unlink()
    for sensitivity, count in ((1, 1), (0.1, 0)):
        scores = list(Scorer(KeyframeSettings(sensitivity=sensitivity)).score(samples))
        assert len(find_regions(scores, clip.duration)) == count


@pytest.mark.parametrize("name", ["room.mp4", "cars.mp4"])
def test_every_real_subject_has_a_region_and_a_peak(name):
    labels = json.loads(real_footage("labels.json").read_text())[name]
    result = scan_clip(real_footage(name), KeyframeSettings(), threads=2)
    assert result.activity == [pytest.approx(tuple(label), abs=1.6) for label in labels]
    assert all(any(start + 0.5 <= peak.time <= end - 0.5 for peak in peaks(result)) for start, end in labels)
    assert len(peaks(result)) <= len(labels) + 1
    assert result == scan_clip(real_footage(name), KeyframeSettings(), threads=1)
