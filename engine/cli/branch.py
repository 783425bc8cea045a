from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from engine.branches.changes import Changes, typed_values
from engine.branches.choosing import choose
from engine.branches.comparing import BranchSummary, differing_entries, summarise_branch
from engine.branches.dropping import drop
from engine.branches.forking import fork_changed
from engine.branches.idle import refuse_idle_changes
from engine.branches.scorecard.pairs import contrast, retold
from engine.cli.branch_preference import judge, pick
from engine.cli.groups import ShowsByDefault
from engine.cli.keeper_text import state_lines, unmatched_lines
from engine.cli.options import (
    diary_option,
    json_option,
    model_option,
    parse_at,
    parse_range,
    print_json,
    print_text,
    range_options,
    when,
)
from engine.cli.score import print_contrast
from engine.config.presets import PRESETS
from engine.diary import Diary
from engine.diary.recipe import recipe_of
from engine.diary.records import entry_record
from engine.exchange.publishing import publish_site, refresh_site
from engine.pipeline.dry_run import estimate_rewrite
from engine.pipeline.rewrite import rewrite
from engine.writing.keeping.export import state_data
from engine.writing.keeping.present import state_as_of
from events.errors import WatchbookError
from events.story import Story, branch_names, live_branch
from events.times import BEGINNING, END


@click.group("branch", cls=ShowsByDefault)
def command() -> None:
    """Work with branches: the same days, told by another model, prompt or preset."""


def fork_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        diary_option,
        click.option("--preset", type=click.Choice(PRESETS, case_sensitive=False), help="Use this preset."),
        click.option(
            "--prompt",
            "prompts",
            multiple=True,
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="Use this file in place of the template of the same name, or else of write.j2.",
        ),
        click.option(
            "--set",
            "values",
            multiple=True,
            metavar="KEY=VALUE",
            callback=lambda _context, _option, typed: typed_values(typed),
            help='Change one of its settings, as in --set narrator.persona="You are dry."',
        ),
        model_option("--model", help="Write with this model."),
        click.option("--parent", metavar="BRANCH", help="The branch to start from. Default: the live one."),
        click.argument("name"),
    ):
        function = option(function)
    return function


@command.command("list")
@diary_option
@json_option
def list_branches(folder: Path, as_json: bool) -> None:
    """List the branches. A star marks the live one."""
    with Diary.open(folder, read_only=True) as diary:
        summaries = [summarise_branch(diary, name) for name in branch_names(diary.log)]
    if as_json:
        print_json([asdict(summary) for summary in summaries])
    else:
        print_text("\n".join(_summary_text(diary, summary) for summary in summaries))


@command.command("fork")
@fork_options
@click.option("--at", metavar="DATE", help="It inherits what was told before this. Default: everything.")
def fork_branch(name: str, parent: str | None, at: str | None, folder: Path, **changes: Any) -> None:
    """Start a branch from another, at any date. Nothing is copied."""
    with Diary.open(folder) as diary:
        source = Story(diary.log, parent)
        before = recipe_of(diary, source.branch)
        after = (asked := Changes(**changes)).applied_to(before, name)
        refuse_idle_changes(diary, after, asked.asked_of(before, after))
        fork_changed(diary, source.branch, parse_at(at, diary.zone) or END, before, after)
    step = (
        f"tell the later days again: watchbook branch rewrite {name}"
        if at
        else f"carry it on: watchbook branch use {name}"
    )
    click.echo(f"Forked {name} from {source.branch}. To {step}")


@command.command("rewrite")
@fork_options
@range_options()
@click.option("--dry-run", is_flag=True, help="Only say how many entries it would write, and their cost.")
def rewrite_range(
    name: str,
    parent: str | None,
    start: str | None,
    end: str | None,
    dry_run: bool,
    folder: Path,
    **changes: Any,
) -> None:
    """Tell a date range again on the fork NAME, from the recorded frames and context.

    --set, --prompt, --model and --preset change the settings of that time. With none of them, it takes
    today's diary.toml and prompts/. Frames are described afresh only for another vision model or describe.j2.
    """
    if dry_run:
        with Diary.open(folder, read_only=True) as diary:
            days = parse_range(start, end, diary.zone)
            count, bill = estimate_rewrite(diary, name, parent, *days, Changes(**changes))
            print_text("\n".join([f"Entries to write on {name}: {count}.", *bill.lines()]))
        return
    with Diary.open(folder) as diary, diary.sole_run():
        narration = rewrite(diary, name, parent, *parse_range(start, end, diary.zone), Changes(**changes))
        refresh_site(diary)
        is_live = name == live_branch(diary.log)
    held = f", and {narration.held} held" * bool(narration.held)
    if not (narration.written or narration.held or narration.failures):
        step = " It has these days already. To tell them another way, give the rewrite a new name."
    else:
        step = "" if is_live else f" Next: watchbook branch compare {name}"
    click.echo(f"Entries written on {name}: {len(narration.written)}{held}.{step}")
    if narration.failures:
        raise WatchbookError("\n".join([*narration.failures, "The same command will carry on."]))


@command.command()
@click.argument("one")
@click.argument("other", required=False)
@diary_option
@json_option
def compare(one: str, other: str | None, folder: Path, as_json: bool) -> None:
    """Set two branches (or the live one and another) side by side: entries, state, cost and measures."""
    with Diary.open(folder) as diary:
        stories = [Story(diary.log, name) for name in ((one, other) if other else (None, one))]
        names = [story.branch for story in stories]
        if names[0] == names[1]:
            raise WatchbookError(f"Name another branch to set against {one}. `watchbook branch` lists them.")
        found = contrast(names[0], names[1], *retold(stories, BEGINNING, END))
        summaries = [summarise_branch(diary, name) for name in names]
        states = [state_as_of(diary, story.branch, None)[1] for story in stories]
        pairs = differing_entries(*stories)
    zone = diary.zone
    if as_json:
        branches = [
            asdict(s) | {"state": state_data(state, zone)} for s, state in zip(summaries, states, strict=True)
        ]
        records = [[entry and entry_record(entry, zone) for entry in pair] for pair in pairs]
        print_json({"branches": branches, "entries": records, "contrast": asdict(found)})
        return
    for left, right in pairs:
        if left and right:
            print_text(f"== Entry {left.number}, {when(left.time, zone)}\n")
            for entry in (left, right):
                print_text(f"[{entry.branch}] {entry.title} ({entry.mood or 'no mood'})\n{entry.text}\n")
    for side, (summary, state) in enumerate(zip(summaries, states, strict=True)):
        lines = state_lines(state, zone, observations=False)
        lines = lines if lines[1:] else []  # only a keeper has more than the date
        if alone := sum(pair[1 - side] is None for pair in pairs):
            lines.insert(0, f"    Entries that {names[1 - side]} lacks or has held: {alone}")
        print_text("\n".join(["", f"== {_summary_text(diary, summary).lstrip('* ')}", *lines]))
    if found.pairs:
        print_contrast(found)
    else:
        print_text(
            "\nThey have told no moment differently. `watchbook branch rewrite` tells past days again."
        )


command.add_command(pick)
command.add_command(judge)


@command.command()
@click.argument("name")
@diary_option
def use(name: str, folder: Path) -> None:
    """Publish this branch and carry it on. Its settings and prompts replace those in the diary's files."""
    with Diary.open(folder) as diary, diary.sole_run():
        before = Story(diary.log)
        changed = choose(diary, name)
        pairs = differing_entries(before, Story(diary.log))
        ledger = state_as_of(diary, name, None)[1].ledger
        page = publish_site(diary)
        refresh_site(diary)  # and its copy online
    replaced, untold = sum(map(all, pairs)), sum(new is None for _, new in pairs)
    click.echo(
        f"{name} is live. Published entries replaced: {replaced}. "
        f"Changed in the diary's files: {', '.join(changed) or 'nothing'}.\n"
        f"To go back: watchbook branch use {before.branch}"
    )
    if untold:
        click.echo(
            f"It lacks {untold} of the entries of {before.branch}; their addresses lead to the next that it has. "
            f"To write them: watchbook branch rewrite {name} --parent {before.branch}"
        )
    for line in unmatched_lines(ledger, diary.zone) if ledger else []:
        print_text(line)
    click.echo(f"Open {page.as_uri()}")


@command.command("drop")
@click.argument("name")
@diary_option
def drop_branch(name: str, folder: Path) -> None:
    """Take a branch out of the listings, the site and later runs, for good. Its events stay in the log."""
    with Diary.open(folder) as diary:
        forks = drop(diary, name)
    kept = f" Its forks keep what they inherited: {', '.join(forks)}." * bool(forks)
    click.echo(f"Dropped {name}.{kept}")


def _summary_text(diary: Diary, summary: BranchSummary) -> str:
    spend, origin = summary.spend, ""
    if summary.forked_at:
        at = datetime.fromisoformat(summary.forked_at)
        parent = f"{summary.parent}{' (dropped)' * summary.parent_dropped}"
        origin = f", forked from {parent}" + (f" at {when(at, diary.zone)}" if at < END else "")
    cost = f"${spend.cost:.4f}" + f" and {spend.unpriced_calls} calls of unknown price" * bool(
        spend.unpriced_calls
    )
    return (
        f"{'*' if summary.live else ' '} {summary.name}: {summary.entries} entries, {summary.writer}{origin}\n"
        f"    {spend.calls} calls, {spend.input_tokens} tokens in, {spend.output_tokens} out, "
        f"{spend.seconds:.0f} s, {cost}"
    )
