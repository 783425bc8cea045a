"""Serves the console, by itself or beside the engine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn

from engine.base.ports import listen
from engine.base.progress import Reporter
from engine.config.settings_file import load_settings
from engine.config.tables.console import ConsoleSettings
from engine.console.app import Console
from engine.console.jobs import CHORES
from events.errors import WatchbookError

_SECONDS_FOR_CHORES = 20


@contextmanager
def serving(folder: Path, settings: ConsoleSettings, report: Reporter) -> Iterator[Console]:
    """On a thread of its own."""

    def url() -> str:
        with suppress(WatchbookError, OSError):
            return load_settings(folder, {}).console.url
        return settings.url

    console = Console(folder, settings.host, settings.port, url)
    console.guard.password()
    options = uvicorn.Config(
        console.app,
        log_level="warning",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=200,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(options)
    with listen(settings.host, settings.port) as socket:
        thread = threading.Thread(target=server.run, args=[[socket]], name="console", daemon=True)
        thread.start()
        report.note(f"The console is at {settings.address}/")
        if not (console.guard.is_local or settings.url.startswith("https:")):
            report.warn("This is plain HTTP. Use it on a network that you trust, or behind HTTPS.")
        try:
            yield console
        finally:
            server.should_exit = True
            thread.join(5)
            for job in console.jobs.of(CHORES).values():  # a withdrawal may not have reached the site yet
                if not job.ended.wait(_SECONDS_FOR_CHORES):
                    report.warn("The site may not be up to date. Run `watchbook publish`.")
                    break
