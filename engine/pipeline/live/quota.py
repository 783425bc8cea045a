"""Keeps our recordings and keyframes within the disk quota. The owner's own files are never touched."""

import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from engine.diary import Diary
from engine.footage.finding import fingerprint
from engine.pipeline.live.sources import RECORDINGS, all_recordings
from events.event import NewEvent
from events.frames import Frames
from events.log import Log
from events.media import write_atomically
from events.payloads.live import ImagesPruned

SPARE_BYTES = 500_000_000  # left free on the disk, for the log and for everybody else
_KEPT_AT_LEAST = timedelta(days=2)
_PRUNED_AHEAD = 0.02  # of the quota, as finding what may go reads every frame
_PRUNED_AT_ONCE = 500
_RECOUNTED = """SELECT 1 FROM events WHERE position > ? AND type IN (
    'images.pruned', 'frame.withdrawn', 'entry.withdrawn', 'diary.erased', 'entry.imported', 'images.lost',
    'images.found', 'lesson.taught', 'lessons.withdrawn') LIMIT 1"""


def size_of(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # the recorder renames its clips, and a damaged file has no size
            total += path.stat().st_size if path.is_file() else 0
    return total


def has_room(diary: Diary) -> bool:
    return shutil.disk_usage(diary.folder).free > SPARE_BYTES / 2


def quota_of(diary: Diary) -> int:
    """In bytes. The cameras pool theirs."""
    return int(sum(camera.quota_gb for camera in diary.settings.all_cameras.values()) * 1e9)


def keep_quota(diary: Diary) -> None:
    """The oldest scanned clips go first, and then old keyframes that no entry has as its photo."""
    used = size_of(diary.folder / RECORDINGS) + media_size(diary)
    quota = quota_of(diary)
    over_quota = used - quota
    over_quota -= clear_scanned_clips(diary, over_quota)
    # A disk that something else has filled is no reason to thin the diary. Nor is a clip still to be scanned.
    if over_quota > 0 and (beyond := over_quota - size_of(diary.folder / RECORDINGS)) > 0:
        _prune(diary, beyond + int(quota * _PRUNED_AHEAD))


def clear_scanned_clips(diary: Diary, at_least: int = 0) -> int:
    """Returns the bytes freed. It only reads the log, so it can make the room that writing needs."""
    excess, freed = max(at_least, SPARE_BYTES - shutil.disk_usage(diary.folder).free), 0
    for clip in all_recordings(diary):
        if freed < excess and _is_scanned(diary.log, clip):
            freed += clip.stat().st_size
            clip.unlink()
    return freed


def _is_scanned(log: Log, clip: Path) -> bool:
    """A clip that could not be read has given all that it will."""
    sql = "SELECT 1 FROM footage WHERE fingerprint = ?1 UNION SELECT 1 FROM skipped_footage WHERE id = ?1"
    return bool(log.one(sql, fingerprint(clip)))


def _prune(diary: Diary, excess: int) -> None:
    log, doomed = diary.log, []
    with log.transaction():
        for image in Frames.ever(log).dispensable_images(diary.now() - _KEPT_AT_LEAST):
            if excess > 0:
                doomed.append(image)
                excess -= log.media.size(image)
        for at in range(0, len(doomed), _PRUNED_AT_ONCE):
            log.append(NewEvent(ImagesPruned(deleted=doomed[at : at + _PRUNED_AT_ONCE]), diary.now()))
    if doomed:
        log.remove_deleted_images()
        (diary.cache_folder / "media-size").unlink(missing_ok=True)  # `status` may have counted meanwhile


def media_size(diary: Diary) -> int:
    """A year's keyframes are too many to add up every cycle, so the total is carried on from a note."""
    log, note, head = diary.log, diary.cache_folder / "media-size", diary.log.head()
    try:
        position, noted = map(int, note.read_text(encoding="ascii").split())
        if position > head or log.one(_RECOUNTED, position):
            raise ValueError("the note is out of date")
        new = Frames.ever(log).recorded_in(position, head).first_of_their_image().images()
        size = noted + sum(map(log.media.size, new))
        if not new:
            return size
    except (OSError, ValueError):
        size = size_of(diary.folder / "media")
    with suppress(OSError):  # on a full disk, which is when the quota matters most
        write_atomically(note, f"{head} {size}".encode())
    return size
