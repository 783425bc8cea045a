"""Makes and keeps the vectors of passages, a byte for each dimension."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.diary import Diary
from engine.diary.calls.embedding import text_embedder
from engine.memory.index import Index, StaleIndex, with_index
from engine.memory.passages import PER_ENTRY, Passage
from engine.memory.terms import terms_of
from engine.models.errors import BadReply

Codes = NDArray[np.int8]
SCALE = 127
_BATCH = 32  # entries embedded between two visits to the cache
_ROWS_AT_ONCE = 512
_CHOOSE_ANOTHER = "Name another `embedding` under [models]."
_UNRELATED = [
    "A woman carries a ladder across the road.",
    "The soup needs more salt.",
    "Snow is falling on the harbour.",
    "How are taxes worked out?",
    "Two goats are asleep in a barn.",
    "I have always been fond of opera.",
]


@dataclass(frozen=True)
class Space:
    """What one embedder's vectors are like."""

    key: str
    dimensions: int
    unrelated: float  # the cosine of unrelated sentences: near 0 for some embedders, 0.7 for others

    def closeness(self, rows: Codes, others: Codes) -> NDArray[np.float32]:
        """1 for the same text and about 0 for unrelated ones, whatever the embedder."""
        cosines = rows.astype(np.float32) @ others.astype(np.float32).T / SCALE**2
        return np.asarray((cosines - self.unrelated) / (1 - self.unrelated), np.float32)

    def closer_than(self, least: float, rows: Codes) -> NDArray[np.bool_]:
        """For each pair of rows. One array times itself takes half the work of `closeness`."""
        floats = rows.astype(np.float32)
        return np.asarray(floats @ floats.T > (self.unrelated + least * (1 - self.unrelated)) * SCALE**2)


class Encoder:
    """The diary's embedder. Every method may raise ModelError."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._embedder = text_embedder(diary)

    @cached_property
    def space(self) -> Space:
        probes = self._embedder.embed(_UNRELATED)
        unrelated = round(float((probes @ probes.T)[np.triu_indices(len(probes), 1)].mean()), 2)
        if unrelated > 0.95:
            raise BadReply(f"{self._embedder.name} gives unrelated texts the same vector. {_CHOOSE_ANOTHER}")
        return Space(f"{self._embedder.name}/{probes.shape[1]}", probes.shape[1], unrelated)

    def encode(self, texts: Sequence[str]) -> Codes:
        vectors = self._embedder.embed(texts)
        if vectors.shape[1] != self.space.dimensions:
            raise BadReply(f"{self._embedder.name} changed the length of its vectors. {_CHOOSE_ANOTHER}")
        return np.asarray(np.rint(vectors * SCALE), np.int8)

    def catch_up(self, revisions: Collection[int] | None = None) -> None:
        """Embeds those of these revisions that are not yet, or of all."""
        diary, key = self._diary, self.space.key
        missing = with_index(diary.cache_folder, diary.log, lambda index: index.unembedded(key))
        wanted = sorted(missing if revisions is None else missing.intersection(revisions))
        batches = [wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH)]
        for batch in (
            diary.report.track(batches, "Embedding memories", len(batches)) if batches[1:] else batches
        ):
            self._embed(batch)

    def _embed(self, revisions: list[int]) -> None:
        folder, log, key = self._diary.cache_folder, self._diary.log, self.space.key
        entries = with_index(folder, log, lambda index: [index.passages(revision) for revision in revisions])
        # An entry at a time: a vector's last digits depend on its batch, and a rebuilt cache must agree.
        made = [(entry, self._codes(entry).tobytes()) for entry in entries if entry]
        with_index(folder, log, lambda index: index.put_vectors(key, made))

    def _codes(self, passages: list[Passage]) -> Codes:
        """An embedder cannot tell "no people" from "people". A passage that only denies is close to nothing."""
        codes = np.zeros((len(passages), self.space.dimensions), np.int8)
        if places := [at for at, each in enumerate(passages) if not each.denied or terms_of(each.affirmed)]:
            codes[places] = self.encode([passages[at].affirmed for at in places])
        return codes


class VectorPage:
    """The vectors of some entries at a time. Its memory is used again, as fresh memory costs more than the search."""

    def __init__(self, space: Space) -> None:
        self._space, self._bytes = space, bytearray()
        self._faiss: Any = None
        self.rows: Codes = np.empty((0, space.dimensions), np.int8)
        if find_spec("faiss"):
            import faiss

            signed_bytes = faiss.ScalarQuantizer.QT_8bit_direct_signed
            self._faiss = faiss.IndexScalarQuantizer(
                space.dimensions, signed_bytes, faiss.METRIC_INNER_PRODUCT
            )

    def read(self, index: Index, revisions: list[int]) -> NDArray[np.int64]:
        """Returns the id of each row's passage."""
        sizes, end = [], 0
        for revision, count, codes in index.vectors(self._space.key, revisions):
            if len(codes) != count * self._space.dimensions:
                raise StaleIndex
            start, end = end, end + len(codes)
            if end > len(self._bytes):
                self._bytes = self._bytes + bytes(end)  # a new one, as `rows` still looks at the old
            self._bytes[start:end] = codes
            sizes.append((revision, count))
        self.rows = np.frombuffer(self._bytes, np.int8)[:end].reshape(-1, self._space.dimensions)
        found, counts = np.array(sizes, np.int64).reshape(-1, 2).T
        ids = np.arange(counts.sum()) + np.repeat(found * PER_ENTRY + counts - counts.cumsum(), counts)
        return np.asarray(ids, np.int64)

    def nearest(self, query: Codes, count: int) -> NDArray[np.int64]:
        """The places of the `count` rows that are closest to the query."""
        if len(self.rows) <= count:
            return np.arange(len(self.rows))
        if self._faiss is None:
            cosines = np.einsum("ij,j->i", self.rows, query.astype(np.float32), dtype=np.float32)
            return np.argpartition(cosines, -count)[-count:]
        self._faiss.reset()
        for at in range(0, len(self.rows), _ROWS_AT_ONCE):
            # FAISS stores each as its value plus 128.
            self._faiss.add_sa_codes(self.rows[at : at + _ROWS_AT_ONCE].view(np.uint8) ^ 0x80)
        return np.asarray(self._faiss.search(query[None].astype(np.float32), count)[1][0], np.int64)
