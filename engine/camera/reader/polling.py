"""Watches a camera that is not being recorded, and gives only one picture at a time."""

import time
from collections.abc import Callable
from typing import NoReturn

from engine.camera.interface import CameraError
from engine.camera.reader.link import Link, error_message, picture_message

_EVERY = 1.5
_SELDOMEST = 30.0  # A picture that does not change is asked for less and less often.
_TICK = 0.1


def poll(link: Link, take: Callable[[], bytes]) -> NoReturn:
    last, pause = b"", _EVERY
    while True:
        began, asked = time.monotonic(), link.take_order("grab")
        try:
            answer = picture_message(jpeg := take())
        except CameraError as error:
            if error.kind not in ("black", "grey"):
                raise
            answer, jpeg = error_message(error), b""
        if asked:
            link.send(asked | answer)
        link.send({"glance": answer.get("jpeg", ""), "is_recorded": False})
        last, pause = jpeg, min(1.25 * pause, _SELDOMEST) if jpeg and jpeg == last else _EVERY
        while True:
            link.beat()
            if cut := link.take_order("cut"):
                link.send(cut)
            if time.monotonic() - began >= pause or link.has_order("grab"):
                break
            time.sleep(_TICK)
