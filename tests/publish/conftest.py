import pytest

from events.log import Log
from tests.publish.yard import Yard


@pytest.fixture
def yard(tmp_path):
    (tmp_path / "yard").mkdir()
    with Log(tmp_path / "yard") as log:
        log.db.execute("PRAGMA synchronous = OFF")
        yield Yard(log)
