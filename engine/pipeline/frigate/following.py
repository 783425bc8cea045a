"""Keeps the log up with Frigate: at once by MQTT where that works, and else by asking every few seconds."""

import threading
import time
from collections import deque
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from engine.camera import CameraError
from engine.camera.frigate_api import FrigateApi
from engine.camera.source import parse_source
from engine.diary import Diary
from engine.mqtt.connection import ANSWER_SECONDS, BrokerError, BrokerLink
from engine.pipeline.frigate import frigate_cameras
from engine.pipeline.frigate.listing import ObjectLister
from engine.pipeline.frigate.objects import MOST_MESSAGE_BYTES, from_message
from engine.pipeline.frigate.troubles import NO_SNAPSHOTS, record_trouble, worded
from events.errors import DiskFault, WatchbookError

if TYPE_CHECKING:
    from paho.mqtt.client import MQTTMessage

POLL_SECONDS = 3.0
CHECK_SECONDS = 60.0  # while MQTT works, for what it does not carry
RETRY_SECONDS, SETUP_RETRY_SECONDS = 5.0, 60.0  # Frigate shuts out those who keep failing to log in
_TICK = 0.1
_MOST_WAITING = 1000  # messages; the list makes up for any that are dropped


def follow(diary: Diary, stopping: threading.Event) -> None:
    """Blocks until it is stopped, and never raises. One Frigate that hangs delays no other."""
    threads = [
        threading.Thread(target=_keep_following, args=(diary, camera, stopping), daemon=True)
        for camera in frigate_cameras(diary)
    ]
    for thread in threads:
        thread.start()
    stopping.wait()
    for thread in threads:
        thread.join()


def catch_up(diary: Diary) -> None:
    """Belongs between a cycle's picture and its telling. A trouble of Frigate's is recorded, and not raised."""
    for camera in frigate_cameras(diary):
        try:
            with _api(diary, camera) as api:
                deque(ObjectLister(diary, camera, api).read(), maxlen=0)
        except DiskFault:
            raise
        except Exception as error:
            record_trouble(diary, camera, error)


def try_frigate(diary: Diary) -> str:
    """Records nothing."""
    found, troubles = [], []
    for camera in frigate_cameras(diary):
        try:
            with _api(diary, camera) as api:
                setup = api.setup()
                api.latest(setup)
            if not setup.keeps_snapshots:
                raise CameraError(NO_SNAPSHOTS)
            found.append(f"{setup.name} at {setup.width}x{setup.height}")
        except WatchbookError as error:
            troubles.append(worded(diary, camera, error))
    if troubles:
        raise WatchbookError(" ".join(troubles))
    if not diary.settings.mqtt.broker:
        return f"{', '.join(found)}, asked every {POLL_SECONDS:g} seconds"
    with BrokerLink(diary.settings.mqtt, diary.env) as connection:
        connection.require()
    return f"{', '.join(found)}, and the MQTT broker answers"


def _api(diary: Diary, camera: str) -> FrigateApi:
    settings = diary.settings.all_cameras[camera]
    return FrigateApi(parse_source(settings.source, diary.env, diary.folder).address, settings.timeout)


def _keep_following(diary: Diary, camera: str, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            with _api(diary, camera) as api:
                _Follower(diary, camera, ObjectLister(diary, camera, api), stopping).run()
        except Exception as error:
            with suppress(Exception):  # the disk may be what failed
                record_trouble(diary, camera, error)
            is_passing = isinstance(error, CameraError) and error.kind != "setup"
            stopping.wait(RETRY_SECONDS if is_passing else SETUP_RETRY_SECONDS)


class _Follower:
    """One spell of following one camera, until Frigate fails or changes its topics."""

    def __init__(self, diary: Diary, camera: str, lister: ObjectLister, stopping: threading.Event) -> None:
        self._diary, self._camera, self._lister, self._stopping = diary, camera, lister, stopping
        self._prefix = lister.setup.topic_prefix
        self._waiting: deque[bytes] = deque(maxlen=_MOST_WAITING)
        self._connection: BrokerLink | None = None
        self._is_heard = False  # the broker may be one that Frigate does not use
        self._must_read = True
        self._read_at = self._checked_at = self._well_at = time.monotonic()

    def run(self) -> None:
        with ExitStack() as stack:
            self._connect(stack)
            while self._prefix == self._lister.setup.topic_prefix and not self._stopping.is_set():
                if time.monotonic() - self._checked_at >= CHECK_SECONDS:
                    self._checked_at, self._must_read = time.monotonic(), True
                    self._lister.read_setup()
                if self._must_read or self._is_poll_due():
                    self._read()
                self._take_messages()
                self._stopping.wait(_TICK)

    def _connect(self, stack: ExitStack) -> None:
        if not self._diary.settings.mqtt.broker:
            return
        try:
            connection = BrokerLink(
                self._diary.settings.mqtt,
                self._diary.env,
                topics=[f"{self._prefix}/events", f"{self._prefix}/available"],
                on_message=self._hear,
                on_connect=lambda: setattr(self, "_is_heard", False),
            )
            self._connection = stack.enter_context(connection)
        except BrokerError as error:
            record_trouble(self._diary, self._camera, error, daily=True)

    def _hear(self, message: "MQTTMessage") -> None:
        if message.topic.endswith("/available"):
            self._is_heard, self._must_read = message.payload == b"online", True
        elif len(message.payload) <= MOST_MESSAGE_BYTES and not message.retain:
            self._waiting.append(bytes(message.payload))

    def _is_poll_due(self) -> bool:
        now, trouble = time.monotonic(), self._connection and self._connection.trouble
        if not trouble:
            self._well_at = now
        elif now - self._well_at > ANSWER_SECONDS:
            self._well_at = now
            record_trouble(self._diary, self._camera, f"{trouble} Frigate is asked directly.", daily=True)
        return bool(trouble or not self._is_heard) and now - self._read_at >= POLL_SECONDS

    def _read(self) -> None:
        """What is in view now does not wait behind a long catching up."""
        self._must_read, self._read_at = False, time.monotonic()
        for _ in self._lister.read():
            self._take_messages()
            if self._stopping.is_set():
                return
            if self._is_poll_due():
                deque(self._lister.read_in_view(), maxlen=0)
                self._read_at = time.monotonic()

    def _take_messages(self) -> None:
        while self._waiting and not self._stopping.is_set():
            if thing := from_message(self._waiting.popleft(), self._lister.setup):
                self._lister.take(thing)
