"""What is believed to be in each frame, and the lessons that stand."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from events.cameras import SOLE_CAMERA
from events.log import Log
from events.payloads.detections import Detection, Label


@dataclass(frozen=True)
class Lesson:
    id: int
    image: str
    labels: tuple[Label, ...]
    frame: int | None
    file: str


def detections_in(log: Log, frames: Iterable[int]) -> dict[int, list[Detection]]:
    """By frame. One that was seen to be empty has an empty list, and one that was never seen is left out."""
    rows = log.query(
        """SELECT l.frame, kind, box, score, "by", subject, odds FROM standing_looks l
           LEFT JOIN detections d ON d.look = l.id
           WHERE l.frame IN (SELECT value FROM json_each(?)) ORDER BY l.frame, number""",
        list(frames),
    )
    found: dict[int, list[Detection]] = {row["frame"]: [] for row in rows}
    for row in rows:
        if row["kind"] is not None:
            plain = {name: row[name] for name in ("kind", "score", "by", "subject")}
            box, odds = json.loads(row["box"] or "null"), json.loads(row["odds"])
            found[row["frame"]].append(Detection(**plain, box=box, odds=odds))
    return found


def lessons(log: Log, camera: str = SOLE_CAMERA) -> list[Lesson]:
    """Oldest first. One whose picture is lost teaches nothing, and is left out."""
    sql = """SELECT s.* FROM standing_lessons s JOIN images i ON i.id = s.image
             WHERE camera = ? AND NOT deleted ORDER BY s.id"""
    return [
        Lesson(
            row["id"],
            row["image"],
            tuple(Label(**label) for label in json.loads(row["labels"])),
            row["frame"],
            row["file"] or "",
        )
        for row in log.query(sql, camera)
    ]
