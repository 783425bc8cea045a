"""How much looking the watch may do. Hens move all day, and a look costs money or most of a processor."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from engine.pipeline.watch_cost import CALLS_AN_HOUR


@dataclass
class Allowance:
    """It fills at a steady rate. Looks at what was moving already leave half of it for newcomers."""

    most: float
    a_second: float
    clock: Callable[[], float]
    _spent: float = field(default=0.0, init=False)
    _at: float = field(default=0.0, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def allows(self, *, is_newcomer: bool) -> bool:
        self.spend(0)
        return self._spent < self.most * (1 if is_newcomer else 0.5)

    def spend(self, amount: float) -> None:
        with self._lock:
            now = self.clock()
            self._spent = min(
                2 * self.most, max(0.0, self._spent - max(0, now - self._at) * self.a_second) + amount
            )
            self._at = now


def of_calls(clock: Callable[[], float]) -> Allowance:
    """For one camera."""
    return Allowance(20, CALLS_AN_HOUR / 3600, clock)


def of_seconds(clock: Callable[[], float]) -> Allowance:
    """For the embedded detector, which all cameras share."""
    return Allowance(60, 1 / 3, clock)
