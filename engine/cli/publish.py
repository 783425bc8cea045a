from pathlib import Path

import click

from engine.cli.options import diary_option
from engine.diary import Diary
from engine.publishing import publish_site


@click.command("publish")
@diary_option
def command(folder: Path) -> None:
    """Write the live branch to site/ as plain static files."""
    with Diary.open(folder, read_only=True) as diary:
        click.echo(f"Open {publish_site(diary).as_uri()}")
