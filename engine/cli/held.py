from pathlib import Path

import click

from engine.cli.groups import ShowsByDefault
from engine.cli.options import (
    NUMBER,
    branch_option,
    diary_option,
    json_option,
    open_to_act,
    print_json,
    print_text,
    when,
)
from engine.cli.why import claim_lines
from engine.config.owner_files import read_text
from engine.diary import Diary
from engine.diary.records import entry_record
from engine.diary.views import views_in
from engine.owner import holding
from engine.owner.provenance import visit_line
from events.journal import Entry, as_entry, entries, held_entries
from events.roster import names_of
from events.story import Story
from events.times import Interval
from events.visits_within import placed_within

number_argument = click.argument("number", type=NUMBER)


@click.group("held", cls=ShowsByDefault)
def command() -> None:
    """Review the entries that wait for you. They are in no journal, memory or site until you accept them."""


@command.command("list")
@branch_option
@diary_option
@json_option
def list_held(branch: str | None, folder: Path, as_json: bool) -> None:
    """Show each held entry, with the verdict on each sentence."""
    with Diary.open(folder, read_only=True) as diary, diary.log.snapshot():
        story = Story(diary.log, branch)
        held = [(as_entry(story, event), event.payload.claims) for event in held_entries(story)]
        visits = {entry.number: _visit_lines(diary, story, entry) for entry, _ in held}
        owners = {entry.number for entry in entries(story, "checked = 'owner'")}
        is_blurred = diary.privacy().people == "private" and diary.settings.site.photos
    if as_json:
        print_json(
            [
                entry_record(entry, diary.zone) | {"sentences": [claim.model_dump() for claim in claims]}
                for entry, claims in held
            ]
        )
        return
    for entry, claims in held:
        heading = f"{entry.number}. {entry.title} ({when(entry.time, diary.zone)})"
        heading += "\n  Accepting it would replace your own text." * (entry.number in owners)
        print_text("\n".join([heading, *claim_lines(claims), *visits[entry.number], ""]))
    if held and is_blurred:
        click.echo("To check the blurring first, open the Waiting page of `watchbook console`.")
    click.echo("Next: watchbook held accept N, retry N or reject N." if held else "No entry is held.")


def _visit_lines(diary: Diary, story: Story, entry: Entry) -> list[str]:
    """Accepting an entry approves its hours' visits for the site, so the owner must have seen them."""
    visits = placed_within(diary.log, Interval(entry.start, entry.end), diary.settings.zones)
    if not visits:
        return []
    names, views = names_of(story), views_in(diary)
    lines = (visit_line(visit, names, diary.zone, views) for visit in visits)
    return ["  Visits that the site shows with it:", *(f"      {line}" for line in lines)]


@command.command()
@number_argument
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Publish this text instead. Its first line is the title.",
)
@branch_option
@diary_option
def accept(number: int, file: Path | None, branch: str | None, folder: Path) -> None:
    """Publish a held entry. Its unsupported sentences are marked, and never become memory."""
    with open_to_act(folder) as diary:
        holding.accept(diary, branch, number, read_text(file) if file else None)
    click.echo(f"Entry {number} is in the journal.")


@command.command()
@number_argument
@branch_option
@diary_option
def retry(number: int, branch: str | None, folder: Path) -> None:
    """Have it written afresh, with the present model and prompts."""
    with open_to_act(folder) as diary:
        stands = holding.retry(diary, branch, number)
    click.echo(f"Entry {number} is in the journal." if stands else f"Entry {number} is held again.")


@command.command()
@number_argument
@branch_option
@diary_option
def reject(number: int, branch: str | None, folder: Path) -> None:
    """Drop a held entry. Its frames are not told again."""
    with open_to_act(folder) as diary:
        holding.reject(diary, branch, number)
    click.echo(f"Entry {number} is dropped.")
