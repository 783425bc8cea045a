import av


class H264Encoder:
    def __init__(self, repeat=True, iperiod=30):
        self._codec = av.CodecContext.create("libx264", "w")
        self._codec.options = {"g": str(iperiod), "preset": "ultrafast", "tune": "zerolatency"}
        self._codec.pix_fmt, self._codec.framerate = "yuv420p", 30

    def encode(self, picture, number):
        if not number:
            self._codec.width, self._codec.height = picture.size
        frame = av.VideoFrame.from_image(picture)
        frame.pts = number
        return self._codec.encode(frame)
