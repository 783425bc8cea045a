from pathlib import Path

import click

from engine.cli.options import at_option, diary_option, open_to_act, parse_at
from engine.owner.talking import leave_note


@click.command("note")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@at_option
@diary_option
def command(words: tuple[str, ...], at: str | None, folder: Path) -> None:
    """Tell the writer something, such as "the brown one is moulting, not ill"."""
    with open_to_act(folder) as diary:
        leave_note(diary, " ".join(words), parse_at(at, diary.zone))
    click.echo("Noted, for every branch.")
