"""Runs a few waits at once."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def side_by_side(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """An executor's threads would hold up Ctrl-C, and a pool needs a file for its lock, which a full disk refuses."""

    def do(job: Callable[[], T], outcome: Future[T]) -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    if len(jobs) <= 1:
        return [job() for job in jobs]
    outcomes = [Future[T]() for _ in jobs]
    for pair in zip(jobs, outcomes, strict=True):
        threading.Thread(target=do, args=pair, daemon=True).start()
    return [outcome.result() for outcome in outcomes]
