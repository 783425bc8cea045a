import shutil
import socket
import subprocess

import pytest

from engine.mqtt.connection import BrokerError, BrokerLink
from engine.mqtt.settings import MqttSettings
from tests.support.broker import PASSWORD, USER
from tests.support.streams import free_port, wait_for

ENV = {"MQTT_PASSWORD": PASSWORD}


def test_a_cut_connection_leaves_its_will_and_comes_back_subscribed(broker):
    other, heard, connects = broker.client("alive"), [], []
    with BrokerLink(
        MqttSettings(**broker.settings),
        ENV,
        topics=["door"],
        on_message=heard.append,
        on_connect=lambda: connects.append(True),
        will=("alive", "no"),
    ) as connection:
        connection.require()
        connection._client.socket().shutdown(socket.SHUT_RDWR)
        wait_for(lambda: other.heard and len(connects) == 2)
        assert connection.publish("door", "open")
        assert wait_for(lambda: heard)[0].payload == b"open"
    assert broker.retained() == {"alive": b"no"}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_takes_only_a_trusted_certificate(broker, tmp_path, monkeypatch):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    broker.stop()
    with (tmp_path / "broker" / "mosquitto.conf").open("a") as conf:
        conf.write(f"listener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}\n")
    broker.start()
    broker.client()  # it has opened all its ports once it answers
    settings = MqttSettings(broker=f"mqtts://127.0.0.1:{port}", user=USER)
    with BrokerLink(settings, ENV) as connection, pytest.raises(BrokerError, match="signed certificate"):
        connection.require()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with BrokerLink(settings, ENV) as connection:
        connection.require()
        assert connection.publish("door", "open")
