"""A diary that watches a snapshot camera on loopback, by a clock that the test moves."""

import io
import json
import random
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image, ImageDraw

from engine.camera import CameraError, Shot
from engine.context.schedule import next_due
from engine.pipeline.live.engine import Engine
from tests.support.lab import TELLING


def picture(visitor, grain):
    """The same yard each time, with its visitor, if any. As with a real sensor, no two are alike."""
    image = Image.new("RGB", (160, 96), (110, 130, 100))
    draw = ImageDraw.Draw(image)
    for x in range(0, 160, 32):
        draw.rectangle((x, 0, x + 14, 30), (150, 110, 70))
    if visitor:
        dice = random.Random(str(visitor))
        x, y = dice.randrange(120), dice.randrange(34, 66)
        draw.ellipse((x, y, x + 36, y + 28), tuple(dice.choice((10, 245)) for _ in range(3)))
    for bit in range(16):
        draw.rectangle((10 * bit, 88, 10 * bit + 9, 95), (110 + 5 * (grain >> bit & 1), 130, 100))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=95)
    return jpeg.getvalue()


class Loopback:
    """Serves `camera()` to a GET, and keeps the message of each alert that is POSTed."""

    def __init__(self, camera):
        self.alerts, self.received, self.takes_alerts = [], [], True
        loopback = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self._send(200 if (jpeg := camera()) else 503, jpeg or b"")

            def do_POST(self):
                alert = json.loads(self.rfile.read(int(self.headers["content-length"])))
                loopback.alerts += [alert["message"]] * loopback.takes_alerts
                loopback.received += [(time.monotonic(), alert)] * loopback.takes_alerts
                self._send(200 if loopback.takes_alerts else 500, b"")

            def _send(self, status, body):
                self.send_response(status)
                self.send_header("content-type", "image/jpeg")
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *_: None  # some tests kill the client
        self.address = f"127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class Yard:
    def __init__(self, lab):
        self.lab, self.server = lab, lab.server
        self.now = datetime(2025, 6, 2, 8, tzinfo=UTC)
        self.visitor, self.is_up, self.fixed, self.grabs = None, True, None, 0
        self.loopback = Loopback(self._picture)
        self.engine = None
        lab.configure(
            camera={"source": f"http://{self.loopback.address}/snapshot.jpg"},
            schedule={"every_minutes": 60},
            alerts={"urls": [f"json://{self.loopback.address}/"]},
        )

    def _picture(self):
        self.grabs += 1
        return (self.fixed or picture(self.visitor, self.grabs)) if self.is_up else None

    @property
    def alerts(self):
        return self.loopback.alerts

    def grab(self, camera="main"):
        """Stands in for the camera layer, which starts a process for each picture."""
        if not (jpeg := self._picture()):
            raise CameraError("The camera did not answer.")
        return Shot(jpeg, self.now)

    def start(self, *, over_http=False):
        if not self.engine:
            diary = self.lab.open(clock=lambda: self.now)
            self.engine = Engine(diary, lambda errand: errand.run(diary))
            if not over_http:
                self.engine.watch.grab = self.grab
        return self.engine

    def step(self, **later):
        self.now += timedelta(**later)
        with self.lab.asking(*TELLING):
            self.start().step()

    def cycles(self, *visitors):
        """One for each, at the next slot. None is an empty yard."""
        for self.visitor in visitors:
            self.now = next_due(self.start().diary)
            self.step()

    def restart(self):
        if self.engine:
            self.engine.watch.stop()
            self.engine.diary.log.close()
        self.engine = None

    def close(self):
        self.restart()
        self.loopback.close()
