import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from engine.cli.interview import Answers, interview
from engine.config.legacy_env import legacy_settings
from engine.config.presets import DEFAULT_PRESET, PRESETS, preset_settings
from engine.config.settings import Settings, overlay
from engine.config.settings_file import load_settings
from engine.diary import load_env
from engine.models.choice import choose_detector, choose_models, explain_detector, explain_models
from engine.owner.new_diary import FIRST_PROMPTS, Tables, create_diary, refuse_a_diary
from publish.hugo import is_hugo_site

_USUAL_HUGO_SITE = "hugo"  # where Robot Diary keeps its site, unless HUGO_SITE_PATH says otherwise


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--preset",
    type=click.Choice(PRESETS, case_sensitive=False),
    default=DEFAULT_PRESET,
    show_default=True,
    help="The narrator and defaults to start from.",
)
@click.option("--yes", "-y", "is_silent", is_flag=True, help="Ask nothing, as when there is no terminal.")
def command(folder: Path, preset: str, is_silent: bool) -> None:
    """Make a diary in DIR, with settings and prompts for you to edit."""
    refuse_a_diary(folder)
    env, asks = load_env(folder), not is_silent and sys.stdin.isatty() and sys.stdout.isatty()
    carried = legacy_settings(env)
    answers = interview(folder, env, overlay(preset_settings(preset), carried)) if asks else Answers()
    tables: dict[str, Any] = {"models": choose_models(env), **answers.tables}
    models, detector = tables["models"], choose_detector(tables["models"])
    tables["models"] = {**models, "detector": detector}
    if "site" not in carried.get("hugo", {}) and is_hugo_site(folder / _USUAL_HUGO_SITE):
        tables["hugo"] = {"site": _USUAL_HUGO_SITE} | ({} if "hugo" in carried else {"build": True})
    notes = _carried_over(carried, tables)
    create_diary(folder, preset, tables, answers.secrets, notes)
    env |= answers.secrets
    settings = load_settings(folder, env)
    paragraphs = [
        f"Made a {preset} diary in {folder.resolve()}.",
        explain_models(models, env),
        explain_detector(detector),
        _borrowed(settings, tables),
        f"Its prompts/ has {' and '.join(FIRST_PROMPTS)} to edit. `watchbook prompts` lists the others.",
        *notes,
        settings.memory.reach,
    ]
    for name, jpeg in answers.test_frames.items():
        file = folder / (f"test-frame-{name}.jpg" if settings.cameras else "test-frame.jpg")
        file.write_bytes(jpeg)
        paragraphs.append(f"The camera's picture is in {file}.")
    click.echo("".join(f"{paragraph}\n\n" for paragraph in paragraphs if paragraph), nl=False)
    for at, step in enumerate(_steps(folder, settings)):
        click.echo(f"{'Then' if at else 'Next'}: watchbook {step} --diary {shlex.quote(str(folder))}")


def _carried_over(carried: Tables, tables: Tables) -> list[str]:
    keys = [f"{name}.{key}" for name in carried for key in carried[name] if key not in tables.get(name, {})]
    note = (
        f"Robot Diary's variables in .env set {', '.join(keys)}. A key in diary.toml overrides its variable."
    )
    return [note] if keys else []


def _borrowed(settings: Settings, tables: Tables) -> str:
    """A preset's name and place are public, and nobody's own."""
    borrowed = {
        "narrator": settings.narrator.name and f"the narrator is {settings.narrator.name}",
        "place": "place" not in tables and settings.place.name and f"the place is {settings.place.name}",
    }
    said = {f"[{table}]": words for table, words in borrowed.items() if words}
    advice = (
        f"In this preset {' and '.join(said.values())}. Set yours under {' and '.join(said)} in diary.toml."
    )
    return advice if said else ""


def _steps(folder: Path, settings: Settings) -> Iterator[str]:
    if settings.keeper.enabled:
        yield 'subject add NAME --looks "brown hen"'
    if settings.hugo.site:  # first, or a new entry would take an old one's number
        site = folder / os.path.expanduser(settings.hugo.site)  # noqa: PTH111  Path's raises for an unknown user
        yield f"import {shlex.quote(str(site))}"
    yield from ["doctor", "run"] if settings.has_source else ["replay FOOTAGE"]
