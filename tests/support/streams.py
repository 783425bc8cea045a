"""A real mediamtx on loopback, and a camera that publishes to it and can be switched off and on."""

import base64
import hashlib
import json
import math
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress

import av
import pytest

USER, PASSWORD = "keeper", "p@ss/w#rd%21"  # mediamtx takes no colon in an RTSP password.
PATIENCE = 60  # Only a failing test waits this long.


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class MediaServer:
    """Serves RTSP and HLS. Reading takes USER and PASSWORD, except under `open/`."""

    def __init__(self, folder):
        if not shutil.which("mediamtx"):
            pytest.skip("needs mediamtx on PATH (conda-forge has it; see docs/cameras.md)")
        self.rtsp_port, self.hls_port = free_port(), free_port()
        hashed = "sha256:" + base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
        anyone = [{"action": "publish"}, {"action": "read", "path": "~^open/"}]
        config = dict.fromkeys(["api", "metrics", "pprof", "playback", "rtmp", "webrtc", "srt"], False) | {
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.rtsp_port}",
            "rtspTransports": ["tcp"],
            "hlsAddress": f"127.0.0.1:{self.hls_port}",
            "hlsVariant": "fmp4",
            "hlsSegmentDuration": "500ms",
            "hlsAlwaysRemux": True,
            "authInternalUsers": [
                {"user": "any", "permissions": anyone},
                {"user": USER, "pass": hashed, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(config))
        self._process = subprocess.Popen(["mediamtx", "mediamtx.yml"], cwd=folder)
        try:
            wait_for(self._is_listening)
        except BaseException:
            self.close()
            raise

    def rtsp(self, path, login=f"{USER}:${{CAMERA_PASSWORD}}@"):
        return f"rtsp://{login}127.0.0.1:{self.rtsp_port}/{path}"

    def hls(self, path, login=f"{USER}:${{CAMERA_PASSWORD}}@"):
        return f"http://{login}127.0.0.1:{self.hls_port}/{path}/index.m3u8"

    def publish(self, path, clip):
        return Publisher(self.rtsp(path, login=""), clip).start()

    def close(self):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        assert self._process.poll() is None, "mediamtx did not start"
        with suppress(OSError):
            for port in (self.rtsp_port, self.hls_port):
                socket.create_connection(("127.0.0.1", port)).close()
            return True
        return False


class Publisher:
    """Plays an MP4 round and round, at its own speed."""

    def __init__(self, url, clip):
        self._url, self._clip = url, clip
        self._only, self._lap_began = math.inf, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._stopping, self._is_live = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()
        assert self._is_live.wait(PATIENCE), "mediamtx took no stream"
        return self

    def stop(self):
        self._stopping.set()
        self._thread.join()

    def repeat(self, seconds):
        """Only its start, up to an I-frame."""
        self._only = seconds
        return self

    def play_whole(self):
        """Returns when, on the monotonic clock, the lap that it is in began."""
        self._only = math.inf
        return self._lap_began

    def _play(self):
        with av.open(self._url, "w", format="rtsp", container_options={"rtsp_transport": "tcp"}) as out:
            with av.open(str(self._clip)) as clip:
                video = out.add_stream_from_template(clip.streams.video[0], opaque=True)
                length = clip.streams.video[0].duration
            began, played = time.monotonic(), 0
            while True:
                with av.open(str(self._clip)) as clip:
                    self._lap_began, lap = began + float(played * clip.streams.video[0].time_base), length
                    for packet in clip.demux(video=0):
                        if not packet.size:
                            continue
                        if packet.dts * packet.time_base >= self._only:
                            lap = packet.dts
                            break
                        packet.pts += played
                        packet.dts += played
                        if self._stopping.wait(
                            began + float(packet.dts * packet.time_base) - time.monotonic()
                        ):
                            return
                        packet.stream = video
                        out.mux(packet)
                        self._is_live.set()
                played += lap
