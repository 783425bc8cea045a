from pathlib import Path

import click

from engine.cli.keeper_text import when
from engine.cli.options import (
    NUMBER,
    branch_option,
    diary_option,
    json_option,
    parse_range,
    print_json,
    print_text,
    range_options,
)
from engine.diary import Diary
from events.journal import described_frames, entry_numbered, frames_of
from events.media import relative_path
from events.story import Story


@click.command("frames")
@click.option("--entry", type=NUMBER, metavar="N", help="Only this entry's, with the descriptions it used.")
@range_options()
@branch_option
@diary_option
@json_option
def command(
    entry: int | None, start: str | None, end: str | None, branch: str | None, folder: Path, as_json: bool
) -> None:
    """List described frames, with the numbers that `correct` and `withdraw` take."""
    with Diary.open(folder, read_only=True) as diary:
        story = Story(diary.log, branch)
        if entry is None:
            frames = described_frames(diary.log, *parse_range(start, end, diary.zone))
        else:
            frames = frames_of(story, entry_numbered(story, entry).number)
    if as_json:
        print_json(
            [
                {
                    "frame": frame.id,
                    "time": frame.time.astimezone(diary.zone).isoformat(timespec="seconds"),
                    "photo": relative_path(frame.image),
                    "description": frame.description,
                    "reused_from": frame.reused_from,
                    "corrected": frame.corrected,
                }
                for frame in frames
            ]
        )
        return
    for frame in frames:
        mark = (
            " (corrected)"
            if frame.corrected
            else f" (as frame {frame.reused_from})" * bool(frame.reused_from)
        )
        print_text(f"Frame {frame.id}, {when(frame.time, diary.zone)}, {relative_path(frame.image)}{mark}")
        print_text(f"  {frame.description}")
