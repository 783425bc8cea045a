import pytest

from events.log import Log
from tests.publish.book import Book


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book").mkdir()
    with Log(tmp_path / "book") as log:
        log.db.execute("PRAGMA synchronous = OFF")
        yield Book(log)
