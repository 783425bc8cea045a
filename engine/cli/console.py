import signal
import time
from contextlib import suppress
from pathlib import Path

import click

from engine.base.ports import listen
from engine.base.progress import Reporter
from engine.cli.options import diary_option
from engine.config.settings_file import FILE_NAME
from engine.config.tables.console import ConsoleSettings, listening_address
from engine.console.serving import serving
from engine.pipeline.live.reloading import open_live
from engine.pipeline.live.requests import is_running
from events.errors import WatchbookError


@click.command("console")
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The port. Default: `port` under [console], or 8002."
)
@click.option(
    "--host",
    type=listening_address,
    metavar="ADDRESS",
    help="Listen beyond this computer, such as on 0.0.0.0. It needs WATCHBOOK_PASSWORD in .env.",
)
@diary_option
def command(port: int | None, host: str | None, folder: Path) -> None:
    """Set up and mind a diary from a browser or a phone. In an empty folder, it makes one."""
    settings = ConsoleSettings()
    if (folder / FILE_NAME).exists():
        with open_live(folder, read_only=True) as diary:
            settings = diary.settings.console
        if settings.enabled and port in (None, settings.port) and is_running(folder) and _is_taken(settings):
            raise WatchbookError(f"The running diary serves the console already, at {settings.address}/")
    folder.mkdir(parents=True, exist_ok=True)
    settings = settings.model_copy(update={"host": host or settings.host, "port": port or settings.port})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(folder.resolve(), settings, Reporter()), suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)


def _is_taken(settings: ConsoleSettings) -> bool:
    with suppress(WatchbookError), listen(settings.host, settings.port):
        return False
    return True
