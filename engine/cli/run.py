import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path

import click

from engine.base.progress import Reporter
from engine.cli.options import diary_option, when
from engine.context.schedule import next_due, slots_after
from engine.diary import Diary
from engine.pipeline.live.engine import Engine
from engine.pipeline.live.outcome import outcome_of
from engine.pipeline.live.reloading import open_for_cycles, open_live
from engine.pipeline.live.requests import sole_engine
from engine.pipeline.live.sources import check_wishes
from engine.pipeline.live.watching import kinds_of_source
from engine.pipeline.live.worker import Worker
from engine.watch.sentry import Sentry
from events.cameras import SOLE_CAMERA
from events.errors import DiskFault, WatchbookError
from events.times import END
from events.visits_words import listed

_STEP_SECONDS = 0.5
_SECONDS_BETWEEN_OPENINGS = 60
_SLOTS_SHOWN = 10
_NEVER = "No time under [schedule] is in daylight. Change them, or daylight_only."


@click.command("run")
@click.option("--dry-run", is_flag=True, help="Only list the next cycles.")
@diary_option
def command(dry_run: bool, folder: Path) -> None:
    """Watch the camera, and keep the schedule until stopped. SIGUSR1 asks for an entry now."""
    with open_live(folder, read_only=True) if dry_run else _open_when_writable(folder) as diary:
        if dry_run:
            for slot in islice(slots_after(diary.now(), diary.settings), _SLOTS_SHOWN):
                click.echo(slot.astimezone(diary.zone).isoformat(timespec="seconds"))
            return
        worker, sentry = Worker(diary), Sentry(diary)
        engine: Engine = Engine(diary, worker.perform, lambda cycle: _report(engine, cycle), sentry.onlooker)
        kinds = kinds_of_source(diary)
        check_wishes(diary)
        # Stopping anywhere is safe, as every step can be run again.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if hasattr(signal, "SIGUSR1"):
            signal.signal(signal.SIGUSR1, lambda *_: engine.requests.signal())
        with sole_engine(diary.folder), _console(diary):
            diary.report.note(f"Watching {_sources(kinds)}. {_next(diary)}")
            _spare_memory(diary)
            sentry.start(engine.watch.grab)
            try:
                while True:
                    engine.step()
                    time.sleep(_STEP_SECONDS)
            except KeyboardInterrupt:
                diary.report.note("Stopped. Nothing is lost: `watchbook run` carries on.")
            finally:
                sentry.stop()
                worker.stop()
                engine.watch.stop()


@contextmanager
def _console(diary: Diary) -> Iterator[None]:
    """A port that is taken is no reason to stop watching."""
    with ExitStack() as stack:
        if diary.settings.console.enabled:
            from engine.console.serving import serving

            try:
                stack.enter_context(serving(diary.folder, diary.settings.console, diary.report))
            except WatchbookError as error:
                diary.report.warn(f"The console is not served. {error}")
        yield


def _spare_memory(diary: Diary) -> None:
    """Has glibc, in our child processes, give back each picture's memory. It would slow an embedded model."""
    if not diary.settings.models.has_embedded:
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", "1000000")


def _open_when_writable(folder: Path) -> Diary:
    said = ""
    while True:
        try:
            return open_for_cycles(folder)
        except DiskFault as fault:
            if said != str(fault):
                Reporter().warn(f"{fault}\nThe engine will start by itself once it can write.")
            said = str(fault)
        time.sleep(_SECONDS_BETWEEN_OPENINGS)


def _report(engine: Engine, cycle: int) -> None:
    diary, retries = engine.diary, engine.retries
    outcome = outcome_of(diary.log, cycle)
    for failure in [*outcome.warnings, *outcome.failures]:
        diary.report.warn(failure)
    if retries.owed and retries.time < (next_due(diary) or END):
        clock = f"{retries.time.astimezone(diary.zone):%H:%M}"
        diary.report.note(f"Trying again at {clock}, or within a minute of an edit to diary.toml or .env.")
    diary.report.note(f"{'Nothing has changed. ' * outcome.quiet}{_next(diary)}")


def _sources(kinds: dict[str, str]) -> str:
    if list(kinds) == [SOLE_CAMERA]:
        return f"the {kinds[SOLE_CAMERA]} source"
    return listed([f"{name} ({kind})" for name, kind in kinds.items()])


def _next(diary: Diary) -> str:
    due = next_due(diary)
    return f"Next cycle: {when(due, diary.zone)}." if due else _NEVER
