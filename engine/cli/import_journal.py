from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from engine.cli.options import branch_option, diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.exchange.importing.journal import import_journal
from events.errors import WatchbookError
from publish.hugo import is_hugo_site


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@diary_option
@branch_option
@click.option(
    "--update", is_flag=True, help="Let files edited since they were imported replace their entries."
)
@json_option
def command(path: Path, folder: Path, branch: str | None, update: bool, as_json: bool) -> None:
    """Bring in an existing journal: a Markdown file, a folder of them, or a Hugo site.

    Entries keep their dates, photos and numbers. Importing twice is the same as once.
    """
    with Diary.open(folder) as diary:
        outcome = import_journal(diary, path, branch, update=update)
        for line in [*outcome.notes, *(f"Skipped {reason}" for reason in outcome.skipped)]:
            diary.report.note("".join(character if character.isprintable() else "?" for character in line))
        for advice in _advice(diary, path) if outcome.imported else ():
            diary.report.note(advice)
    if as_json:
        print_json(asdict(outcome))
    else:
        others = {
            "Updated": outcome.updated,
            "Already there": outcome.already_there,
            "Drafts left out": outcome.drafts,
        }
        counts = "".join(f" {label}: {count}." for label, count in others.items() if count)
        print_text(f"Imported {outcome.imported} {'entry' if outcome.imported == 1 else 'entries'}.{counts}")
    if count := len(outcome.skipped):
        raise WatchbookError(
            f"{count} {'file was' if count == 1 else 'files were'} skipped. Mend what is named above, and import again."
        )


def _advice(diary: Diary, path: Path) -> Iterator[str]:
    if diary.settings.memory.reach:
        yield diary.settings.memory.reach
    if diary.settings.privacy.people == "private":
        yield (
            "Imported photos cannot be checked for people, so Watchbook does not publish them. "
            'To show them, and people in new photos too, set people = "shown" under [privacy].'
        )
    if is_hugo_site(path) and not diary.settings.hugo.site:
        yield f"To carry on that Hugo site, set site = '{path.resolve()}' and build = true under [hugo]."
