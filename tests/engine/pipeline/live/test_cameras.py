"""Several live cameras in one diary."""

import time
from datetime import UTC, datetime

import pytest

from engine.camera import CameraError, Shot
from engine.pipeline.live.sources import live_cameras
from tests.support.clips import Visit, write_clip
from tests.support.model_server import refusal
from tests.support.yard import picture


@pytest.fixture
def two(yard):
    source, yard.run_shows = yard.lab.settings.pop("camera")["source"], "live"
    yard.lab.configure(cameras={"coop": {"source": source}, "run": {"source": source}})
    grab = yard.grab

    def either(camera):
        if camera == "coop":
            return grab()
        if yard.run_shows == "nothing":
            raise CameraError("Camera run: It did not answer.")
        return Shot(picture("run", 0 if yard.run_shows == "frozen" else yard.now.hour), yard.now)

    yard.grab = either
    return yard


@pytest.mark.parametrize(("shows", "fault"), [("nothing", "down"), ("frozen", "frozen")])
def test_one_camera_in_trouble_stops_no_other_and_is_named(two, shows, fault):
    two.run_shows = "frozen"
    two.cycles("a")
    two.run_shows = shows
    two.cycles(*"bcd")
    assert len(two.lab.entries()) == 4
    last = two.lab.payloads("cycle.began")[-1]
    assert [(each["camera"], each["fault"]) for each in last["cameras"]] == [("coop", ""), ("run", fault)]
    (alert,) = two.alerts
    assert alert.startswith("The run camera has given no picture since Mon 02 Jun, 10:00.")
    coop, run = two.lab.json("status")["cameras"]
    assert not coop["trouble"] and run["trouble"].startswith("Camera run:") and not last["fault"]


def test_doctor_and_observe_name_the_table_that_is_wrong(two, server):
    server.answers["other"] = "Hello there, keeper."
    two.lab.configure(cameras={"run": {"source": "/nowhere/at/all"}})
    findings = {each["part"]: each for each in two.lab.json("doctor", fails=True)}
    assert findings["camera coop"]["state"] == "ok" and "[cameras.run]" in findings["camera run"]["detail"]
    result = two.lab.run("observe")
    assert "Camera run:" in result.stderr and len(two.lab.entries()) == 1


@pytest.mark.parametrize(
    ("limit", "said"), [({"cameras": "shed"}, "coop, run"), ({"zones": "gate"}, "have: none")]
)
def test_a_wish_for_a_place_that_is_not_there_is_refused(two, limit, said):
    two.lab.configure(alerts={"watch_for": [{"what": "a fox", **limit}]})
    assert said in two.lab.run("run", fails=True).stderr


def test_frigates_folder_is_watched_camera_by_camera(lab, tmp_path):
    for seed, name in enumerate(("Coop", "run")):
        moment = datetime.fromtimestamp(time.time() - 20, UTC)
        write_clip(
            tmp_path / f"nvr/{moment:%Y-%m-%d/%H}/{name}/{moment:%M.%S}.mp4", 5, [Visit(1, 4)], seed=seed
        )
    lab.configure(camera={"source": str(tmp_path / "nvr")})
    lab.run("observe")
    (began,) = lab.payloads("cycle.began")
    assert [(each["camera"], each["fault"]) for each in began["cameras"]] == [("coop", ""), ("run", "")]
    assert sorted(each["camera"] for each in lab.payloads("footage.scanned")) == [
        "coop",
        "coop",
        "run",
        "run",
    ]
    lab.configure(cameras={"nvr": lab.settings.pop("camera")})
    assert "Its folder holds coop, run" in lab.run("observe", fails=True).stderr


@pytest.mark.parametrize(
    ("keys", "wishes", "records"),
    [({}, [], False), ({}, ["a fox"], True), ({"record": "daylight"}, ["a fox"], False)],
)
def test_a_diary_that_watches_for_anything_records_at_night(yard, keys, wishes, records):
    yard.lab.configure(camera=keys, alerts={"watch_for": wishes})
    with yard.lab.open() as diary:
        assert (
            live_cameras(diary)["main"].is_recording_time(diary, datetime(2025, 6, 2, 1, tzinfo=UTC))
            == records
        )


def test_with_the_writer_down_a_fox_is_still_told_by_the_cycle_that_meets_it(yard, server):
    yard.lab.configure(alerts={"watch_for": "a fox"})
    server.answers["write"] = refusal(401, "invalid_api_key")
    server.queue("describe", "A hen.", "A fox sits.")
    yard.cycles("a", "b")
    assert yard.alerts == ["A fox, Mon 02 Jun, 10:00: A fox sits."] and not server.of("lookout")


def test_a_held_entry_is_told_once(yard):
    yard.lab.configure(privacy={"approval": True})
    yard.cycles("a", "b")
    assert [alert[:22] for alert in yard.alerts] == ["Entry 1 is held for yo", "Entry 2 is held for yo"]
