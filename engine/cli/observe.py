import io
from pathlib import Path

import click
from PIL import Image

from engine.camera import CameraError
from engine.cli.entries import entry_text
from engine.cli.options import diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.diary.records import entry_record
from engine.owner.observing import observe
from engine.pipeline.live.backlog import waiting_intervals
from engine.pipeline.live.reloading import open_for_cycles, open_live
from engine.pipeline.live.watching import Watch, kinds_of_source
from events.errors import WatchbookError


@click.command("observe")
@click.option("--force", is_flag=True, help="Write a whole entry even if nothing has changed.")
@click.option("--reuse", is_flag=True, help="Use the last capture if it is under 30 minutes old.")
@click.option(
    "--dry-run", is_flag=True, help="Only try the camera. Nothing is recorded, and no model called."
)
@diary_option
@json_option
def command(force: bool, reuse: bool, dry_run: bool, folder: Path, as_json: bool) -> None:
    """Run one cycle now: capture, write and publish. If an engine is running, ask it to."""
    with open_live(folder, read_only=True) if dry_run else open_for_cycles(folder) as diary:
        if dry_run:
            kinds_of_source(diary)
            _rehearse(diary, Watch(diary, records=False), as_json)
            return
        outcome = observe(diary, force=force, reuse=reuse)
        for warning in outcome.warnings:
            diary.report.warn(warning)
    if as_json:
        print_json(
            vars(outcome) | {"entries": [entry_record(entry, diary.zone) for entry in outcome.entries]}
        )
    else:
        for entry in outcome.entries:
            print_text(entry_text(entry, diary.zone))
        for number in outcome.held:
            click.echo(f"Entry {number} is held for you. See `watchbook held`.")
        if outcome.quiet:
            click.echo("Nothing has changed, so no entry was written. `observe --force` writes one anyway.")
    if outcome.failures:
        raise WatchbookError("\n".join(outcome.failures))


def _rehearse(diary: Diary, watch: Watch, as_json: bool) -> None:
    sizes = {}
    for camera, shot in watch.pictures().items():
        if isinstance(shot, CameraError):
            raise shot
        sizes[camera] = Image.open(io.BytesIO(shot.jpeg)).size
    width, height = next(iter(sizes.values()))
    models, backlog = diary.settings.models, len(waiting_intervals(diary.log))
    if as_json:
        print_json(
            {
                "width": width,
                "height": height,
                "vision": models.vision,
                "writer": models.writer,
                "backlog": backlog,
                "cameras": list(sizes),
            }
        )
    else:
        for camera, (width, height) in sizes.items():
            click.echo(f"The {f'{camera} ' * (len(sizes) > 1)}camera gave a fresh {width}×{height} picture.")
        click.echo(f"Earlier intervals waiting: {backlog}.")
        click.echo(f"{models.vision} would describe it, and {models.writer} would write.")
