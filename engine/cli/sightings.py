from pathlib import Path

import click

from engine.cli.options import branch_option, diary_option
from engine.diary import Diary
from engine.keeping.export import sightings_csv
from engine.progress import printable
from events.story import Story


@click.command("sightings")
@branch_option
@diary_option
def command(branch: str | None, folder: Path) -> None:
    """Print every sighting as CSV, safe to open in a spreadsheet."""
    with Diary.open(folder, read_only=True) as diary:
        click.echo(printable(sightings_csv(Story(diary.log, branch), diary.zone)), nl=False)
