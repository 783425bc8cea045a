"""A live video stream, as compressed packets from its first good I-frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import av
from av.stream import Discard
from av.video.frame import PictureType

from engine.camera.interface import CameraError
from engine.camera.process import ReaderJob
from engine.camera.reader.pictures import MAX_HEIGHT, jpeg_of_frame
from engine.camera.reader.refusals import refusal, unreachable
from engine.keyframes.limits import MAX_VIDEO_PIXELS
from engine.keyframes.shape import pixel_of_video

_STATUSES = {av.HTTPUnauthorizedError: 401, av.HTTPForbiddenError: 403, av.HTTPNotFoundError: 404}


class LiveStream:
    def __init__(
        self,
        source: Any,
        job: ReaderJob,
        format: str | None,
        options: dict[str, str],
        on_packet: Callable[[], None] = lambda: None,
    ) -> None:
        # MJPEG carries no times, so its frames get those of their arrival.
        self.is_timed = format != "mpjpeg"
        self._on_packet, self._aspect = on_packet, job.aspect
        probing = {"fpsprobesize": "0", "analyzeduration": str(round(min(10, job.timeout / 2) * 1e6))}
        with _explained():
            self._container = av.open(
                source,
                "r",
                format=format,
                container_options=probing | options,
                options={"max_pixels": str(MAX_VIDEO_PIXELS), "threads": "1"},
                metadata_errors="replace",
            )
        video = self._container.streams.best("video")
        if not isinstance(video, av.VideoStream) or video.codec_context is None:
            raise CameraError("The stream holds no video that can be decoded. Set it to H.264.", "setup")
        self.video = video
        for other in self._container.streams:
            if other is not video:
                other.discard = Discard.all

    def packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        """Never just ends. Frames before an I-frame would be smears on grey."""
        has_begun = False
        with _explained():
            for packet in self._container.demux(self.video):
                self._on_packet()
                has_begun = has_begun or i_frame(self.video, packet) is not None
                if has_begun and packet.size:
                    yield packet
        raise CameraError("The stream stopped. Check that the camera is on and connected.")

    def jpeg(self, frame: av.VideoFrame, height: int = MAX_HEIGHT) -> bytes:
        return jpeg_of_frame(frame, pixel_of_video(self.video), self._aspect, height)

    def grab(self) -> bytes:
        return self.jpeg(next(frame for packet in self.packets() if (frame := i_frame(self.video, packet))))


def i_frame(video: av.VideoStream, packet: "av.Packet[av.VideoStream]") -> av.VideoFrame | None:
    """The picture in a packet, if it is a whole I-frame."""
    if not (packet.size and packet.is_keyframe):
        return None
    codec = video.codec_context
    if not codec.is_open:
        codec.thread_count = 1
        codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
    try:
        frames = codec.decode(packet) + codec.decode(None)
    except av.FFmpegError:
        return None
    finally:
        codec.flush_buffers()
    return next((f for f in frames if f.pict_type == PictureType.I and not f.is_corrupt), None)


@contextmanager
def _explained() -> Iterator[None]:
    """FFmpeg's errors hold the address. Only their fixed part is passed on."""
    try:
        yield
    except av.FFmpegError as error:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), None)
        raise (refusal(status) if status else unreachable(str(error.strerror))) from None
