"""An MQTT broker, as Frigate and Home Assistant use one. Appends no events."""
