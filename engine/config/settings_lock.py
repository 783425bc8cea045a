"""The lock that is held from reading diary.toml to writing it back."""

from contextlib import AbstractContextManager
from pathlib import Path

from events.locking import exclusively

CHANGED_ELSEWHERE = (
    "That was changed elsewhere after this page was opened. Open it again to see how it stands."
)
_PATIENCE = 1.5  # seconds


def settings_lock(folder: Path) -> AbstractContextManager[None]:
    return exclusively(folder / ".settings.lock", _PATIENCE)
