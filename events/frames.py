"""The one way to read frames. A withdrawn frame is left out unless it is asked for by name."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from events.log import Log, Row
from events.masks import Box, Masks

# Columns that a row does not have, for `rows`, `earliest` and `latest`.
STORED = "NOT (SELECT deleted FROM images_rows i WHERE i.id = f.image)"
DESCRIPTION = """coalesce((SELECT text FROM corrections c WHERE c.id = f.id),
    (SELECT text FROM descriptions d WHERE d.id = f.description_id), '')"""
REUSED_FROM = "(SELECT reused_from FROM descriptions_rows d WHERE d.id = f.description_id)"
SHOWING = "coalesce((SELECT showing FROM standing_looks l WHERE l.frame = f.id), 0)"
BOREDOM = "(SELECT band FROM scores s WHERE s.frame = f.id ORDER BY s.id DESC LIMIT 1)"


def stands(frame: str) -> str:
    """A condition for another table's query: the frame in this column, if any, has not been withdrawn."""
    return f"({frame} IS NULL OR EXISTS (SELECT 1 FROM standing_frames s WHERE s.id = {frame}))"


def cameras_in(log: Log) -> list[str]:
    """Those that the diary has footage or frames of, in the order that they came."""
    return [name for (name,) in log.tuples("SELECT id FROM cameras_rows ORDER BY first")]


def masks_on(log: Log, masks: Masks, image: str) -> tuple[Box, ...]:
    """Those of the camera whose frame or lesson it is. An imported photo is the first camera's."""
    if not any(masks.own.values()):
        return masks.shared
    names = [row["camera"] for row in Frames.ever(log).showing([image]).rows("camera")]
    names = names or [
        name for (name,) in log.tuples("SELECT camera FROM lessons_rows WHERE image = ?", image)
    ]
    return masks.of(*names or list(masks.own)[:1])


@dataclass(frozen=True)
class Frames:
    """A selection, narrowed a step at a time: `Frames(log).between(start, end).chosen().ids()`."""

    log: Log
    _view: str = "standing_frames"
    _where: str = "1"
    _parameters: tuple[Any, ...] = ()

    @classmethod
    def ever(cls, log: Log) -> Self:
        """The withdrawn ones too."""
        return cls(log, "frames")

    @classmethod
    def withdrawn(cls, log: Log) -> Self:
        return cls.ever(log)._and("f.withdrawn")

    def numbered(self, ids: Iterable[int]) -> Self:
        return self._and("f.id IN (SELECT value FROM json_each(?))", list(ids))

    def of(self, camera: str) -> Self:
        return self._and("f.camera = ?", camera)

    def showing(self, images: Iterable[str]) -> Self:
        return self._and("f.image IN (SELECT value FROM json_each(?))", list(images))

    def recorded_in(self, after: int, up_to: int) -> Self:
        """By position in the log."""
        return self._and("f.id > ? AND f.id <= ?", after, up_to)

    def between(self, start: datetime, end: datetime) -> Self:
        """From `start` up to, but not including, `end`. Misdated frames are of other hours, so only `ever` has them."""
        within = self.since(start).before(end)
        return within if self._view == "frames" else within.well_dated()

    def well_dated(self) -> Self:
        """Not taken while the clock was ahead, or re-dated since."""
        return self._and("f.id NOT IN (SELECT id FROM misdated_rows)")

    def from_footage(self, ids: Iterable[int]) -> Self:
        return self._and("f.footage IN (SELECT value FROM json_each(?))", list(ids))

    def since(self, moment: datetime) -> Self:
        return self._and("f.time >= ?", moment)

    def before(self, moment: datetime) -> Self:
        return self._and("f.time < ?", moment)

    def up_to(self, moment: datetime) -> Self:
        return self._and("f.time <= ?", moment)

    def at(self, moment: datetime | str) -> Self:
        return self._and("f.time = ?", moment)

    def peaks(self) -> Self:
        return self._and("f.role = 'peak'")

    def undecided(self) -> Self:
        """Neither chosen nor passed over yet."""
        return self._and("f.chosen IS NULL")

    def chosen(self) -> Self:
        return self._and("f.chosen")

    def stored(self) -> Self:
        """The disk quota has not taken the image."""
        return self._and(STORED)

    def unseen(self) -> Self:
        """By any detector."""
        return self._and(
            "NOT EXISTS (SELECT 1 FROM looks_rows l WHERE l.frame = f.id AND detector IS NOT NULL)"
        )

    def undescribed(self) -> Self:
        return self._and("f.description_id IS NULL")

    def described(self) -> Self:
        return self._and("f.description_id")

    def described_first_hand(self) -> Self:
        """By a call of its own, which the owner has not corrected."""
        return self.described()._and(
            f"{REUSED_FROM} IS NULL AND f.id NOT IN (SELECT id FROM corrections_rows)"
        )

    def first_of_their_image(self) -> Self:
        return self._and("NOT EXISTS (SELECT 1 FROM frames_rows e WHERE e.image = f.image AND e.id < f.id)")

    def dispensable_images(self, before: datetime) -> list[str]:
        """Oldest first: those last taken before then that no entry or lesson shows, and that wait for no step."""
        rows = self.log.query(
            f"""SELECT image FROM {self._view} f WHERE {self._where} AND {STORED}
                AND image NOT IN (SELECT image FROM entries_rows WHERE image IS NOT NULL)
                AND image NOT IN (SELECT image FROM standing_lessons)
                GROUP BY image HAVING max(time) < ? AND NOT max(chosen IS NULL OR f.id IN (
                    SELECT photo FROM entries_rows UNION SELECT photo FROM reflections_rows
                    UNION SELECT photo FROM held_rows EXCEPT SELECT NULL
                ) OR (chosen AND EXISTS (
                    SELECT 1 FROM intervals_rows WHERE outcome IS NULL AND start <= f.time AND f.time < "end"
                ))) ORDER BY max(time)""",
            *self._parameters,
            before,
        )
        return [row["image"] for row in rows]

    def rows(self, columns: str = "*", *, newest_first: bool = False, limit: int = -1) -> list[Row]:
        """In time order."""
        order = "f.time DESC, f.id DESC" if newest_first else "f.time, f.id"
        return self.log.query(
            f"SELECT {columns} FROM {self._view} f WHERE {self._where} ORDER BY {order} LIMIT ?",
            *self._parameters,
            limit,
        )

    def ids(self) -> list[int]:
        return [row["id"] for row in self.rows("id")]

    def images(self) -> list[str]:
        return sorted({row["image"] for row in self.rows("image")})

    def earliest(self, columns: str = "*") -> Row | None:
        return next(iter(self.rows(columns, limit=1)), None)

    def latest(self, columns: str = "*") -> Row | None:
        return next(iter(self.rows(columns, newest_first=True, limit=1)), None)

    def row(self, id: int | None, columns: str = "*") -> Row | None:
        return self._and("f.id = ?", id).earliest(columns)

    def _and(self, condition: str, *parameters: Any) -> Self:
        return replace(
            self, _where=f"{self._where} AND {condition}", _parameters=(*self._parameters, *parameters)
        )
