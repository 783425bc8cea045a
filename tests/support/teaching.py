"""Label files for a `lab`, and the lessons that stand in it."""

from events.detections import lessons
from events.frames import Frames
from events.roster import roster
from events.story import Story
from tests.support.lab import draw_still

HEADER = "file,kind,subject,left,top,right,bottom"


def with_hens(lab):
    for name, looks in (("Pearl", "white hen"), ("Rusty", "brown hen")):
        lab.run("subject", "add", name, "--looks", looks)
    return lab


def table(lab, *rows, header=HEADER):
    """Beside it are a.jpg, b.jpg and c.jpg."""
    folder = lab.footage.with_name("labelled")
    for name in "abc":
        if not (folder / f"{name}.jpg").exists():
            draw_still(folder / f"{name}.jpg", name)
    (path := folder / "labels.csv").write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return path


def taught(lab):
    """By file or else by frame: each label's kind, name and box."""
    with lab.open(read_only=True) as diary:
        names = {subject.id: subject.label for subject in roster(Story(diary.log))}
        return {
            lesson.file or lesson.frame: [
                (each.kind, names.get(each.subject), each.box) for each in lesson.labels
            ]
            for lesson in lessons(diary.log)
        }


def standing(lab):
    with lab.open(read_only=True) as diary:
        return lessons(diary.log)


def frames_of(lab):
    with lab.open(read_only=True) as diary:
        return Frames(diary.log).ids()


def photos_in(folder):
    return {path.stem for path in folder.glob("media/*/*.jpg")}


def scripted_trial(camera, diary):
    count = len(lessons(diary.log, camera))
    return count, {"fox: there or not": (2 * count - 1, 2 * count)}
