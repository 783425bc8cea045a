"""Follows the chosen topics, and records what they say often enough to be true, and no more often."""

import json
import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.config.tables.home_assistant import ChosenTopic
from engine.diary import Diary
from events.event import NewEvent
from events.payloads.home_assistant import SensorsRead, SensorValue

MOST_BYTES = 65_536
MOST_CHANGES = 6  # in an hour; a sensor that changes more often is left out until it settles
_LONGEST = 40
_EVERY = timedelta(minutes=15)  # less than a record holds for
_MEASURE_LASTS = timedelta(hours=2)
_HOUR = timedelta(hours=1)
_NO_VALUE = ("", "unknown", "unavailable", "none", "null", "nan")


@dataclass(frozen=True)
class _Heard:
    value: str
    time: datetime
    is_measure: bool  # it drifts and goes stale, whereas a state such as "open" holds until it changes

    @property
    def gist(self) -> str:
        """A change in this is recorded at once."""
        return "a measure" if self.is_measure else self.value


class Readings:
    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._heard: dict[str, _Heard] = {}  # by label
        self._gists: dict[str, str] = {}
        self._changes: dict[str, list[datetime]] = defaultdict(list)
        self._recorded: tuple[datetime, dict[str, str]] = (diary.now(), {})
        self._warned: set[str] = set()

    def hear(self, topic: str, payload: bytes, *, is_retained: bool) -> None:
        for chosen in self._diary.settings.home_assistant.topics:
            if chosen.topic == topic:
                self._heard.pop(chosen.label, None)
                value, is_measure = self._read(chosen, payload)
                if value and not (is_measure and is_retained):  # nothing says how old that is
                    self._heard[chosen.label] = _Heard(value, self._diary.now(), is_measure)

    def forget(self) -> None:
        """While nobody listens, the door may move."""
        self._heard.clear()

    def record(self) -> None:
        now, (then, recorded) = self._diary.now(), self._recorded
        self._heard = {
            label: heard
            for label, heard in self._heard.items()
            if not heard.is_measure or abs(now - heard.time) < _MEASURE_LASTS
        }
        before, self._gists = self._gists, {label: heard.gist for label, heard in self._heard.items()}
        for label in {*before, *self._gists}:
            changes = self._changes[label] + [now] * (before.get(label) != self._gists.get(label))
            self._changes[label] = [time for time in changes[-MOST_CHANGES - 1 :] if abs(now - time) < _HOUR]
        gists = {
            label: gist for label, gist in self._gists.items() if len(self._changes[label]) <= MOST_CHANGES
        }
        if gists != recorded or (gists and abs(now - then) >= _EVERY):
            values = [SensorValue(label=label, value=self._heard[label].value) for label in sorted(gists)]
            self._diary.log.append(NewEvent(SensorsRead(values=values), now))
            self._recorded = now, gists

    def _read(self, chosen: ChosenTopic, payload: bytes) -> tuple[str, bool]:
        try:
            text = _text_in(payload, chosen.field) if payload else ""
        except (ValueError, LookupError, TypeError, RecursionError):
            if chosen.label not in self._warned:
                self._warned.add(chosen.label)
                wanted = f"field {chosen.field!r}" if chosen.field else "plain value"
                self._diary.report.warn(
                    f"A message on {chosen.topic} has no {wanted}, or is over {MOST_BYTES // 1024} KB. "
                    "Check `field` in `topics` under [home_assistant]."
                )
            return "", False
        # It must not end its quotation, or pass for a model's control token.
        plain = "".join(each if each.isprintable() else " " for each in self._diary.redact(text))
        text = " ".join(re.sub('["“”<>|]', " ", plain).split())[:_LONGEST]
        if text.casefold() in _NO_VALUE:
            return "", False
        with suppress(ValueError):
            if (chosen.unit or text not in ("0", "1")) and math.isfinite(number := float(text)):
                return f"{round(number, 2):.10g} {chosen.unit}".strip(), True
        return text, False


def _text_in(payload: bytes, field: str) -> str:
    if len(payload) > MOST_BYTES:
        raise ValueError
    text = payload.decode().strip()
    if not field and not text.startswith(("{", "[")):
        return text
    value = json.loads(text)
    for key in [field] if field in value else field.split("."):
        value = value[key]
    if isinstance(value, dict | list):
        raise TypeError
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
