"""Tries each part of a diary for real. Its model calls are recorded and paid for like any others."""

import io
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PIL import Image

from engine.base.sentences import shorten
from engine.camera import CameraError
from engine.context.schedule import next_slot
from engine.context.snapshot import take_snapshot
from engine.diary import Diary
from engine.diary.calls.asking import ask
from engine.diary.calls.embedding import text_embedder
from engine.diary.calls.recording import Caller
from engine.diary.calls.spend import has_cap
from engine.diary.recipe import recipe_in_files
from engine.exchange.publishing.delivering import SWITCHED_OFF, try_destination, try_hugo
from engine.memory.outside import outside_tools
from engine.models.embedding import open_image_embedder
from engine.models.interface import Message, Request
from engine.models.pricing import is_countable
from engine.models.profile import profile_of
from engine.models.replies import read_text
from engine.models.settings import BUILTIN, OFF
from engine.owner.care.eye_test import number_card, prove_sight
from engine.owner.care.given_up import what_is_given_up
from engine.pipeline.alerts.notifying import Alert, has_listeners, notify
from engine.pipeline.alerts.weighing import has_second_opinion, taught_kinds
from engine.pipeline.alerts.wishes import sought
from engine.pipeline.forecast import month_in_words
from engine.pipeline.frigate import frigate_cameras
from engine.pipeline.frigate.following import try_frigate
from engine.pipeline.live.quota import SPARE_BYTES
from engine.pipeline.live.sources import LiveCamera, check_wishes, delay_of_folders, live_cameras
from engine.pipeline.roll_call.roll import try_roll_calls
from engine.vision.seeing.detectors import HOW_TO_TURN_ON, open_detector
from engine.vision.seeing.interface import View
from engine.writing.checking.chat_judge import ChatJudge
from engine.writing.checking.check import check
from engine.writing.checking.judges import open_judge
from engine.writing.checking.verdicts import Evidence, Source
from engine.writing.drafting.rehearsal import rehearse_templates
from events.detections import lessons
from events.errors import WatchbookError


@dataclass(frozen=True)
class Diagnosis:
    part: str
    state: Literal["ok", "off", "failed"]
    detail: str


class _Off(Exception):
    """The part is not in use. The message says how to switch it on."""


def examine(diary: Diary, *only: str, **more: Callable[[Diary], str]) -> Iterator[Diagnosis]:
    models = diary.settings.models
    trials: dict[str, Callable[[Diary], str]] = {
        "prompts": _prompts,
        "disk": _disk,
        **{
            f"camera {name}" if live.table != "camera" or live.part else "camera": partial(_camera, live)
            for name, live in live_cameras(diary).items()
        },
        **({"frigate": try_frigate} if frigate_cameras(diary) else {}),
        "schedule": _schedule,
        "detector": _detector,
        "vision": _vision,
        "writer": _writer,
        **({"summary": partial(_model, models.summary)} if models.summary else {}),
        "checker": _checker,
        "requests": what_is_given_up,
        "embedding": _text_embedder,
        "image_embedding": _image_embedder,
        "cost": month_in_words,
        "context": _context,
        "memory": _memory,
        "mcp": _outside_tools,
        "privacy": _privacy,
        "hugo": _hugo,
        "deploy": _deploy,
        "alerts": _alerts,
        "watch": _watch,
        **({"roll_calls": try_roll_calls} if diary.settings.roll_calls else {}),
        **more,
    }
    for part in only or trials:
        try:
            yield Diagnosis(part, "ok", trials[part](diary))
        except _Off as advice:
            yield Diagnosis(part, "off", str(advice))
        except (WatchbookError, OSError) as error:
            yield Diagnosis(part, "failed", diary.redact(str(error)))


def _prompts(diary: Diary) -> str:
    recipe = recipe_in_files(diary)
    rehearse_templates(diary, recipe)
    return f"{len(recipe.templates)} templates read."


def _disk(diary: Diary) -> str:
    free = shutil.disk_usage(diary.folder).free
    if free < SPARE_BYTES:
        raise WatchbookError(f"Only {free / 1e6:.0f} MB are free. Make room, or move the diary.")
    return f"{free / 1e9:.1f} GB free."


def _camera(live: LiveCamera, diary: Diary) -> str:
    if not live.settings.source:
        raise _Off(f"Set `source` under [{live.table}] to watch live.")
    try:
        camera = live.open(diary)
        width, height = Image.open(io.BytesIO(camera.grab().jpeg)).size
    except CameraError as error:
        raise WatchbookError(live.explain(error).removeprefix(f"Camera {live.name}: ")) from None
    return f"A fresh {width}×{height} picture from the {camera.kind} source."


def _schedule(diary: Diary) -> str:
    if (slot := next_slot(diary.now(), diary.settings)) is None:
        raise WatchbookError("Every time under [schedule] is after dark. Change them, or daylight_only.")
    return f"The next slot is {slot.astimezone(diary.zone):%a %H:%M}, in {diary.zone}."


def _detector(diary: Diary) -> str:
    if diary.settings.models.detector == "off":
        raise _Off(f"{HOW_TO_TURN_ON} Then the diary counts and times visits, and describes no empty frames.")
    detector = open_detector(diary, diary.cameras()[0])
    taught = sum(len(lessons(diary.log, camera)) for camera in diary.cameras())
    card = number_card(
        str(diary.log.head() % 1000)
    )  # a new one each time, or a reply would come from the cache
    if None in list(detector.detect([View(card)])):
        raise WatchbookError(f'{detector.name} cannot list what it sees. Try another, or detector = "local".')
    return f"The {detector.name} detector looked at a test picture. Lessons: {taught}."


def _vision(diary: Diary) -> str:
    name = diary.settings.models.vision
    number = prove_sight(Caller(diary, name, "doctor"))
    _require_a_price(diary, name)
    return f"{name} sees: it read the number {number} from a test picture."


def _model(name: str, diary: Diary) -> str:
    # A new seed each time, or the reply would come from the cache.
    request = Request((Message("user", "Greet me in one short sentence."),), 40, seed=diary.log.head() + 1)
    answer = ask(Caller(diary, name, "doctor"), request, read_text)
    _require_a_price(diary, name)
    return f"{name} says: {shorten(' '.join(answer.split()), 80)}"


def _writer(diary: Diary) -> str:
    name = diary.settings.models.writer
    return f"{_model(name, diary)} {_treatment(diary, name)}"


def _treatment(diary: Diary, name: str) -> str:
    profile = profile_of(name, diary.settings.providers)
    return f"It is treated as a {profile.size} model (`treat_as` under [providers.{profile.provider}])."


def _require_a_price(diary: Diary, name: str) -> None:
    if has_cap(diary) and not is_countable(name, diary.settings.providers):
        raise WatchbookError(
            f"{name} answers, but its price is unknown, so the cap cannot count it. "
            f"Set `prices` under [providers.{name.partition(':')[0]}]."
        )


def _checker(diary: Diary) -> str:
    if (name := diary.settings.models.checker) == OFF:
        raise _Off("Only references and figures are checked. Set `checker` under [models] for the rest.")
    now = diary.now().astimezone(diary.zone)
    evidence = Evidence(
        now, (Source("frame", 0, f"A white van is parked by a gate, {diary.log.head()} m away.", (now,)),)
    )
    judge = open_judge(Caller(diary, name, "doctor"), recipe_in_files(diary))
    true, invented = check(["A white van stood by the gate.", "A brown dog chased it."], evidence, judge)
    if true.kind == "unsupported" or invented.kind != "unsupported":
        raise WatchbookError(
            f"{name} cannot tell a plain invention from the truth. Choose another `checker`."
        )
    return f"{name} caught a planted invention." + f" {_treatment(diary, name)}" * isinstance(
        judge, ChatJudge
    )


def _text_embedder(diary: Diary) -> str:
    if (name := diary.settings.models.embedding) == OFF:
        raise _Off(
            "Memory is searched by keywords alone. Set `embedding` under [models] to search by meaning."
        )
    vectors = text_embedder(diary).embed(["A white van."])
    _require_a_price(diary, name)
    return f"{name} gives {vectors.shape[1]} dimensions."


def _image_embedder(diary: Diary) -> str:
    if (name := diary.settings.models.image_embedding) == OFF:
        raise _Off("Frames get no boredom score. Set `image_embedding` under [models].")
    if name == BUILTIN:
        return "The built-in measure is in use."
    vectors = open_image_embedder(name, diary.settings.providers, diary.env).embed([number_card("42")])
    return f"{name} gives {vectors.shape[1]} dimensions."


def _context(diary: Diary) -> str:
    _, facts = take_snapshot(diary, diary.now(), 0, with_news=True)
    if facts.failures:
        raise WatchbookError(
            " ".join([*facts.failures, "Check the network and [context]; entries carry on without."])
        )
    known = {
        "sun": facts.sun,
        "weather": facts.has("weather"),
        "news": facts.has("news"),
        "holidays": diary.settings.place.country,
    }
    told = ", ".join(["date", *(name for name, fact in known.items() if fact)])
    missing = ", ".join(name for name, fact in known.items() if not fact)
    return f"The writer is told: {told}." + f" [place] and [context] can add: {missing}." * bool(missing)


def _memory(diary: Diary) -> str:
    return diary.settings.memory.reach or "Every entry can be recalled."


def _outside_tools(diary: Diary) -> str:
    if not diary.settings.mcp:
        raise _Off("The writer has no outside tools. An [mcp.NAME] table adds some.")
    head = diary.log.head()
    with outside_tools(diary, diary.settings.mcp) as outside:
        count = len(outside.tools)
    if failures := diary.log.query("SELECT reason FROM failures WHERE id > ? AND step = 'mcp'", head):
        raise WatchbookError(" ".join(row["reason"] for row in failures))
    return f"{count} outside tools."


def _privacy(diary: Diary) -> str:
    settings = diary.settings
    if settings.privacy.people != "private":
        raise _Off(
            'Faces, looks and times are published. To spare them, set `people = "private"` under [privacy].'
        )
    if not settings.site.photos:
        return "People are private, and the journal has no photos."
    if settings.models.detector == OFF:
        raise _Off(f"No photo is published, because nothing can check it for people. {HOW_TO_TURN_ON}")
    return "People are private: their heads are blurred, and their times are rough."


def _hugo(diary: Diary) -> str:
    if not diary.settings.hugo.site:
        raise _Off("To write entries into a Hugo site of your own, set `site` under [hugo].")
    return try_hugo(diary)


def _deploy(diary: Diary) -> str:
    if not diary.settings.deploy.is_set:
        raise _Off("The site stays on this computer. Set `destination` under [deploy] to send it on.")
    if not diary.settings.deploy.enabled:
        raise _Off(SWITCHED_OFF)
    return try_destination(diary)


def _alerts(diary: Diary) -> str:
    if not has_listeners(diary.settings):
        raise _Off("Nobody is told of trouble. Set `urls` under [alerts].")
    if failures := notify(diary, Alert("test", "This is a test. Your diary can reach you here.")):
        raise WatchbookError(" ".join(failures))
    return "A test alert was sent."


def _watch(diary: Diary) -> str:
    settings = diary.settings
    if not (wishes := [wish.what for wish in settings.alerts.watch_for]):
        raise _Off("To be told at once of a fox or a parcel, set `watch_for` under [alerts].")
    check_wishes(diary)
    if not has_listeners(settings):
        raise WatchbookError("Nobody would be told of what you watch for. Set `urls` under [alerts].")
    taught = {kind for camera in diary.cameras() for kind in taught_kinds(diary, camera)}
    wordy = [
        wish
        for wish in wishes
        if not sought(wish).kinds and all(sought(wish).in_detection(kind) != "yes" for kind in taught)
    ]
    if wordy and not has_second_opinion(settings):
        raise WatchbookError(
            f"Nothing here can see {wordy[0]!r}. Ask for a kind of animal, a person or a vehicle, "
            "or teach it, or use a larger vision model."
        )
    return (
        f"`watchbook run` watches day and night for: {'; '.join(wishes)}. {delay_of_folders(diary)}".strip()
    )
