"""Mends a diary in place. A photo is named by its content, so only the very same bytes can stand in for it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from engine.diary import Diary
from engine.footage.finding import fingerprint, is_still, walk_footage
from engine.owner.care.copying import images_marked, scratch_in
from events import database
from events.errors import DamagedDiary, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.locking import exclusively
from events.log import WRITE_LOCK, Log
from events.masks import Masks, masked
from events.media import MediaStore, image_hash
from events.payloads.care import ImagesFound, ImagesLost
from events.projections.images import LOST
from events.salvage import salvage
from events.verify import file_faults, image_faults


def mend_database(folder: Path) -> bool:
    """Makes diary.db afresh if it is damaged, and says whether it was. Other processes may hold it open."""
    if not (folder / database.FILE_NAME).exists():
        return False
    with Log(folder, as_found=True) as log:
        if not file_faults(log):
            return False
    with exclusively(log.folder / WRITE_LOCK), scratch_in(log.folder) as scratch:
        try:
            salvage(log.path, scratch)
        except DamagedDiary as error:
            raise DamagedDiary(
                f"{error} The damage is to the events themselves, so nothing was changed. "
                f"{database.HOW_TO_RESTORE}"
            ) from error
        with Log(scratch) as fresh, closing(database.connect(log.path, "mode=rw")) as in_place:
            fresh.db.conn.backup(in_place.conn)
    return True


def mend_images(diary: Diary, places: Sequence[Path]) -> int:
    """From the backups and footage in `places`, and the footage where it was scanned. Returns how many."""
    log = diary.log
    log.media.clear_leftovers()
    sought = {*image_faults(log), *images_marked(log, [LOST])}
    wanted = {image for image in sought if log.media.fault(image)}
    for place in places:
        wanted -= {image for image in wanted if log.media.take(image, MediaStore(place))}
    masks = diary.masks()
    for jpeg in chain(_photos_in_footage(diary, wanted, places), _pictures_taught(diary, wanted, places)):
        for candidate in _as_once_masked(jpeg, masks, diary.cameras()):
            if image_hash(candidate) in wanted:
                wanted.remove(log.media.put(candidate))
    take_back_found(log)
    log.remove_deleted_images()  # the owner may have deleted one meanwhile
    return len(sought - wanted)


def take_back_found(log: Log) -> None:
    if found := turned_up(log):
        log.append(NewEvent(ImagesFound(found=found), log.clock()))


def turned_up(log: Log) -> list[str]:
    """Images that were accepted as lost, and are whole again."""
    return [image for image in images_marked(log, [LOST]) if not log.media.fault(image)]


def accept_loss(log: Log) -> int:
    """What is left of a damaged file stays where it is."""
    if lost := sorted(image_faults(log)):
        log.append(NewEvent(ImagesLost(lost=lost), log.clock()))
    return len(lost)


def _as_once_masked(jpeg: bytes, masks: Masks, cameras: list[str]) -> Iterator[bytes]:
    """Masks are mostly added at the end of the list, so its beginnings are what it used to be."""
    own = {masks.of(camera)[len(masks.shared) :] for camera in cameras}
    once = {
        masks.shared[:shared] + boxes[:count]
        for boxes in own
        for shared in range(len(masks.shared) + 1)
        for count in range(len(boxes) + 1)
    }
    return (masked(jpeg, boxes) for boxes in sorted(once))


def _photos_in_footage(diary: Diary, wanted: set[str], places: Sequence[Path]) -> Iterator[bytes]:
    """`wanted` shrinks as the caller finds them."""
    if not wanted:
        return
    from engine.exchange.importing.photos import clean_jpeg  # these load the decoders
    from engine.keyframes.clip import Clip
    from engine.keyframes.errors import BadFootage
    from engine.keyframes.shape import AUTO, STORED
    from engine.keyframes.still import read_still

    log, settings = diary.log, diary.settings
    frames = Frames.ever(log).showing(wanted).rows('image, footage, "offset", width, height')
    sql = "SELECT id, fingerprint, path, camera FROM footage WHERE id IN (SELECT value FROM json_each(?))"
    scanned = {row["id"]: row for row in log.query(sql, [frame["footage"] for frame in frames])}
    sources = {row["fingerprint"]: row for row in scanned.values()}
    imported = wanted - {frame["image"] for frame in frames}
    for file in [*(Path(row["path"]) for row in sources.values() if row["path"]), *_files_in(diary, places)]:
        with suppress(OSError, BadFootage, WatchbookError):  # another file may yet serve
            if not (wanted and file.is_file()):
                continue
            source = sources.pop(fingerprint(file), None)
            if source and is_still(file):
                aspects = {settings.scanning(source["camera"]).aspect, AUTO, STORED}  # it may have changed
                yield from (read_still(file, aspect)[1].jpeg for aspect in aspects)
            elif source:
                ids = {row["id"] for row in scanned.values() if row["fingerprint"] == source["fingerprint"]}
                own = [frame for frame in frames if frame["footage"] in ids]
                offsets, size = [frame["offset"] for frame in own], (own[0]["width"], own[0]["height"])
                photos = Clip(file, fps=settings.footage.fps).photos_again(offsets, size)
                yield from (photo.jpeg for photo in photos)
            elif imported & wanted and is_still(file):
                yield clean_jpeg(file)


def _pictures_taught(diary: Diary, wanted: set[str], places: Sequence[Path]) -> Iterator[bytes]:
    sql = "SELECT frame, fingerprint FROM standing_lessons WHERE image IN (SELECT value FROM json_each(?))"
    if not (lessons := diary.log.query(sql, sorted(wanted))):
        return
    from engine.owner.teaching.pictures import files_picture, frames_picture  # these load the decoders

    prints = {lesson["fingerprint"] for lesson in lessons}
    sql = "SELECT path FROM footage WHERE fingerprint IN (SELECT value FROM json_each(?))"
    for file in [
        *(Path(path) for (path,) in diary.log.tuples(sql, sorted(prints))),
        *_files_in(diary, places),
    ]:
        with suppress(OSError, WatchbookError):
            if file.is_file() and fingerprint(file) in prints:
                yield files_picture(diary, file)
    for frame in filter(None, (lesson["frame"] for lesson in lessons)):
        with suppress(WatchbookError):
            yield frames_picture(diary, frame)


def _files_in(diary: Diary, places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        yield from walk_footage(place, diary.report.warn) if place.is_dir() else [place]
