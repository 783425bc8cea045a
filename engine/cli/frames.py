from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from engine.cli.options import (
    NUMBER,
    branch_option,
    diary_option,
    json_option,
    parse_range,
    print_json,
    print_text,
    range_options,
    when,
)
from engine.diary import Diary
from engine.diary.views import views_in
from events.detections import detections_in
from events.frames import Frames
from events.journal import Frame, described_frames, entry_numbered, frames_of
from events.media import relative_path
from events.roster import roster
from events.set_aside import reasons_set_aside
from events.story import Story
from events.visits import named_in
from events.withdrawals import in_withdrawn_hours

SeenByFrame = dict[int, list[dict[str, Any]]]


@click.command("frames")
@click.option("--entry", type=NUMBER, metavar="N", help="Only this entry's, with the descriptions it used.")
@click.option("--seen", "with_seen", is_flag=True, help="Also those that only the detector has looked at.")
@click.option("--camera", metavar="NAME", help="Only this camera's.")
@range_options()
@branch_option
@diary_option
@json_option
def command(
    entry: int | None,
    with_seen: bool,
    camera: str | None,
    start: str | None,
    end: str | None,
    branch: str | None,
    folder: Path,
    as_json: bool,
) -> None:
    """List the frames that are described or set aside, with the numbers that `correct` and `withdraw` take."""
    with Diary.open(folder, read_only=True) as diary:
        story = Story(diary.log, branch)
        aside, views = reasons_set_aside(story), views_in(diary)
        camera = None if camera is None else diary.camera_called(camera)
        if entry is None:
            first, last = parse_range(start, end, diary.zone)
            within = Frames(diary.log).since(first).up_to(last)
            looked_at = seen_in(story, within.ids()) if with_seen else {}
            frames = [*described_frames(within), *_undescribed(within.numbered([*aside, *looked_at]))]
            frames.sort(key=lambda frame: (frame.time, frame.id))
        else:
            frames = frames_of(story, entry_numbered(story, entry).number)
        frames = [frame for frame in frames if camera in (None, frame.camera)]
        seen = seen_in(story, [frame.id for frame in frames])
    if as_json:
        print_json(
            [frame_record(frame, diary.zone, seen) | {"set_aside": aside.get(frame.id)} for frame in frames]
        )
        return
    for frame in frames:
        lines = frame_lines(frame, diary.zone, seen, views)
        print_text(f"{lines}\n  Set aside: {aside[frame.id]}" if frame.id in aside else lines)


def _undescribed(frames: Frames) -> list[Frame]:
    rows = frames.undescribed().rows("id, time, image, width, height, role, score, camera")
    for row in rows:
        row["time"] = datetime.fromisoformat(row["time"])
    return [Frame(**row, description="", description_id=0, reused_from=None, corrected=False) for row in rows]


def seen_in(story: Story, frames: Sequence[int]) -> SeenByFrame:
    """With names as voted on over each visit. A frame that was never seen is left out."""
    log = story.log
    found = detections_in(log, frames)
    if not found:
        return {}
    names: dict[int | None, str] = {subject.id: subject.label for subject in roster(story)}
    named, barred = named_in(log, found), in_withdrawn_hours(log, found)
    return {
        frame: [
            {"kind": each.kind, "subject": names.get(subject), "box": each.box, "score": each.score}
            for each, subject in zip(detections, named.get(frame, []), strict=False)
        ]
        for frame, detections in found.items()
        if frame not in barred
    }


def frame_record(frame: Frame, zone: ZoneInfo, seen: SeenByFrame) -> dict[str, Any]:
    return {
        "frame": frame.id,
        "time": frame.time.astimezone(zone).isoformat(timespec="seconds"),
        "photo": relative_path(frame.image),
        "description": frame.description,
        "reused_from": frame.reused_from,
        "corrected": frame.corrected,
        "seen": seen.get(frame.id),
        "camera": frame.camera,
    }


def frame_lines(frame: Frame, zone: ZoneInfo, seen: SeenByFrame, views: Mapping[str, str]) -> str:
    mark = " (corrected)" if frame.corrected else f" (as frame {frame.reused_from})" * bool(frame.reused_from)
    camera = f", camera {frame.camera}" if views else ""
    lines = [f"Frame {frame.id}, {when(frame.time, zone)}{camera}, {relative_path(frame.image)}{mark}"]
    if frame.id in seen:
        lines.append(
            f"Seen: {', '.join(each['subject'] or each['kind'] for each in seen[frame.id]) or 'nobody'}."
        )
    return "\n  ".join(filter(None, [*lines, frame.description]))
