from pathlib import Path

import click

from engine.cli.correct import reliance_lines
from engine.cli.options import NUMBER, branch_option, diary_option, open_to_act
from engine.owner.withdrawal import withdraw_entry, withdraw_frame

delete_option = click.option("--delete-image", "delete", is_flag=True, help="Also delete the photo's file.")
_STILL_LOGGED = "The text stays in diary.db; `watchbook erase DIR` makes a copy without it."


@click.group("withdraw")
def command() -> None:
    """Take an entry or a frame out of the site, recall and MCP. It cannot be undone."""


@command.command()
@click.argument("number", type=NUMBER)
@delete_option
@branch_option
@diary_option
def entry(number: int, delete: bool, branch: str | None, folder: Path) -> None:
    """Withdraw an entry's hours from every branch, with what was concluded from it."""
    with open_to_act(folder) as diary:
        after = withdraw_entry(diary, branch, number, delete=delete)
    click.echo(f"Entry {number} is withdrawn from every branch. {_STILL_LOGGED}")
    if after.taken_along:
        click.echo(f"These entries retold it, and went with it: {', '.join(map(str, after.taken_along))}.")
    for name in after.names:
        click.echo(f"The name {name} went with it. `watchbook correct profile` can give it back.")
    if after.citing:
        click.echo(f"These entries draw on it, and still stand:\n{reliance_lines(after.citing)}")


@command.command("frame")
@click.argument("number", type=NUMBER)
@delete_option
@diary_option
def one_frame(number: int, delete: bool, folder: Path) -> None:
    """Withdraw a frame from every branch, with any that reused its description."""
    with open_to_act(folder) as diary:
        frames, relying = withdraw_frame(diary, number, delete=delete)
    click.echo(f"Frames withdrawn: {', '.join(map(str, frames))}. {_STILL_LOGGED}")
    if relying:
        click.echo(f"These entries were written from them, and still stand:\n{reliance_lines(relying)}")
