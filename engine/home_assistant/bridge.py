"""Keeps Home Assistant in step with the log for as long as the watch runs, and does as it asks."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta

from paho.mqtt.client import MQTTMessage, topic_matches_sub

from engine.diary import Diary
from engine.home_assistant.entities import BUTTON, NOTE, entities_of, health_of
from engine.home_assistant.readings import MOST_BYTES, Readings
from engine.mqtt.connection import BrokerError, BrokerLink
from engine.mqtt.device import ALERT_PHOTO, BIRTH, OFFLINE, ONLINE, Device, Entity
from engine.owner.talking import leave_note
from engine.pipeline.live.requests import Requests
from events.errors import WatchbookError
from events.event import NewEvent
from events.payload import text_hash
from events.payloads.calls import StepFailed
from events.payloads.home_assistant import DEVICE_KEY, DeviceAnnounced
from events.payloads.owner import EntryWithdrawn, FrameWithdrawn, NoteLeft

TICK_SECONDS = 1.0
_HEALTH_SECONDS = {"OFF": 300.0, "ON": 60.0}  # it walks the recordings, but a cure should show soon
_OUTAGE_SECONDS = 60.0  # a broker that restarts is back sooner
_RETRY_SECONDS = 30.0
_REST = 20  # times as long as reading the log took, so that a busy one costs a twentieth of a core
_SAME_NOTE = timedelta(minutes=10)
_MOST_WAITING = 1000


def serve(diary: Diary, stopping: threading.Event) -> None:
    """Blocks until it is stopped, and never raises."""
    failures = _Failures(diary)
    while diary.settings.home_assistant.enabled and not stopping.is_set():
        with failures.caught():
            _Bridge(diary, failures).run(stopping)
        stopping.wait(_RETRY_SECONDS)


def try_home_assistant(diary: Diary) -> str:
    with BrokerLink(diary.settings.mqtt, diary.env) as connection:
        connection.require()
    return f"The broker takes the login. `watchbook run` shows the diary as {diary.settings.site.title!r}."


class _Failures:
    """Each is told and recorded once a day."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._told: set[str] = set()

    def record(self, reason: str) -> None:
        reason, now = self._diary.redact(reason), self._diary.now()
        job = f"mqtt:{text_hash(reason)}"
        if (key := f"{job}:{now:%Y-%m-%d}") not in self._told:
            self._told.add(key)
            with suppress(Exception):  # the disk may be the cause
                self._diary.report.warn(reason)
                self._diary.log.append(NewEvent(StepFailed(step="mqtt", job=job, reason=reason), now, key))

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except WatchbookError as error:
            self.record(str(error))
        except Exception as error:
            self.record(f"Home Assistant could not be kept up to date ({type(error).__name__}: {error}).")


class _Bridge:
    def __init__(self, diary: Diary, failures: _Failures) -> None:
        self._diary, self._failures, self._readings = diary, failures, Readings(diary)
        self._device = device = Device.of(diary.folder, diary.settings.site.title)
        self._inbox: deque[tuple[str, bytes, bool]] = deque(maxlen=_MOST_WAITING)
        self._is_new = threading.Event()  # the broker or Home Assistant may know nothing of us
        self._sent: dict[str, str | bytes] = {}
        self._announced: set[str] = set()  # config topics, those of earlier runs too
        self._removals = ""  # a digest of the masks and withdrawals that Home Assistant has been told of
        self._shown: object = None
        self._health: Entity | None = None
        self._health_due = self._rested = 0.0
        ours = [device.topic(key) for key in (BUTTON.key, NOTE.key, "removals")]
        chosen = {each.topic for each in diary.settings.home_assistant.topics}
        self._connection = BrokerLink(
            diary.settings.mqtt,
            diary.env,
            topics=[BIRTH, device.config_topic(), device.availability, *ours, *chosen],
            on_message=self._receive,
            on_connect=self._is_new.set,
            will=(device.availability, OFFLINE),
        )

    def run(self, stopping: threading.Event) -> None:
        with self._connection as connection:
            with suppress(BrokerError):
                connection.require()
            patient_until = 0.0
            while not stopping.wait(TICK_SECONDS):
                for _ in range(len(self._inbox)):
                    with self._failures.caught():
                        self._take(*self._inbox.popleft())
                if trouble := connection.trouble:
                    self._readings.forget()
                    if time.monotonic() >= patient_until:
                        self._failures.record(trouble)
                else:
                    patient_until = time.monotonic() + _OUTAGE_SECONDS
                    with self._failures.caught():
                        self._show()
                with self._failures.caught():
                    self._readings.record()
            self._leave()

    def _receive(self, message: MQTTMessage) -> None:
        self._inbox.append((message.topic, bytes(message.payload[: MOST_BYTES + 1]), bool(message.retain)))

    def _take(self, topic: str, payload: bytes, is_retained: bool) -> None:
        device, text = self._device, payload.decode(errors="replace")
        self._readings.hear(topic, payload, is_retained=is_retained)
        # The will of a connection that died unnoticed can come after the next has begun.
        if (topic, text) in ((BIRTH, ONLINE), (device.availability, OFFLINE)) and not is_retained:
            self._is_new.set()
        elif topic_matches_sub(device.config_topic(), topic) and payload and is_retained:
            self._announced.add(topic)
        elif topic == device.topic("removals") and is_retained:
            self._removals = text
        elif is_retained or not text.strip():
            return  # a retained command was meant for an earlier run
        elif topic == device.topic(BUTTON.key):
            Requests(self._diary.folder).post()
        elif topic == device.topic(NOTE.key) and not self._was_just_noted(text):
            leave_note(self._diary, text, None)

    def _was_just_noted(self, text: str) -> bool:
        log = self._diary.log
        sql = "SELECT position FROM events WHERE type = ? ORDER BY position DESC LIMIT 20"
        notes = (log.get(position, NoteLeft) for (position,) in log.tuples(sql, NoteLeft.type))
        recent = (note for note in notes if abs(self._diary.now() - note.recorded_at) < _SAME_NOTE)
        return any(note.payload.text.split() == text.split() for note in recent)

    def _show(self) -> None:
        diary, device, began = self._diary, self._device, time.monotonic()
        if self._is_new.is_set():
            self._is_new.clear()
            self._sent, self._shown, self._rested = {}, None, 0
            if not diary.log.find(DEVICE_KEY):
                diary.log.append(NewEvent(DeviceAnnounced(device=device.id), diary.now(), DEVICE_KEY))
        if self._health is None or began >= self._health_due:  # this also turns the day over
            self._health, self._shown = health_of(diary), None
            self._health_due = began + _HEALTH_SECONDS[str(self._health.state)]
        state = (diary.log.head(), diary.masks())
        if state == self._shown:
            return
        removals = self._removals_now()
        if began < self._rested and removals == self._removals:
            return
        began = time.monotonic()
        entities = [*entities_of(diary), self._health]
        self._rested = began + (time.monotonic() - began) * _REST
        wanted = {topic: payload for entity in entities for topic, payload in device.retained(entity).items()}
        # Nothing says which frame an alert showed, so any withdrawal or mask takes its photo down.
        if self._removals not in ("", removals) and not self._connection.publish(
            device.topic(ALERT_PHOTO.key), b""
        ):
            return
        self._removals = removals
        configs = {device.config_topic(entity.platform, entity.key) for entity in entities}
        self._announced |= configs
        gone = {topic: "" for config in self._announced - configs for topic in device.topics_behind(config)}
        if self._retain(gone | wanted | {device.topic("removals"): removals, device.availability: ONLINE}):
            self._announced, self._shown = configs, state

    def _removals_now(self) -> str:
        sql = "SELECT max(position) FROM events WHERE type = ?"
        last = [self._diary.log.tuples(sql, each.type) for each in (EntryWithdrawn, FrameWithdrawn)]
        masks = self._diary.masks()
        return text_hash(repr((last, masks.shared, sorted(each for each in masks.own.items() if each[1]))))

    def _retain(self, messages: Mapping[str, str | bytes]) -> bool:
        for topic, payload in messages.items():
            if self._sent.get(topic) != payload:
                if not self._connection.publish(topic, payload, retain=True):
                    return False
                self._sent[topic] = payload
        return True

    def _leave(self) -> None:
        """The broker keeps none of the diary's words or pictures, as the owner may now withdraw them."""
        blank: dict[str, str | bytes] = {self._device.availability: OFFLINE}
        for config in self._announced:
            _, state, attributes = self._device.topics_behind(config)
            if state in self._sent:
                blank |= {state: "None", attributes: "{}"} if attributes in self._sent else {state: b""}
        self._retain(blank)
        self._readings.forget()
        self._readings.record()
