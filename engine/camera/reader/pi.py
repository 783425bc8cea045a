"""A Raspberry Pi camera, through picamera2."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from engine.camera.clip_files import finish, hidden_path
from engine.camera.interface import CameraError
from engine.camera.process import ReaderJob, ReaderMessage
from engine.camera.reader.link import Link, picture_message, picture_or_error
from engine.camera.reader.pictures import jpeg_of
from engine.camera.reader.polling import poll

WARM_UP = 1.0  # Seconds for exposure and white balance to settle.
_KEYFRAME_EVERY = 30
_POLL = 0.05
_GLANCE_EVERY = 1.5


def work(link: Link) -> ReaderMessage:
    if link.job.folder:
        _record(link)
    with _camera(link.job) as camera:
        # The same mode as when recording, so that the view, and any mask on it, stays put.
        camera.start()
        time.sleep(WARM_UP)
        if link.job.glances:
            poll(link, partial(_picture, camera))
        return picture_message(_picture(camera))


def _picture(camera: Any) -> bytes:
    return jpeg_of(camera.capture_image("main"))


def _record(link: Link) -> NoReturn:
    with _camera(link.job) as camera:
        from picamera2.encoders import H264Encoder
        from picamera2.outputs import PyavOutput, SplittableOutput

        failures: list[Exception] = []

        def new_clip() -> tuple[Path, Any]:
            path = hidden_path(Path(link.job.folder), link.now(), ".ts")
            output = PyavOutput(str(path), format="mpegts", options={"flush_packets": "1"})
            output.error_callback = failures.append  # Without it, a full disk is silent.
            return path, output

        camera.start()
        time.sleep(WARM_UP)
        path, output = new_clip()
        clips = SplittableOutput(output)
        camera.start_recording(H264Encoder(repeat=True, iperiod=_KEYFRAME_EVERY), clips)
        link.before_leaving = camera.stop_recording  # The engine then shows the last clip.
        start, began, written = link.now(), time.monotonic(), 0
        glanced = 0.0
        while not failures:
            time.sleep(_POLL)
            if asked := link.take_order("grab"):
                link.send(asked | picture_or_error(partial(_picture, camera)))
            if link.job.glances and time.monotonic() - glanced >= _GLANCE_EVERY:
                glanced = time.monotonic()
                link.glance(partial(_picture, camera), is_recorded=True)
            cut = link.take_order("cut")
            if cut or time.monotonic() - began >= link.job.clip_seconds:
                closed, closed_start = path, start
                path, output = new_clip()
                clips.split_output(output)  # Returns at the next keyframe.
                start, began, written = link.now(), time.monotonic(), 0
                finish(closed, closed_start)
            if cut:
                link.send(cut)
            if path.exists() and (size := path.stat().st_size) > written:
                written = size
                link.beat()
        raise CameraError("A clip could not be saved. Check the disk's free space.")


@contextmanager
def _camera(job: ReaderJob) -> Iterator[Any]:
    try:
        from picamera2 import Picamera2
    except ValueError:
        raise CameraError(
            "picamera2 cannot be loaded, because apt built its simplejpeg for an older numpy. In Watchbook's "
            "environment, run `pip install --force-reinstall --no-deps simplejpeg`.",
            "setup",
        ) from None
    except ImportError:
        raise CameraError(
            "picamera2 cannot be loaded. On a Raspberry Pi, run `sudo apt install python3-picamera2`, and "
            "make Watchbook's environment with --system-site-packages. See docs/cameras.md.",
            "setup",
        ) from None
    try:
        camera = Picamera2(int(job.address or 0))
    except (RuntimeError, IndexError):
        raise CameraError(
            "The Pi camera is missing or in use. Check its ribbon cable with `rpicam-hello --list-cameras`, "
            "and stop any other program that uses it."
        ) from None
    try:
        camera.configure(camera.create_video_configuration(main={"size": (job.width, job.height)}))
        yield camera
    finally:
        camera.close()
