import os
import sys
from ipaddress import ip_address
from pathlib import Path

import click

from engine.base.bundled_files import bundled
from engine.base.ports import require_free
from engine.cli.options import diary_option
from engine.diary import Diary
from engine.workbench.exploring import PASSWORD, SHORTEST_PASSWORD
from events.errors import WatchbookError

_SETTINGS = {
    "sql_time_limit_ms": "5000",
    "facet_time_limit_ms": "2000",
    "truncate_cells_html": "600",
    "default_page_size": "50",
    "suggest_facets": "off",
    "allow_download": "off",
}


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=8001, show_default=True, help="The port.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help=f"Listen beyond this computer, such as on 0.0.0.0. It needs {PASSWORD} in .env.",
)
@diary_option
def command(port: int, host: str, folder: Path) -> None:
    """Explore the live log in Datasette, read-only, on this computer alone."""
    try:
        address = ip_address("127.0.0.1" if host.strip().lower() == "localhost" else host.strip())
    except ValueError:
        raise click.BadParameter("give an IP address, such as 192.168.1.20", param_hint="--host") from None
    with Diary.open(folder, read_only=True) as diary:
        database = diary.log.path
    if not address.is_loopback:
        if len(diary.env.get(PASSWORD, "")) < SHORTEST_PASSWORD:
            raise WatchbookError(
                f"The log holds unpublished things, so serving it on {address} needs a login. "
                f"Set {PASSWORD} in the diary's .env, to {SHORTEST_PASSWORD} characters or more."
            )
        diary.report.warn("This is plain HTTP. Use it on a network that you trust, or behind HTTPS.")
    require_free(str(address), port)
    files = bundled("datasette")
    arguments = [
        *("serve", str(database), "--host", str(address), "--port", str(port)),
        *("--metadata", str(files / "metadata.yaml"), "--plugins-dir", str(files / "plugins")),
        *("--template-dir", str(files / "templates")),
        *(part for setting in _SETTINGS.items() for part in ("--setting", *setting)),
    ]
    click.echo(f"Open http://{f'[{address}]' if address.version == 6 else address}:{port}/")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "datasette", *arguments])
