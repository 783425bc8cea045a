from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from engine.cli.footage_options import footage_options
from engine.cli.options import diary_option, json_option, model_option, print_json, print_text
from engine.diary import Diary
from engine.exchange.publishing import publish_site
from engine.pipeline.dry_run import Bill, Estimate, estimate
from engine.pipeline.replay import Replayed, replay
from events.errors import WatchbookError
from events.story import live_branch


@click.command("replay")
@click.argument(
    "paths", metavar="FOOTAGE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@model_option(
    "--agent-model", "agents", multiple=True, help="Write with this model, on a branch of its name."
)
@click.option(
    "--dry-run", is_flag=True, help="Only say what times the footage has, and what telling it would cost."
)
@click.option(
    "--camera", metavar="NAME", help="Whose footage it is. Default: told by the folder that it is in."
)
@footage_options
@diary_option
@json_option
def command(
    paths: tuple[Path, ...],
    agents: tuple[str, ...],
    dry_run: bool,
    camera: str | None,
    overrides: dict[str, Any],
    folder: Path,
    as_json: bool,
) -> None:
    """Turn clips and stills, or folders of them, into entries and a site.

    Stop it at any time: the same command carries on, and pays for nothing twice.
    """
    with Diary.open(folder, read_only=dry_run) as diary:
        footage = diary.settings.footage.for_run(**overrides)
        if dry_run:
            _show_estimate(*estimate(diary, paths, footage, agents, camera), as_json)
            return
        result = replay(diary, paths, footage, agents, camera)
        if result.footage.known and overrides.keys() & {"start", "timezone", "pattern"}:
            diary.report.warn(
                "Known files keep their times. To date them anew, use `watchbook redate FOOTAGE --start TIME`."
            )
        page = publish_site(diary)
        if as_json:
            print_json(_summary(result, page))
        else:
            _show(result, live_branch(diary.log), page)
            if diary.settings.deploy.is_set or diary.settings.hugo.site:
                click.echo("The copy online is as it was, until `watchbook publish` or the next cycle.")
    if result.run.failures:
        raise WatchbookError(
            "\n".join([*result.run.failures, "Nothing is lost: the same command carries on."])
        )
    if result.run.describer.undescribed and not result.is_any_described:
        raise WatchbookError("The vision model gave no usable description. Try again, or choose another.")


def _show_estimate(needs: Estimate, bill: Bill, as_json: bool) -> None:
    if as_json:
        times = {"first": needs.first.isoformat(), "last": needs.last.isoformat()}
        print_json(asdict(needs) | times | bill.as_record())
        return
    click.echo(f"The footage runs from {needs.first:%Y-%m-%d %H:%M} to {needs.last:%Y-%m-%d %H:%M}.")
    click.echo(f"New files: {needs.new_files}. Frames to describe: {needs.frames}. Entries: {needs.entries}.")
    click.echo(
        f"Model calls: {needs.vision_calls} to the vision model, and at least {needs.text_calls} for text."
    )
    print_text("\n".join(bill.lines()))


def _summary(result: Replayed, page: Path) -> dict[str, Any]:
    return {
        "files": {
            "new": result.footage.new,
            "known": result.footage.known,
            "skipped": result.footage.skipped,
        },
        "undescribed": len(result.run.describer.undescribed),
        "quiet": result.quiet,
        "written": {narration.recipe.branch: narration.written for narration in result.run.narrations},
        "held": sum(narration.held for narration in result.run.narrations),
        "failures": result.run.failures,
        "site": str(page),
    }


def _show(result: Replayed, live: str, page: Path) -> None:
    files = result.footage
    click.echo(f"Files: {files.new} new, {files.known} already known, {files.skipped} skipped.")
    if undescribed := sorted(result.run.describer.undescribed):
        named = ", ".join(map(str, undescribed[:10])) + f" and {len(undescribed) - 10} more" * (
            len(undescribed) > 10
        )
        click.echo(f"Frames not described: {named}. `watchbook frames` lists those that are set aside.")
    if result.quiet:
        click.echo(f"Quiet intervals, which get no entry: {result.quiet}. See `quiet` under [schedule].")
    for narration in result.run.narrations:
        branch = narration.recipe.branch
        hint = "" if branch == live else f" Read them with `watchbook entries --branch {branch}`."
        click.echo(f"Entries written on {branch}: {len(narration.written)}.{hint}")
        if narration.held:
            option = "" if branch == live else f" --branch {branch}"
            click.echo(f"Held for you: {narration.held}. See `watchbook held{option}`.")
    if not result.run.failures or any(narration.written for narration in result.run.narrations):
        click.echo(f"Open {page.as_uri()}")
