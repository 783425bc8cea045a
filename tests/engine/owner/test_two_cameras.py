"""What the owner's commands, and `init`, make of several cameras."""

import csv
import io
from contextlib import ExitStack, closing

import click
import pytest
from click.testing import CliRunner

from engine.cli.interview import interview
from engine.config.presets import DEFAULT_PRESET
from engine.config.settings_file import load_settings
from engine.diary import load_env
from engine.owner.new_diary import create_diary
from engine.owner.teaching.looking import look_at
from events.detections import lessons
from tests.support.lab import draw_still
from tests.support.two_views import OWN_MASKS, blacked_out, two_views
from tests.support.yard import Loopback, picture


@pytest.fixture
def frames(lab):
    return two_views(lab)


def test_listings_say_which_camera_and_can_keep_to_one(lab, frames):
    assert [each["camera"] for each in lab.json("frames")] == ["coop", "run", "run"]
    assert [each["frame"] for each in lab.json("frames", "--entry", 1, "--camera", "RUN")] == [frames["run"]]
    assert "camera coop" in lab.run("frames").stdout and "camera run" in lab.run("why", 1).stdout
    assert [each["kind"] for each in lab.json("visits", "--camera", "Coop")] == ["hen"]
    lines = lab.run("visits").stdout.splitlines()
    assert [("coop" in line, "run" in line) for line in lines[:2]] == [(True, False), (False, True)]
    for command in ("frames", "visits", "teach"):
        assert "coop, run" in lab.run(command, "--camera", "barn", fails=True).stderr


def test_a_lesson_is_its_own_cameras_and_under_its_masks(lab, frames, tmp_path):
    lab.configure(cameras=OWN_MASKS)
    outside = draw_still(tmp_path / "nest.jpg", "nest")
    assert "Name one with --camera" in lab.run("teach", outside, "--shows", "egg", fails=True).stderr
    lab.run("teach", outside, "--shows", "egg", "--camera", "COOP")
    said = lab.run("teach", "--frame", frames["run"], "--shows", "fox", "--camera", "coop")
    assert "is from the camera run" in said.stderr
    lab.run("teach", lab.footage / "coop/IMG_20250614_090000.jpg", "--shows", "hen")
    with lab.open() as diary:
        taught = {
            name: [
                (each.frame, blacked_out(diary.log.media.get(each.image)))
                for each in lessons(diary.log, name)
            ]
            for name in frames
        }
    assert taught == {"coop": [(None, "left"), (frames["coop"], "left")], "run": [(frames["run"], "right")]}
    coop, run = lab.run("teach").stdout.split("Camera run:")
    assert (coop + run).count("nothing is learnt") == 1
    assert "egg" in coop and "fox" in run and "fox" not in coop
    lab.run("teach", "--take-back", "1-9999", "--camera", "coop")
    listed = lab.run("teach").stdout
    assert "fox" in listed and "egg" not in listed


def test_a_look_is_under_the_named_cameras_masks(lab, server, tmp_path, monkeypatch):
    lab.configure(cameras=OWN_MASKS, models={"detector": "vision"})
    still, asked = draw_still(tmp_path / "nest.jpg", "nest"), []
    assert "Name one with --camera" in lab.run("look", still, fails=True).stderr

    class Spy:
        def __init__(self, diary, camera):
            asked.append(camera)

        def detect(self, views):
            asked.append(blacked_out(views[0].jpeg))
            return [None]

    monkeypatch.setattr("engine.vision.seeing.detectors.open_detector", Spy)
    with lab.open() as diary:
        look_at(diary, [still], "Run")
    assert asked == ["run", "right"]


def test_a_correction_or_withdrawal_leaves_the_other_cameras_frame_of_that_moment(lab, frames):
    lab.run("subject", "add", "Pearl", "--looks", "white hen", "--at", "2025-06-01")
    lab.run("correct", "sighting", frames["coop"], "Pearl")
    assert [each["camera"] for each in lab.payloads("lesson.taught")] == ["coop"]
    (sighting,) = csv.DictReader(io.StringIO(lab.run("subject", "sightings").stdout))
    assert (sighting["subject"], sighting["camera"]) == ("Pearl", "coop")
    for listing in (["subject", "list"], ["state"]):
        assert "Last seen 2025-06-14 09:00, in the coop." in lab.run(*listing).stdout
    lab.run("correct", "description", frames["coop"], "Pearl sits.")
    assert [each["corrected"] for each in lab.json("frames", "--entry", 1)] == [True, False]
    lab.run("withdraw", "frame", frames["coop"], "--delete-image")
    assert [each["camera"] for each in lab.json("frames", "--entry", 1)] == ["run"]
    assert [each["kind"] for each in lab.json("visits")] == ["fox"] and "Pearl sits" not in lab.site_text()


def test_held_says_where_each_visit_was_and_a_withdrawn_entry_takes_both_views(lab):
    lab.configure(privacy={"approval": True})
    two_views(lab)
    held = lab.run("held").stdout
    assert "a hen, 09:00 in the coop" in held and "a fox, 09:00 in the hen run" in held
    lab.run("held", "accept", 1)
    assert "A fox in the hen run" in lab.site_text()
    lab.run("withdraw", "entry", 1)
    assert lab.json("visits") == [] and "in the coop" not in lab.site_text()


def test_init_takes_further_cameras_each_with_a_name_and_a_password_of_its_own(tmp_path):
    kept = []
    with ExitStack() as stack:
        one, two, three = (
            stack.enter_context(closing(Loopback(lambda n=n: picture(n, 0)))) for n in range(3)
        )
        typed = [
            f"http://admin:first@{one.address}/a.jpg",
            *("y", f"http://admin:second@{two.address}/b.jpg", "", "../x", "Hen Run", "hen run", "hen-run"),
            *("y", f"http://{three.address}/c.jpg", "Coop", "n"),
            *[""] * 6,
        ]
        command = click.command()(lambda: kept.append(interview(tmp_path, {}, {})))
        said = CliRunner().invoke(command, input="\n".join(typed) + "\n", catch_exceptions=False).output
    assert all(fault in said for fault in ("needs a name", "cannot be a camera's name", "has that name"))
    (answers,) = kept
    create_diary(tmp_path, DEFAULT_PRESET, answers.tables, answers.secrets)
    env = load_env(tmp_path)
    cameras = load_settings(tmp_path, env).all_cameras
    assert list(cameras) == list(answers.test_frames) == ["hen run", "hen-run", "coop"]
    for name, variable, password in (("hen run", "PASSWORD", "first"), ("hen-run", "PASSWORD_2", "second")):
        assert f"${{CAMERA_HEN_RUN_{variable}}}" in cameras[name].source
        assert env[f"CAMERA_HEN_RUN_{variable}"] == password
