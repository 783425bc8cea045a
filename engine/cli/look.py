from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from engine.cli.options import camera_option, diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.footage.finding import shown
from engine.owner.teaching.looking import look_at
from events.errors import WatchbookError
from events.payloads.detections import Detection
from events.roster import roster
from events.story import Story


@click.command("look")
@click.argument(
    "pictures", metavar="PICTURE...", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False)
)
@camera_option
@diary_option
@json_option
def command(pictures: tuple[str, ...], camera: str | None, folder: Path, as_json: bool) -> None:
    """Say what the detector sees in pictures. They are not added to the diary."""
    with Diary.open(folder, read_only=True) as diary:
        is_paid = (
            diary.settings.models.detector == "vision"
        )  # its calls are recorded, to count toward the caps
    with Diary.open(folder, read_only=not is_paid) as diary, diary.sole_run() if is_paid else nullcontext():
        findings = look_at(diary, list(map(Path, pictures)), camera)
        names = {subject.id: subject.label for subject in roster(Story(diary.log))}
    if failed := [shown(Path(path)) for path, found in zip(pictures, findings, strict=True) if found is None]:
        raise WatchbookError(
            f"The detector gave no usable answer for {', '.join(failed)}. Try `watchbook doctor`."
        )
    seen = [[_thing(each, names) for each in found or []] for found in findings]
    if as_json:
        print_json([{"path": path, "seen": things} for path, things in zip(pictures, seen, strict=True)])
        return
    for path, things in zip(pictures, seen, strict=True):
        print_text(f"{path}:" + ("".join(f"\n  {_words(thing)}" for thing in things) or " nothing"))


def _thing(found: Detection, names: dict[int, str]) -> dict[str, Any]:
    box = found.box and [round(edge, 4) for edge in found.box]
    return {
        "kind": found.kind,
        "subject": names.get(found.subject or 0),
        "box": box,
        "score": round(found.score, 3),
    }


def _words(thing: dict[str, Any]) -> str:
    what = f"{thing['subject']} ({thing['kind']})" if thing["subject"] else thing["kind"]
    where = f" at {','.join(f'{edge:.2f}' for edge in thing['box'])}" if thing["box"] else ""
    return f"{what}{where}, score {thing['score']:.2f}"
