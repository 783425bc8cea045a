"""The reader's end of the pipes to the engine."""

import json
import os
import signal
import sys
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from engine.camera.interface import CameraError
from engine.camera.process import ReaderJob, ReaderMessage

_BEAT = 0.25
_LAST_WORDS = 10.0


class Link:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # A library's print must not pass for a message.
        self.job = ReaderJob(**json.loads(sys.stdin.readline()))
        self.before_leaving: Callable[[], None] = lambda: None
        self._offset = self.job.clock_offset
        self._orders: dict[str, int] = {}
        self._sending = threading.Lock()
        self._last_beat = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def now(self) -> float:
        """By the engine's clock."""
        return time.time() + self._offset

    def send(self, message: ReaderMessage) -> None:
        with self._sending, suppress(OSError):
            print(json.dumps(message), file=self._out, flush=True)

    def beat(self) -> None:
        """Says that footage is arriving, and reaching the disk if it should."""
        if time.monotonic() - self._last_beat >= _BEAT:
            self._last_beat = time.monotonic()
            self.send({"recording": True})

    def glance(self, take: Callable[[], bytes], *, is_recorded: bool) -> None:
        """A blank picture is sent as none, so that the watch knows that the camera is there."""
        self.send({"glance": picture_or_error(take).get("jpeg", ""), "is_recorded": is_recorded})

    def take_order(self, order: str) -> ReaderMessage | None:
        """The start of the answer, if the engine is waiting for one."""
        number = self._orders.pop(order, None)
        return None if number is None else {"order": order, "number": number}

    def has_order(self, order: str) -> bool:
        return order in self._orders

    def leave(self) -> NoReturn:
        """Goes at once, whatever another thread is stuck in, along with any child."""
        with suppress(Exception):
            threading.Timer(_LAST_WORDS, _die).start()  # A dead engine cannot kill us if closing hangs.
            self.before_leaving()
        _die()

    def _listen(self) -> None:
        with suppress(ValueError):
            for line in sys.stdin:
                message = json.loads(line)
                self._offset = message.get("clock_offset", self._offset)
                if "order" in message:
                    self._orders[message["order"]] = message["number"]
        self.leave()  # The engine is done with us, or dead.


def _die() -> NoReturn:
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def picture_message(jpeg: bytes) -> ReaderMessage:
    return {"jpeg": b64encode(jpeg).decode()}


def error_message(error: CameraError) -> ReaderMessage:
    return {"error": str(error), "kind": error.kind}


def picture_or_error(take: Callable[[], bytes]) -> ReaderMessage:
    """A black picture is no reason to stop recording."""
    try:
        return picture_message(take())
    except CameraError as error:
        return error_message(error)
