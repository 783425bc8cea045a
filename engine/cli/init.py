import shlex
from pathlib import Path

import click

from engine.diary import load_env
from engine.models.choice import choose_models
from engine.new_diary import create_diary
from engine.presets import DEFAULT_PRESET, PRESETS


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--preset",
    type=click.Choice(PRESETS, case_sensitive=False),
    default=DEFAULT_PRESET,
    show_default=True,
    help="The narrator and defaults to start from.",
)
def command(folder: Path, preset: str) -> None:
    """Make a diary in DIR, with settings and prompts for you to edit."""
    choice = choose_models(load_env(folder))
    create_diary(folder, preset, choice.models)
    click.echo(f"Made a {preset} diary in {folder}.\n\n{choice.explanation}\n")
    click.echo(f"Next: watchbook replay FOOTAGE --diary {shlex.quote(str(folder))}")
