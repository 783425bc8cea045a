"""Sends what cannot wait as soon as it is in the log, whoever put it there."""

from collections.abc import Callable, Iterable

from engine.diary import Diary
from engine.pipeline.alerts.lookout import weigh_looks
from engine.pipeline.alerts.notifying import Alert
from engine.pipeline.alerts.sending import send_pressing

_UNPROMPTED = 5.0  # seconds, for troubles that append nothing
_FIRST_WAIT, _LONGEST_WAIT = 5.0, 600.0


class Teller:
    def __init__(
        self, diary: Diary, troubles: Callable[[], Iterable[Alert]], clock: Callable[[], float]
    ) -> None:
        self._diary, self._troubles, self._clock = diary, troubles, clock
        self._weighed = self._told = diary.log.head()
        self._next = self._wait = 0.0

    def step(self) -> None:
        diary, head = self._diary, self._diary.log.head()
        if head > self._weighed and diary.settings.alerts.watch_for:
            after, self._weighed = self._weighed, head
            weigh_looks(diary, after)
        news = "SELECT 1 FROM events WHERE position > ? AND +type IN ('wish.met', 'roll.called') LIMIT 1"
        if self._clock() >= self._next or diary.log.one(news, self._told):
            self._told = diary.log.head()
            self._next = self._clock() + _LONGEST_WAIT  # in case it is sent, and the log cannot say so
            is_sent = send_pressing(diary, list(self._troubles()))
            self._wait = 0 if is_sent else min(max(2 * self._wait, _FIRST_WAIT), _LONGEST_WAIT)
            self._next = self._clock() + (self._wait or _UNPROMPTED)
