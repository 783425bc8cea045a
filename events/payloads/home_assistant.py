"""What passes between a diary and Home Assistant. All are shared facts."""

from events.payload import Erasable, Payload, Record

DEVICE_KEY = "device"


class DeviceAnnounced(Payload, type="device.announced"):
    """The id by which Home Assistant knows the diary, so that a restored backup is the same device."""

    device: str


class SensorValue(Record):
    label: str
    value: str  # with its unit


class SensorsRead(Payload, type="sensors.read"):
    """All that the chosen MQTT topics are known to say. It holds until the next, for 20 minutes at most."""

    values: Erasable[SensorValue]
