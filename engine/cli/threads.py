from pathlib import Path

import click

from engine.cli.options import branch_option, diary_option, json_option, print_json, print_text, when
from engine.diary import Diary
from events.folding import name_key
from events.story import Story
from events.threads import threads


@click.command("threads")
@click.argument("name", nargs=-1)
@branch_option
@diary_option
@json_option
def command(name: tuple[str, ...], branch: str | None, folder: Path, as_json: bool) -> None:
    """List the things that recur across entries. With a NAME, such as "van", show each time it was seen."""
    wanted = name_key(" ".join(name))
    with Diary.open(folder, read_only=True) as diary, diary.log.snapshot():
        found = [thread for thread in threads(Story(diary.log, branch)) if wanted in name_key(thread.name)]
    zone = diary.zone
    if as_json:
        print_json(
            [
                {
                    "name": thread.name,
                    "mentions": [
                        vars(seen) | {"time": seen.time.astimezone(zone).isoformat(timespec="seconds")}
                        for seen in thread.mentions
                    ],
                }
                for thread in found
            ]
        )
        return
    if not found:
        print_text(
            f"No thread is named {wanted!r}." if wanted else "Nothing has been seen in two entries yet."
        )
    for thread in found:
        last = thread.mentions[-1]
        print_text(
            f"{thread.name}: {len(thread.mentions)} entries, last in {last.entry} ({when(last.time, zone)})"
        )
        for seen in thread.mentions if wanted else []:
            print_text(f"  Entry {seen.entry}, {when(seen.time, zone)}, frame {seen.frame}: {seen.sentence}")
