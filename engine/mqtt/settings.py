from pydantic import Field

from engine.base.section import Section


class MqttSettings(Section):
    """[mqtt]: the broker that Frigate and Home Assistant talk through."""

    broker: str = Field(
        default="",
        repr=False,
        description="Its address, such as `mqtt://homeassistant.local`, or `mqtts://` for TLS.",
    )
    user: str = Field(default="", description="Who to log in as. The password is MQTT_PASSWORD in .env.")
