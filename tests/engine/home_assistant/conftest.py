import pytest

from tests.support.broker import PASSWORD


@pytest.fixture
def linked(lab, broker):
    """The lab, set up for Home Assistant."""
    lab.configure(mqtt=broker.settings, home_assistant={"enabled": True})
    (lab.folder / ".env").write_text(f"MQTT_PASSWORD='{PASSWORD}'\n")
    return lab
