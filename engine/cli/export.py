from datetime import time
from pathlib import Path

import click

from engine.cli.options import as_of_option, branch_option, diary_option, parse_at
from engine.diary import Diary
from engine.diary.recipe import recipe_of
from engine.writing.keeping.export import export_files
from engine.writing.keeping.present import state_as_of


@click.command("export")
@click.argument("out", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@as_of_option
@branch_option
@diary_option
def command(out: Path | None, at: str | None, branch: str | None, folder: Path) -> None:
    """Write memory, roster, budget, sightings and journal/ to DIR (default: export/ in the diary)."""
    with Diary.open(folder) as diary:
        story, state = state_as_of(diary, branch, parse_at(at, diary.zone, date_means=time.max))
        subjects, out = (
            recipe_of(diary, story.branch).settings.keeper.subjects,
            out or diary.folder / "export",
        )
        count = export_files(story, state, subjects, diary.zone, out, diary.masks())
    click.echo(f"Wrote the state of {story.branch} and {count} entries to {out}.")
