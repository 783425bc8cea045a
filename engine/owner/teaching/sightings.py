"""The lesson in a corrected sighting. The owner spoke only of the roster, so the rest comes from detections."""

from collections.abc import Sequence

from engine.diary import Diary
from engine.owner.talking import frame_numbered
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.lessons import record_lessons
from engine.owner.teaching.marks import Mark, Sheet
from events.detections import detections_in
from events.errors import WatchbookError
from events.kinds import ANIMAL, lineage, may_be_the_same
from events.payloads.detections import Detection, Label


def teach_sighting(diary: Diary, frame: int, subjects: Sequence[int]) -> None:
    """The correction stands whether or not it makes a lesson."""
    vocabulary = Vocabulary(diary, frame_numbered(diary.log, frame)["camera"])
    found = detections_in(diary.log, [frame]).get(frame)
    if found is None and diary.settings.models.detector == "off":
        return
    kinds = {subject.id: vocabulary.kind_of(subject.id) for subject in vocabulary.subjects}
    labels = None if found is None else labels_for(found, subjects, kinds)
    if labels is None:
        diary.report.note(
            "It is not clear what else is in that frame, so the detector learns nothing from it. "
            f"`watchbook teach --frame {frame} --shows …` says all that is there."
        )
        return
    where = f"frame {frame}"
    marks = [
        Mark(where, frame, label.kind, vocabulary.words_for(label) if label.subject else "", label.box)
        for label in labels
    ]
    try:
        taught = record_lessons(diary, Sheet(marks or [Mark(where, frame)]))
    except WatchbookError as error:
        diary.report.warn(f"The sighting is corrected, but it makes no lesson. {error}")
        return
    for lesson in (*taught.new, *taught.changed):
        things = ", ".join(map(vocabulary.words_for, labels)) or "nothing"
        diary.report.note(f"The detector is taught that the frame shows {things} (lesson {lesson}).")


def labels_for(found: Sequence[Detection], named: Sequence[int], kinds: dict[int, str]) -> list[Label] | None:
    """`kinds` is by subject, for the whole roster. None if any labels might teach something false."""
    ours = [each for each in found if any(may_be_the_same(each.kind, kind) for kind in kinds.values())]
    others = [each for each in found if each not in ours]
    labels = [
        Label(kind=kinds[each.subject], subject=each.subject, box=each.box)
        for each in ours
        if each.subject in named and each.subject
    ]
    boxes = [each for each in ours if each.subject not in named]
    names = [subject for subject in named if subject not in [label.subject for label in labels]]
    if len(boxes) > len(names) and any(_is_vague(each, kinds) for each in boxes):
        return None  # "a bird" that is none of ours may be a crow, or may be nothing
    if len(names) > len(boxes) and any(
        ANIMAL in lineage(each.kind) and each.by != "owner" for each in others
    ):
        return None  # the "cat" may be the hen that was missed
    if len(names) == len(boxes) == 1:
        labels.append(Label(kind=kinds[names[0]], subject=names[0], box=boxes[0].box))
    elif len(names) == len(boxes) and all(each.by == "owner" and each.box for each in boxes):
        labels += [Label(kind=each.kind, box=each.box) for each in boxes]  # drawn by hand, so worth keeping
    else:
        labels += [Label(kind=kinds[subject], subject=subject) for subject in names]
    return labels + [Label(kind=each.kind, box=each.box) for each in others]


def _is_vague(detection: Detection, kinds: dict[int, str]) -> bool:
    exact = lineage(detection.kind)[0]
    return exact == ANIMAL or exact not in {lineage(kind)[0] for kind in kinds.values()}
