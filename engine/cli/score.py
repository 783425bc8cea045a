from dataclasses import asdict
from pathlib import Path

import click

from engine.cli.options import diary_option, json_option, parse_range, print_json, print_text, range_options
from engine.diary import Diary
from engine.scorecard import samples_of, score, scorecard_rows
from events.story import Story


@click.command("score")
@click.option(
    "--branch",
    "branches",
    multiple=True,
    help="A branch to score; give several to compare. Default: the live one.",
)
@range_options()
@diary_option
@json_option
def command(
    branches: tuple[str, ...], start: str | None, end: str | None, folder: Path, as_json: bool
) -> None:
    """Measure entries: invention, coverage, repetition, length, tokens, cost and time."""
    with Diary.open(folder, read_only=True) as diary, diary.log.snapshot():
        stories = [Story(diary.log, branch) for branch in branches or [None]]
        span = parse_range(start, end, diary.zone)
        cards = {story.branch: score(samples_of(story, *span)) for story in stories}
    if as_json:
        print_json([{"branch": branch, **asdict(card)} for branch, card in cards.items()])
        return
    columns = [{"": branch, **scorecard_rows(card)} for branch, card in cards.items()]
    for label in columns[0]:
        cells = (column[label].rjust(max(map(len, column.values())) + 2) for column in columns)
        print_text(label.ljust(max(map(len, columns[0]))) + "".join(cells))
    for branch, card in cards.items():
        if phrases := ", ".join(f'"{phrase}" {share:.0%}' for phrase, share in card.stock_phrases.items()):
            print_text(f"\nRepeated on {branch}: {phrases}")
