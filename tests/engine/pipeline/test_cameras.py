"""Several cameras, from their files to one entry."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from engine.camera import Shot
from engine.memory.recall import Recall
from engine.memory.tools import MemoryTools
from engine.pipeline.cameras import camera_of_file
from engine.vision.seeing.embedded import EmbeddedDetector
from engine.vision.seeing.interface import Findings
from engine.vision.snapshots import keep_snapshot
from events.event import NewEvent
from events.frames import Frames
from events.payloads.roll_calls import RollCalled
from events.story import Story
from tests.support.lab import draw_still
from tests.support.seeing import found

LEFT, MIDDLE, RIGHT = (0.1, 0.4, 0.3, 0.7), (0.4, 0.4, 0.6, 0.7), (0.7, 0.4, 0.9, 0.7)
HEN, OTHER_HEN, FOX = found("chicken", LEFT), found("chicken", MIDDLE), found("fox", RIGHT)


def at(clock):
    return datetime.fromisoformat(f"2025-06-02T{clock}").replace(tzinfo=UTC)


def still(lab, camera, clock, scene=None):
    name = f"IMG_20250602_{clock.replace(':', '')}00.jpg"
    return draw_still(lab.footage / camera / name, scene or camera + clock)


@pytest.fixture
def yard(lab):
    cameras = {name: {"source": str(lab.footage / name)} for name in ("coop", "run")}
    lab.configure(cameras=cameras, place={"timezone": "UTC"}, variety={"enabled": False})
    return lab


@pytest.fixture
def watch(yard, server, monkeypatch):
    """Replays stills, given what is in each by camera and time, and returns the writer's prompt."""
    script = {}

    def detect(self, views):
        with yard.open() as diary:
            rows = [Frames(diary.log).row(view.frame) for view in views]
        assert {row["camera"] for row in rows} <= {self._camera}
        return iter([Findings(script[row["camera"]][row["time"][11:16]]) for row in rows])

    def replay(**seen):
        script.update(seen)
        for camera, stills in seen.items():
            for clock in stills:
                still(yard, camera, clock)
        yard.replay()
        return server.of("write")[0].text

    monkeypatch.setattr(EmbeddedDetector, "detect", detect)
    yard.configure(models={"detector": "local"})
    return replay


def chosen(lab):
    with lab.open() as diary:
        return sorted(row["camera"] for row in Frames(diary.log).chosen().rows())


def faults(lab):
    return [claim["fault"] for claim in lab.payloads("draft.checked")[0]["claims"]]


def test_a_file_is_its_folders_cameras_and_a_stray_is_refused_before_any_scan(yard):
    still(yard, "coop", "08:00"), still(yard, "card", "08:10")
    for flags in ([], ["--dry-run"]):
        assert "Name one with --camera: coop, run" in yard.replay(*flags, fails=True).output
    assert "no camera 'shed'" in yard.replay("--camera", "shed", fails=True).output
    assert not yard.events("footage.scanned")
    yard.run("replay", yard.footage / "card", "--camera", " RUN")
    yard.run("replay", yard.footage / "coop")
    assert [each["camera"] for each in yard.payloads("footage.scanned")] == ["run", "coop"]
    with yard.open() as diary:
        assert camera_of_file(diary, yard.folder / "recordings" / "run" / "a.mp4") == "run"


def test_frigates_tree_is_split_only_if_it_holds_several_cameras_or_a_known_one(lab):
    hour = lab.footage / "recordings" / "2025-06-02" / "08"
    (hour / "Back_Door").mkdir(parents=True)
    clip = hour / "Back_Door" / "05.10.mp4"
    with lab.open() as diary:
        assert camera_of_file(diary, clip) == "main"
        (hour.parent / "09" / "drive").mkdir(parents=True)
        assert camera_of_file(diary, clip) == "back_door"


def test_the_same_bytes_count_for_each_camera_and_share_no_description(yard, server):
    first = still(yard, "coop", "08:00")
    shutil.copytree(first.parent, yard.footage / "run")
    assert yard.json("replay", yard.footage, "--dry-run")["new_files"] == 2
    assert [yard.json("replay", yard.footage)["files"]["new"] for _ in range(2)] == [2, 0]
    assert [each["reused_from"] for each in yard.payloads("frame.described")] == [None, None]
    (asked,) = server.of("write")
    assert "): In the coop: " in asked.text and "): In the run: " in asked.text


def test_naming_a_camera_does_not_bring_its_old_files_in_again(lab):
    still(lab, "coop", "08:00")
    lab.replay()
    lab.configure(cameras={"coop": {"source": str(lab.footage / "coop")}})
    assert lab.json("replay", lab.footage)["files"] == {"new": 0, "known": 1, "skipped": 0}


def test_a_busy_camera_does_not_crowd_out_a_quiet_one_and_has_the_rest_of_the_room(yard, watch):
    yard.configure(keyframes={"per_block": 4})
    kinds = ["cat", "dog", "person", "car", "crow", "fox"]
    watch(
        run={f"08:0{n}": [found(kind)] for n, kind in enumerate(kinds)},
        coop={"08:50": [found("rat", (0, 0, 0.1, 0.1))]},
    )
    assert chosen(yard) == ["coop", "run", "run", "run"]


def test_frames_are_shared_without_a_detector_too(yard):
    yard.configure(keyframes={"per_block": 3})
    for minute in range(6):
        still(yard, "coop", f"08:0{minute}")
    still(yard, "run", "08:30")
    yard.replay()
    assert chosen(yard) == ["coop", "coop", "run"]


def test_an_empty_camera_is_not_described_and_an_ignored_area_is_one_cameras(yard, watch):
    yard.configure(cameras={"coop": {"ignore": [[0.6, 0, 1, 1]]}})
    watch(coop={"08:00": [FOX], "08:20": []}, run={"08:10": [FOX]})
    assert chosen(yard) == ["run"]


def test_the_writer_the_checker_and_memory_know_which_view_is_which(yard, watch, server):
    yard.configure(cameras={"run": {"view": "the long run"}}, models={"checker": "off"})
    server.answers["describe"] = lambda call: f"It is brown, like {call.mark}."
    server.answers["write"] = lambda call: (
        "Title: Callers\n\nI saw two hens in the coop. There was only one hen in the long run. I saw three hens. "
        "A fox came into the long run. A fox came into the coop."
    )
    asked = watch(coop={"08:01": [HEN, OTHER_HEN]}, run={"08:01": [HEN], "08:20": [FOX]})
    assert "- In the coop, at 08:01 two chickens were in view." in asked
    assert "- In the long run, at 08:20 a fox was in view." in asked
    assert "a fox in the long run" in asked and "do not add up" in asked
    assert faults(yard) == [
        *("", "", "the most in view at once was two chickens"),
        *("", "no fox was seen in the coop, but only in the long run"),
    ]
    assert ["looks at the long run" in call.text for call in server.of("describe")].count(True) == 2
    with yard.open() as diary:
        tools = MemoryTools(Recall(diary, Story(diary.log), diary.settings.memory))
        assert "In the long run, a fox was in view" in tools.run("get_recent_memories", "{}")
        answer = tools.run("query_visits", json.dumps({"camera": "Coop"}))
        assert answer.startswith("1 visit in the coop") and ", in the coop: chicken, 2 at once" in answer
        assert "The cameras are: coop, run" in tools.run("query_visits", json.dumps({"camera": "shed"}))


def test_a_small_writer_is_told_of_an_unclear_animal_on_another_camera(yard, watch):
    yard.configure(providers={"lab": {"treat_as": {"pen": "small"}}})
    asked = watch(coop={"08:01": [HEN], "08:40": [found("animal")]}, run={"08:20": [found("animal")]})
    lines = [line for line in asked.rpartition("this time:")[2].splitlines() if line.startswith("- ")]
    assert [line.partition(",")[0] for line in lines] == ["- In the coop", "- In the run"]
    assert "could not quite make out" in lines[1]


def test_an_animal_beside_the_whole_flock_is_not_one_more_hen(yard, watch):
    yard.configure(keeper={"enabled": True}, providers={"lab": {"treat_as": {"pen": "small"}}})
    for name in ("Pearl", "Rusty"):
        yard.run("subject", "add", name, "--looks", "a hen")
    asked = watch(coop={"08:01": [HEN, OTHER_HEN, found("animal", RIGHT)]}).rpartition("this time:")[2]
    assert "could not quite make out" in asked and "three" not in asked


def test_a_keeper_is_told_where_each_was_last_seen(yard, watch):
    yard.configure(keeper={"enabled": True})
    yard.run("subject", "add", "Pearl", "--looks", "white hen")
    asked = watch(coop={"08:01": [HEN]}, run={"08:20": [HEN]})
    assert "Last surely seen today at 08:20 in the run." in asked


@pytest.mark.parametrize("template", [None, "{{ context }} Write your diary entry."])
def test_the_last_roll_call_of_each_name_is_told_and_is_evidence(yard, watch, server, template):
    yard.configure(schedule={"quiet": "skip"}, models={"checker": "off"})
    if template:
        yard.edit_prompt("write.j2", template)
    with yard.open() as diary:
        for clock, count, outcome in (("08:30", 2, "short"), ("08:40", 3, "short")):
            message = f"{count} of 4 hens are in the coop."
            call = RollCalled(name="dusk", outcome=outcome, message=message, kind="chicken", count=count)
            diary.log.append(NewEvent(call, at(clock)))
    text = "Title: Counting\n\nAt 08:40 three hens were in the coop. All four hens were in the coop."
    server.answers["write"] = lambda call: text
    asked = watch(coop={"08:01": []})
    assert "Roll call at 08:40: 3 of 4 hens are in the coop." in asked and "2 of 4" not in asked
    assert [bool(fault) for fault in faults(yard)] == [False, True]


def test_the_watchs_frames_are_not_seen_again_and_are_redated_by_camera(yard, watch, tmp_path):
    jpeg = draw_still(tmp_path / "a.jpg", 1).read_bytes()
    with yard.open() as diary:
        keep_snapshot(diary, "run", Shot(jpeg, at("08:05")), ("frigate", Findings([FOX])))
        keep_snapshot(diary, "coop", Shot(jpeg, at("08:06")), is_spare=True)
    assert "In the run, at 08:05 a fox" in watch(coop={"08:01": [HEN]})
    assert chosen(yard) == ["coop", "run"] and len(yard.events("frame.seen")) == 2
    day = ("--from", "2025-06-02", "--to", "2025-06-02")
    yard.run("redate", *day, "--by", "+2h", "--camera", "run", asks=("write", "reflect", "check", "summary"))
    assert [(each["camera"], each["start"][11:16]) for each in yard.json("visits")] == [
        ("coop", "08:01"),
        ("run", "10:05"),
    ]
    assert len(yard.entries()) == 2
