"""A real mosquitto on loopback, which takes one login and can be stopped and started."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.streams import free_port, wait_for

USER, PASSWORD = "keeper", "br0ker/p@ss#word"


class Broker:
    def __init__(self, folder):
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        if not self._program:
            pytest.skip("needs mosquitto")
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self.port, self._clients = folder, free_port(), []
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "logins", USER, PASSWORD], check=True)
        lines = [f"listener {self.port} 127.0.0.1", f"password_file {folder / 'logins'}", "log_dest none"]
        (folder / "mosquitto.conf").write_text("\n".join([*lines, "user root" * (os.getuid() == 0), ""]))
        self.start()

    @property
    def settings(self):
        """For [mqtt]. MQTT_PASSWORD goes in .env."""
        return {"broker": f"mqtt://127.0.0.1:{self.port}", "user": USER}

    def start(self):
        self._process = subprocess.Popen([self._program, "-c", self._folder / "mosquitto.conf"])
        wait_for(self._is_listening)

    def stop(self):
        """What was retained is forgotten."""
        self._process.kill()
        self._process.wait()

    def client(self, *topics):
        """Its `heard` lists each message. It subscribes again after a restart."""
        client, ready = Client(CallbackAPIVersion.VERSION2), []
        client.heard = []
        client.username_pw_set(USER, PASSWORD)
        client.reconnect_delay_set(1, 1)
        client.on_message = lambda _client, _data, message: client.heard.append(message)
        client.on_connect = lambda *_: client.subscribe([(topic, 1) for topic in topics or ["unused"]])
        client.on_subscribe = lambda *_: ready.append(True)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        self._clients.append(client)
        wait_for(lambda: ready)
        return client

    def retained(self):
        """By topic. A broker sends what it retains before anything that is published later."""
        client, mark = self.client("#"), f"mark/{len(self._clients)}"
        client.publish(mark, "", qos=1)
        wait_for(lambda: any(each.topic == mark for each in client.heard))
        client.disconnect()
        return {each.topic: each.payload for each in client.heard if each.retain}

    def close(self):
        for client in self._clients:
            client.disconnect()
            client.loop_stop()
        self.stop()

    def _is_listening(self):
        assert self._process.poll() is None, "mosquitto did not start"
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.port)).close()
            return True
        return False
