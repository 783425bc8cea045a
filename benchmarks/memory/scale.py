"""Search and upkeep at the usual diary and at ten times that.

    python benchmarks/memory/scale.py [--keep DIR]

The vectors are synthetic (384 dimensions, a sum of one random vector a word), so no time is a model's.
Times are medians of CPU time. Run it with OMP_NUM_THREADS=1.
"""

import argparse
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

import baselines
import numpy as np
from corpus import pages, questions
from diaries import open_diary, write_page
from embedders import installed, with_embedding

from engine.base.sentences import words
from engine.diary import Diary
from engine.memory.recall import Recall, update_index
from engine.models.embedding import Embedder
from events.journal import next_number
from events.story import Story

SIZES = (1_000, 10_000)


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


def measure(folder: Path, size: int) -> dict[str, float]:
    # The same sentences in one frame an entry, which is quicker to write.
    corpus = [replace(page, descriptions=[" ".join(page.descriptions)]) for page in pages(size)]
    queries = [question.text for question in questions("held_out", corpus)][:12]
    with open_diary(folder / str(size), corpus) as plain:
        diary, bm25, upkeep = with_embedding(plain, "local:synthetic"), baselines.bm25(corpus), []
        update_index(diary)
        for _ in range(5):
            number = next_number(diary.log)
            later = corpus[-1].time + timedelta(hours=3 * (number - size))
            write_page(diary, replace(corpus[0], number=number, time=later))
            upkeep.append(milliseconds([partial(update_index, diary)]))
        return {
            "BM25 on the whole text, in memory (ms)": milliseconds([partial(bm25, q) for q in queries]),
            "Query, keywords alone (ms)": milliseconds([partial(search, plain, q) for q in queries]),
            "Query, hybrid (ms)": milliseconds([partial(search, diary, q) for q in queries]),
            "Indexing one new entry (ms)": statistics.median(upkeep),
            "Cache file (MB)": (diary.cache_folder / "memory.db").stat().st_size / 1e6,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the diaries between runs")
    options = parser.parse_args()
    embedder = Embedder[str]("local:synthetic", lambda texts: list(map(text_vector, texts)), 1000)
    with tempfile.TemporaryDirectory() as temporary, installed(embedder):
        usual, tenfold = (measure(options.keep or Path(temporary), size) for size in SIZES)
    print(f"| | {SIZES[0]:,} entries | {SIZES[1]:,} entries | Growth |\n|---|---|---|---|")
    for name in usual:
        print(f"| {name} | {usual[name]:.1f} | {tenfold[name]:.1f} | {tenfold[name] / usual[name]:.1f}× |")


if __name__ == "__main__":
    main()
