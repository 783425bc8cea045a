from pathlib import Path

import click

from engine.cli.options import NUMBER, branch_option, diary_option, open_to_act
from engine.config.owner_files import read_text
from engine.owner.editing import edit_entry


@click.command("edit")
@click.argument("number", metavar="ENTRY", type=NUMBER)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your text. Its first line is the title.",
)
@click.option("--photo", metavar="FRAME", type=NUMBER, help="Show this one of the entry's frames.")
@branch_option
@diary_option
def command(number: int, file: Path | None, photo: int | None, branch: str | None, folder: Path) -> None:
    """Put your own text in an entry, or choose its photo. Your text is shown as yours."""
    if file is None and photo is None:
        raise click.UsageError("Say what to change: --file, --photo or both.")
    with open_to_act(folder) as diary:
        has_changed = edit_entry(diary, branch, number, read_text(file) if file else None, photo)
    click.echo(f"Entry {number} is edited." if has_changed else f"Entry {number} was so already.")
