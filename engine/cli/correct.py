from pathlib import Path

import click

from engine.cli.options import NUMBER, diary_option, open_to_act
from engine.owner.talking import (
    Reliance,
    correct_description,
    correct_note,
    correct_profile,
    correct_sighting,
)


@click.group("correct")
def command() -> None:
    """Put the record right. Your version outranks the model's from now on."""


def reliance_lines(relying: Reliance) -> str:
    return "\n".join(f"  {branch}: {', '.join(map(str, numbers))}" for branch, numbers in relying.items())


def _finish(relying: Reliance) -> None:
    if relying:
        click.echo(f"Corrected. These entries relied on the old version:\n{reliance_lines(relying)}")
        click.echo("`watchbook edit` changes one, and `watchbook branch rewrite` tells them again.")
    else:
        click.echo("Corrected. No entry relied on the old version.")


@command.command()
@click.argument("frame", type=NUMBER)
@click.argument("text")
@diary_option
def description(frame: int, text: str, folder: Path) -> None:
    """Say what FRAME really shows."""
    with open_to_act(folder) as diary:
        _finish(correct_description(diary, frame, text))


@command.command()
@click.argument("frame", type=NUMBER)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@diary_option
def sighting(frame: int, names: tuple[str, ...], folder: Path) -> None:
    """Name everyone of the roster who is in FRAME. No names means none of them. It is a lesson too."""
    with open_to_act(folder) as diary:
        _finish(correct_sighting(diary, frame, names))


@command.command()
@click.argument("subject")
@click.option("--name", help="Its right name.")
@click.option("--looks", help="What it really looks like.")
@click.option("--gone/--back", default=None, help="It has died or left, so is not to be looked for.")
@click.option("--in-entries", is_flag=True, help="Put the new name in old entries too.")
@diary_option
def profile(
    subject: str, name: str | None, looks: str | None, gone: bool | None, in_entries: bool, folder: Path
) -> None:
    """Change a subject's name or looks."""
    with open_to_act(folder) as diary:
        found = correct_profile(diary, subject, name, looks, gone, in_entries=in_entries)
    if not in_entries:
        _finish(found)
    elif found:
        click.echo(f"Corrected. These entries now have the new name:\n{reliance_lines(found)}")
    else:
        click.echo("Corrected. No entry had the old name.")


@command.command("note")
@click.argument("note", type=NUMBER)
@click.argument("text", default="")
@diary_option
def subject_note(note: int, text: str, folder: Path) -> None:
    """Reword one of the keeper's notes on a subject. With no TEXT, strike it out."""
    with open_to_act(folder) as diary:
        _finish(correct_note(diary, note, text))
