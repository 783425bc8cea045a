import io

from PIL import Image

from engine.models.local import extra
from engine.vision.seeing import detectors
from engine.vision.seeing.interface import Findings
from events.roster import roster
from events.story import Story
from tests.support.lab import draw_still
from tests.support.seeing import found
from tests.support.teaching import photos_in, with_hens

HEN = {"bbox_2d": [100, 200, 500, 800], "kind": "bird", "label": "hen", "sure": True}


def test_a_paid_look_is_masked_and_records_only_its_calls(lab, server, tmp_path):
    lab.configure(models={"detector": "vision"}, privacy={"masks": [[0, 0, 0.3, 0.3]]})
    first, second = (str(draw_still(tmp_path / f"{name}.png", name)) for name in "za")
    server.queue("detect", {"things": [HEN]})
    lab.run("look", first, asks=["detect"])
    server.queue("detect", {"things": []})
    answer = lab.json("look", second, first, asks=["detect"])
    assert [each["path"] for each in answer] == [second, first] and answer[0]["seen"] == []
    (hen,) = answer[1]["seen"]
    assert (hen["kind"], hen["subject"], hen["box"]) == ("chicken", None, [0.1, 0.2, 0.5, 0.8])
    assert all(
        Image.open(io.BytesIO(call.image)).convert("L").getpixel((9, 9)) < 9 for call in server.of("detect")
    )
    with lab.open() as diary:
        assert {event.payload.type for event in diary.log.read()} == {"model.called"}
    assert not photos_in(lab.folder)


def test_with_the_detector_off_the_embedded_one_is_borrowed_and_names_are_given(lab, tmp_path, monkeypatch):
    class Embedded:
        def __init__(self, diary, camera):
            assert diary.settings.models.detector == "local"
            self.pearl = roster(Story(diary.log))[0].id

        def detect(self, views):
            return (Findings([found("hen", subject=self.pearl), found("egg")]) for _ in views)

    picture, log = draw_still(tmp_path / "a.jpg", 1), with_hens(lab).run("log").output
    monkeypatch.setattr(detectors, "open_detector", Embedded)
    monkeypatch.setattr(extra, "FOR_SEEING", ())
    assert [each["subject"] for each in lab.json("look", picture)[0]["seen"]] == ["Pearl", None]
    assert "Pearl (hen) at 0.30,0.30,0.60,0.70, score 0.90" in lab.run("look", picture).output
    assert lab.run("log").output == log

    monkeypatch.setattr(extra, "FOR_SEEING", ("no_such_module",))
    assert 'detector = "vision"' in lab.run("look", picture, fails=True).output


def test_a_bad_file_is_named_before_anything_is_paid_for(lab, tmp_path):
    lab.configure(models={"detector": "vision"})
    good = draw_still(tmp_path / "good.jpg", 1)
    (bad := tmp_path / "bad.jpg").write_bytes(good.read_bytes()[:700])
    assert "bad.jpg cannot be looked at: it is damaged" in lab.run("look", good, bad, fails=True).output
    assert "does not exist" in lab.run("look", tmp_path / "gone.jpg", fails=True).output
