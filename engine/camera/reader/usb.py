"""A USB camera, through Video4Linux."""

import sys
import time

import av

from engine.camera.interface import CameraError
from engine.camera.process import ReaderJob, ReaderMessage
from engine.camera.reader.link import Link, picture_message
from engine.camera.reader.pictures import jpeg_of_frame
from engine.camera.reader.polling import poll

WARM_UP = 1.5  # A webcam's first frames are black or green while it finds its exposure.


def work(link: Link) -> ReaderMessage:
    if link.job.glances:
        poll(link, lambda: _grab(link.job))
    return picture_message(_grab(link.job))


def _grab(job: ReaderJob) -> bytes:
    path = job.address if job.address.startswith("/") else f"/dev/video{job.address or 0}"
    if sys.platform != "linux":
        raise CameraError("USB cameras are read only on Linux. Serve this one over RTSP instead.", "setup")
    try:
        with _open(path, job) as device:
            ready = None
            for packet in device.demux(video=0):
                ready = ready or time.monotonic() + WARM_UP
                if time.monotonic() >= ready and (frame := _picture(packet)):
                    return jpeg_of_frame(frame, aspect=job.aspect)
    except FileNotFoundError:
        raise CameraError(f"There is no camera at {path}. Plug it in, or try another number.") from None
    except PermissionError:
        raise CameraError(f"You may not read {path}. Add your user to the `video` group.", "setup") from None
    except av.FFmpegError as error:
        raise CameraError(
            f"{path} cannot be read ({error.strerror}). Stop any other program that uses it, or try "
            "another number."
        ) from None
    raise CameraError(f"{path} stopped sending. Check its cable.")


def _open(path: str, job: ReaderJob) -> av.container.InputContainer:
    size = {"video_size": f"{job.width}x{job.height}"}  # The driver gives the nearest that it has.
    try:  # Most reach their full size only as MJPEG.
        return av.open(path, "r", format="v4l2", container_options=size | {"input_format": "mjpeg"})
    except av.FFmpegError:
        return av.open(path, "r", format="v4l2", container_options=size)


def _picture(packet: "av.Packet[av.VideoStream]") -> av.VideoFrame | None:
    try:
        return next(iter(packet.decode()), None)
    except av.InvalidDataError:  # A busy bus drops parts of frames.
        return None
