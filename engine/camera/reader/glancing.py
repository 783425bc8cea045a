"""Gives a picture of a stream every second or two, and decodes as little as that takes."""

import math
import time
from contextlib import suppress

import av

from engine.camera.reader.streams import LiveStream, i_frame
from engine.keyframes.limits import MAX_VIDEO_PIXELS

_EVERY = 0.9
_SHORT_GAP = 2.1  # I-frames this close are pictures enough.
_BEHIND = 3.0  # Seconds. Recording comes first, so decoding then waits for the next I-frame.


class Glancer:
    def __init__(self, stream: LiveStream) -> None:
        self._video = stream.video
        self._decoder: av.VideoCodecContext | None = None
        self._last_key = self._shown = -math.inf
        self._least_delay = math.inf

    def frame(self, packet: "av.Packet[av.VideoStream]", stamp: float) -> av.VideoFrame | None:
        """It must be shown every packet, before that is written."""
        delay = time.monotonic() - stamp
        self._least_delay = min(self._least_delay, delay)
        if packet.is_keyframe:
            is_short, self._last_key = stamp - self._last_key <= _SHORT_GAP, stamp
            self._decoder = None if is_short else self._decoder or self._new_decoder()
            self._least_delay += (delay - self._least_delay) / 10  # A camera's clock drifts from ours.
        if delay - self._least_delay > _BEHIND:
            self._decoder = None
        is_due, frames = stamp - self._shown >= _EVERY, []
        if self._decoder:
            with suppress(av.FFmpegError):
                frames = [frame for frame in self._decoder.decode(packet) if not frame.is_corrupt]
        elif is_due and (whole := i_frame(self._video, packet)):
            frames = [whole]
        if not (is_due and frames):
            return None
        self._shown = stamp
        return frames[-1]

    def _new_decoder(self) -> av.VideoCodecContext:
        """The stream's own is flushed whenever a picture is grabbed."""
        theirs = self._video.codec_context
        decoder = av.CodecContext.create(theirs.name, "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.extradata, decoder.thread_count, decoder.skip_frame = theirs.extradata, 1, "NONREF"
        decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        return decoder
