import base64

import pytest

from engine.keyframes.scanning import scan_clip
from engine.workbench import footage
from events.cameras import SOLE_CAMERA
from events.errors import WatchbookError
from tests.support.clips import RED, Visit, share_of, write_clip

NO_AREAS = {"ignore": [], "masks": []}
LEFT = [0, 0, 0.5, 1]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    visits = [
        Visit(4, 10, at=(0.15, 0.5), to=(0.3, 0.5)),
        Visit(18, 24, area=0.008, at=(0.7, 0.5), to=(0.85, 0.5)),
    ]
    return write_clip(tmp_path_factory.mktemp("clips") / "20250614_090000.mp4", 30, visits)


def test_a_clip_is_scored_again_with_no_second_decode(lab, path, tmp_path):
    copy = tmp_path / "my yard.mp4"
    copy.write_bytes(path.read_bytes())
    clip, saved = footage.decode_clip(lab.folder, f' "{copy}" '), footage.saved_settings(lab.folder)
    copy.unlink()

    def starts(sensitivity, **areas):
        scored = footage.score_clip(
            clip, footage.with_tuning(saved, NO_AREAS | areas, sensitivity=sensitivity)
        )
        return [region.start for region in scored.regions]

    assert starts(1) == pytest.approx(
        [start for start, _ in scan_clip(path, saved.scanning(SOLE_CAMERA)).activity], abs=1.5
    )
    assert starts(1) == pytest.approx([4, 18], abs=1.5) and starts(0.2) == pytest.approx([4], abs=1.5)
    assert starts(1, ignore=[LEFT]) == starts(1, masks=[LEFT]) == pytest.approx([18], abs=1.5)

    capped = footage.score_clip(clip, footage.with_tuning(saved, NO_AREAS, per_block=2))
    assert capped.told == {pick.time for pick in capped.picks if pick.role == "peak"}

    def red_in_first_peak(settings):
        frames = footage.keyframe_shots(clip, footage.score_clip(clip, saved), settings)
        shot = next(shot for pick, shot in frames if pick.role == "peak")
        return share_of(RED, base64.b64decode(shot.source.partition(",")[2]))

    assert red_in_first_peak(saved) > 0.02
    assert red_in_first_peak(footage.with_tuning(saved, NO_AREAS | {"masks": [LEFT]})) == 0


def test_saved_areas_are_used_by_the_next_scan(lab, path):
    tuned = footage.with_tuning(footage.saved_settings(lab.folder), NO_AREAS | {"ignore": [LEFT]})
    assert "Saved keyframes.ignore in" in footage.save_tuning(lab.folder, tuned)
    assert "Nothing was changed" in footage.save_tuning(lab.folder, tuned)
    lab.run("replay", path)
    assert len(lab.payloads("footage.scanned")[0]["activity"]) == 1
    assert list(footage.recent_clips(lab.folder).values()) == [str(path)]
    with pytest.raises(WatchbookError, match=r"privacy\.masks: an area is"):
        footage.with_tuning(tuned, NO_AREAS | {"masks": [[0.5, 0, 0.2, 1]]})


def test_a_long_clip_is_cut_short_and_says_so(lab, path, monkeypatch):
    monkeypatch.setattr(footage, "MOST_SAMPLES", 6)
    assert footage.decode_clip(lab.folder, str(path)).note == "6 samples of the first 10 s, decoded once."


@pytest.mark.parametrize(
    ("name", "complaint"), [("none.mp4", "There is no clip"), ("diary.toml", "cannot be read")]
)
def test_what_is_no_clip_is_refused(lab, name, complaint):
    with pytest.raises(WatchbookError, match=complaint):
        footage.decode_clip(lab.folder, str(lab.folder / name))


@pytest.mark.parametrize("camera", [None, "coop"])
def test_a_save_keeps_what_was_changed_since_the_page_opened(lab, camera):
    old, added, drawn = [0, 0, 0.2, 0.2], [0.3, 0.3, 0.4, 0.4], [0.6, 0.6, 0.9, 0.9]

    def mask(*masks):
        own = {"cameras": {"coop": {"source": "0", "masks": masks}}}
        lab.configure(**(own if camera else {"privacy": {"masks": masks}}))

    def masks():
        return footage.areas_of(footage.saved_settings(lab.folder), camera)["masks"]

    mask(old)
    opened = footage.saved_settings(lab.folder)
    mask(old, added)
    lab.configure(keyframes={"per_block": 3})
    tuned = footage.with_tuning(opened, NO_AREAS | {"masks": [drawn]}, camera, sensitivity=2)
    assert "were kept" in footage.save_tuning(lab.folder, tuned, camera, opened)
    saved = footage.saved_settings(lab.folder).keyframes
    assert (masks(), saved.per_block, saved.sensitivity) == ([added, drawn], 3, 2)

    footage.save_tuning(lab.folder, tuned, camera)  # as an owner's older copy of the notebook calls it
    assert masks() == [added, drawn]
    with pytest.raises(WatchbookError, match="sensitivity was set to 2 elsewhere"):
        footage.save_tuning(
            lab.folder, footage.with_tuning(opened, NO_AREAS, camera, sensitivity=3), camera, opened
        )
