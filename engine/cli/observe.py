import io
import sqlite3
from pathlib import Path

import click
from PIL import Image

from engine.camera import CameraError
from engine.cli.entries import entry_text
from engine.cli.failures import explain_failure
from engine.cli.options import diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.diary.records import entry_record
from engine.models.settings import OFF
from engine.pipeline.alerts.notifying import alert_unrecorded
from engine.pipeline.alerts.sending import send_pressing
from engine.pipeline.live.backlog import waiting_intervals
from engine.pipeline.live.cycle import run_cycle
from engine.pipeline.live.outcome import outcome_of
from engine.pipeline.live.reloading import open_for_cycles, open_live
from engine.pipeline.live.requests import Requests
from engine.pipeline.live.rolls import call_due_rolls
from engine.pipeline.live.watchdog import ending_if_hung
from engine.pipeline.live.watching import Watch, kinds_of_source
from engine.vision.seeing.detectors import open_detector
from events.database import disk_fault, is_disk_fault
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
        watch = Watch(diary, records=False)
        kinds_of_source(diary)  # a mistake in the settings is said at once, and is no cycle
        if dry_run:
            _rehearse(diary, watch, as_json)
            return
        cycle = _observe(diary, watch, force=force, reuse=reuse)
        outcome = outcome_of(diary.log, cycle)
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


def _observe(diary: Diary, watch: Watch, *, force: bool, reuse: bool) -> int:
    try:
        head = diary.log.head()
        if not Requests(diary.folder).ask():
            with ending_if_hung(diary):
                _call_rolls(diary, watch)
                files = watch.arrivals(up_to_now=True)
                return run_cycle(diary, files, watch.pictures, "request" if force else "timer", reuse=reuse)
    except (WatchbookError, OSError, sqlite3.DatabaseError) as error:
        fault = disk_fault(diary.log.path, error) if is_disk_fault(error) else error
        alert_unrecorded(diary, diary.redact(explain_failure(fault)))
        raise fault from None
    finally:
        watch.stop()
    served = diary.log.one("SELECT id FROM cycles WHERE id > ? AND trigger = 'request'", head)
    if served is None:
        raise WatchbookError("The running engine could not begin a cycle. See what it printed.")
    return int(served["id"])


def _call_rolls(diary: Diary, watch: Watch) -> None:
    """Under cron, a roll call is taken by the first cycle after its time."""
    if diary.settings.roll_calls:
        has_detector = diary.settings.models.detector != OFF
        call_due_rolls(
            diary, watch.grab, lambda camera: open_detector(diary, camera) if has_detector else None
        )
        send_pressing(diary)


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
