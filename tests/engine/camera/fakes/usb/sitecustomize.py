"""Stands in for Video4Linux: /dev/video0 has no MJPEG, starts black, then films the picture at FAKE_SCENE."""

import errno
import io
import os
import time

import av
from PIL import Image

_real_open = av.open


class _Device:
    def __init__(self):
        self._scene, self._opened = Image.open(os.environ["FAKE_SCENE"]), time.monotonic()

    def read(self, size):
        time.sleep(0.03)
        is_warm = time.monotonic() - self._opened > 0.5
        out = io.BytesIO()
        (self._scene if is_warm else Image.new("RGB", self._scene.size)).save(out, "JPEG")
        return out.getvalue()


def _open(file, mode, format, container_options):
    assert (format, container_options["video_size"]) == ("v4l2", "1920x1080")
    if file != "/dev/video0":
        raise av.error.FileNotFoundError(errno.ENOENT, "No such file or directory", file)
    if "input_format" in container_options:
        raise av.error.ArgumentError(errno.EINVAL, "Invalid argument", file)
    return _real_open(_Device(), mode, format="mjpeg", container_options={"probesize": "32"})


av.open = _open
