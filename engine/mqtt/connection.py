"""A connection that comes back by itself, and says in plain words why it cannot."""

import ssl
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from engine.base.variables import VARIABLE
from engine.mqtt.settings import MqttSettings
from events.errors import WatchbookError

PASSWORD = "MQTT_PASSWORD"
ANSWER_SECONDS = 10.0
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE, _LONGEST_WAIT = 30, 30


class BrokerError(WatchbookError):
    """Its message holds no secret."""


class BrokerLink:
    """The callbacks run on the connection's own thread, so they must be quick and must not raise."""

    def __init__(
        self,
        settings: MqttSettings,
        env: Mapping[str, str],
        *,
        topics: Sequence[str] = (),
        on_message: Callable[[MQTTMessage], None] = lambda _: None,
        on_connect: Callable[[], None] = lambda: None,
        will: tuple[str, str] | None = None,  # a topic, and what the broker retains there if we vanish
    ) -> None:
        self._host, self._port, has_tls = _address(settings.broker, env)
        self._topics, self._on_connect, self._answered = topics, on_connect, threading.Event()
        self.trouble = ""  # empty while it is connected
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if settings.user:
            client.username_pw_set(settings.user, env.get(PASSWORD))
        if has_tls:
            client.tls_set_context(ssl.create_default_context())
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.reconnect_delay_set(1, _LONGEST_WAIT)
        client.on_connect, client.on_connect_fail = self._connected, self._unreachable
        client.on_disconnect = self._dropped
        client.on_message = lambda _client, _data, message: on_message(message)

    def __enter__(self) -> Self:
        self.trouble = f"The MQTT broker at {self._place} does not answer. Check `broker` under [mqtt]."
        self._client.connect_async(self._host, self._port, _KEEPALIVE)
        self._client.loop_start()
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def require(self) -> None:
        """Waits for the broker's first answer, and raises unless it is connected."""
        self._answered.wait(ANSWER_SECONDS)
        if self.trouble:
            raise BrokerError(self.trouble)

    def publish(self, topic: str, payload: str | bytes, *, retain: bool = False) -> bool:
        """Whether the broker took it. Never call it from a callback. Nothing is queued while it is away."""
        if self.trouble:
            return False
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        with suppress(RuntimeError, ValueError):
            sent.wait_for_publish(ANSWER_SECONDS)
            return sent.is_published()
        return False

    @property
    def _place(self) -> str:
        return f"{self._host}:{self._port}"

    def _connected(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, *_: Any) -> None:
        if reason.is_failure:
            self.trouble = (
                f"The MQTT broker at {self._place} refused us ({str(reason).lower()}). "
                f"Check `user` under [mqtt], and {PASSWORD} in .env."
            )
        else:
            if self._topics:
                client.subscribe([(topic, 1) for topic in self._topics])
            self.trouble = ""
            self._on_connect()
        self._answered.set()

    def _unreachable(self, *_: Any) -> None:
        error = sys.exception()  # paho calls this while it handles the error, and passes none
        cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or "no answer"
        self.trouble = (
            f"The MQTT broker at {self._place} cannot be reached ({cause}). "
            "Check that it is running, and `broker` under [mqtt]."
        )
        self._answered.set()

    def _dropped(self, *_: Any) -> None:
        self.trouble = self.trouble or f"The connection to the MQTT broker at {self._place} was lost."
        self._answered.set()


def _address(typed: str, env: Mapping[str, str]) -> tuple[str, int, bool]:
    if not typed:
        raise BrokerError(
            'There is no MQTT broker. Set `broker` under [mqtt], such as "mqtt://192.168.1.20".'
        )
    if missing := [name for name in VARIABLE.findall(typed) if name not in env]:
        raise BrokerError(f"`broker` under [mqtt] needs {missing[0]}. Set it in .env.")
    text = VARIABLE.sub(lambda found: env[found[1]], typed).strip()
    if "@" in text:
        raise BrokerError(f"Take the login out of `broker`. Set `user` under [mqtt], and {PASSWORD} in .env.")
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"mqtt://{text}")
        if parts.scheme in _PORTS and parts.hostname and parts.hostname.encode("idna") and " " not in text:
            return parts.hostname, parts.port or _PORTS[parts.scheme], parts.scheme == "mqtts"
    raise BrokerError(
        '`broker` under [mqtt] must be like "mqtt://192.168.1.20:1883", or begin with mqtts://.'
    )
