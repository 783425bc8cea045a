"""Frigate 0.16 at the wire: its HTTP API on loopback, and its messages through a real broker."""

import io
import json
import secrets
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from PIL import Image, ImageDraw

USER, PASSWORD = "viewer", "Fr1g@te/pa:ss#"
WIDTH, HEIGHT = 320, 180
DRAWN_ON = (255, 0, 255)  # fills a snapshot that is not clean


@dataclass
class Thing:
    label: str
    start: float
    end: float | None = None
    camera: str = "hen_run"
    box: tuple = (160, 90, 240, 162)  # pixels: left, top, right, bottom
    sub_label: str | None = None
    zones: list = field(default_factory=list)
    false_positive: bool = False
    moves: int = 1
    type: str = "object"

    def __post_init__(self):
        self.id = f"{self.start:.6f}-{secrets.token_hex(3)}"

    def listed(self):
        left, top, right, bottom = self.box
        box = [left / WIDTH, top / HEIGHT, (right - left) / WIDTH, (bottom - top) / HEIGHT]
        path = [[[(left + right) / 2 / WIDTH, bottom / HEIGHT], self.start]]
        data = {"box": box, "score": 0.8, "top_score": 0.84, "type": self.type, "path_data": path}
        return self._common() | {"zones": self.zones, "sub_label": self.sub_label, "box": None, "data": data}

    def message(self):
        state = self._common() | {
            "frame_time": time.time(),
            "snapshot": {"frame_time": self.start + 0.1, "box": self.box, "score": 0.8},
            "box": self.box,
            "top_score": 0.84,
            "sub_label": self.sub_label and [self.sub_label, 0.9],
            "current_zones": self.zones[-1:],
            "entered_zones": self.zones,
            "stationary": not self.moves,
            "position_changes": self.moves,
            "recognized_license_plate": ["AB12CDE", 0.9] if self.label == "car" else None,
        }
        return json.dumps({"type": "end" if self.end else "update", "before": state, "after": state})

    def _common(self):
        times = {"start_time": self.start, "end_time": self.end, "false_positive": self.false_positive}
        return {"id": self.id, "camera": self.camera, "label": self.label, "has_snapshot": True, **times}


def picture(thing=None, format="JPEG", ground=(110, 130, 100)):
    image, out = Image.new("RGB", (WIDTH, HEIGHT), ground), io.BytesIO()
    ImageDraw.Draw(image).rectangle((20, 40, 70, 120), (230, 220, 200))
    if thing:
        ImageDraw.Draw(image).ellipse(thing.box, (180, 90, 30))
    image.save(out, format)
    return out.getvalue()


class FakeFrigate(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.things, self.tokens, self.asked, self.logins = [], set(), [], 0
        self.is_down, self.keeps_clean_copies, self.fps, self.scheme = False, True, 5.0, "frigate"
        if tls:
            self.socket, self.scheme = tls.wrap_socket(self.socket, server_side=True), "frigates"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def source(self, camera="hen_run", login=f"{USER}:${{FRIGATE_PASSWORD}}@"):
        return f"{self.scheme}://{login}127.0.0.1:{self.server_port}/{camera}"

    def track(self, label, start, end=None, **more):
        self.things.append(Thing(label, start, end, **more))
        return self.things[-1]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that does not trust the certificate hangs up."""

    def answer(self, path, query):
        match path:
            case ["config"]:
                marks = {"enabled": True, "bounding_box": True, "crop": False, "timestamp": False}
                camera = {"detect": {"width": WIDTH, "height": HEIGHT}, "snapshots": marks}
                return {"mqtt": {"topic_prefix": "nvr"}, "cameras": {"hen_run": camera, "Drive": camera}}
            case ["stats"]:
                return {"cameras": {name: {"camera_fps": self.fps} for name in ("hen_run", "Drive")}}
            case ["hen_run" | "Drive", "latest.jpg"]:
                return picture(next((each for each in self.things if not each.end), None))
            case ["events"]:
                return self._listing(query)
            case ["events", id, *rest] if thing := next((t for t in self.things if t.id == id), None):
                return self._about(thing, rest, query)

    def _listing(self, query):
        things = [
            each
            for each in self.things
            if each.camera in query["cameras"].split(",")
            and each.moves
            and each.start > float(query.get("after", 0))
            and not (query.get("in_progress") == "1" and each.end)
        ]
        things.sort(key=lambda each: each.start, reverse=query.get("sort") != "date_asc")
        return [each.listed() for each in things[: int(query.get("limit", 100))]]

    def _about(self, thing, rest, query):
        if rest == ["snapshot.jpg"]:  # once it has ended, the saved file is sent whatever is asked
            if not thing.end and query.get("bbox") == query.get("timestamp") == query.get("crop") == "0":
                return picture(thing)
            return picture(thing, ground=DRAWN_ON), {"Cache-Control": "private, max-age=31536000"}
        if rest == ["snapshot-clean.png"] and self.keeps_clean_copies:
            return picture(thing, "PNG")
        return None if rest else thing.listed()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        frigate, url = self.server, urlsplit(self.path)
        frigate.asked.append(url.path)
        if frigate.is_down:
            return self._send(502, b"Bad Gateway")
        if self.headers.get("Authorization", "").removeprefix("Bearer ") not in frigate.tokens:
            return self._send(401, b"")
        answer = frigate.answer(url.path.split("/")[2:], dict(parse_qsl(url.query)))
        if answer is None:
            return self._send(404, {"success": False, "message": "Not found"})
        return self._send(200, *(answer if isinstance(answer, tuple) else [answer]))

    def do_POST(self):
        self.server.logins += 1
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if (self.path, given) != ("/api/login", {"user": USER, "password": PASSWORD}):
            return self._send(401, {"message": "Login failed"})
        self.server.tokens.add(token := ".".join(secrets.token_urlsafe(9) for _ in range(3)))
        return self._send(200, b"", {"Set-Cookie": f"frigate_token={token}; HttpOnly; Path=/; Secure"})

    def _send(self, status, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
