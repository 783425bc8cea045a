"""Real Apprise, against a server on loopback."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.pipeline.alerts.notifying import Alert, notify


@pytest.fixture
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.server.logins.append(base64.b64decode(self.headers["authorization"].split()[1]).decode())
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.logins = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("password", ["p@ss/w#rd:1?", "abcd efgh, ijkl", "100%41"])
def test_a_password_from_the_environment_arrives_as_it_is(lab, hook, password):
    lab.configure(alerts={"urls": ["json://me:${PASSWORD}@${HOOK}/"]})
    with lab.open() as diary:
        diary.env = {"PASSWORD": password, "HOOK": f"127.0.0.1:{hook.server_port}"}
        assert notify(diary, Alert("test", "A fox.")) == []
    assert hook.logins == [f"me:{password}"]
