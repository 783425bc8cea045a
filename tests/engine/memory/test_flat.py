import numpy as np
import pytest

from engine.memory import flat
from engine.memory.flat import Flat

# Few values, so that many rows tie.
CODES = np.random.default_rng(1).choice(np.array([-127, 0, 127], np.int8), (600, 13))


def test_the_bytes_are_those_that_faiss_writes():
    faiss = pytest.importorskip("faiss")
    signed_bytes = faiss.ScalarQuantizer.QT_8bit_direct_signed
    index = faiss.IndexScalarQuantizer(13, signed_bytes, faiss.METRIC_INNER_PRODUCT)
    index.add(CODES.astype(np.float32))
    assert Flat.of(CODES).data.tobytes() == faiss.serialize_index(index).tobytes()


@pytest.mark.parametrize("faiss", [True, False])
@pytest.mark.parametrize("wanted", [None, np.arange(600) % 3 == 1, np.arange(600) > 590])
def test_the_nearest_are_the_wanted_rows_that_beat_all_those_left_out(monkeypatch, faiss, wanted):
    module = pytest.importorskip("faiss") if faiss else None
    monkeypatch.setattr(flat, "_faiss", lambda: module)
    products = {
        row: int(CODES[row].astype(int) @ CODES[0]) for row in range(600) if wanted is None or wanted[row]
    }
    best_left_out = max(sorted(products.values())[:-50], default=-np.inf)
    rows, found = Flat.of(CODES).nearest(CODES[0].astype(np.float32), 50, wanted)
    assert dict(zip(rows, found, strict=True)) == {row: p for row, p in products.items() if p > best_left_out}
