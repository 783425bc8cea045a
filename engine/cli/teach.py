import re
from collections import Counter
from pathlib import Path

import click

from engine.cli.options import NUMBER, camera_option, diary_option, print_text
from engine.diary import Diary
from engine.footage.finding import is_still
from engine.owner.teaching.forgetting import take_back
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.lessons import Taught, teach_file, teach_lessons
from engine.owner.teaching.marks import typed_sheet
from events.detections import lessons
from events.errors import WatchbookError

_UNFITTED = (
    'With detector = "{}", nothing is learnt from lessons. One on a frame of the diary still puts that frame '
    'right. All are kept, and count as soon as you set detector = "local" under [models] in diary.toml.'
)


def _span(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,18})(?:[-–](\d{1,18}))?", text.strip())):
        raise ValueError("give a lesson's number, or a run of them such as 12-30.")
    return int(match[1]), int(match[2] or match[1])


@click.command("teach")
@click.argument("source", metavar="[LABELS]", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--frame", type=NUMBER, metavar="N", help="Teach this frame of the diary.")
@click.option(
    "--shows",
    "things",
    multiple=True,
    metavar="KIND[,NAME][,BOX]",
    help='One thing in the picture or frame, or "nothing". Repeat it for each.',
)
@click.option(
    "--take-back", "spans", multiple=True, type=_span, metavar="N[-M]", help="Take back these lessons."
)
@camera_option
@diary_option
def command(
    source: Path | None,
    frame: int | None,
    things: tuple[str, ...],
    spans: tuple[tuple[int, int], ...],
    camera: str | None,
    folder: Path,
) -> None:
    """Teach the detector what is in your pictures. With no arguments, list the lessons.

    LABELS is a CSV file with the columns file,kind,subject,left,top,right,bottom, a YOLO folder from
    Label Studio, or one picture. A box is left,top,right,bottom, from 0 to 1. With several cameras,
    say whose pictures they are with --camera; a frame of the diary needs none.

    \b
      watchbook teach labels.csv
      watchbook teach nest.jpg --shows hen,Pearl --shows egg,0.4,0.7,0.5,0.8
      watchbook teach --frame 345 --shows nothing
    """
    if (source is not None) + (frame is not None) + bool(spans) > 1:
        raise click.UsageError("Give only one of LABELS, --frame and --take-back.")
    picture = source if source and is_still(source) else frame
    if picture is not None and not things:
        raise click.UsageError("Say all that is in it with --shows, or give --shows nothing.")
    if picture is None and things:
        raise click.UsageError("--shows goes with --frame, or with one JPEG, PNG or WebP picture.")
    if source and source.suffix.lower() in (".zip", ".xlsx", ".xls", ".ods", ".numbers", ".json"):
        raise WatchbookError(f"{source} is neither a CSV file nor a folder. Save it as CSV, or unzip it.")
    is_listing = not (source or spans) and frame is None
    with Diary.open(folder, read_only=is_listing) as diary:
        camera = None if camera is None else diary.camera_called(camera)
        if picture is not None:
            numbers = _say_taught(teach_lessons(diary, typed_sheet(picture, things), camera))
        elif source:
            numbers = _say_taught(teach_file(diary, source, camera))
        elif spans:
            numbers = take_back(diary, spans, camera)
            click.echo(f"Taken back: {_lessons(numbers)}.")
        else:
            sql = "SELECT id FROM standing_lessons WHERE camera = coalesce(?, camera)"
            if not (numbers := [id for (id,) in diary.log.tuples(sql, camera)]):
                click.echo("There are no lessons yet. `watchbook teach --help` says how to give one.")
        detector = diary.settings.models.detector
        sql = "SELECT DISTINCT camera FROM lessons WHERE id IN (SELECT value FROM json_each(?)) ORDER BY 1"
        for (name,) in diary.log.tuples(sql, numbers):
            if not lessons(diary.log, name):
                continue
            if diary.cameras() != [name]:
                print_text(f"\nCamera {name}:")
            if is_listing:
                _list(diary, name)
            if detector == "local":
                _say_progress(diary, name)
        if detector != "local" and numbers and not spans:
            click.echo(_UNFITTED.format(detector))


def _lessons(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"lesson {numbers[0]}"
    is_a_run = numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{len(numbers)} lessons" + (f" ({numbers[0]}-{numbers[-1]})" if is_a_run else "")


def _say_taught(taught: Taught) -> list[int]:
    for words, numbers in (
        ("Taught", taught.new),
        ("Taught again, with other labels", taught.changed),
        ("Already taught, and left as before", taught.unchanged),
    ):
        if numbers:
            click.echo(f"{words}: {_lessons(sorted(numbers))}.")
    return [*taught.new, *taught.changed, *taught.unchanged]


def _list(diary: Diary, camera: str) -> None:
    vocabulary = Vocabulary(diary, camera)
    for lesson in lessons(diary.log, camera):
        picture = ", ".join(filter(None, [lesson.file, f"frame {lesson.frame}" if lesson.frame else ""]))
        counts = Counter(map(vocabulary.words_for, lesson.labels))
        things = ", ".join(word if count == 1 else f"{word} ({count})" for word, count in counts.items())
        print_text(f"{lesson.id:>6}  {picture}: {things or 'nothing'}")


def _say_progress(diary: Diary, camera: str) -> None:
    from engine.vision.seeing.progress import progress_of  # it loads the models

    try:
        progress = progress_of(diary, camera)
    except WatchbookError as error:
        diary.report.warn(f"The lessons are kept, but could not be tried. {error}")
        return
    if scores := [score for score in progress.scores if score.of]:
        click.echo(f"\nOn lessons that it was not shown, out of {progress.lessons}:")
        for score in scores:
            print_text(f"  {score.what}: {score.right} of {score.of} ({score.right / score.of:.0%})")
    else:
        click.echo("There are too few lessons yet to say how good it is.")
    if progress.wanted:
        click.echo("\nIt would most like these labelled next, as in `watchbook notebook seeing`:")
        for frame, why in progress.wanted:
            print_text(f"  frame {frame}: {why}")
