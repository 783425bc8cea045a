from pathlib import Path

import click

from engine.base.progress import printable
from engine.cli.groups import ShowsByDefault
from engine.cli.keeper_text import roster_lines
from engine.cli.options import (
    branch_option,
    diary_option,
    json_option,
    open_to_act,
    parse_at,
    print_json,
    print_text,
)
from engine.diary import Diary
from engine.diary.views import views_in, where_last_seen
from engine.owner.talking import add_subject
from engine.writing.keeping.export import sightings_csv, subject_data
from events.roster import roster
from events.story import Story


@click.group("subject", cls=ShowsByDefault)
def command() -> None:
    """See and add to a keeper's roster. `watchbook correct profile` renames one, or says that it is gone."""


@command.command("list")
@branch_option
@diary_option
@json_option
def list_subjects(branch: str | None, folder: Path, as_json: bool) -> None:
    """Show each subject, with its notes."""
    with Diary.open(folder, read_only=True) as diary:
        subjects = roster(story := Story(diary.log, branch))
        views = where_last_seen(story, subjects, views_in(diary))
    if as_json:
        print_json([subject_data(subject, diary.zone) for subject in subjects])
    else:
        print_text("\n".join(roster_lines(subjects, diary.zone, views)))


@command.command()
@click.argument("name", required=False)
@click.option(
    "--looks", required=True, help='What tells it from the others, such as "brown hen, white tail".'
)
@click.option("--at", metavar="DATE", help="When it arrived. Default: in time for the next entry.")
@diary_option
def add(name: str | None, looks: str, at: str | None, folder: Path) -> None:
    """Add a subject. Leave out NAME to let the keeper name it."""
    with open_to_act(folder) as diary:
        subject = add_subject(diary, name, looks, parse_at(at, diary.zone))
        print_text(f"Added {subject.label}.")
    if not diary.settings.keeper.enabled:
        diary.report.warn('This diary has no keeper. Set preset = "coop", or enabled = true under [keeper].')


@command.command()
@branch_option
@diary_option
def sightings(branch: str | None, folder: Path) -> None:
    """Print every sighting as CSV, safe to open in a spreadsheet."""
    with Diary.open(folder, read_only=True) as diary:
        table = sightings_csv(Story(diary.log, branch), diary.zone)
        click.echo(printable(table), nl=False)
