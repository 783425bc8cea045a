"""The vectors of a run of entries, and which entries nearby say the same as each passage."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.memory.flat import Bytes, Codes, Flat

Ids = NDArray[np.int64]
Flags = NDArray[np.bool_]

_ROWS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Shelf:
    """Each passage has a row of `vectors` and of `alike`. A revision's rows lie together."""

    revisions: Ids
    sizes: Ids  # each revision's count of passages
    vectors: Flat
    neighbours: Ids  # the revisions that the passages were compared with, on any branch
    alike: Bytes  # a bit for each neighbour

    @classmethod
    def of(cls, vectors: dict[int, Codes]) -> "Shelf":
        """Compared with nothing yet."""
        sizes = np.array([len(rows) for rows in vectors.values()], np.int64)
        flat, alike = Flat.of(np.vstack(list(vectors.values()))), np.empty((sizes.sum(), 0), np.uint8)
        return cls(np.array(list(vectors), np.int64), sizes, flat, sizes[:0], alike)

    def without(self, revisions: Ids) -> "Shelf":
        kept = ~np.isin(self.revisions, revisions)
        rows, columns = np.repeat(kept, self.sizes), ~np.isin(self.neighbours, revisions)
        alike = packed(self._flags()[rows][:, columns])
        return Shelf(
            self.revisions[kept],
            self.sizes[kept],
            Flat.of(self.vectors[rows]),
            self.neighbours[columns],
            alike,
        )

    def knowing(self, neighbours: Ids, alike: Flags) -> "Shelf":
        """With these columns, in place of any that it had for the same revisions."""
        kept = ~np.isin(self.neighbours, neighbours)
        flags = np.hstack([self._flags().compress(kept, axis=1), alike])
        return replace(self, neighbours=np.append(self.neighbours[kept], neighbours), alike=packed(flags))

    def joined(self, new: "Shelf") -> "Shelf":
        """This one must know every neighbour that `new` does."""
        order = np.argsort(self.neighbours)
        columns = order[np.searchsorted(self.neighbours, new.neighbours, sorter=order)]
        return Shelf(
            np.append(self.revisions, new.revisions),
            np.append(self.sizes, new.sizes),
            Flat.of(np.vstack([self.vectors[:], new.vectors[:]])),
            new.neighbours,
            np.vstack([packed(self._flags().take(columns, axis=1)), new.alike]),
        )

    def entries_alike(self, rows: Ids, counted: Flags) -> Ids:
        """For each of these passages, how many of the counted neighbours say the same."""
        words = self.alike.view(np.uint64).take(rows, axis=0)
        if not counted.all():
            words &= packed(counted[None]).view(np.uint64)
        return np.asarray(np.bitwise_count(words) @ np.ones(words.shape[1], np.float32), np.int64)

    def _flags(self) -> Flags:
        return np.unpackbits(self.alike, axis=1, count=len(self.neighbours)).view(np.bool_)


def compared(old: Shelf, new: Shelf, least: float) -> tuple[Shelf, Shelf]:
    """Each knowing the other. Two passages say the same if the product of their vectors is over `least`."""
    columns, starts = new.vectors[:].astype(np.float32).T, new.sizes.cumsum() - new.sizes
    owners = np.repeat(np.arange(len(old.revisions)), old.sizes)
    of_old = np.empty((len(old.vectors), len(new.revisions)), np.bool_)
    of_new = np.zeros((len(old.revisions), len(new.vectors)), np.bool_)
    for at in range(0, len(owners), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        same = old.vectors.products(rows, columns) > least
        of_old[rows] = np.logical_or.reduceat(same, starts, axis=1)
        present, firsts = np.unique(owners[rows], return_index=True)
        of_new[present] |= np.logical_or.reduceat(same, firsts)
    return old.knowing(new.revisions, of_old), new.knowing(old.revisions, of_new.T)


def packed(flags: Flags) -> Bytes:
    """Each row is padded to whole words of 64 bits."""
    bits = np.zeros((len(flags), width_for(flags.shape[1])), np.uint8)
    bits[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1)
    return bits


def width_for(neighbours: int) -> int:
    return -(-neighbours // 64) * 8
