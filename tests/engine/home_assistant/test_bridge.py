"""Against a real mosquitto. `Home` reads the broker as Home Assistant would."""

import io
import json
import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest
from PIL import Image

from engine.home_assistant import bridge
from engine.mqtt.device import Device
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.roll_calls import RollCalled
from tests.support.seeing import found
from tests.support.streams import wait_for
from tests.support.visiting import NOON, add_still


class Home:
    def __init__(self, broker):
        self.client = broker.client("#")

    @property
    def latest(self):
        return {each.topic: each.payload for each in list(self.client.heard)}

    @property
    def entities(self):
        configs = [
            json.loads(body) for topic, body in self.latest.items() if topic.endswith("/config") and body
        ]
        return {config["name"]: config for config in configs}

    def state(self, name, key="state_topic"):
        return self.latest.get(self.entities.get(name, {}).get(key))

    def attributes(self, name):
        return json.loads(self.state(name, "json_attributes_topic") or "{}")

    @property
    def photo(self):
        return self.state("Latest photo", "image_topic")

    @property
    def is_online(self):
        return self.state("Latest entry", "availability_topic") == b"online"

    def command(self, name, payload, **options):
        self.client.publish(
            self.entities[name]["command_topic"], payload, qos=1, **options
        ).wait_for_publish()


@pytest.fixture
def home(broker, monkeypatch):
    monkeypatch.setattr(bridge, "TICK_SECONDS", 0.05)
    return Home(broker)


@contextmanager
def serving(lab, home=None, **options):
    stopping = threading.Event()
    with lab.open(**options) as diary:
        thread = threading.Thread(target=bridge.serve, args=(diary, stopping))
        thread.start()
        try:
            wait_for(lambda: not home or home.is_online)
            yield diary
        finally:
            stopping.set()
            thread.join()
    wait_for(lambda: not home or not home.is_online)


def brightest(jpeg):
    return Image.open(io.BytesIO(jpeg)).convert("L").getextrema()[1]


def test_the_entry_follows_masks_withdrawals_and_approval(linked, home, broker):
    linked.server.queue("write", f"Title: First\n\n{'A quiet yard. ' * 3}")
    linked.tell("2025-06-01T09:00", "2025-06-02T09:00")
    first, second = linked.entries()
    with serving(linked, home):
        assert home.attributes("Latest entry")["text"] == second["text"]
        assert brightest(home.photo) > 100
        assert home.state("Alert photo", "image_topic") is None

        linked.configure(privacy={"masks": [[0, 0, 1, 0.99]], "approval": True})
        wait_for(lambda: brightest(home.photo) < 9)
        assert home.state("Alert photo", "image_topic") == b""

        linked.run("withdraw", "entry", "2")
        wait_for(lambda: home.state("Latest entry") == first["title"].encode())
        linked.tell("2025-06-03T09:00")
        assert len(linked.json("held", "list")) == 1
        linked.run("withdraw", "entry", "1")
        wait_for(lambda: home.photo == b"")
        assert (home.state("Latest entry"), home.attributes("Latest entry")) == (b"None", {})
        assert not any(topic.endswith("/photo") for topic in broker.retained())
    assert linked.payloads("step.failed") == []


def test_a_stopped_engine_leaves_nothing_of_the_diary_and_catches_up(linked, home, broker):
    linked.tell("2025-06-01T09:00")
    with serving(linked, home):
        assert home.photo
    wait_for(lambda: home.photo == b"")
    assert not any(linked.entries()[0]["title"].encode() in body for body in broker.retained().values())
    linked.run("withdraw", "entry", "1")
    with serving(linked, home):
        assert home.state("Alert photo", "image_topic") == b""


def test_subjects_counts_spend_and_health(linked, home, broker):
    linked.configure(keeper={"enabled": True}, spend={"daily": 2})
    for name in ("Pearl", "Ink", "Soot"):
        linked.run("subject", "add", name, "--looks", "hen", "--at", "2020-01-01T00:00")
    with serving(linked, home, clock=lambda: NOON + timedelta(hours=1)) as diary:
        assert home.state("Pearl last seen") == b"None"
        pearl = linked.events("subject.added")[0]["position"]
        add_still(
            diary.log, 0, found("chicken", subject=pearl, odds={pearl: 1}), found("fox", (0, 0, 0.2, 0.2))
        )
        wait_for(lambda: home.state("Last count") == b"2")
        assert home.state("Pearl last seen") == NOON.isoformat().encode()
        assert home.attributes("Visits today") == {"kinds": {"chicken": 1, "fox": 1}}
        assert (home.state("Spend today"), home.attributes("Spend today")["cap"]) == (b"0.0", 2)
        assert home.state("Health") == b"ON"
        assert "No engine is running" in home.attributes("Health")["reason"]
        linked.run("correct", "profile", "Ink", "--gone")
        wait_for(lambda: "Ink last seen" not in home.entities)
    linked.run("correct", "profile", "Soot", "--gone")
    with serving(linked, home):
        assert [name for name in home.entities if "seen" in name] == ["Pearl last seen"]
        assert sum("/subject_" in topic for topic in broker.retained()) == 3


def test_a_roll_call_and_a_count_fall_with_their_frame(linked, home, monkeypatch):
    linked.configure(roll_calls={"bed time": {"at": "21:00", "kind": "hen", "expect": 4}})
    with serving(linked, home, clock=lambda: NOON) as diary:
        assert home.state("Roll call bed time") == b"None"
        frame = add_still(diary.log, 0, found("chicken"))
        call = RollCalled(
            name="bed time", outcome="short", message="1 of 4", count=1, expected=4, frame=frame
        )
        diary.log.append(NewEvent(call, NOON))
        wait_for(lambda: home.state("Roll call bed time") == b"short")
        assert home.attributes("Roll call bed time")["message"] == "1 of 4"
        assert home.state("Last count") == b"1"
        linked.run("withdraw", "frame", frame)
        wait_for(lambda: home.state("Roll call bed time") == b"None")
        assert home.attributes("Roll call bed time") == {}
        assert home.state("Last count") in (None, b"None")

        reads = []
        monkeypatch.setattr(bridge, "entities_of", reads.append)
        home.command("Write an entry now", "PRESS")
        wait_for((linked.folder / ".request").exists)
    assert reads == []  # the log had not moved


def test_commands_act_once_though_retained_or_repeated(linked, home):
    request = linked.folder / ".request"

    def notes():
        return [note["text"] for note in linked.payloads("note.left")]

    with serving(linked, home):
        home.command("Note to the writer", " Pearl is  moulting ", retain=True)
        home.command("Write an entry now", "PRESS", retain=True)
        wait_for(request.exists)
    request.unlink()
    with serving(linked, home):
        for text in ("Pearl is moulting", " ", "x" * 1001, "Ink is broody"):
            home.command("Note to the writer", text)
        wait_for(lambda: len(notes()) > 1)
    assert notes() == ["Pearl is moulting", "Ink is broody"]
    assert not request.exists()
    assert [each["reason"] for each in linked.payloads("step.failed")] == [
        "The note must have from 1 to 1000 characters."
    ]


def test_all_is_said_again_after_a_restart_and_nothing_in_between(linked, home, broker, monkeypatch):
    linked.configure(home_assistant={"topics": [{"topic": "coop/door", "label": "Door"}]})
    home.client.publish("coop/door", "open", qos=1, retain=True).wait_for_publish()
    with serving(linked, home):
        wait_for(lambda: linked.payloads("sensors.read"))
        names = set(home.entities)
        for topic, said in [
            ("homeassistant/status", "online"),
            (home.entities["Health"]["availability_topic"], "offline"),  # a late will
        ]:
            home.client.heard.clear()
            home.client.publish(topic, said)
            wait_for(lambda: home.is_online)
            assert set(home.entities) == names
            assert len(home.client.heard) <= len(home.latest) + 1

        broker.stop()
        wait_for(lambda: len(linked.payloads("sensors.read")) == 2)
        broker.start()
        home.client.heard.clear()
        wait_for(lambda: home.is_online)
        assert set(home.entities) == names
    assert [each["values"] for each in linked.payloads("sensors.read")] == [
        [{"label": "Door", "value": "open"}],
        [],
    ]
    assert linked.payloads("step.failed") == []


def test_a_restored_diary_is_the_same_device(linked, home, tmp_path):
    with serving(linked, home):
        id = Device.of(linked.folder, "").id
    (linked.folder / ".device-id").unlink()
    assert Device.of(linked.folder.rename(tmp_path / "restored"), "").id == id


def test_a_wrong_password_is_recorded_once(linked, home):
    with linked.open() as diary:
        assert "takes the login" in bridge.try_home_assistant(diary)
    (linked.folder / ".env").write_text("MQTT_PASSWORD=wr0ng-word\n")
    for _ in range(2):
        with serving(linked) as diary:
            wait_for(lambda: linked.payloads("step.failed"))
            with pytest.raises(WatchbookError, match="MQTT_PASSWORD"):
                bridge.try_home_assistant(diary)
    (failure,) = linked.payloads("step.failed")
    assert failure["step"] == "mqtt"
    assert "refused us" in failure["reason"]
    assert "wr0ng-word" not in linked.run("log", "--json").output
