import os
import sys
from pathlib import Path

import click

from engine.base.bundled_files import bundled
from engine.base.ports import require_free
from engine.cli.options import diary_option
from engine.diary import Diary
from engine.workbench.copies import editable_copy

NOTEBOOKS = {
    "prompts": "Try other prompts and models on recorded days, pick the best, and adopt it.",
    "vision": "Describe recorded frames with other prompts and models.",
    "keyframes": "See how a clip is scanned, and draw areas to ignore or mask.",
    "seeing": "See what the detector finds, label frames, and chart how good it has become.",
    "replay": "Move through time, fork there, and compare branches day by day.",
    "memory": "See what each kind of search finds and why, and browse threads.",
    "overview": "Chart activity, sightings, moods, repetition, spend and failures.",
}


@click.command("notebook")
@click.argument(
    "name", required=False, metavar="[NAME]", type=click.Choice(list(NOTEBOOKS), case_sensitive=False)
)
@click.option("--edit", is_flag=True, help="Open its code, as a copy in the diary's notebooks/ folder.")
@click.option("--port", type=click.IntRange(1, 65535), help="The port. Default: a free one.")
@click.option("--headless", is_flag=True, help="Print the address, and open no browser.")
@diary_option
def command(name: str | None, edit: bool, port: int | None, headless: bool, folder: Path) -> None:
    """Open a marimo notebook on this diary. With no name, list them."""
    if name is None:
        for notebook, summary in NOTEBOOKS.items():
            click.echo(f"{notebook:<10} {summary}")
        return
    with Diary.open(folder, read_only=True) as diary:
        path = bundled("notebooks") / f"{name}.py"
    if port:
        require_free("127.0.0.1", port)
    if edit:
        path = editable_copy(path, diary.folder, diary.report)
    arguments = ["edit" if edit else "run", str(path), "--host", "127.0.0.1"]
    arguments += [*(["--port", str(port)] if port else []), *(["--headless"] if headless else [])]
    environment = os.environ | {"WATCHBOOK_DIARY": str(diary.folder), "MARIMO_SERVER_SKIP_UPDATE_CHECK": "1"}
    os.execve(sys.executable, [sys.executable, "-P", "-m", "marimo", *arguments], environment)
