"""A fox is told once, whatever else goes wrong."""

import io
import pickle
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from engine.camera import CameraError, Shot
from engine.diary.recipe import recipe_in_files
from engine.owner.withdrawal import withdraw_frame
from engine.pipeline.alerts.lookout import look_out
from engine.pipeline.alerts.sending import send_pressing
from engine.vision.seeing.interface import Findings
from engine.vision.seeing.see import BY_FRIGATE, Seer, see_the_past
from engine.vision.snapshots import keep_snapshot
from engine.watch.process import Duties
from engine.watch.sentry import Sentry
from events.errors import DiskFault
from events.event import NewEvent
from events.payloads.detections import Detection
from events.payloads.live import AlertSent, CameraTried, CycleBegan, WishChecked
from tests.support.clips import BLUE, RED, Visit, share_of
from tests.support.model_server import refusal
from tests.support.streams import wait_for
from tests.support.vigil import fox, glance_at, hen, what_is_there
from tests.support.yard import Loopback

A_FOX = Detection(kind="fox", box=(0.2, 0.4, 0.4, 0.7), score=0.9, by="detector")


@pytest.fixture
def embedded(vigil, monkeypatch):
    def detect(views):
        return (Findings([vigil.red_is] * (share_of(RED, view.jpeg) > 0.01), ()) for view in views)

    vigil.red_is = A_FOX
    stand_in = SimpleNamespace(name="embedded", is_paid=False, detect=detect)
    monkeypatch.setattr("engine.watch.post.open_detector", lambda *_, **__: stand_in)
    vigil.lab.configure(models={"detector": "local"}, alerts={"watch_for": ["a fox", "a parcel"]})
    vigil.server.answers["lookout"] = {"shown": False, "photo": 1}
    return vigil


def test_a_fox_that_passed_while_the_model_failed_is_told_when_it_answers(vigil, server):
    vigil.watch(4, run=[])
    server.answers["detect"] = refusal(401, "invalid_api_key")
    assert vigil.watch(3, run=[fox(0, 2)]) == []
    server.answers["detect"] = what_is_there
    assert len(vigil.watch(10, run=[])) == 1


def test_a_fox_that_left_unseen_while_cooling_off_is_told_when_it_comes_back(vigil, server):
    vigil.lab.configure(models={"detector": "off"})
    server.answers["describe"] = lambda call: "A fox." if share_of(RED, call.image) > 0.01 else "Bare earth."
    vigil.watch(4, asks=["describe"], run=[fox(0, 9)])
    vigil.watch(780, every=30, asks=["describe"], run=[])
    assert len(vigil.watch(4, asks=["describe"], run=[fox(0, 9)])) == 2


def test_a_camera_that_shows_only_foxes_tells_of_each_nights(vigil):
    vigil.watch(3, run=[fox(0, 9)])
    vigil.yard.now += timedelta(days=1)
    assert len(vigil.watch(12, run=[fox(-5, 20)])) == 2


def test_a_describer_that_is_down_does_not_keep_the_embedded_detector_from_a_fox(embedded, server):
    server.answers["describe"] = refusal(401, "invalid_api_key")
    embedded.watch(50, every=2, asks=["describe"], run=[hen(0, 50)])
    assert embedded.watch(4, asks=["describe"], run=[fox(0, 9)])[-1].startswith("A fox")


def test_a_still_view_is_described_once_however_often_the_embedded_detector_is_kept_warm(embedded, server):
    embedded.watch(
        1000,
        every=100,
        asks=["describe", "lookout"],
        run=[Visit(0, 2000, BLUE, to=(0.5, 0.5), at=(0.5, 0.5))],
    )
    assert len(server.of("describe")) == 1


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_an_address_that_missed_what_another_took_gets_it_later(vigil, is_withdrawn):
    phone = Loopback(lambda: None)
    try:
        vigil.lab.configure(
            alerts={"urls": [f"json://{each.address}/" for each in (vigil.yard.loopback, phone)]}
        )
        phone.takes_alerts = False
        vigil.watch(12, run=[fox(1, 20)])
        if is_withdrawn:
            withdraw_frame(vigil.diary, vigil.lab.payloads("wish.met")[0]["frame"], delete=False)
        phone.takes_alerts = True
        assert len(vigil.watch(200)) == 1
        assert [len(alert["attachments"]) for _, alert in phone.received] == [1] * (not is_withdrawn)
    finally:
        phone.close()


def test_an_alert_that_a_full_disk_cannot_record_is_not_sent_again(vigil, monkeypatch):
    vigil.yard.loopback.takes_alerts = False
    vigil.watch(3, run=[fox(1, 9)])
    vigil.yard.loopback.takes_alerts = True

    def full(_):
        raise DiskFault("The disk is full.")

    monkeypatch.setattr(vigil.diary.log, "append", full)
    with pytest.raises(DiskFault):
        send_pressing(vigil.diary)
    assert send_pressing(vigil.diary) and len(vigil.yard.alerts) == 1


@pytest.mark.parametrize("tried", [{"fault": "down", "has_footage": True}, {}])
def test_one_silence_is_told_once_whatever_a_cycle_then_finds(vigil, tried):
    vigil.watch(2, run=[])
    vigil.watch(4200, every=300)
    now = vigil.yard.now
    began = CycleBegan(trigger="timer", since=now, intervals=[], cameras=[CameraTried(camera="run", **tried)])
    vigil.diary.log.append(NewEvent(began, now))
    assert len(vigil.watch(600, every=300)) == 1


def test_a_look_that_never_ends_is_told(vigil, server):
    released = threading.Event()
    server.answers["detect"] = lambda call: released.wait(30) and what_is_there(call)
    post = vigil.start().posts["run"]
    post.offer(glance_at([], 0, vigil.yard.now, 1))
    with server.expecting("detect"):
        (looking := threading.Thread(target=post.step)).start()
        wait_for(lambda: server.calls)
        vigil.seconds += 1900
        vigil.teller.step()
        released.set()
        looking.join()
    assert vigil.yard.alerts == ["The watch is blind. A look has not finished. Restart `watchbook run`."]


def test_a_roll_call_takes_no_picture_that_was_meant_for_another(vigil):
    def answer(_):
        duties.receive(("run", Shot(b"late", vigil.yard.now)))
        duties.receive(("coop", Shot(b"fresh", vigil.yard.now)))

    duties = Duties(vigil.start().diary, SimpleNamespace(write=answer))
    duties.receive(("coop", Shot(b"stale", vigil.yard.now)))
    assert duties._grab("coop").jpeg == b"fresh"


def test_the_engine_answers_each_question_though_a_grab_breaks(vigil):
    def grab(_):
        raise OSError

    sentry = Sentry(vigil.start().diary)
    sentry._answer(io.BytesIO(pickle.dumps("coop") * 2), grab)
    assert [type(answer) for _, answer in sentry._waiting] == [CameraError] * 2


def test_a_fox_that_was_told_from_its_entry_is_not_told_again(vigil):
    diary, now = vigil.start().diary, vigil.yard.now
    frame = keep_snapshot(diary, "run", glance_at([fox(0, 9)], 2, now, 1), ("eyes", Findings([A_FOX], ())))
    checked = diary.log.append(NewEvent(WishChecked(entry=frame, wish="a fox", frame=frame), now)).position
    diary.log.append(
        NewEvent(AlertSent(about=f"wish:{checked}", message="A fox"), now, f"alert:wish:{checked}")
    )
    look_out(diary, recipe_in_files(diary))
    assert send_pressing(diary) and vigil.yard.alerts == []


def test_seeing_again_leaves_what_frigate_saw(vigil):
    diary, now, seen = vigil.start().diary, vigil.yard.now, []
    frames = [
        keep_snapshot(diary, "run", glance_at([], 0, now, 1), (detector, Findings([A_FOX], ())))
        for detector in (BY_FRIGATE, "embedded")
    ]
    seer = Seer(diary, lambda _: SimpleNamespace(is_paid=False))
    seer.see = seen.extend
    see_the_past(seer, now, now, again=True)
    assert [frame["id"] for frame in seen] == frames[1:]


def test_a_camera_that_gives_no_glances_takes_no_turn_from_one_that_does(embedded, monkeypatch):
    embedded.lab.configure(alerts={"watch_for": ["a fox"]})
    looks = []
    monkeypatch.setattr("engine.watch.looking.Looker.look", lambda _, stir: looks.append(stir))
    embedded.watch(30, run=[hen(0, 30)])
    assert sum(not stir.is_newcomer for stir in looks) >= 3


def test_an_unnamed_animal_is_a_stranger_while_the_describer_is_down(embedded, server):
    embedded.lab.configure(alerts={"watch_for": "any animal that is not a hen"})
    embedded.red_is = A_FOX.model_copy(update={"kind": "animal"})
    server.answers["describe"] = refusal(401, "invalid_api_key")
    (alert,) = embedded.watch(8, asks=["describe"], run=[fox(2, 9)])
    assert alert.startswith("An animal in the run")
