import base64
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from engine.owner.withdrawal import withdraw_frame
from engine.pipeline.alerts.conditions import camera_down
from engine.pipeline.forecast import forecast
from engine.pipeline.live.capturing import take_files
from engine.pipeline.live.cycle import run_cycle
from engine.pipeline.live.rolls import call_due_rolls
from engine.watch.post import Detectors
from events.errors import DiskFault
from tests.support.clips import BLACK, BLUE, RED, Visit, share_of, write_clip
from tests.support.lab import TELLING, WATCHBOOK
from tests.support.model_server import refusal
from tests.support.streams import MediaServer, wait_for
from tests.support.vigil import fox, glance_at, hen, what_is_there


def photo_of(alert):
    (attachment,) = alert["attachments"]
    return base64.b64decode(attachment["base64"])


def test_a_fox_is_told_at_once_with_its_camera_time_and_masked_picture(vigil, server):
    vigil.lab.configure(cameras={"run": {"masks": [[0, 0, 1, 0.3]]}})
    assert vigil.watch(6, run=[fox(3, 9)], coop=[]) == ["A fox in the run, Mon 02 Jun, 09:00."]
    ((_, alert),) = vigil.yard.loopback.received
    assert alert["type"] == "failure" and share_of(RED, photo_of(alert)) > 0.02
    assert share_of(BLACK, photo_of(alert)) > 0.3 and {call.kind for call in server.calls} == {"detect"}
    assert all(share_of(BLACK, call.image) > 0.3 for call in server.calls if share_of(RED, call.image) > 0.01)
    assert vigil.lab.json("visits") == [] and len(vigil.lab.events("frame.captured")) == 1


def test_it_is_told_once_a_visit_and_not_again_while_cooling_off(vigil):
    vigil.lab.configure(alerts={"cool_off_minutes": 1})
    visits = [fox(2, 10), fox(30, 40), fox(150, 300), fox(400, 410)]
    alerts = vigil.watch(420, every=2, run=visits)
    assert [alert[-6:] for alert in alerts] == ["09:00.", "09:02.", "09:06."]


def test_a_restart_does_not_tell_it_again_and_another_camera_does(vigil):
    vigil.watch(5, run=[fox(1, 9)])
    vigil.diary.log.close()
    assert [alert[:17] for alert in vigil.start().watch(5, run=[fox(0, 9)], coop=[fox(2, 9)])] == [
        "A fox in the run,",
        "A fox in the coop",
    ]


def test_a_fox_among_hens_that_never_keep_still_waits_for_no_allowance(vigil, server):
    hens = [hen(start, start + 20) for start in range(0, 400, 20)]
    assert vigil.watch(300, run=hens) == [] and len(server.calls) <= 22
    assert len(vigil.watch(3, run=[*hens, fox(0, 9)])) == 1


def test_a_still_view_costs_one_look(vigil, server):
    vigil.watch(600, every=20, run=[])
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("limit", "is_told"),
    [
        ({"cameras": "Run"}, True),
        ({"cameras": ["coop"]}, False),
        ({"zones": "Pop Hole"}, True),
        ({"zones": ["gate"]}, False),
        ({"hours": "sunrise to sunset"}, True),
        ({"hours": "dusk to dawn"}, False),
    ],
)
def test_a_wish_can_be_limited(vigil, limit, is_told):
    zones = {"pop hole": [0.1, 0.3, 0.5, 0.8], "gate": [0.9, 0, 1, 0.2]}
    vigil.lab.configure(
        place={"latitude": 51.5, "longitude": 0},
        cameras={"run": {"zones": zones}},
        alerts={"watch_for": [{"what": "a fox", **limit}]},
    )
    assert bool(vigil.watch(4, run=[fox(1, 9)])) == is_told


def test_an_animal_that_nothing_can_name_is_not_a_hen(vigil, server):
    vigil.lab.configure(alerts={"watch_for": "any animal that is not a hen", "cool_off_minutes": 0})
    unknown = {"things": [{"bbox_2d": [200, 400, 400, 700], "kind": "animal", "label": "", "sure": False}]}
    server.answers["detect"] = lambda call: unknown if what_is_there(call)["things"] else {"things": []}
    server.answers["describe"] = lambda call: (
        "A small animal slinks by." if share_of(RED, call.image) > 0.01 else "A white hen walks."
    )
    assert vigil.watch(8, asks=["detect", "describe"], run=[hen(2, 9)]) == []
    (alert,) = vigil.watch(8, asks=["detect", "describe"], run=[fox(0, 9)])
    assert alert == "An animal in the run, Mon 02 Jun, 09:00. You asked about: any animal that is not a hen."


def test_a_model_is_asked_only_about_a_paraphrase(vigil, server):
    vigil.lab.configure(models={"detector": "off"}, alerts={"watch_for": ["a fox", "a delivery"]})
    server.answers["describe"] = lambda call: (
        "A fox sits." if share_of(RED, call.image) > 0.01 else "A box lies on the step."
    )
    server.answers["lookout"] = lambda call: {"shown": "A box" in call.text, "photo": 1}
    alerts = vigil.watch(5, asks=["describe", "lookout"], run=[Visit(0, 9, BLUE), fox(2, 9)])
    assert alerts == [
        "A delivery in the run, Mon 02 Jun, 09:00: A box lies on the step.",
        "A fox in the run, Mon 02 Jun, 09:00: A fox sits.",
    ]
    assert all("about this: a delivery" in call.text for call in server.of("lookout"))


def test_the_cap_stops_the_looking_and_the_owner_is_told_that_the_watch_is_blind(vigil, server):
    vigil.lab.configure(
        spend={"daily": 0.01}, providers={"lab": {"prices": {"eyes": {"input": 100, "output": 100}}}}
    )
    (alert,) = vigil.watch(60, run=[fox(20, 60)])
    assert alert.startswith("The watch is blind: nothing looks for a fox") and len(server.calls) == 1
    vigil.yard.now += timedelta(days=1)
    assert vigil.watch(40, run=[fox(0, 40)])[1].startswith("A fox")


def test_a_model_that_is_down_is_told_once_and_the_watch_comes_back(vigil, server):
    server.answers["detect"] = refusal(401, "invalid_api_key")
    (alert,) = vigil.watch(60, run=[hen(0, 30), hen(30, 60)])
    assert alert.startswith("The watch is blind.")
    server.answers["detect"] = what_is_there
    assert vigil.watch(60, run=[fox(0, 60)])[-1].startswith("A fox")


def test_a_camera_that_falls_silent_is_told_without_waiting_for_a_cycle(vigil):
    vigil.watch(2, run=[], coop=[])
    (alert,) = vigil.watch(4200, every=300, coop=[])
    assert alert.startswith("The run camera has given no picture since Mon 02 Jun, 09:00.")


def test_the_first_of_several_cameras_is_named_by_its_view_when_it_is_down(lab):
    lab.configure(camera={"view": "the coop"}, cameras={"run": {}})
    with lab.open() as diary:
        assert camera_down(diary, "main", diary.now(), "").message.startswith("The camera on the coop has")


def test_a_months_estimate_guesses_at_the_watch_and_then_follows_its_calls(vigil):
    def month():
        with vigil.lab.open(clock=lambda: vigil.yard.now) as diary:
            return forecast(diary, diary.settings)

    def calls(quote):
        return quote.work["lab:eyes"].calls

    prices = {model: {"input": 1, "output": 1} for model in ("eyes", "pen")}
    vigil.lab.configure(schedule={"every_minutes": 1440}, providers={"lab": {"prices": prices}})
    unwatched = month()
    vigil.lab.configure(cameras={"run": {"source": "usb:0"}})
    assert calls(month().watch) == 30 * 24 * 60 and "Of that, the watch takes about $" in month().amount
    assert calls(month().busiest) - calls(unwatched.busiest) == pytest.approx(30 * 24 * 120)
    assert float(month().likely.dollars - unwatched.likely.dollars) == pytest.approx(
        float(month().watch.dollars), rel=0.01
    )
    vigil.lab.configure(alerts={"watch_for": [{"what": "a fox", "hours": "8:00-10:00"}]})
    assert calls(month().watch) == 30 * 2 * 60
    vigil.lab.configure(providers={"lab": {"daily_tokens": 100_000}})
    assert "The watch alone is likely to want" in month().allowances[0]
    vigil.watch(20, run=[hen(2, 15)])
    looks = len(vigil.server.calls)
    with vigil.lab.asking(*TELLING):
        run_cycle(vigil.diary, [], dict, "timer")
    assert looks > 1 and calls(month().watch) == 30 * looks


@pytest.mark.parametrize(("stills", "words"), [(0, "1 of 1 in."), (3, "1 of 1 in."), (2, "holds only 2")])
def test_a_roll_call_counts_a_folders_newest_pictures_and_waits_for_no_more(
    lab, server, tmp_path, stills, words
):
    (folder := tmp_path / "nvr").mkdir()
    for number in range(stills):
        (folder / f"{number}.jpg").write_bytes(glance_at([hen(0, 9)], 4 + number, None, 0).jpeg)
    if not stills:
        write_clip(folder / "a.mp4", 4, [hen(0, 9)], gop=10)
    at = f"{datetime.now(UTC) - timedelta(minutes=2):%H:%M}"
    lab.configure(
        place={"timezone": "UTC"},
        camera={"source": str(folder)},
        models={"detector": "vision"},
        roll_calls={"now": {"at": at}},
    )
    lab.run("subject", "add", "Pearl", "--looks", "white hen")
    server.answers["detect"] = what_is_there
    with lab.open() as diary, server.expecting("detect"):
        call_due_rolls(diary, None, Detectors(diary).of)
    (called,) = lab.payloads("roll.called")
    assert words in called["message"]


def test_an_alert_that_was_not_taken_is_sent_again_unless_its_frame_is_withdrawn(vigil):
    vigil.yard.loopback.takes_alerts = False
    vigil.watch(4, run=[fox(1, 9)], coop=[fox(1, 9)])
    withdraw_frame(
        vigil.diary,
        next(met["frame"] for met in vigil.lab.payloads("wish.met") if met["camera"] == "coop"),
        delete=False,
    )
    vigil.yard.loopback.takes_alerts = True
    assert [alert[:16] for alert in vigil.watch(30, every=5)] == ["A fox in the run"]


def test_a_full_disk_does_not_keep_a_fox_from_the_owner(vigil, monkeypatch):
    def full(*_, **__):
        raise DiskFault("The disk is full.")

    monkeypatch.setattr("engine.watch.looking.keep_snapshot", full)
    assert len(vigil.watch(12, run=[fox(1, 20)])) == 1


def test_the_recording_of_a_visit_that_was_told_is_not_told_again_and_one_that_was_missed_is(vigil, tmp_path):
    vigil.lab.configure(alerts={"cool_off_minutes": 0})
    visits = [fox(3, 8), fox(24, 28)]
    clip = write_clip(tmp_path / "20250602T080000.000Z.mkv", 32, visits, seed=3)
    vigil.watch(12, run=visits)
    vigil.yard.now += timedelta(minutes=5)
    take_files(vigil.diary, "run", [clip])
    with vigil.lab.asking(*TELLING):
        run_cycle(vigil.diary, [], dict, "timer")
    assert len([alert for alert in vigil.yard.alerts if alert.startswith("A fox")]) == 2
    assert [visit["kind"] for visit in vigil.lab.json("visits")] == ["fox", "fox"]
    assert [each["role"] for each in vigil.lab.payloads("frame.captured") if not each["footage"]] == ["spare"]


def test_a_fox_that_the_recording_did_not_give_is_in_the_diary_once_and_can_be_withdrawn(vigil, server):
    vigil.watch(4, run=[fox(1, 9)])
    for _ in range(2):
        with vigil.lab.asking(*TELLING):
            run_cycle(vigil.diary, [], dict, "timer")
    (visit,) = vigil.lab.json("visits")
    assert (visit["kind"], visit["camera"], len(visit["frames"])) == ("fox", "run", 1)
    assert "fox" in server.of("write")[0].text and len(vigil.yard.alerts) == 1
    withdraw_frame(vigil.diary, vigil.lab.payloads("wish.met")[0]["frame"], delete=False)
    assert vigil.lab.json("visits") == []


def test_what_no_recording_shows_is_kept_for_the_entry(vigil):
    vigil.watch(4, is_recorded=False, run=[fox(1, 9)])
    with vigil.lab.asking(*TELLING):
        run_cycle(vigil.diary, [], dict, "timer")
    assert [(visit["kind"], visit["camera"]) for visit in vigil.lab.json("visits")] == [("fox", "run")]
    assert len(vigil.lab.entries()) == len(vigil.yard.alerts) == 1


def test_erasing_withdrawn_hours_takes_what_was_said_of_pictures_that_were_never_kept(
    vigil, server, tmp_path
):
    vigil.lab.configure(models={"detector": "off"})
    server.queue("describe", "A neighbour sunbathes by the fence.", "A fox sits down by the wire.")
    vigil.watch(3, asks=[], is_recorded=False, run=[fox(2, 9)])
    with vigil.lab.asking(*TELLING):
        run_cycle(vigil.diary, [], dict, "timer")
    vigil.lab.run("withdraw", "entry", 1)
    vigil.lab.run("erase", tmp_path / "copy")
    assert b"sunbathes" not in (tmp_path / "copy/diary.db").read_bytes()


def test_a_running_engine_tells_of_a_stream_and_a_folder_at_night_while_its_writer_hangs(
    vigil, server, tmp_path, capfd
):
    lab, media, released = vigil.lab, MediaServer(tmp_path), []
    (tmp_path / "nvr").mkdir()
    lab.configure(
        cameras={
            "run": {"source": media.rtsp("open/run", login="")},
            "coop": {"source": str(tmp_path / "nvr")},
        }
    )
    server.expect(*TELLING, "detect")
    server.answers["write"] = lambda _: wait_for(lambda: released) and refusal(503, "down")
    try:
        with media.publish("open/run", write_clip(tmp_path / "run.mp4", 6, [fox(3.2, 5.5)], gop=30)).repeat(
            3
        ) as camera:
            engine = subprocess.Popen([*WATCHBOOK, "run", "--diary", lab.folder])
            try:
                wait_for(lambda: server.of("write"))
                camera.play_whole()
                wait_for(lambda: vigil.yard.alerts)
                write_clip(tmp_path / "new.mp4", 5, [fox(1, 4)], seed=2).rename(tmp_path / "nvr/new.mp4")
                wait_for(lambda: vigil.yard.alerts[1:])
                assert list((lab.folder / "recordings/run").glob(".*.mkv"))  # its clip is still open
            finally:
                released.append(True)
                engine.terminate()
                assert engine.wait(30) == 0
    finally:
        media.close()
    assert [alert[:17] for alert in vigil.yard.alerts] == ["A fox in the run,", "A fox in the coop"]
    assert "Scanning" not in capfd.readouterr().err.partition("Writing about")[2]


@pytest.mark.parametrize(("hens_left", "is_told"), [(60, False), (3600, True)])
def test_with_no_second_opinion_an_unnamed_animal_is_a_stranger_only_when_no_hen_is_about(
    vigil, server, hens_left, is_told
):
    vigil.lab.configure(
        providers={"lab": {"treat_as": {"eyes": "small"}}},
        alerts={"watch_for": "any animal that is not a hen"},
    )
    vigil.watch(4, run=[hen(0, 9)])
    vigil.watch(hens_left, every=60)
    server.answers["detect"] = {
        "things": [{"bbox_2d": [200, 400, 400, 700], "kind": "animal", "label": "", "sure": False}]
    }
    assert bool(vigil.watch(3, run=[fox(0, 9)])) == is_told


def test_visitors_close_behind_each_other_are_each_a_newcomer(vigil):
    vigil.lab.configure(alerts={"cool_off_minutes": 0})
    assert len(vigil.watch(27, run=[fox(2, 12), fox(14, 24), fox(26, 36)])) == 3


def test_a_fox_that_came_beside_a_hen_is_not_forgotten_when_both_leave(vigil):
    """It is too near the hen to count as a newcomer, and the yard has not yet been seen empty."""
    walker = replace(hen(0, 12), at=(0.82, 0.19), to=(0.16, 0.26))
    vigil.watch(2, every=2, coop=[replace(walker, at=(0.2, 0.8), to=None)])
    vigil.seconds, vigil.yard.now = vigil.seconds + 600, vigil.yard.now + timedelta(seconds=600)
    (alert,) = vigil.watch(20, every=2, coop=[walker, fox(5, 12)])
    assert alert.startswith("A fox in the coop")
