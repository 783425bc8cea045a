from pathlib import Path
from zoneinfo import ZoneInfo

import click

from engine.cli.options import branch_option, diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.diary.clock.leaps import open_leaps
from engine.diary.records import entry_record, whole_journal
from events.journal import Entry


@click.command("entries")
@branch_option
@diary_option
@json_option
def command(branch: str | None, folder: Path, as_json: bool) -> None:
    """Print the journal, oldest first."""
    with Diary.open(folder, read_only=True) as diary, diary.log.snapshot():
        journal, misdated = whole_journal(diary.log, branch)
        for leap in open_leaps(diary.log):
            diary.report.warn(leap.advice(diary.zone))
    if as_json:
        print_json([entry_record(entry, diary.zone, misdated) for entry in journal])
        return
    if not journal:
        click.echo("There are no entries yet. `watchbook replay FOOTAGE` writes some.")
    for entry in journal:
        print_text(entry_text(entry, diary.zone, is_misdated=entry.position in misdated))


def entry_text(entry: Entry, zone: ZoneInfo, *, is_misdated: bool = False) -> str:
    warning = entry.checked if entry.checked in ("unchecked", "fiction") else None
    details = filter(
        None,
        [
            f"{entry.time.astimezone(zone):%a %Y-%m-%d %H:%M}",
            entry.mood,
            warning,
            "by the owner" * entry.is_owners,
            "misdated" * is_misdated,
        ],
    )
    return f"{entry.number}. {entry.title}\n{' · '.join(details)}\n\n{entry.text}\n"
