"""Opens the detector that the settings name."""

from functools import partial

from engine.diary import Diary
from engine.diary.recipe import Recipe
from engine.footage.executors import Executor
from engine.vision.seeing.asking import AskingDetector
from engine.vision.seeing.interface import Detector
from events.errors import WatchbookError

HOW_TO_TURN_ON = 'Set detector = "local" or "vision" under [models] in diary.toml.'
_CPUS_FOR_A_MODEL = 2


def open_detector(
    diary: Diary,
    camera: str,
    executor: Executor | None = None,
    recipe: Recipe | None = None,
    purpose: str = "detect",
) -> Detector:
    """It loads no model until it is asked to look. With no recipe, any template comes from the files."""
    models = diary.settings.models
    if models.detector == "off":
        raise WatchbookError(f"This diary has no detector. {HOW_TO_TURN_ON}")
    # On one machine, the models use every core already. A hosted model's rate limit is kept by one process.
    mapper = partial(executor.map, cpus=_CPUS_FOR_A_MODEL) if executor and executor.remote else None
    if models.detector == "vision":
        return AskingDetector(
            diary, mapper if models.vision.startswith("local:") else None, recipe, camera, purpose
        )
    from engine.vision.seeing.embedded import (
        EmbeddedDetector,  # it brings a dozen modules that others never need
    )

    return EmbeddedDetector(diary, mapper, camera)
