"""Starts a step again if the owner withdraws, corrects or masks something while it is at work.

A step reads, waits for a model, then appends, so what it read may be gone by the time that it sends or
appends. Starting again is cheap: a request that has not changed is answered from the log.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from engine.diary import Diary
from events.masks import Masks
from events.withdrawals import REMOVALS

T = TypeVar("T")

_began: ContextVar[tuple[int, Masks] | None] = ContextVar("began", default=None)


class _Overtaken(Exception):
    pass


def until_undisturbed(diary: Diary, step: Callable[[], T]) -> T:
    """The step must read all that it uses afresh."""
    while True:
        token = _began.set((diary.log.head(), diary.masks()))
        try:
            return step()
        except _Overtaken:
            continue
        finally:
            _began.reset(token)


def stop_if_overtaken(diary: Diary) -> None:
    """Call it before sending anything, and inside the transaction that appends."""
    if began := _began.get():
        position, masks = began
        removal = (
            "SELECT 1 FROM events WHERE position > ? AND +type IN (SELECT value FROM json_each(?)) LIMIT 1"
        )
        if diary.log.one(removal, position, REMOVALS) or diary.masks() != masks:
            raise _Overtaken
