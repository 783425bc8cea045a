import os
import sys
from pathlib import Path

import click

from engine.bundled_files import bundled
from engine.cli.options import diary_option
from engine.diary import Diary


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=8001, show_default=True, help="The port.")
@diary_option
def command(port: int, folder: Path) -> None:
    """Explore the live log in Datasette, read-only, on this computer alone."""
    with Diary.open(folder, read_only=True) as diary:
        database = diary.log.path
    files = bundled("datasette")
    arguments = [
        *("serve", str(database), "--host", "127.0.0.1", "--port", str(port)),
        *("--metadata", str(files / "metadata.yaml"), "--plugins-dir", str(files / "plugins")),
        *("--setting", "sql_time_limit_ms", "5000", "--setting", "truncate_cells_html", "600"),
    ]
    click.echo(f"Open http://127.0.0.1:{port}/diary")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "datasette", *arguments])
