"""A passage's vector in 512 bits, so that FAISS can compare a query with a whole diary in milliseconds.

A bit says which side of a fixed plane the vector is on, so the share of bits that differ gives the angle between
two. Nothing is trained: a sketch depends on no other entry, and numpy gets the same answers as FAISS.
"""

import hashlib
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from engine.memory.index import Index, StaleIndex
from engine.memory.keywords import Ids, Scores, starts_of_runs
from engine.memory.passages import PER_ENTRY
from engine.memory.vectors import Codes, Space, stored_vectors

Bits = NDArray[np.uint8]
BITS = 512
_BYTES = BITS // 8
_BLOCK = 256  # entries stored together
_WORTH_KEEPING = 16  # entries
CLOSENESS = np.cos(np.linspace(0, np.pi, BITS + 1))  # by the number of bits that differ


@dataclass(frozen=True)
class Sketches:
    """Those of some entries, end to end. An entry's are in the order of its passages."""

    revisions: Ids
    counts: Ids
    bits: Bits


def sketches_of(index: Index, space: Space, revisions: Ids) -> Sketches:
    """Of at least these revisions. Those that the cache lacks are made, and kept once there are enough."""
    entries, bits = bytearray(), bytearray()
    for block in index.sketches(space.key):
        entries += block[0]
        bits += block[1]
    missing = np.sort(revisions[np.isin(revisions, _pairs(entries)[:, 0], invert=True)]).tolist()
    for at in range(0, len(missing), _BLOCK):
        block = _block(index, space, missing[at : at + _BLOCK])
        if len(missing) >= _WORTH_KEEPING:
            index.put_sketches(space.key, _pairs(block[0])[:, 0].tolist(), *block)
        entries += block[0]
        bits += block[1]
    if len(bits) != _pairs(entries)[:, 1].sum() * _BYTES:
        raise StaleIndex
    return Sketches(*_pairs(entries).T, np.frombuffer(bits, np.uint8).reshape(-1, _BYTES))


def sketch(space: Space, rows: Codes) -> Bits:
    # A passage with no vector is close to nothing, and so are bits that are all unset.
    return np.packbits((_turned(space, rows) > 0) & rows.any(axis=1, keepdims=True), axis=1)


def differences(rows: Bits, others: Bits) -> NDArray[np.int32]:
    """How many bits differ between each of the rows and each of the others."""
    found = np.empty((len(rows), len(others)), np.int32)
    if find_spec("faiss"):
        import faiss

        faiss.hammings(*map(faiss.swig_ptr, (rows, others)), *found.shape, _BYTES, faiss.swig_ptr(found))
    else:
        for row, counts in zip(rows.view(np.uint64), found, strict=True):
            np.einsum("ij->i", np.bitwise_count(others.view(np.uint64) ^ row), dtype=np.int32, out=counts)
    return found


def closeness_to(space: Space, query: Codes, bits: Bits) -> Scores:
    """About twice as precise as `differences`, and slower: only one side is cut down to bits."""
    turned = _turned(space, query[None])[0]
    signs = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) * 2.0 - 1
    by_byte = turned.reshape(_BYTES, 8) @ signs.T / (np.abs(turned).sum() or 1)
    return np.asarray(by_byte.take(bits + np.arange(_BYTES) * 256).sum(axis=1))


def _turned(space: Space, rows: Codes) -> NDArray[np.float32]:
    """Fixed changes of sign and a Hartley transform make a rotation, which evens out the dimensions."""
    flips = np.frombuffer(hashlib.shake_128().digest(space.dimensions), np.int8) >> 7 | 1
    spectrum = np.fft.fft((rows - space.centre) * flips, max(space.dimensions, BITS))[:, :BITS]
    return np.asarray(spectrum.real - spectrum.imag, np.float32)


def _block(index: Index, space: Space, revisions: list[int]) -> tuple[bytes, bytes]:
    ids, rows = stored_vectors(index, space, revisions)
    starts = starts_of_runs(ids // PER_ENTRY)
    entries = np.column_stack([ids[starts] // PER_ENTRY, np.diff(starts, append=len(ids))])
    return entries.tobytes(), sketch(space, rows).tobytes()


def _pairs(entries: bytes | bytearray) -> Ids:
    """Each revision, and its count of passages."""
    if len(entries) % 16:
        raise StaleIndex
    return np.frombuffer(bytes(entries), np.int64).reshape(-1, 2)
