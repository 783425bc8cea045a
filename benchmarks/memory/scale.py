"""Search and upkeep at the usual diary and at ten times that.

    OMP_NUM_THREADS=1 python benchmarks/memory/scale.py [--keep DIR] [--embedder local:MODEL]

Times are medians of CPU time over twelve queries (six for a new process), with the cache's files in the system's
memory. A search is the whole of `query_memories`. The vectors are synthetic (384 dimensions, a sum of one random
vector a word), so no time is a model's. An entry has 27 passages on average.

With --embedder it measures no time, but asks every question of the large diary, with real vectors. The happenings
are in its last 240 entries, and the others are routine drawn from templates.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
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


@cache
def word_vector(word: str) -> Any:
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(384, np.float32)


@cache
def text_vector(text: str) -> Any:
    return sum(map(word_vector, words(text)))


SYNTHETIC = Embedder[str]("local:synthetic", lambda texts: list(map(text_vector, texts)), 1000)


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


def first_search(folder: Path, query: str) -> float:
    """In a new process, so it loads FAISS."""
    with open_diary(folder) as diary, installed(SYNTHETIC):
        return milliseconds([partial(search, with_embedding(diary, SYNTHETIC.name), query)])


def corpus_of(size: int) -> list[Page]:
    """The same sentences in one frame an entry, which is quicker to write."""
    return [replace(page, descriptions=[" ".join(page.descriptions)]) for page in pages(size)]


def measure_recall(folder: Path, name: str) -> None:
    corpus = corpus_of(SIZES[1])
    asked = [*questions("tuning", corpus), *questions("held_out", corpus)]
    with open_diary(folder / str(SIZES[1]), corpus) as diary, remembering(name, folder):
        recall = Recall(with_embedding(diary, name), Story(diary.log), diary.settings.memory)
        report_finding({"Watchbook": searching(recall)}, asked, list(questions("routine", corpus)))


def measure(folder: Path, size: int) -> dict[str, float]:
    corpus = corpus_of(size)
    queries = [question.text for question in questions("held_out", corpus)][:12]
    with open_diary(folder / str(size), corpus) as plain:
        diary, bm25, upkeep = with_embedding(plain, SYNTHETIC.name), baselines.bm25(corpus), []
        update_index(diary)
        for _ in range(5):
            number = next_number(diary.log)
            later = corpus[-1].time + timedelta(hours=3 * (number - size))
            write_page(diary, replace(corpus[0], number=number, time=later))
            upkeep.append(milliseconds([partial(update_index, diary)]))
        hybrid = [partial(search, diary, query) for query in queries]
        scenes = [partial(search, diary, page.descriptions[0]) for page in corpus[:12]]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            firsts = list(processes.map(partial(first_search, diary.folder), queries[::2]))
        return {
            "BM25 on the whole text, in memory (ms)": milliseconds([partial(bm25, q) for q in queries]),
            "Query, keywords alone (ms)": milliseconds([partial(search, plain, q) for q in queries]),
            "Query, hybrid (ms)": milliseconds(hybrid),
            "The same, first in its process (ms)": statistics.median(firsts),
            "The same, without FAISS (ms)": patch("engine.memory.flat._faiss", lambda: None)(milliseconds)(
                hybrid
            ),
            "A scene of six sentences, hybrid (ms)": milliseconds(scenes),
            "Indexing one new entry (ms)": statistics.median(upkeep),
            "Cache (MB)": sum(path.stat().st_size for path in diary.cache_folder.rglob("*.*")) / 1e6,
        }


def report_times(folder: Path) -> None:
    with installed(SYNTHETIC):
        usual, tenfold = (measure(folder, size) for size in SIZES)
    print(f"| | {SIZES[0]:,} entries | {SIZES[1]:,} entries | Growth |\n|---|---|---|---|")
    for name in usual:
        print(f"| {name} | {usual[name]:.1f} | {tenfold[name]:.1f} | {tenfold[name] / usual[name]:.1f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the diaries between runs")
    parser.add_argument("--embedder", help="measure recall, with this embedder's vectors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if options.embedder:
            measure_recall(options.keep or Path(temporary), options.embedder)
        else:
            report_times(options.keep or Path(temporary))


if __name__ == "__main__":
    main()
