"""The `branch` commands that say which of two is better."""

import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click

from engine.branches.preference.pairing import USUAL_PAIRS, Pairing, pair_up
from engine.branches.scorecard.luck import picks_verdict
from engine.cli.options import (
    diary_option,
    json_option,
    model_option,
    parse_range,
    print_json,
    print_text,
    range_options,
    when,
)
from engine.cli.score import print_table
from engine.diary import Diary
from engine.workbench.judging import judge_branches, judging_quote
from events.errors import WatchbookError


def pairing_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        diary_option,
        click.option(
            "--pairs",
            "most",
            type=click.IntRange(1, 1000),
            default=USUAL_PAIRS,
            metavar="N",
            help=f"The most moments to compare, spread evenly. Default: {USUAL_PAIRS}.",
        ),
        range_options(),
        click.argument("other", required=False),
        click.argument("one"),
    ):
        function = option(function)
    return function


@click.command()
@pairing_options
def pick(one: str, other: str | None, start: str | None, end: str | None, most: int, folder: Path) -> None:
    """Pick blind between two branches (or the live one and another), and learn whether the lead is luck."""
    with Diary.open(folder, read_only=True) as diary:
        pairing = _pairing(diary, one, other, start, end, most)
        print_text(f"{pairing.scope} The names are shown at the end.")
        picks: Counter[str] = Counter()
        # Each comes first equally often, so that a habit of picking the first gives no lead.
        steps = [1, -1] * ((len(pairing.numbers) + 1) // 2)
        random.shuffle(steps)
        for number, step in zip(pairing.numbers, steps, strict=False):
            if not (pair := pairing.entries_of(diary.log, number)):
                continue
            print_text(f"\n== Entry {number}, {when(pair[0].time, diary.zone)}\n")
            shown = dict(zip("12", pair[::step], strict=True))
            for label, entry in shown.items():
                print_text(f"[{label}] {entry.title}\n{entry.text}\n")
            if (answer := _ask()) == "q":
                break
            picks[shown[answer].branch if answer in shown else ""] += 1
    alike = picks.pop("", 0)
    if not picks:
        print_text("\nYou preferred neither.")
        return
    ahead, behind = sorted((pairing.first, pairing.second), key=lambda name: -picks[name])
    verdict = picks_verdict(ahead, behind, picks[ahead], picks[behind])
    print_text(f"\n{verdict}" + f" Alike, and not counted: {alike}." * bool(alike))


def _ask() -> str:
    """Ctrl-C, or the end of the input, stops as q does, and keeps the picks so far."""
    answers = click.Choice(["1", "2", "=", "q"], case_sensitive=False)
    try:
        return str(
            click.prompt("Which is better? 1, 2, = if alike, q to stop", type=answers, show_choices=False)
        )
    except click.Abort:
        return "q"


@click.command()
@pairing_options
@model_option("--model", help="The judge. Default: the live branch's writer.")
@click.option("--dry-run", is_flag=True, help="Only say how many calls it would make, and their cost.")
@json_option
def judge(
    one: str,
    other: str | None,
    start: str | None,
    end: str | None,
    most: int,
    model: str | None,
    dry_run: bool,
    folder: Path,
    as_json: bool,
) -> None:
    """Have a model rank two branches (or the live one and another) by the rubric in judge.j2.

    Each pair is judged in both orders. As a control, the first branch's prompts are run again, and judged
    against themselves.
    """
    if dry_run and as_json:
        raise WatchbookError("A dry run of the judge prints no JSON. Leave out one of the two options.")
    with Diary.open(folder, read_only=True) as diary:
        pairing = _pairing(diary, one, other, start, end, most)
    ahead = f"{pairing.scope} {judging_quote(folder, pairing, model or '')}"
    if dry_run:
        print_text(ahead)
        return
    diary.report.note(f"{ahead} Ctrl-C stops, and the same command carries on.")
    steps = 2 * len(pairing.numbers)
    progress = diary.report.track(range(steps), "Judging", steps)
    next(progress)
    found = judge_branches(folder, pairing, model or "", lambda: next(progress, None))
    if as_json:
        print_json(found.as_record())
        return
    print_text("\n".join([*found.reasons, ""]))
    print_table(found.title, found.columns)
    print_text("\n".join(["", *found.verdict]))


def _pairing(
    diary: Diary, one: str, other: str | None, start: str | None, end: str | None, most: int
) -> Pairing:
    first, second = (one, other) if other else (None, one)
    return pair_up(diary.log, first, second, *parse_range(start, end, diary.zone), most)
