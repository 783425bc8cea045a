"""Vectors of a byte a dimension, laid out as a flat FAISS index. Without FAISS, numpy gives the same answers."""

import struct
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int8]
Bytes = NDArray[np.uint8]
Products = NDArray[np.float32]  # whole numbers, so small that the order of summing changes nothing

_HEADER = struct.Struct("<4siqqq?iiifQQQQ")
_INNER_PRODUCT, _SIGNED_BYTES, _UNUSED = 0, 8, 1 << 20  # as FAISS writes them
_OFFSET = 128  # FAISS stores a signed byte as its value plus this
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Flat:
    """What `faiss.write_index` writes for an IndexScalarQuantizer of signed bytes."""

    data: Bytes
    dimensions: int

    @classmethod
    def of(cls, codes: Codes) -> "Flat":
        header = np.frombuffer(_header(*codes.shape), np.uint8)
        return cls(np.append(header, codes.view(np.uint8) ^ _OFFSET), codes.shape[1])

    def holds(self, count: int) -> bool:
        """Whether it is whole. FAISS trusts the header."""
        return len(self) == count and self.data[: _HEADER.size].tobytes() == _header(count, self.dimensions)

    def __len__(self) -> int:
        return (len(self.data) - _HEADER.size) // self.dimensions

    def __getitem__(self, rows: Any) -> Codes:
        codes: Bytes = self.data[_HEADER.size :].reshape(-1, self.dimensions)[rows]
        return (codes ^ _OFFSET).view(np.int8)

    def products(self, rows: Any, others: Products) -> Products:
        return self[rows].astype(np.float32) @ others

    def nearest(
        self, query: Products, count: int, wanted: NDArray[np.bool_] | None
    ) -> tuple[NDArray[np.int64], Products]:
        """Up to `count` of the wanted rows, or of all, and their products with the query.

        Rows that tie with one left out are left out too, so that their order counts for nothing.
        """
        search = self._by_faiss if _faiss() else self._by_numpy
        rows, products = search(query, count + 1, wanted)
        kept = products > products.min() if len(rows) > count else slice(None)
        return rows[kept], products[kept]

    @cached_property
    def _index(self) -> Any:
        """It reads `data` where it lies."""
        faiss = _faiss()
        return faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(self.data), len(self.data)))

    def _by_faiss(
        self, query: Products, count: int, wanted: NDArray[np.bool_] | None
    ) -> tuple[NDArray[np.int64], Products]:
        faiss, parameters = _faiss(), None
        if wanted is not None:
            parameters = faiss.SearchParameters(
                sel=faiss.IDSelectorBitmap(np.packbits(wanted, bitorder="little"))
            )
        (products,), (rows,) = self._index.search(query[None], count, params=parameters)
        found = rows >= 0
        return rows[found], products[found]

    def _by_numpy(
        self, query: Products, count: int, wanted: NDArray[np.bool_] | None
    ) -> tuple[NDArray[np.int64], Products]:
        rows = np.arange(len(self)) if wanted is None else np.flatnonzero(wanted)
        parts = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(self), _ROWS_AT_ONCE))
        products = np.concatenate([self.products(part, query) for part in parts])[rows]
        best = np.argpartition(products, -min(count, len(rows)))[-count:]
        return rows[best], products[best]


def _header(count: int, dimensions: int) -> bytes:
    index = b"IxSQ", dimensions, count, _UNUSED, _UNUSED, True, _INNER_PRODUCT
    return _HEADER.pack(*index, _SIGNED_BYTES, 0, 0, dimensions, dimensions, 0, count * dimensions)


@cache
def _faiss() -> Any:
    if not find_spec("faiss"):
        return None
    import faiss

    return faiss
