"""Makes and keeps the vectors of passages, a byte for each dimension."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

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
    centre: NDArray[np.float32]  # the part that all its codes share, which makes that so

    def closeness(self, rows: Codes, others: Codes) -> NDArray[np.float32]:
        """1 for the same text and about 0 for unrelated ones, whatever the embedder."""
        cosines = rows.astype(np.float32) @ others.astype(np.float32).T / SCALE**2
        return np.asarray((cosines - self.unrelated) / (1 - self.unrelated), np.float32)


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
        shared = max(unrelated, 0)  # the rest of so few probes' mean is chance
        centre = probes.mean(axis=0) * SCALE * shared / (shared + (1 - shared) / len(probes))
        dimensions = probes.shape[1]
        return Space(f"{self._embedder.name}/{dimensions}", dimensions, unrelated, centre.astype(np.float32))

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


def stored_vectors(index: Index, space: Space, revisions: list[int]) -> tuple[NDArray[np.int64], Codes]:
    """The ids of these revisions' passages, and their vectors."""
    stored = list(index.vectors(space.key, revisions))
    if any(len(codes) != count * space.dimensions for _, count, codes in stored):
        raise StaleIndex
    ids = [np.arange(revision * PER_ENTRY, revision * PER_ENTRY + count) for revision, count, _ in stored]
    rows = np.frombuffer(b"".join(codes for *_, codes in stored), np.int8).reshape(-1, space.dimensions)
    return np.concatenate([np.empty(0, np.int64), *ids]), rows


def nearest(rows: Codes, query: Codes, count: int) -> NDArray[np.int64]:
    """The places of the `count` rows that are closest to the query."""
    if len(rows) <= count:
        return np.arange(len(rows))
    if not find_spec("faiss"):
        return np.argpartition(rows.astype(np.float32) @ query.astype(np.float32), -count)[-count:]
    import faiss

    signed_bytes = faiss.ScalarQuantizer.QT_8bit_direct_signed
    index = faiss.IndexScalarQuantizer(rows.shape[1], signed_bytes, faiss.METRIC_INNER_PRODUCT)
    index.add_sa_codes(rows.view(np.uint8) ^ 0x80)  # FAISS stores each as its value plus 128
    return np.asarray(index.search(query[None].astype(np.float32), count)[1][0], np.int64)
