"""The detector that asks the vision model, for machines that cannot run the embedded ones."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PIL import Image

from engine.diary import Diary
from engine.diary.calls.asking import MOST_ROUNDS, afresh, ask, failed_rounds, record_failure
from engine.diary.calls.patience import Patience
from engine.diary.calls.recording import Caller, Mapper
from engine.diary.recipe import Recipe, recipe_in_files
from engine.models.errors import BadReply, ModelError, ModelUnavailable
from engine.models.interface import Message, Request
from engine.vision.planning import stated_view
from engine.vision.seeing.interface import Findings, View
from engine.vision.seeing.stated_boxes import box_form_of
from engine.vision.seeing.stated_things import beyond_stock, kinds_offered, read_things, things_schema
from events.cameras import SOLE_CAMERA
from events.detections import lessons
from events.masks import masked
from events.media import image_hash

_LONGEST_SIDE = 1000  # pixels; services charge for more, or scale it away
_QUALITY = 85
_TOKENS = 450  # about a dozen things. A reply that is cut off is asked for again, with twice as many.
_AT_ONCE_ON_A_CLUSTER = 24


@dataclass(frozen=True)
class _Question:
    job: str
    frames: list[int]  # none for a picture that is not in the diary
    request: Request
    size: tuple[int, int]  # of the picture as it is sent


class AskingDetector:
    is_paid = True

    def __init__(
        self,
        diary: Diary,
        mapper: Mapper | None = None,
        recipe: Recipe | None = None,
        camera: str = SOLE_CAMERA,
        purpose: str = "detect",
    ) -> None:
        self.name, self._camera, self._purpose = diary.settings.models.vision, camera, purpose
        self._diary, self._mapper, self._patience = diary, mapper, Patience()
        self._form = box_form_of(self.name)
        spellings = {
            label.kind.casefold(): label.kind for each in lessons(diary.log, camera) for label in each.labels
        }
        self._taught = sorted(spellings.values())
        self._prompt = (recipe or recipe_in_files(diary)).render(
            "detect.j2",
            taught=beyond_stock(self._taught),
            kinds=kinds_offered(self._taught),
            boxes=self._form,
            view=stated_view(diary, camera),
        )

    def detect(self, views: Sequence[View]) -> Iterator[Findings | None]:
        caller = self._caller()
        at_once = _AT_ONCE_ON_A_CLUSTER if self._mapper else caller.model.abilities.concurrency
        try:
            for start in range(0, len(views), at_once):
                questions = [self._question(view) for view in views[start : start + at_once]]
                caller.prefetch([each.request for each in questions if each], self._mapper)
                for question in questions:
                    yield self._findings(question) if question else None
                if self._patience.is_spent:
                    raise ModelUnavailable(
                        f"{self.name} has failed on many pictures in a row. Try `watchbook doctor`."
                    )
        except ModelError as error:
            record_failure(caller, f"detect:{self.name}", error)
            raise

    def _question(self, view: View) -> _Question | None:
        """None for a picture that the model has had its chances with."""
        job = f"detect:{view.frame or image_hash(view.jpeg)}:{self.name}"
        if (rounds := failed_rounds(self._diary.log, job)) >= MOST_ROUNDS:
            return None
        jpeg, size = _fitted(masked(view.jpeg, self._diary.masks().of(self._camera)))
        message, schema = Message("user", self._prompt, (jpeg,)), things_schema(self._taught, self._form)
        request = afresh(Request((message,), _TOKENS, schema=schema), rounds)
        return _Question(job, [view.frame] if view.frame else [], request, size)

    def _findings(self, question: _Question) -> Findings | None:
        caller = self._caller()
        read = partial(read_things, taught=self._taught, size=question.size, form=self._form)
        try:
            found = ask(caller, question.request, read)
        except BadReply as error:
            self._patience.count_failure(error)
            record_failure(caller, question.job, error, question.frames)
            return None
        self._patience.count_success()
        return Findings(found, tuple(caller.calls))

    def _caller(self) -> Caller:
        return Caller(self._diary, self.name, self._purpose)


def _fitted(jpeg: bytes) -> tuple[bytes, tuple[int, int]]:
    picture = Image.open(io.BytesIO(jpeg))
    if max(picture.size) <= _LONGEST_SIDE:
        return jpeg, picture.size
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.convert("RGB").save(smaller := io.BytesIO(), "JPEG", quality=_QUALITY)
    return smaller.getvalue(), picture.size
