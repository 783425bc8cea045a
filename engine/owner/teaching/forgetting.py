"""Takes lessons back, with their pictures and all that was fitted from them."""

import shutil
from collections.abc import Sequence

from engine.diary import Diary
from engine.exchange.publishing import refresh_site
from engine.vision.describing.amending import amend_descriptions
from events.errors import WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.log import Log
from events.payloads.detections import LessonsWithdrawn

_AMONG = "IN (SELECT value FROM json_each(?))"


def take_back(diary: Diary, spans: Sequence[tuple[int, int]], camera: str | None = None) -> list[int]:
    """Each span is a first and a last number. Returns the lessons that went."""
    log, numbers = diary.log, set()
    with log.transaction():
        for first, last in spans:
            sql = "SELECT id FROM standing_lessons WHERE id BETWEEN ? AND ? AND camera = coalesce(?, camera)"
            found = log.tuples(sql, first, last, camera)
            if not found:
                named = first if first == last else f"from {first} to {last}"
                whose = f" of the camera {camera}" if camera else ""
                raise WatchbookError(f"There is no lesson {named}{whose}. `watchbook teach` lists them.")
            numbers |= {id for (id,) in found}
        withdraw_lessons(diary, sorted(numbers))
    log.remove_deleted_images()
    forget_pictures(diary)
    diary.afterwards(refresh_site)
    return sorted(numbers)


def lessons_on(log: Log, frames: Sequence[int]) -> list[int]:
    """With any that was taught from the same file before the file was replayed."""
    rows = Frames.ever(log).numbered(frames).rows("image, footage")
    found = log.tuples(
        f"""SELECT id FROM standing_lessons WHERE frame {_AMONG} OR image {_AMONG}
            OR fingerprint IN (SELECT fingerprint FROM footage WHERE id {_AMONG}) ORDER BY id""",
        list(frames),
        [row["image"] for row in rows],
        [row["footage"] for row in rows],
    )
    return [id for (id,) in found]


def withdraw_lessons(diary: Diary, numbers: Sequence[int]) -> None:
    """Inside a transaction. Every lesson's picture that is then of no more use is marked for deletion."""
    log = diary.log
    rows = log.tuples(
        f"""SELECT image FROM lessons JOIN images i ON i.id = image WHERE NOT deleted
            EXCEPT SELECT image FROM standing_lessons WHERE id NOT {_AMONG}
            EXCEPT SELECT image FROM entries_rows""",
        list(numbers),
    )
    unused = {image for (image,) in rows}
    unused -= set(Frames.ever(log).showing(unused).images())
    if numbers or unused:
        withdrawn = LessonsWithdrawn(lessons=list(numbers), deleted=sorted(unused))
        log.append(NewEvent(withdrawn, diary.now(), causes=numbers))
        frames = log.tuples(f"SELECT frame FROM lessons WHERE frame AND id {_AMONG}", list(numbers))
        amend_descriptions(diary, [frame for (frame,) in frames])


def forget_pictures(diary: Diary) -> None:
    """What the detector keeps of the pictures that it has studied. It is made again when it is next needed."""
    shutil.rmtree(diary.cache_folder / "seeing", ignore_errors=True)
