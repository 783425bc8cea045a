from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from events.payload import Payload

P = TypeVar("P", bound=Payload, covariant=True)


@dataclass(frozen=True)
class NewEvent:
    """What a step returns. `key` names the job: appending the same key again adds nothing."""

    payload: Payload
    occurred_at: datetime
    key: str | None = None
    branch: str | None = None
    causes: Sequence[int] = ()


@dataclass(frozen=True)
class Event(Generic[P]):
    position: int
    payload: P
    occurred_at: datetime
    recorded_at: datetime
    key: str | None
    branch: str | None  # None for a fact that all branches share
    causes: tuple[int, ...]
