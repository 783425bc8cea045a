"""Makes and keeps the vectors of passages, a byte for each dimension."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.diary import Diary
from engine.diary.calls.embedding import text_embedder
from engine.memory.flat import Codes, Products
from engine.memory.index import with_index
from engine.memory.passages import Passage
from engine.memory.shelf import Ids
from engine.memory.terms import terms_of
from engine.models.errors import BadReply

SCALE = 127
_BATCH = 32  # entries embedded between two visits to the cache
_SAME_THING = 0.6  # the closeness of two passages that tell of the same thing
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

    def closeness(self, products: Products) -> NDArray[np.float64]:
        """From products of vectors: 1 for the same text and about 0 for unrelated ones, whatever the embedder."""
        return (products.astype(np.float64) / SCALE**2 - self.unrelated) / (1 - self.unrelated)

    @property
    def least_alike(self) -> float:
        """The product of two vectors that tell of the same thing."""
        return (self.unrelated + _SAME_THING * (1 - self.unrelated)) * SCALE**2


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

    def catch_up(self, revisions: Ids | None = None) -> None:
        """Embeds those of these revisions that are not yet, or of all."""
        diary, key = self._diary, self.space.key
        wanted = with_index(diary.cache_folder, diary.log, lambda index: index.unembedded(key, revisions))
        batches = [wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH)]
        for batch in (
            diary.report.track(batches, "Embedding memories", len(batches)) if batches[1:] else batches
        ):
            self._embed(batch)

    def _embed(self, revisions: list[int]) -> None:
        folder, log, key = self._diary.cache_folder, self._diary.log, self.space.key
        entries = with_index(folder, log, lambda index: [index.passages(revision) for revision in revisions])
        # An entry at a time: a vector's last digits depend on its batch, and a rebuilt cache must agree.
        made = [(entry, self._codes(entry)) for entry in entries if entry]
        with_index(folder, log, lambda index: index.put_vectors(key, made, self.space.least_alike))

    def _codes(self, passages: list[Passage]) -> Codes:
        """An embedder cannot tell "no people" from "people". A passage that only denies is close to nothing."""
        codes = np.zeros((len(passages), self.space.dimensions), np.int8)
        if places := [at for at, each in enumerate(passages) if not each.denied or terms_of(each.affirmed)]:
            codes[places] = self.encode([passages[at].affirmed for at in places])
        return codes
