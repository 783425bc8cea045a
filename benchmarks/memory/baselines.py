"""The searches that recall is measured beside. Each gives entry numbers, best first."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from corpus import Page

from engine.base.sentences import split_sentences, words
from engine.memory.terms import terms_of
from engine.models.embedding import Embedder

Search = Callable[[str], list[int]]


def bm25(pages: list[Page]) -> Search:
    """FTS5's own ranking of whole entries, with stemming, and with recall's stop words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO pages (rowid, text) VALUES (?, ?)", [(p.number, p.whole) for p in pages])

    def search(query: str) -> list[int]:
        expression = " OR ".join(f'"{word}"' for word in words(query) if terms_of(word)) or '""'
        return [row[0] for row in db.execute("SELECT rowid FROM pages(?) ORDER BY rank", [expression])]

    return search


def summary_vectors(pages: list[Page], embedder: Embedder[str]) -> Search:
    return _nearest([(page.number, page.summary) for page in pages], embedder)


def sentence_vectors(pages: list[Page], embedder: Embedder[str]) -> Search:
    texts = [(page.number, text) for page in pages for text in (*page.descriptions, page.title, page.text)]
    return _nearest([(number, s) for number, text in texts for s in split_sentences(text)], embedder)


def fused(*searches: Search) -> Search:
    """Reciprocal rank fusion."""

    def search(query: str) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for each in searches:
            for place, number in enumerate(each(query), 1):
                scores[number] += 1 / (60 + place)
        return sorted(scores, key=lambda number: -scores[number])

    return search


def _nearest(texts: list[tuple[int, str]], embedder: Embedder[str]) -> Search:
    numbers, vectors = np.array([number for number, _ in texts]), embedder.embed([text for _, text in texts])
    return lambda query: list(
        dict.fromkeys(numbers[np.argsort(-vectors @ embedder.embed([query])[0])].tolist())
    )
