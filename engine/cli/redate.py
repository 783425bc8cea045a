from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from engine.cli.options import diary_option, json_option, parse_range, parse_time, print_json, range_options
from engine.diary import Diary
from engine.diary.clock.offsets import offset_text, parse_offset
from engine.owner.redating.moving import redate
from engine.owner.redating.planning import Move, Redating, plan_move
from events.errors import WatchbookError
from events.story import live_branch


@click.command("redate")
@click.argument("paths", metavar="[FOOTAGE]...", nargs=-1, type=click.Path(path_type=Path))
@range_options()
@click.option("--by", "offset", metavar="OFFSET", help="Move it by this much, such as -365d or +1h30m.")
@click.option("--start", "true_start", metavar="TIME", help="When the earliest file really began.")
@click.option("--camera", metavar="NAME", help="Move only this camera's footage.")
@click.option("--dry-run", is_flag=True, help="Only say what would move.")
@diary_option
@json_option
def command(
    paths: tuple[Path, ...],
    start: str | None,
    end: str | None,
    offset: str | None,
    true_start: str | None,
    camera: str | None,
    dry_run: bool,
    folder: Path,
    as_json: bool,
) -> None:
    """Give footage its true time, and write its entries again. No frame is described twice.

    Name files or folders, or with --from and --to the wrong dates that the diary has for them.
    """
    if not (paths or start or end):
        raise WatchbookError("Say which footage to move: name files or folders, or give --from and --to.")
    if (offset is None) == (true_start is None):
        raise WatchbookError("Give one of --by, for an offset, and --start, for the true time.")
    with Diary.open(folder, read_only=dry_run) as diary:
        zone, live = diary.zone, live_branch(diary.log)
        to = parse_time(true_start or "", zone) if offset is None else parse_offset(offset)
        wanted = Redating(
            to, paths, *parse_range(start, end, zone), camera=camera and diary.camera_called(camera)
        )
        done = None if dry_run else redate(diary, wanted)
        move = done.move if done else plan_move(diary, wanted)
    narration = done.run.narrations[0] if done else None
    written, held = (narration.written, narration.held) if narration else ([], 0)
    failures = done.run.new_failures if done else []
    if as_json:
        print_json(_record(move, zone) | {"written": written, "held": held, "failures": failures})
    else:
        _show(move, zone, live, dry_run=dry_run)
        if done:
            click.echo(f"Entries written on {live}: {_listed(written) or 'none'}.")
        if held:
            click.echo(f"Held for you: {held}. See `watchbook held`.")
    if failures:
        again = "The footage has moved. The same command writes the rest, and moves nothing twice."
        raise WatchbookError("\n".join([*failures, again]))


def _record(move: Move | None, zone: ZoneInfo) -> dict[str, Any]:
    def local(moment: datetime) -> str:
        return moment.astimezone(zone).isoformat(timespec="seconds")

    return {
        "files": len(move.event.footage) if move else 0,
        "frames": len(move.frames) if move else 0,
        "seconds": move.event.seconds if move else 0,
        "first": move and local(move.was.start + move.by),
        "last": move and local(move.was.end + move.by),
        "replaced": move.replaced if move else {},
    }


def _show(move: Move | None, zone: ZoneInfo, live: str, *, dry_run: bool) -> None:
    if move is None:
        click.echo("This footage has been moved so already, and is not moved again.")
        return

    def span(first: datetime, last: datetime) -> str:
        return " to ".join(dict.fromkeys(f"{each.astimezone(zone):%Y-%m-%d %H:%M}" for each in (first, last)))

    click.echo(
        f"{'To move' if dry_run else 'Moved'} by {offset_text(move.by)}. "
        f"Files: {len(move.event.footage)}. Frames: {len(move.frames)}."
    )
    click.echo(f"Old time: {span(move.was.start, move.was.end)}")
    click.echo(f"New time: {span(move.was.start + move.by, move.was.end + move.by)}")
    for branch, numbers in move.replaced.items():
        hint = "" if branch == live else f" `watchbook branch rewrite {branch}` tells its new hours."
        click.echo(f"Entries {'to take' if dry_run else 'taken'} out of {branch}: {_listed(numbers)}.{hint}")
    if move.event.withdrawn:
        click.echo(f"Withdrawn entries, whose frames stay untold: {_listed(move.event.withdrawn)}.")
    if dry_run:
        click.echo(f"Nothing was changed. Without --dry-run, the writer tells the new hours on {live}.")


def _listed(numbers: list[int]) -> str:
    return (
        f"{len(numbers)}, from {min(numbers)} to {max(numbers)}"
        if numbers[12:]
        else ", ".join(map(str, numbers))
    )
