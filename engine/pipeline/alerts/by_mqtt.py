"""Sends one alert to Home Assistant, as an event. It needs neither a running engine nor the log."""

import json
import time
from collections.abc import Mapping
from pathlib import Path

from engine.base.sentences import shorten
from engine.config.settings import Settings
from engine.mqtt.device import ALERT, ALERT_ENTITIES, ALERT_PHOTO, ALERT_TYPES, OTHER_ALERT, Device
from events.errors import WatchbookError

_LONGEST = 1000
_SUBSCRIBING_SECONDS = 2.0  # Home Assistant listens to a new entity only after a moment


def send_by_mqtt(
    folder: Path,
    settings: Settings,
    env: Mapping[str, str],
    message: str,
    *,
    kind: str,
    camera: str | None,
    is_urgent: bool,
    picture: bytes | None,
) -> str:
    """Returns what went wrong. The picture must be masked already."""
    from engine.mqtt.connection import BrokerLink  # most diaries never need paho

    try:
        device = Device.of(folder, settings.site.title)
        announcements = {
            topic: text for each in ALERT_ENTITIES for topic, text in device.retained(each).items()
        }
        event = {
            "event_type": next((name for name, kinds in ALERT_TYPES.items() if kind in kinds), OTHER_ALERT),
            "message": shorten(message, _LONGEST),
            "kind": kind,
            "camera": camera,
            "urgent": is_urgent,
            "has_photo": bool(picture),
        }
        were_retained: list[bool] = []
        with BrokerLink(
            settings.mqtt,
            env,
            topics=list(announcements),
            on_message=lambda heard: were_retained.append(bool(heard.retain)),
        ) as connection:
            connection.require()
            is_taken = all(connection.publish(*each, retain=True) for each in announcements.items())
            if is_taken and not any(were_retained):
                time.sleep(_SUBSCRIBING_SECONDS)
            # The picture goes first, or an automation would pass on that of the alert before.
            is_taken = is_taken and connection.publish(device.topic(ALERT_PHOTO.key), picture or b"")
            if is_taken and connection.publish(device.topic(ALERT.key), json.dumps(event)):
                return ""
            return connection.trouble or "The MQTT broker did not take the alert. Check its log."
    except WatchbookError as error:
        return str(error)
