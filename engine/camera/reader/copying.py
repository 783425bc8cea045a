"""Copies a live stream into clips, each from a keyframe, without decoding it.

With open groups of pictures, the few frames that depend on the clip before are dropped at each cut.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NoReturn

import av

from engine.camera.clip_files import finish, hidden_path
from engine.camera.interface import CameraError
from engine.camera.process import ReaderMessage
from engine.camera.reader.glancing import Glancer
from engine.camera.reader.link import Link, picture_message, picture_or_error
from engine.camera.reader.pictures import GLANCE_HEIGHT
from engine.camera.reader.streams import LiveStream, i_frame

_CODECS = {"h264", "hevc", "mjpeg", "mpeg4", "mpeg2video", "vp8", "vp9", "av1"}
_MILLISECOND = Fraction(1, 1000)
_MAX_REORDERING = 2.0  # A longer step back is the camera's clock being set.


class _Clip:
    """Matroska, written out each second, so that a kill costs no more than that."""

    def __init__(self, video: av.VideoStream, link: Link, origin: float) -> None:
        self.origin = origin
        self._link = link
        self._start = link.now()
        self._began = math.inf  # On the monotonic clock.
        self._path = hidden_path(Path(link.job.folder), self._start, ".mkv")
        options = {"cluster_time_limit": "1000", "flush_packets": "1"}
        self._container = av.open(f"file:{self._path}", "w", format="matroska", container_options=options)
        self._video = self._container.add_stream_from_template(video, opaque=True)

    def write(self, packet: "av.Packet[av.VideoStream]", stamp: float) -> None:
        if (seconds := stamp - self.origin) < 0:  # It leans on frames of the clip before.
            return
        # Packets come late and in bursts. The least late one dates the clip best.
        self._began = min(self._began, time.monotonic() - seconds)
        self._start = self._link.now() - (time.monotonic() - self._began)
        # Matroska stores no decoding times, and a camera's may run backwards, which the muxer refuses.
        packet.time_base, packet.pts, packet.dts, packet.duration = _MILLISECOND, round(seconds * 1000), 0, 0
        packet.stream = self._video
        self._container.mux(packet)

    def close(self) -> None:
        try:
            self._container.close()
        finally:
            finish(self._path, self._start)


class _Clips:
    def __init__(self, video: av.VideoStream, link: Link) -> None:
        self._video, self._link = video, link
        self._open: _Clip | None = None
        self._lock = threading.Lock()  # The order to stop comes on another thread, while reading blocks.
        self._is_closed = False

    def write(self, packet: "av.Packet[av.VideoStream]", stamp: float) -> None:
        with self._lock:
            if self._is_closed:
                return
            if packet.is_keyframe:
                cut = self._link.take_order("cut")
                if self._open and (cut or stamp - self._open.origin >= self._link.job.clip_seconds - 0.001):
                    clip, self._open = self._open, None
                    clip.close()
                if cut:
                    self._link.send(cut)
            self._open = self._open or _Clip(self._video, self._link, stamp)
            self._open.write(packet, stamp)

    def close(self) -> None:
        with self._lock, suppress(av.FFmpegError, OSError):
            self._is_closed = True
            clip, self._open = self._open, None
            if clip:
                clip.close()


def grab_or_record(stream: LiveStream, link: Link) -> ReaderMessage:
    if link.job.task == "record":
        _record(stream, link)
    return picture_message(stream.grab())


def _record(stream: LiveStream, link: Link) -> NoReturn:
    keeps, glancer = bool(link.job.folder), Glancer(stream) if link.job.glances else None
    if keeps and stream.video.codec_context.codec.canonical_name not in _CODECS:
        raise CameraError("This stream's codec cannot be recorded. Set the camera to H.264.", "setup")
    clips = _Clips(stream.video, link)
    link.before_leaving = clips.close
    for packet, stamp in _timed(stream):
        frame = i_frame(stream.video, packet) if link.has_order("grab") else None
        if frame and (asked := link.take_order("grab")):
            link.send(asked | picture_or_error(partial(stream.jpeg, frame)))
        if glancer and (frame := glancer.frame(packet, stamp)):
            link.glance(partial(stream.jpeg, frame, GLANCE_HEIGHT), is_recorded=keeps)
        try:
            if keeps:
                clips.write(packet, stamp)
            elif cut := link.take_order("cut"):
                link.send(cut)
        except (av.FFmpegError, OSError) as error:
            raise CameraError(
                f"A clip could not be saved ({error.strerror}). Check the disk's free space."
            ) from None
        link.beat()
    raise AssertionError("A live stream ends with an error.")


def _timed(stream: LiveStream) -> Iterator[tuple["av.Packet[av.VideoStream]", float]]:
    """Each packet with its seconds on a line that has no jumps, whatever the camera's clock does."""
    tick = float(stream.video.time_base or 0)
    shift: float | None = None
    latest, arrived = 0.0, None
    for packet in stream.packets():
        now = time.monotonic()
        waited = 0.0 if arrived is None else max(0.001, now - arrived)
        own = packet.dts if packet.pts is None else packet.pts
        if own is None and arrived is None:
            own = 0  # FFmpeg counts RTSP from its first packet, and leaves that one unstamped.
        stamp = latest + waited
        if stream.is_timed and own is not None:
            if shift is None or not -_MAX_REORDERING < own * tick + shift - latest < waited + 30:
                shift = stamp - own * tick
            stamp = own * tick + shift
        latest, arrived = max(latest, stamp), now
        yield packet, stamp
