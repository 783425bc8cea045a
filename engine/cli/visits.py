from datetime import timedelta
from pathlib import Path

import click

from engine.cli.options import (
    branch_option,
    diary_option,
    json_option,
    parse_range,
    print_json,
    print_text,
    range_options,
)
from engine.diary import Diary
from engine.memory.visits import ask_about_visits
from engine.models.settings import OFF
from events.story import Story
from events.visits_wanted import kinds_seen


@click.command("visits")
@range_options()
@click.option(
    "--kind", help="Only this kind, such as fox. A broad one, such as animal, takes in the narrower."
)
@click.option("--subject", metavar="NAME", help="Only while this one of the roster was in view.")
@click.option("--zone", metavar="NAME", help="Only while the visitor was in this zone.")
@click.option("--camera", metavar="NAME", help="Only those that this camera saw.")
@branch_option
@diary_option
@json_option
def command(
    start: str | None, end: str | None, branch: str | None, folder: Path, as_json: bool, **which: str | None
) -> None:
    """List who came into view, when, for how long, and where they went."""
    with Diary.open(folder, read_only=True) as diary:
        first, last = parse_range(start, end, diary.zone)
        story = Story(diary.log, branch)
        found = ask_about_visits(diary, story, first, last + timedelta(microseconds=1), **which)
        if as_json:
            print_json([found.record(visit) for visit in found.visits])
        elif found.visits:
            lines = (f"{found.line(visit)}{_frames(visit.frames)}" for visit in found.visits)
            print_text("\n".join([*lines, found.total]))
        else:
            print_text(_why_none(diary))


def _frames(frames: list[int]) -> str:
    more = f" and {len(frames) - 1:,} more" * (len(frames) > 1)
    return f"; frame {frames[0]}{more}" if frames else ""


def _why_none(diary: Diary) -> str:
    if kinds := kinds_seen(diary.log):
        return f"No visit fits. The kinds that have come are: {', '.join(kinds)}."
    if diary.settings.models.detector == OFF:
        return "There are no visits, as nothing looks for them. Set `detector` under [models], and run `watchbook see`."
    return "Nobody has been seen yet. `watchbook see` looks at frames from before the detector was on."
