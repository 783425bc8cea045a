import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from engine.config.legacy_env import VARIABLES
from tests.support.broker import Broker
from tests.support.coop import Coop
from tests.support.lab import Lab
from tests.support.model_server import ModelServer
from tests.support.yard import Yard

# Tests run side by side, and torch's threads stall each other when they must share a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# A shell ignores Ctrl-C for its background jobs, and the processes that we start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def nobody_elses_diary_or_keys(monkeypatch):
    for name in os.environ:
        if name.endswith("_API_KEY") or name in ("WATCHBOOK_DIARY", "PIRATE_WEATHER_KEY", *VARIABLES):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def lab(tmp_path, server):
    return Lab(tmp_path, server)


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path / "broker")
    yield broker
    broker.close()


@pytest.fixture
def coop(lab):
    return Coop(lab)


@pytest.fixture
def yard(lab):
    yard = Yard(lab)
    yield yard
    yard.close()
