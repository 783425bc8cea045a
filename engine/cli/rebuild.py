from pathlib import Path

import click

from engine.cli.options import diary_option
from engine.diary import Diary


@click.command("rebuild")
@diary_option
def command(folder: Path) -> None:
    """Recompute every projection from the log, with no model or network."""
    with Diary.open(folder) as diary:
        diary.log.rebuild()
        click.echo(f"Rebuilt the projections from {diary.log.head()} events.")
