import threading
from fractions import Fraction

import av


class PyavOutput:
    def __init__(self, output_name, format=None, options=None):
        self._open = lambda: av.open(output_name, "w", format=format, options=options)
        self.error_callback = None

    def start(self):
        self._container = self._open()
        self._stream = self._container.add_stream("h264", rate=30, width=160, height=90)

    def stop(self):
        self._container.close()

    def outputframe(self, frame, keyframe, timestamp):
        packet = av.Packet(frame)
        packet.pts = packet.dts = timestamp
        packet.time_base, packet.is_keyframe, packet.stream = Fraction(1, 10**6), keyframe, self._stream
        self._container.mux(packet)


class SplittableOutput:
    def __init__(self, output):
        self._output, self._next, self._switched = output, None, threading.Event()

    def start(self):
        self._output.start()

    def stop(self):
        self._output.stop()

    def split_output(self, new_output):
        old = self._output
        new_output.start()
        self._switched.clear()
        self._next = new_output
        self._switched.wait()
        old.stop()

    def outputframe(self, frame, keyframe, timestamp):
        if self._next and keyframe:
            self._output, self._next = self._next, None
            self._switched.set()
        self._output.outputframe(frame, keyframe, timestamp)
