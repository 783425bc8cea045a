"""Spares a new process the garbage collector's passes over its modules, which are never garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing_for_good() -> Iterator[None]:
    """For the start of a process: a cycle of objects that is alive by the end of this is never freed."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_collecting:
            gc.enable()
