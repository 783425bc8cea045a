"""What a page or an act is given, and what an act gives back."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from starlette.responses import Response

from engine.config.settings_file import FILE_NAME
from engine.console.jobs import Hearing, Jobs
from engine.diary import Diary, DiaryTask
from engine.pipeline.live.reloading import open_live
from events.errors import WatchbookError

_PATIENCE = 1.5  # seconds, for the log's lock


@dataclass
class Asked:
    """One request. For a page the diary is read-only, so that opening a link changes nothing."""

    folder: Path
    jobs: Jobs
    values: Mapping[str, list[str]]  # of the path, and of the query or the form
    is_act: bool
    said: list[str] = field(default_factory=list)  # what the act's function reported
    chores: list[DiaryTask] = field(default_factory=list)
    closing: ExitStack = field(default_factory=ExitStack)

    @property
    def has_diary(self) -> bool:
        return (self.folder / FILE_NAME).is_file()

    @cached_property
    def diary(self) -> Diary:
        diary = self.closing.enter_context(open_live(self.folder, read_only=not self.is_act))
        diary.log.patience, diary.put_off, diary.report = _PATIENCE, self.chores, Hearing(self.said.append)
        return diary

    def finish(self, lane: str, work: DiaryTask, seconds: float) -> Any:
        """Waits for work that is done in a child process, and passes on what it reported."""
        job = self.jobs.finish(lane, repr(work), work, seconds)
        self.said += job.said
        return job.result

    def text(self, name: str) -> str:
        return self.values.get(name, [""])[-1].replace("\r\n", "\n").strip()

    def texts(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def number(self, name: str, otherwise: int | None = None) -> int:
        if (typed := self.text(name)).isascii() and typed.isdecimal() and len(typed) < 19:
            return int(typed)
        if otherwise is None:
            raise WatchbookError("That page is out of date. Open it again.")
        return otherwise


@dataclass(frozen=True)
class Shown:
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)
    is_waiting: bool = False  # for a job, so its parts marked `data-live` are fetched again every two seconds


@dataclass(frozen=True)
class Done:
    to: str  # the page to show next
    message: str = ""


@dataclass(frozen=True)
class Way:
    """A route. A page gives `Shown`, a picture or a redirection; an act gives `Done`."""

    path: str
    handle: Callable[[Asked], Shown | Done | Response]
    is_act: bool = False
    needs_diary: bool = True


def act(path: str, handle: Callable[[Asked], Done], *, needs_diary: bool = True) -> Way:
    return Way(path, handle, True, needs_diary)
