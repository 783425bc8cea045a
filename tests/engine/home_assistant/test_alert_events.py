import json
import shutil

import pytest

from engine.config.settings_file import load_settings
from engine.diary import load_env
from engine.mqtt.device import Device
from engine.pipeline.alerts import by_mqtt
from tests.support.broker import PASSWORD
from tests.support.streams import wait_for


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(by_mqtt, "time", type("Clock", (), {"sleep": waits.append}))
    return waits


def send(folder, kind="wish", picture=None):
    env = load_env(folder)
    about = {"kind": kind, "camera": "run", "is_urgent": True, "picture": picture}
    return by_mqtt.send_by_mqtt(folder, load_settings(folder, env), env, 'A fox, "{{ 1 }}".', **about)


def test_an_alert_is_announced_and_sent_after_its_photo_with_no_log(linked, broker, waits):
    (linked.folder / "diary.db").write_text("damaged")
    heard = broker.client("#").heard
    assert send(linked.folder, picture=b"jpeg") == ""
    wait_for(lambda: len(heard) == 4)
    config, photo_config, photo, event = heard
    assert (photo.topic, photo.payload) == (json.loads(photo_config.payload)["image_topic"], b"jpeg")
    assert event.topic == json.loads(config.payload)["state_topic"]
    assert "availability_topic" not in json.loads(config.payload)
    assert json.loads(event.payload) == {
        "event_type": "sighting",
        "message": 'A fox, "{{ 1 }}".',
        "kind": "wish",
        "camera": "run",
        "urgent": True,
        "has_photo": True,
    }

    assert send(linked.folder, kind="novel") == ""
    wait_for(lambda: len(heard) == 8)
    assert heard[-2].payload == b""
    assert json.loads(heard[-1].payload)["event_type"] == "other"
    assert len(waits) == 1  # only a new entity is waited for
    assert set(broker.retained()) == {config.topic, photo_config.topic}


@pytest.mark.parametrize(
    ("mqtt", "password", "said"),
    [
        ({}, "wr0ng-word", "refused us (not authorized). Check `user` under [mqtt], and MQTT_PASSWORD"),
        ({"broker": ""}, PASSWORD, "There is no MQTT broker"),
        ({"broker": "http://127.0.0.1"}, PASSWORD, 'must be like "mqtt://'),
        ({"broker": "127.0.0.1:port"}, PASSWORD, 'must be like "mqtt://'),
        ({"broker": "mqtt://me:wr0ng-word@127.0.0.1"}, PASSWORD, "Take the login out"),
        ({"broker": "${NO_SUCH_BROKER}"}, PASSWORD, "needs NO_SUCH_BROKER"),
    ],
)
def test_what_is_wrong_is_said_without_the_password(linked, mqtt, password, said):
    linked.configure(mqtt=mqtt)
    (linked.folder / ".env").write_text(f"MQTT_PASSWORD='{password}'\n")
    trouble = send(linked.folder)
    assert said in trouble
    assert "wr0ng-word" not in trouble


def test_a_broker_that_is_down_or_has_no_tls(linked, broker):
    linked.configure(mqtt={"broker": f"MQTTS://127.0.0.1:{broker.port}"})
    assert "cannot be reached" in send(linked.folder)
    broker.stop()
    assert f"127.0.0.1:{broker.port} cannot be reached (Connection refused)" in send(linked.folder)


def test_a_diary_keeps_its_id_when_moved_and_another_has_its_own(lab, tmp_path):
    other = shutil.copytree(lab.folder, tmp_path / "other")
    id = Device.of(lab.folder, "Hens").id
    assert Device.of(lab.folder.rename(tmp_path / "moved"), "Ducks").id == id
    assert Device.of(other, "Hens").id != id
