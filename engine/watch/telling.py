"""Sends what cannot wait as soon as it is in the log, whoever put it there."""

from collections import deque
from collections.abc import Callable, Iterable

from engine.diary import Diary
from engine.pipeline.alerts.lookout import weigh_looks
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.alerts.sending import PartlySent, send_pressing, send_the_rest

_UNPROMPTED = 5.0  # seconds, for troubles that append nothing
_FIRST_WAIT, _LONGEST_WAIT = 5.0, 600.0
_BETWEEN_TRIES, _TRIED_FOR = 60.0, 3600.0  # for an address that missed what another took


class Teller:
    def __init__(
        self, diary: Diary, troubles: Callable[[], Iterable[Alert]], clock: Callable[[], float]
    ) -> None:
        self._diary, self._troubles, self._clock = diary, troubles, clock
        self._weighed = self._told = diary.log.head()
        self._next = self._wait = self._next_try = 0.0
        self._owed: deque[tuple[PartlySent, float]] = deque()  # each with when it is given up

    def step(self) -> None:
        diary, head = self._diary, self._diary.log.head()
        if head > self._weighed and diary.settings.alerts.watch_for:
            after, self._weighed = self._weighed, head
            weigh_looks(diary, after)
        news = "SELECT 1 FROM events WHERE position > ? AND +type IN ('wish.met', 'roll.called') LIMIT 1"
        if self._clock() >= self._next or diary.log.one(news, self._told):
            self._told = diary.log.head()
            self._next = self._clock() + _LONGEST_WAIT  # in case it is sent, and the log cannot say so
            partly_sent: list[PartlySent] = []
            is_sent = send_pressing(diary, list(self._troubles()), partly_sent)
            if partly_sent:
                self._owed += [(each, self._clock() + _TRIED_FOR) for each in partly_sent]
                self._next_try = self._clock() + _FIRST_WAIT
            self._wait = 0 if is_sent else min(max(2 * self._wait, _FIRST_WAIT), _LONGEST_WAIT)
            self._next = self._clock() + (self._wait or _UNPROMPTED)
        elif self._owed and self._clock() >= self._next_try:
            self._try_again()

    def _try_again(self) -> None:
        """One at a time, so that a new alert does not wait behind them."""
        sent, until = self._owed.popleft()
        if self._clock() < until and (rest := send_the_rest(self._diary, sent)):
            self._owed.append((rest, until))
            self._next_try = self._clock() + _BETWEEN_TRIES
