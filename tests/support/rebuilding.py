"""Imported into a module, this checks after each of its tests that the projections are right."""

import pytest

from tests.support.history import projected


@pytest.fixture(autouse=True)
def rebuilding_changes_nothing(lab):
    yield
    with lab.open() as diary:
        incremental = projected(diary.log)
        diary.log.rebuild()
        assert projected(diary.log) == incremental
