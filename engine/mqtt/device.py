"""A diary as one device of Home Assistant's MQTT discovery: its id, its topics and its entities."""

import json
import re
import socket
import sqlite3
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from events.database import FILE_NAME
from events.errors import WatchbookError
from events.log import Log
from events.media import write_atomically
from events.payload import text_hash
from events.payloads.home_assistant import DEVICE_KEY, DeviceAnnounced

BIRTH = "homeassistant/status"
ONLINE, OFFLINE = "online", "offline"
_ID_FILE = ".device-id"
_LONGEST_STATE = 255  # Home Assistant takes no more
_UNKNOWN = "None"

OTHER_ALERT = "other"
ALERT_TYPES = {
    "sighting": ("wish",),
    "roll_call": ("roll",),
    "welfare": ("missing", "health", "concern"),
    "decision": ("held", "request"),
    "trouble": ("camera", "blind", "cap", "failures", "clock", "edit", "hang", "fault"),
    "test": ("test",),
}


@dataclass(frozen=True)
class Entity:
    platform: str
    key: str
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    state: str | float | bytes | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)


ALERT = Entity("event", "alert", "Alert", {"event_types": [*ALERT_TYPES, OTHER_ALERT], "icon": "mdi:bell"})
ALERT_PHOTO = Entity("image", "alert_photo", "Alert photo")
ALERT_ENTITIES = (ALERT, ALERT_PHOTO)  # they work with no engine running, and nothing of them is retained


@dataclass(frozen=True)
class Device:
    id: str
    name: str

    @classmethod
    def of(cls, folder: Path, name: str) -> Self:
        """The id lies in a file too, since an alert may have to say that the log will not open."""
        with suppress(OSError, ValueError):
            if re.fullmatch("[0-9a-f]{12}", kept := (folder / _ID_FILE).read_text().strip()):
                return cls(kept, name)
        # Not random, so that two processes that start together agree.
        here = ascii((socket.gethostname(), uuid.getnode(), str(folder.resolve())))
        id = _announced_id(folder) or text_hash(here)[:12]
        with suppress(OSError):
            write_atomically(folder / _ID_FILE, id.encode())
        return cls(id, name)

    def topic(self, key: str) -> str:
        return f"watchbook/{self.id}/{key}"

    @property
    def availability(self) -> str:
        return self.topic("availability")

    def config_topic(self, platform: str = "+", key: str = "+") -> str:
        return f"homeassistant/{platform}/watchbook_{self.id}/{key}/config"

    def topics_behind(self, config_topic: str) -> list[str]:
        """All that may be retained for the entity which that topic announces."""
        own = self.topic(config_topic.split("/")[-2])
        return [config_topic, own, f"{own}/attributes"]

    def retained(self, entity: Entity) -> dict[str, str | bytes]:
        """By topic. The announcement is last, so that a new entity finds its state waiting."""
        announcement, own, attributes = self.topics_behind(self.config_topic(entity.platform, entity.key))
        role = {"image": "image_topic", "button": "command_topic", "text": "command_topic"}
        config = {
            "name": entity.name,
            "unique_id": f"watchbook_{self.id}_{entity.key}",
            "device": {"identifiers": [f"watchbook_{self.id}"], "name": self.name, "model": "Watchbook"},
            "origin": {"name": "Watchbook"},
            role.get(entity.platform, "state_topic"): own,
            **entity.options,
        }
        messages: dict[str, str | bytes] = {}
        if entity not in ALERT_ENTITIES:
            config["availability_topic"] = self.availability
        if isinstance(entity.state, bytes):
            messages[own] = entity.state
        elif entity.platform.endswith("sensor"):
            config["json_attributes_topic"] = attributes
            messages[attributes] = json.dumps(entity.attributes, default=str)
            messages[own] = _UNKNOWN if entity.state is None else str(entity.state)[:_LONGEST_STATE]
        return messages | {announcement: json.dumps(config)}


def _announced_id(folder: Path) -> str:
    with suppress(WatchbookError, OSError, sqlite3.Error):
        if (folder / FILE_NAME).exists():
            with Log(folder, as_found=True) as log:
                if (event := log.find(DEVICE_KEY)) and isinstance(event.payload, DeviceAnnounced):
                    return event.payload.device
    return ""
