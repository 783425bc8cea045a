"""What was made of each frame. All are shared facts, and occur at the frame's time."""

from events.payload import Payload, Text


class FrameDescribed(Payload, type="frame.described"):
    """A factual description. With `reused_from`, it is that of an earlier frame that showed the same."""

    frame: int
    text: Text
    model: str
    reused_from: int | None = None
