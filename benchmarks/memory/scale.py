"""Search and upkeep at the usual diary and at ten times that.

    python benchmarks/memory/scale.py [--keep DIR] [--embedder local:MODEL]

Times are medians of CPU time, and nothing but the cache file is kept from one search to the next. The vectors
are synthetic (384 dimensions, a sum of one random vector a word), so no time is a model's. The baseline reads
every entry's vectors, as a short diary's search does.

With --embedder it measures no time, but asks every question of the large diary both ways, with real vectors.
The happenings are in its last 240 entries, and the others are routine drawn from templates.
"""

import argparse
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import baselines
import numpy as np
from accuracy import report_finding, searching
from corpus import Page, pages, questions
from diaries import open_diary, write_page
from embedders import installed, remembering, with_embedding

from engine.base.sentences import words
from engine.diary import Diary
from engine.memory.recall import Recall, update_index
from engine.models.embedding import Embedder
from events.journal import next_number
from events.story import Story

SIZES = (1_000, 10_000)
reading_all = patch("engine.memory.pools._READ_WHOLE", 10**9)
without_faiss = patch("engine.memory.sketches.find_spec", lambda _: None)


@cache
def word_vector(word: str) -> Any:
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(384, np.float32)


@cache
def text_vector(text: str) -> Any:
    return sum(map(word_vector, words(text)))


def milliseconds(jobs: Sequence[Callable[[], object]]) -> float:
    """The median CPU time, which a busy machine disturbs less than the clock."""
    times = []
    for job in jobs:
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return 1000 * statistics.median(times)


def search(diary: Diary, query: str) -> None:
    Recall(diary, Story(diary.log), diary.settings.memory).query(query)


def check(diary: Diary, topic: str) -> None:
    Recall(diary, Story(diary.log), diary.settings.memory).exists(topic)


def corpus_of(size: int) -> list[Page]:
    """The same sentences in one frame an entry, which is quicker to write."""
    return [replace(page, descriptions=[" ".join(page.descriptions)]) for page in pages(size)]


def compare_recall(folder: Path, name: str) -> None:
    corpus = corpus_of(SIZES[1])
    asked = [*questions("tuning", corpus), *questions("held_out", corpus)]
    with open_diary(folder / str(SIZES[1]), corpus) as diary, remembering(name, folder):
        recall = Recall(with_embedding(diary, name), Story(diary.log), diary.settings.memory)
        for way, reading in {"Sifted": nullcontext(), "Reading every entry": reading_all}.items():
            with reading:
                report_finding({way: searching(recall)}, asked, list(questions("routine", corpus)))


def measure(folder: Path, size: int) -> dict[str, float]:
    corpus = corpus_of(size)
    queries = [question.text for question in questions("held_out", corpus)][:12]
    with open_diary(folder / str(size), corpus) as plain:
        diary, bm25, upkeep = with_embedding(plain, "local:synthetic"), baselines.bm25(corpus), []
        update_index(diary)
        for _ in range(5):
            number = next_number(diary.log)
            later = corpus[-1].time + timedelta(hours=3 * (number - size))
            write_page(diary, replace(corpus[0], number=number, time=later))
            upkeep.append(milliseconds([partial(update_index, diary)]))
        hybrid = [partial(search, diary, query) for query in queries]
        return {
            "BM25 on the whole text, in memory (ms)": milliseconds([partial(bm25, q) for q in queries]),
            "Query, keywords alone (ms)": milliseconds([partial(search, plain, q) for q in queries]),
            "Query, hybrid (ms)": milliseconds(hybrid),
            "The same, without FAISS (ms)": without_faiss(milliseconds)(hybrid),
            "The same, reading every entry (ms)": reading_all(milliseconds)(hybrid),
            "Whether it exists, hybrid (ms)": milliseconds([partial(check, diary, q) for q in queries]),
            "Indexing one new entry (ms)": statistics.median(upkeep),
            "Cache file (MB)": (diary.cache_folder / "memory.db").stat().st_size / 1e6,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the diaries between runs")
    parser.add_argument("--embedder", help="compare recall, with this embedder's vectors")
    options = parser.parse_args()
    if options.embedder:
        with tempfile.TemporaryDirectory() as temporary:
            compare_recall(options.keep or Path(temporary), options.embedder)
        return
    embedder = Embedder[str]("local:synthetic", lambda texts: list(map(text_vector, texts)), 1000)
    with tempfile.TemporaryDirectory() as temporary, installed(embedder):
        usual, tenfold = (measure(options.keep or Path(temporary), size) for size in SIZES)
    print(f"| | {SIZES[0]:,} entries | {SIZES[1]:,} entries | Growth |\n|---|---|---|---|")
    for name in usual:
        print(f"| {name} | {usual[name]:.1f} | {tenfold[name]:.1f} | {tenfold[name] / usual[name]:.1f}× |")


if __name__ == "__main__":
    main()
