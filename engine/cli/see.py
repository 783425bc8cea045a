from functools import partial
from pathlib import Path

import click

from engine.cli.options import diary_option, parse_range, range_options
from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.footage.executors import open_executor
from engine.vision.seeing.detectors import open_detector
from engine.vision.seeing.see import Seer, see_the_past
from events.errors import WatchbookError


@click.command("see")
@range_options(required=False)
@click.option("--again", is_flag=True, help="Also those that have been seen, as after new lessons.")
@click.option("--camera", metavar="NAME", help="Only this camera's frames.")
@diary_option
def command(start: str | None, end: str | None, again: bool, camera: str | None, folder: Path) -> None:
    """Run the detector over frames that are already in the diary.

    Visits, sightings and descriptions follow. Entries stay as they were written.
    """
    with Diary.open(folder) as diary, diary.sole_run(), open_executor(diary.settings.footage) as executor:
        seer = Seer(diary, partial(open_detector, diary, executor=executor))
        seen, due = see_the_past(
            seer,
            *parse_range(start, end, diary.zone),
            again=again,
            camera=camera and diary.camera_called(camera),
        )
        if seen:
            refresh_site(diary)
    click.echo(
        f"Frames seen: {seen}."
        + (" To see those that were seen before, add --again." * (not due and not again))
    )
    if seen < due:
        raise WatchbookError(
            f"Frames that could not be seen: {due - seen}. {seer.failure or 'Try `watchbook verify`.'}"
        )
