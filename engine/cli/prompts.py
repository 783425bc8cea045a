from pathlib import Path

import click

from engine.cli.options import diary_option, print_text
from engine.config.presets import PURPOSES
from engine.config.prompts import FOLDER, copy_template, is_unedited, owners_copies, template_named
from engine.config.settings_file import load_settings
from engine.diary import load_env


@click.command("prompts")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@diary_option
def command(names: tuple[str, ...], folder: Path) -> None:
    """List the prompt templates. With a NAME, such as "describe", copy that one into prompts/ to edit.

    A file that is already there is never overwritten. Delete it to go back to the preset's.
    """
    preset = load_settings(folder, load_env(folder)).preset
    if not names:
        _list(folder)
    for name in dict.fromkeys([template_named(typed, preset) for typed in names]):
        if copy_template(folder, preset, name):
            print_text(f"Copied {folder / FOLDER / name}. Once you edit it, it replaces the preset's.")
        else:
            print_text(f"Kept {owners_copies(folder)[name]}. For a fresh copy, move that file away first.")


def _list(folder: Path) -> None:
    copies, width = owners_copies(folder), max(map(len, PURPOSES))
    for name, purpose in PURPOSES.items():
        state = "" if name not in copies else "copied" if is_unedited(copies[name]) else "edited"
        print_text(f"{name:{width}}  {state:6}  {purpose}")
    print_text(f"\nTo edit one that is not in {folder / FOLDER} yet: watchbook prompts NAME")
