"""Records the owner's lessons, all or none."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.footage.finding import fingerprint, shown
from engine.keyframes.errors import BadFootage
from engine.owner.teaching.forgetting import withdraw_lessons
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.marks import Mark, Pictured, Sheet, is_hidden, refusal
from engine.owner.teaching.pictures import files_picture, frames_picture
from engine.owner.teaching.table import read_table
from engine.owner.teaching.yolo import read_yolo
from engine.vision.describing.amending import amend_descriptions
from engine.writing.keeping.dating import best_known_time
from events.detections import Lesson, lessons
from events.errors import DamagedDiary, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.log import Log
from events.masks import masked
from events.media import image_hash
from events.payloads.detections import Label, LessonTaught
from events.projections.detections import SAME_PICTURE
from events.withdrawals import in_withdrawn_hours

MAX_LESSONS = 500  # for one camera; each is fitted again whenever one changes


@dataclass
class Taught:
    """The numbers of the lessons that now stand."""

    new: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    unchanged: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class _Picture:
    jpeg: bytes
    frame: int | None
    file: str = ""
    fingerprint: str = ""
    camera: str = ""  # empty while only the owner can say


def teach_file(diary: Diary, path: Path, camera: str | None = None) -> Taught:
    """A CSV file, or a YOLO folder."""
    return teach_lessons(diary, read_yolo(path) if path.is_dir() else read_table(path), camera)


def teach_lessons(diary: Diary, sheet: Sheet, camera: str | None = None) -> Taught:
    """`camera` is for pictures from outside the diary. A frame's lesson is always its own camera's."""
    taught = record_lessons(diary, sheet, camera)
    diary.afterwards(refresh_site)
    return taught


def record_lessons(diary: Diary, sheet: Sheet, camera: str | None = None) -> Taught:
    """For an act that refreshes the site itself."""
    log, faults = diary.log, list(sheet.faults)
    by_picture: dict[Pictured, list[Mark]] = {}
    for mark in sheet.marks:
        by_picture.setdefault(mark.picture, []).append(mark)
    if len(by_picture) > MAX_LESSONS:
        raise _too_many(len(by_picture))
    vocabulary = cache(lambda name: Vocabulary(diary, name, sheet.marks))
    drafts: dict[int | str, tuple[_Picture, list[Label], str]] = {}
    for source, marks in by_picture.items():
        where = marks[0].where
        try:
            picture = _picture(diary, source)
        except BadFootage as error:
            vocabulary(camera or diary.cameras()[0]).labels(marks, faults)  # all faults are told at once
            name = shown(source) if isinstance(source, Path) else "that picture"
            faults.append((where, f"{name} cannot be taught: {error}."))
            continue
        picture = replace(picture, camera=_camera_of(diary, picture, camera, where))
        labels = vocabulary(picture.camera).labels(marks, faults)
        _, first, there = drafts.setdefault(
            picture.frame or image_hash(picture.jpeg), (picture, labels, where)
        )
        if not _are_the_same(first, labels):
            faults.append((where, f"it is the same picture as at {there}, with other labels. Keep one."))
    if faults:
        raise refusal(faults)
    taught, now = Taught(), best_known_time(diary)
    with log.transaction():
        all_masks, waiting = diary.masks(), []
        known = {name: lessons(log, name) for name in {picture.camera for picture, *_ in drafts.values()}}
        standing = {lesson.id: lesson for own in known.values() for lesson in own}
        for picture, labels, where in drafts.values():
            masks = all_masks.of(picture.camera)
            if picture.frame is not None and _is_withdrawn(log, picture.frame):
                raise refusal([(where, f"frame {picture.frame} has just been withdrawn.")])
            shown_labels = [label for label in labels if not is_hidden(label.box, masks)]
            if len(shown_labels) < len(labels):
                diary.report.warn(f"{where}: a box in that picture is under a privacy mask, and is left out.")
            jpeg = masked(picture.jpeg, masks)
            lesson = LessonTaught(
                image=image_hash(jpeg),
                labels=shown_labels,
                camera=picture.camera,
                frame=picture.frame,
                file=picture.file,
                fingerprint=picture.fingerprint,
            )
            waiting.append((lesson, jpeg, standing.get(_standing_for(log, lesson))))
        for name, added in Counter(lesson.camera for lesson, _, old in waiting if not old).items():
            if (total := len(known[name]) + added) > MAX_LESSONS:
                raise _too_many(total)
        for lesson, jpeg, old in waiting:
            if old and _says_the_same(log, old, lesson):
                taught.unchanged.append(old.id)
                continue
            log.media.put(jpeg)
            event = log.append(NewEvent(lesson, now, causes=[lesson.frame] if lesson.frame else []))
            (taught.changed if old else taught.new).append(event.position)
        amend_descriptions(diary, [lesson.frame for lesson, *_ in waiting if lesson.frame])
        if taught.changed:
            withdraw_lessons(diary, [])  # a replaced lesson may have had a picture of its own
    if taught.changed:
        log.remove_deleted_images()
    return taught


def _camera_of(diary: Diary, picture: _Picture, named: str | None, where: str) -> str:
    row = Frames.ever(diary.log).row(picture.frame, "camera")
    own: str = row["camera"] if row else picture.camera
    if own and named and own != named:
        diary.report.warn(f"{where}: that picture is from the camera {own}, so its lesson is too.")
    return own or named or diary.camera_called(None)


def _picture(diary: Diary, source: Pictured) -> _Picture:
    if isinstance(source, Lesson):
        return _of_lesson(diary, source.id)
    return _of_frame(diary, source) if isinstance(source, int) else _of_file(diary, source)


def _of_lesson(diary: Diary, lesson: int) -> _Picture:
    old = diary.log.one("SELECT * FROM lessons WHERE id = ?", lesson)
    if not old or old["withdrawn"] or diary.log.media.fault(old["image"]):
        raise BadFootage("its lesson was taken back, or its file is lost")
    jpeg = diary.log.media.get(old["image"])
    return _Picture(jpeg, old["frame"], old["file"], old["fingerprint"], old["camera"])


def _of_frame(diary: Diary, frame: int) -> _Picture:
    if _is_withdrawn(diary.log, frame):
        raise BadFootage("there is no such frame, or it was withdrawn; `watchbook frames` lists them")
    # An earlier lesson's picture may have outlasted the footage.
    if old := diary.log.one("SELECT id FROM standing_lessons WHERE frame = ?", frame):
        with suppress(BadFootage):
            return _of_lesson(diary, old["id"])
    try:
        return _Picture(frames_picture(diary, frame), frame)
    except DamagedDiary:
        raise BadFootage("its photo is no longer stored") from None


def _of_file(diary: Diary, file: Path) -> _Picture:
    jpeg, mark = files_picture(diary, file), fingerprint(file)
    frames = Frames.ever(diary.log)
    footage = [id for (id,) in diary.log.tuples("SELECT id FROM footage WHERE fingerprint = ?", mark)]
    found = frames.from_footage(footage).ids() or frames.showing([image_hash(file.read_bytes())]).ids()
    if found and _is_withdrawn(diary.log, found[0]):
        raise BadFootage(f"it is frame {found[0]}, which was withdrawn")
    return _Picture(jpeg, found[0] if found else None, shown(Path(file.name)), mark)


def _is_withdrawn(log: Log, frame: int) -> bool:
    return not Frames(log).row(frame, "id") or bool(in_withdrawn_hours(log, [frame]))


def _standing_for(log: Log, lesson: LessonTaught) -> int:
    """The number of the lesson that it would replace, or 0."""
    same = lesson.camera, lesson.image, lesson.frame, lesson.fingerprint
    row = log.one(f"SELECT id FROM standing_lessons WHERE {SAME_PICTURE}", *same)
    return int(row["id"]) if row else 0


def _says_the_same(log: Log, old: Lesson, new: LessonTaught) -> bool:
    """A lesson whose picture was lost is taught afresh."""
    is_whole = not log.media.fault(old.image)
    return is_whole and old.frame == new.frame and _are_the_same(old.labels, new.labels)


def _are_the_same(first: Sequence[Label], second: Sequence[Label]) -> bool:
    return Counter(first) == Counter(second)


def _too_many(count: int) -> WatchbookError:
    return WatchbookError(
        f"Nothing was taught. That makes {count} lessons, and a camera's limit is {MAX_LESSONS}. "
        "A few dozen are usually enough."
    )
