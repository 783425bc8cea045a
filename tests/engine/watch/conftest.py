import pytest

from tests.support.vigil import Vigil


@pytest.fixture
def vigil(yard):
    vigil = Vigil(yard)
    yield vigil
    if vigil.diary:
        vigil.diary.log.close()
