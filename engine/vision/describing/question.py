"""What a vision model is asked about a frame, and how its answer becomes a description."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from engine.config.prompts import variables_of
from engine.diary import Diary
from engine.diary.recipe import Recipe
from engine.models.interface import Message, Reply, Request
from engine.models.non_answers import what_was_seen
from engine.models.profile import profile_of
from engine.models.replies import read_text
from engine.vision.boredom import band_of
from engine.vision.describing.companions import companions_of, sheet_for
from engine.vision.describing.narrow import narrow_description, subject_among, topic_of
from engine.vision.describing.pictures import close_up_of
from engine.vision.describing.refuting import borne_out, testimony_on
from engine.vision.planning import camera_of, stated_view
from engine.vision.seeing.originals import original_of
from events.log import Row
from events.payloads.detections import Detection

MAX_SENTENCES = 5
TEMPLATE = "describe.j2"
# The template's variables for a whole frame that no detector has looked at.
UNSEEN = {
    "boredom": None,
    "seen": None,
    "close_up": None,
    "true_colours": True,
    "photos": 1,
    "small_model": False,
    "view": "",
}
_TOKENS = 150
_NARROW_TOKENS = 60


@dataclass(frozen=True)
class VisionQuestion:
    request: Request
    read: Callable[[Reply], str]
    companions: Sequence[int] = ()  # the other frames that it shows


def question_about(diary: Diary, recipe: Recipe, frame: Row) -> VisionQuestion:
    """A template gets a close-up, or several photos, only if it has the variable that tells it so."""
    model, used = recipe.settings.models.vision, variables_of(recipe.templates, TEMPLATE)
    is_small = profile_of(model, diary.settings.providers).size == "small"
    testimony = testimony_on(diary.log, frame["id"])
    seen = testimony and dict(Counter(each.kind for each in testimony.found))
    view = stated_view(diary, camera_of(diary.log, frame["id"]))
    prompt = partial(
        recipe.render,
        TEMPLATE,
        **UNSEEN
        | {"boredom": band_of(diary.log, [frame["id"]]), "seen": seen, "small_model": is_small, "view": view},
    )
    if is_small and testimony and "close_up" in used:
        return _narrow_question(original_of(diary, frame["id"]), testimony.found, prompt)

    companions = companions_of(diary, frame["id"]) if "photos" in used and not is_small else {}
    picture = diary.picture(frame["image"])
    shown = sheet_for(picture, list(companions.values())) if companions else picture
    return VisionQuestion(
        Request((Message("user", prompt(photos=1 + len(companions)), (shown,)),), _TOKENS),
        lambda reply: borne_out(read_description(reply), testimony, model, diary.settings),
        list(companions),
    )


def read_description(reply: Reply) -> str:
    return " ".join(list(dict.fromkeys(what_was_seen(read_text(reply, min_words=2))))[:MAX_SENTENCES])


def _narrow_question(jpeg: bytes, found: Sequence[Detection], prompt: Callable[..., str]) -> VisionQuestion:
    subject = subject_among(found)
    shown = close_up_of(jpeg, subject.box if subject else None)
    if subject and not subject.box:  # the owner did not say where it is
        shown = replace(shown, is_clear=False)
    text = prompt(close_up=topic_of(subject), true_colours=shown.has_true_colours)
    return VisionQuestion(
        Request((Message("user", text, (shown.jpeg,)),), _NARROW_TOKENS),
        lambda reply: narrow_description(found, shown, what_was_seen(read_text(reply))[0]),
    )
