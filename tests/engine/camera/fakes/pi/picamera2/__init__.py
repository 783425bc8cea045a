"""A Pi camera that films the picture at FAKE_SCENE. Like a real one, it opens only once at a time."""

import fcntl
import itertools
import os
import threading
from pathlib import Path

from PIL import Image

FPS = 30


class Picamera2:
    def __init__(self, camera_num=0):
        self._scene = Path(os.environ["FAKE_SCENE"])
        self._device = self._scene.open("rb")
        try:
            fcntl.flock(self._device, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise RuntimeError("Camera __init__ sequence did not complete.") from error
        if camera_num:
            raise RuntimeError("No camera number 1 found")
        self._config, self._started = None, False

    def create_video_configuration(self, main):
        assert main["size"] in [(640, 480), (1280, 720), (1920, 1080)]
        return {"main": {"format": "XBGR8888", **main}}

    def configure(self, config):
        assert not self._started
        self._config = config

    def start(self):
        assert self._config
        self._started = True

    def capture_image(self, name="main"):
        assert self._started
        return Image.open(self._scene).convert("RGBX")

    def start_recording(self, encoder, output):
        self.start()
        self._output, self._stopping = output, threading.Event()
        output.start()
        self._thread = threading.Thread(target=self._film, args=[encoder], daemon=True)
        self._thread.start()

    def stop_recording(self):
        self._stopping.set()
        self._thread.join()
        self._output.stop()

    def close(self):
        self._device.close()

    def _film(self, encoder):
        picture = self.capture_image().convert("RGB")
        for number in itertools.count():
            for packet in encoder.encode(picture, number):
                self._output.outputframe(bytes(packet), packet.is_keyframe, packet.pts * 10**6 // FPS)
            if self._stopping.wait(1 / FPS):
                return
