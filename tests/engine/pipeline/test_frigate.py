import io
import json
import re
import shutil
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from engine.camera import CameraError, open_camera
from engine.camera.frigate_api import FrigateApi
from engine.footage.ingest import record_scan
from engine.keyframes.scanning import scan_still
from engine.pipeline.frigate import following, listing
from events.detections import detections_in
from events.errors import WatchbookError
from events.frames import Frames
from events.frigate import objects_in_view, zones_at
from events.sightings_seen import SeenSightings
from events.story import Story
from events.visits import visits_between
from events.visits_words import in_a_line
from tests.support import broker as mosquitto
from tests.support.frigate import PASSWORD, FakeFrigate, Thing, picture
from tests.support.streams import free_port, wait_for


@pytest.fixture
def frigate(lab, monkeypatch):
    monkeypatch.setenv("FRIGATE_PASSWORD", PASSWORD)
    monkeypatch.setenv("MQTT_PASSWORD", mosquitto.PASSWORD)
    monkeypatch.setattr(following, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(following, "RETRY_SECONDS", 0.1)
    fake = FakeFrigate()
    lab.configure(cameras={"run": {"source": fake.source()}})
    yield fake
    fake.close()


@pytest.fixture
def then():
    return int(time.time()) - 3600


def caught_up(lab, **options):
    with lab.open(**options) as diary:
        following.catch_up(diary)
        return visits_between(diary.log)


def troubles(lab):
    return [each["reason"] for each in lab.payloads("step.failed") if each["step"] == "frigate"]


def outline(visits, then):
    return [(v.kind, v.count, v.start.timestamp() - then, v.end.timestamp() - then) for v in visits]


@contextmanager
def followed(lab):
    stopping = threading.Event()
    with lab.open() as own, lab.open() as diary:
        thread = threading.Thread(target=following.follow, args=(own, stopping))
        thread.start()
        try:
            yield diary.log
        finally:
            stopping.set()
            thread.join()


def test_objects_become_visits_with_their_own_edges_counts_and_zones(lab, frigate, then):
    frigate.track("bird", then, then + 600, zones=["nest_box", "Gate"])
    for start in (100, 200, 300):
        frigate.track("dog", then + start, then + start + 8)
    frigate.track("bird", then + 590, then + 700)
    frigate.track("bird", then + 701, then + 720)
    frigate.track("bird", then + 760, then + 770)
    frigate.track("cat", then, then + 5, false_positive=True)
    frigate.track("cat", then, then + 5, camera="Drive")
    frigate.track("speech", then, then + 5, type="audio")
    frigate.track("bear", then - 2 * 86400, then - 2 * 86400 + 5)

    visits = caught_up(lab)

    dogs = [("dog", 1, start, start + 8) for start in (100, 200, 300)]
    assert outline(visits, then) == [("bird", 2, 0, 720), *dogs, ("bird", 1, 760, 770)]
    assert in_a_line(visits[0], {}, "9:00") == "two birds, 9:00, for 12 minutes, at the nest box and the gate"
    with lab.open() as diary:
        assert zones_at(diary.log, visits[0].frames[0]) == ["nest box", "gate"]
        assert visits[1].course[0].members == [([0.5, 0.5, 0.75, 0.9], None)]
        # The site and the briefing count again, from what is left of the course.
        assert [len(each.members) for each in visits[0].course] == [2, 2, 1]
        head = diary.log.head()
        assert caught_up(lab) == visits and diary.log.head() == head
        diary.log.rebuild()
        assert visits_between(diary.log) == visits
    assert {each["camera"] for each in lab.json("visits")} == {"run"} and not troubles(lab)


def test_sub_labels_name_the_roster_and_species_and_nobody_else(lab, frigate):
    lab.configure(preset="coop")
    for name in ("Pearl", "Ink"):
        lab.run("subject", "add", name, "--looks", "a hen")
    now = time.time()
    said = [("bird", "ink"), ("bird", "PEARL"), ("bird", "Ink"), ("dog", "red_fox"), ("person", "Pearl")]
    for at, (label, name) in enumerate(
        [*said, ("person", "Jo Bloggs"), ("car", "AB12CDE"), ("cat", "Tibbles")]
    ):
        frigate.track(label, now + 10 * at, now + 10 * at + 2, sub_label=name)

    visits = caught_up(lab, clock=lambda: datetime.now(UTC) + timedelta(minutes=5))

    assert [each.kind for each in visits] == [*["chicken"] * 3, "fox", "person", "person", "car", "cat"]
    with lab.open() as diary:
        sightings = list(SeenSightings(Story(diary.log)).where("1"))
        assert not re.search("Bloggs|AB12|Tibbles", "".join(diary.log.db.conn.iterdump()), re.IGNORECASE)
    ink, pearl, ink_again = (each.subjects for each in sightings)
    assert ink == ink_again != pearl


def test_pictures_are_clean_and_masked_and_what_is_hidden_leaves_nothing(lab, frigate, then):
    lab.configure(cameras={"run": {"masks": [[0.0, 0.0, 0.3, 1.0]], "ignore": [[0.8, 0.0, 1.0, 0.3]]}})
    frigate.track("person", then, then + 5, box=(10, 50, 60, 150))
    frigate.track("car", then, then + 5, box=(270, 5, 310, 40))
    frigate.track("fox", then, then + 5)

    assert [each.kind for each in caught_up(lab)] == ["fox"]
    with lab.open() as diary:
        (image,) = Frames(diary.log).images()
        stored = Image.open(io.BytesIO(diary.log.media.get(image)))
    assert max(stored.getpixel((40, 80))) < 9
    assert stored.getpixel((150, 20)) == pytest.approx((110, 130, 100), abs=8)
    assert len(lab.payloads("frigate.tracked")) == 1


def test_a_snapshot_that_is_drawn_on_is_refused_with_advice(lab, frigate, then):
    frigate.keeps_clean_copies = False
    frigate.track("fox", then, then + 5)
    assert caught_up(lab) == caught_up(lab) == []
    (trouble,) = troubles(lab)
    assert "clean_copy" in trouble


def test_an_outage_of_days_is_made_up_page_by_page_and_oldest_first(lab, frigate, then, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 4)
    began = then - 3 * 86400
    frigate.track("cat", began - 60)
    caught_up(lab, clock=lambda: datetime.fromtimestamp(began, UTC))
    frigate.things[0].end = began + 30
    starts = [began + 7200 * number for number in (1, 2, 3, 3, 3, 4, 5, 6, 7)]
    for start in reversed(starts):
        frigate.track("fox", start, start + 5)

    visits = caught_up(lab)

    assert outline(visits, began)[0] == ("cat", 1, -60, 30)
    assert [each.count for each in visits[1:]] == [1, 1, 3, 1, 1, 1, 1]
    taken = [datetime.fromisoformat(each["start"]).timestamp() for each in lab.payloads("frigate.tracked")]
    assert taken[2:] == starts


def test_an_object_that_frigate_forgets_ends_when_it_was_last_heard_of(lab, frigate, then):
    frigate.track("cat", then)
    caught_up(lab, clock=lambda: datetime.fromtimestamp(then + 20, UTC))
    frigate.things.clear()
    assert outline(caught_up(lab), then) == [("cat", 1, 0, 20)]
    with lab.open() as diary:
        assert objects_in_view(diary.log, "run") == []


def test_a_cycles_picture_shows_what_frigate_was_tracking(lab, frigate, then):
    frigate.track("cat", then, then + 1800)
    with lab.open() as diary:
        for seconds in (1500, 2400):
            scan = scan_still(io.BytesIO(picture()), diary.settings.scanning("run"))
            moment = datetime.fromtimestamp(then + seconds, UTC)
            record_scan(
                diary.log, scan, moment, str(seconds), "camera", "clock", (), camera="run", always=True
            )
        during, after = Frames(diary.log).ids()

        (visit,) = caught_up(lab)

        assert outline([visit], then) == [("cat", 1, 0, 1800)] and during in visit.frames
        assert detections_in(diary.log, [after]) == {after: []}


def test_two_readers_at_once_record_each_object_once(lab, frigate, then):
    for number in range(8):
        frigate.track("fox", then + 60 * number, then + 60 * number + 5)
    with followed(lab):
        assert len(caught_up(lab)) == 8
    assert len(lab.payloads("frame.captured")) == len(lab.payloads("frame.seen")) == 8


def test_by_mqtt_an_object_is_seen_before_it_ends_whatever_junk_comes(lab, frigate, broker, monkeypatch):
    lab.configure(mqtt=broker.settings)
    client = broker.client()
    client.publish("nvr/available", "online", retain=True).wait_for_publish()
    monkeypatch.setattr(following, "POLL_SECONDS", 3600)
    with followed(lab) as log:
        wait_for(
            lambda: client.publish("nvr/available", "online") and frigate.asked.count("/api/events") >= 6
        )
        monkeypatch.setattr(frigate, "_listing", lambda _: [])
        now = time.time()
        good = json.loads(Thing("bear", now).message())["after"]
        odd = [{"id": "../config"}, {"box": [1], "snapshot": None}, {"start_time": 1e99}, {"label": "<b>"}]
        odd += [{"top_score": float("nan")}, {"entered_zones": 7}, {"camera": "Drive"}]
        junk = [b"\xff", "[]", "[" * 10**5, *(json.dumps({"after": good | each}) for each in odd)]
        unsure = [
            frigate.track("cat", now, **how).message() for how in ({"moves": 0}, {"false_positive": True})
        ]
        fox = frigate.track("dog", now - 5)
        for message in (*junk, *unsure, first := fox.message(), first):
            client.publish("nvr/events", message, qos=1)
        wait_for(lambda: [each.kind for each in visits_between(log)] == ["dog"])

        fox.sub_label, fox.zones = "fox", ["coop_door"]
        client.publish("nvr/events", fox.message(), qos=1)
        wait_for(lambda: [(v.kind, v.zones) for v in visits_between(log)] == [("fox", ["coop door"])])

        fox.end = time.time()
        for message in (fox.message(), first, fox.message()):
            client.publish("nvr/events", message, qos=1)
        wait_for(lambda: not objects_in_view(log, "run"))
        (visit,) = visits_between(log)
    assert (visit.kind, visit.count, len(visit.frames)) == ("fox", 1, 2)
    assert visit.seconds == pytest.approx(fox.end - fox.start, abs=0.001)
    assert visit.course[0].members == [([0.5, 0.5, 0.75, 0.9], None)] and not troubles(lab)


def test_it_polls_while_the_broker_is_away_and_outlasts_frigate_and_its_token(
    lab, frigate, broker, monkeypatch
):
    monkeypatch.setattr(following, "ANSWER_SECONDS", 0.1)
    lab.configure(mqtt=broker.settings)
    broker.client().publish("nvr/available", "online", retain=True).wait_for_publish()
    with followed(lab) as log:
        wait_for(lambda: frigate.asked.count("/api/events") >= 2)
        broker.stop()
        wait_for(lambda: log.one("SELECT 1 FROM failures"))
        frigate.tokens.clear()
        frigate.track("fox", time.time())
        wait_for(lambda: visits_between(log))
        assert frigate.logins == 2

        frigate.is_down, asked = True, len(frigate.asked)
        frigate.track("badger", time.time() - 9, time.time() - 3)
        wait_for(lambda: len(frigate.asked) > asked + 3)
        frigate.is_down = False
        wait_for(lambda: len(visits_between(log)) == 2)
    assert "MQTT broker" in troubles(lab)[0] and sum("502" in each for each in troubles(lab)) == 1


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (lambda frigate: frigate.source("coop"), "It has: hen_run, Drive."),
        (lambda frigate: frigate.source(""), "It has: hen_run, Drive."),
        (lambda frigate: frigate.source(login="viewer:wr0ng-secret@"), "refused the login"),
        (lambda frigate: frigate.source(login=""), "asks for a login"),
        (lambda frigate: frigate.source(login="viewer:${NOT_SET}@"), "needs NOT_SET"),
        (lambda frigate: frigate.source().replace("frigate:", "frigates:"), "does not speak TLS"),
        (lambda frigate: frigate.source("elsewhere/hen_run"), "is not Frigate"),
        (lambda _: f"frigate://viewer:wr0ng-secret@127.0.0.1:{free_port()}/a", "cannot be reached"),
    ],
)
def test_a_wrong_source_is_explained_once_and_without_secrets(lab, frigate, source, words):
    frigate.tokens.add("") if words == "is not Frigate" else None
    lab.configure(cameras={"run": {"source": source(frigate)}})
    caught_up(lab)
    caught_up(lab)
    (trouble,) = troubles(lab)
    assert trouble.startswith("[cameras.run]") and words in trouble
    with lab.open() as diary:
        assert not re.search("wr0ng|Fr1g", "".join(diary.log.db.conn.iterdump()))
        with pytest.raises(WatchbookError, match=words):
            following.try_frigate(diary)


def test_the_ports_are_frigates_own_unless_given():
    assert str(FrigateApi("frigate://nvr/run", 1).url) == "http://nvr:5000/api/"
    assert str(FrigateApi("frigates://a:b@nvr/under/run/", 1).url) == "https://nvr:8971/under/api/"


def test_a_self_signed_certificate_gets_no_password_until_it_is_named(lab, frigate, tmp_path):
    openssl = shutil.which("openssl") or pytest.skip("OpenSSL is not installed")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /O=FRIGATE/CN=* -keyout key.pem -out cert.pem"
    subprocess.run([openssl, *request.split()], cwd=tmp_path, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    secure = FakeFrigate(context)

    def tried(ending):
        lab.configure(cameras={"run": {"source": secure.source("Hen Run") + ending}})
        with lab.open() as diary:
            return following.try_frigate(diary)

    try:
        for ending in ("", "?certificate=" + "0" * 32):
            with pytest.raises(WatchbookError, match="self-signed") as refusal:
                tried(ending)
        assert not secure.asked and not secure.logins
        assert "hen_run at 320x180" in tried(re.search(r"\?certificate=\w+", str(refusal.value))[0])
    finally:
        secure.close()


def test_the_camera_gives_the_latest_picture_and_never_a_placard(lab, frigate):
    with lab.open() as diary:
        camera = open_camera(diary.settings.cameras["run"], diary.env, diary.now, diary.folder)
    assert Image.open(io.BytesIO(camera.grab().jpeg)).size == (320, 180)
    frigate.fps = 0
    with pytest.raises(CameraError, match="getting no picture"):
        camera.grab()


def test_a_withdrawn_object_is_erased_and_never_taken_again(lab, frigate, then, tmp_path):
    wolf = frigate.track("wolf", then)
    frigate.track("fox", then, then + 5, box=(100, 20, 150, 80))
    (frame,) = next(each for each in caught_up(lab) if each.kind == "wolf").frames
    lab.run("withdraw", "frame", frame)
    lab.run("erase", tmp_path / "erased")
    lab.folder = tmp_path / "erased"
    wolf.end, wolf.zones, wolf.box = time.time(), ["gate"], (200, 20, 300, 80)

    assert [each.kind for each in caught_up(lab)] == ["fox"]
    assert len(lab.payloads("frame.captured")) == 2
    with lab.open() as diary:
        assert "wolf" not in "".join(diary.log.db.conn.iterdump())
    lab.run("verify")
