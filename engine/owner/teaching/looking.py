"""Shows the detector pictures that are not in the diary, and records none of them."""

from collections.abc import Sequence
from pathlib import Path

from engine.diary import Diary
from engine.footage.finding import shown
from engine.keyframes.errors import BadFootage
from engine.models.local import extra
from engine.vision.seeing.interface import View
from engine.vision.seeing.originals import enlarged_still
from events.errors import WatchbookError
from events.masks import masked
from events.payloads.detections import Detection

MAX_PICTURES = 1000  # all are held at once, as each is part of the others' usual view


def look_at(diary: Diary, files: Sequence[Path], camera: str | None = None) -> list[list[Detection] | None]:
    """In order. None for a picture that the detector could make nothing of."""
    from engine.vision.seeing.detectors import open_detector

    camera = diary.camera_called(camera)
    if len(files) > MAX_PICTURES:
        raise WatchbookError(f"That is over the limit of {MAX_PICTURES:,} pictures. Name fewer at a time.")
    if diary.settings.models.detector == "off":
        _borrow_embedded_detector(diary)
    views, faults, masks = [], [], diary.masks().of(camera)
    for file in files:
        try:
            views.append(View(masked(enlarged_still(file, diary.settings.keyframes.aspect), masks)))
        except BadFootage as error:
            faults.append(f"{shown(file)} cannot be looked at: {error}.")
    if faults:
        raise WatchbookError("\n".join(faults))
    findings = diary.report.track(open_detector(diary, camera).detect(views), "Looking", len(views))
    return [found.detections if found else None for found in findings]


def _borrow_embedded_detector(diary: Diary) -> None:
    if extra.missing(extra.FOR_SEEING):
        raise WatchbookError(
            'The detector is off. Under [models] in diary.toml, set detector = "vision" to ask the vision '
            f'model, or detector = "local" for the embedded ones. For those: {extra.HOW_TO_INSTALL}'
        )
    diary.report.note("The diary's detector is off, so the embedded one is used for this look.")
    models = diary.settings.models.model_copy(update={"detector": "local"})
    diary.settings = diary.settings.model_copy(update={"models": models})
