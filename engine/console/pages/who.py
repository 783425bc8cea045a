"""Who is this? A lesson says all that is in a frame, so it is taught only when each box has its answer."""

from collections import Counter
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.who_card import STALE, CropCard, Spot, look_at, usual_size
from engine.console.pages.who_progress import standings
from engine.diary import Diary
from engine.owner.talking import add_subject
from engine.owner.teaching.labels import Vocabulary
from engine.owner.teaching.marks import Sheet
from engine.owner.teaching.slides import Slide, Tagged, teach_slide, things_of, undo_lesson, words_of
from engine.vision.seeing.wanted import frames_to_ask
from events.detections import lessons
from events.errors import WatchbookError
from events.frames import Frames
from events.kinds import ANIMAL, BIRD, PERSON, may_be_the_same, stock_kind

LESSONS = "lessons"  # the lane; a lesson's picture needs the decoders
_PATIENCE = 20.0
_REMEMBERED = 100  # lessons, and skipped frames, of one sitting


def _page(asked: Asked) -> Shown:
    diary, card = asked.diary, _card_to_show(asked)
    progress = standings(asked)
    values: dict[str, Any] = {
        "card": card,
        "standings": progress,
        "detector": diary.settings.models.detector,
        "last": _last_lesson(asked),
        "sitting": _sitting(asked),
        "afresh": _address(asked, skipped=""),
    }
    if card:
        values |= _question(asked, card)
        if all(job.is_over for job in asked.jobs.of(LESSONS).values()):
            asked.jobs.start(LESSONS, "ready", _get_ready)
    return Shown("who.html", values, any(each.is_behind for each in progress))


def _card_to_show(asked: Asked) -> CropCard | None:
    diary, skipped = asked.diary, _numbers(asked, "skipped")
    if card := CropCard.of(diary, asked.number("frame", 0)):
        if asked.number("look", card.look) == card.look:
            return card.told(*asked.texts("said"))
        return card
    taught = [row["frame"] for row in _lessons_of_sitting(asked)]
    turns = Counter(row["camera"] for row in Frames(diary.log).numbered([*skipped, *taught]).rows("camera"))
    for camera in sorted(diary.cameras(), key=turns.__getitem__):
        for frame, _ in frames_to_ask(diary.log, camera, skipped, finds_first=bool(asked.text("adding"))):
            return CropCard.of(diary, frame)
    return None


def _question(asked: Asked, card: CropCard) -> dict[str, Any]:
    diary, frame = asked.diary, card.frame
    vocabulary = Vocabulary(diary, frame["camera"])
    is_tapped = bool(asked.text("at")) and asked.number("frame", 0) == frame["id"]
    spot = card.spot(asked.text("at")) if is_tapped else next(iter(card.unanswered), None)
    guess, ours = spot.guess if spot else "", vocabulary.kind_of(0)
    subjects = [each for each in vocabulary.subjects if not each.gone]
    is_nameable = PERSON not in (stock_kind(guess), stock_kind(ours))
    named = {label.subject for label in card.labels}
    offered = [ours] * (bool(subjects) and is_nameable)
    if guess not in ("", ANIMAL, BIRD) and not any(may_be_the_same(guess, each) for each in offered):
        offered.append(guess)
    skipped = [*_numbers(asked, "skipped"), frame["id"]]
    return {
        "spot": spot,
        "is_tapped": is_tapped,
        "marks": [(each.box, vocabulary.words_for(each)) for each in card.labels],
        "names": [
            (f"{each.id}|{vocabulary.kind_of(each.id)}", each.label, each.id in named)
            for each in subjects
            if is_nameable
        ],
        "strangers": ours if subjects and is_nameable else "",
        "offered": offered,
        "kinds": [
            kind
            for kind in dict.fromkeys([*words_of(diary, frame["camera"])["kinds"], *filter(None, [guess])])
            if kind not in offered
        ],
        "ours": ours,
        "can_add": is_nameable and bool(subjects or diary.settings.keeper.enabled or asked.text("adding")),
        "size": usual_size(diary, frame["camera"]),
        "here": _address(asked, card),
        "anew": _address(asked, frame=frame["id"]),
        "onward": _address(asked, skipped=_joined(skipped)),
    }


def _last_lesson(asked: Asked) -> tuple[int, str] | None:
    """Its number, and what it says."""
    for row in _lessons_of_sitting(asked)[-1:]:
        words = Vocabulary(asked.diary, row["camera"]).words_for
        for lesson in (each for each in lessons(asked.diary.log, row["camera"]) if each.id == row["id"]):
            return lesson.id, ", ".join(map(words, lesson.labels)) or "nothing there"
    return None


def _answer(asked: Asked) -> Done:
    card = _card_answered(asked)
    if not (key := asked.text("spot")):
        if card.unanswered:
            raise WatchbookError(STALE)
        return _teach(asked, card)
    answer = asked.text("answer") or f"|{_typed_kind(asked)}"
    return _go_on(asked, card, card.spot(key), answer)


def _add(asked: Asked) -> Done:
    card = _card_answered(asked)
    spot, kind = card.spot(asked.text("spot")), _typed_kind(asked)
    _check_nameable(spot.guess, kind)
    if not asked.text("looks"):
        raise WatchbookError("Say what it looks like.")
    subject = add_subject(asked.diary, asked.text("name") or None, asked.text("looks"), None)
    added = f"{subject.label[:1].upper()}{subject.label[1:]} is added."
    asked.values = {**asked.values, "adding": [""]}
    try:
        return Done(_go_on(asked, card, spot, f"{subject.id}|{kind}").to, added)
    except WatchbookError as error:
        return Done(_address(asked, card), f"{added} {error}")


def _go_on(asked: Asked, card: CropCard, spot: Spot, answer: str) -> Done:
    """After a tap on the picture there may be more to tap, so the owner says when that is all."""
    card = card.told(f"{spot.key}|{answer}")
    if card.unanswered or not spot.guess:
        return Done(_address(asked, card))
    return _teach(asked, card)


def _teach(asked: Asked, card: CropCard) -> Done:
    vocabulary = Vocabulary(asked.diary, card.frame["camera"])
    present = {each.id for each in vocabulary.subjects}
    for spot, label in card.answers.items():
        if label.subject:
            _check_nameable(spot.guess, label.kind)
            if label.subject not in present:
                raise WatchbookError("That page is out of date. Open it again.")
    slide = Slide(card.frame["id"], camera=card.frame["camera"])
    number = asked.finish(
        LESSONS, partial(_record, slide, card.look, things_of(vocabulary, card.labels)), _PATIENCE
    )
    return Done(_address(asked, taught=_joined([*_numbers(asked, "taught"), *filter(None, [number])])))


def _undo(asked: Asked) -> Done:
    number = asked.number("lesson")
    asked.finish(LESSONS, partial(undo_lesson, number=number), _PATIENCE)
    (frame,), *_ = asked.diary.log.tuples("SELECT frame FROM lessons WHERE id = ?", number)
    return Done(_address(asked, frame=frame))


def _card_answered(asked: Asked) -> CropCard:
    card = CropCard.of(asked.diary, asked.number("frame"))
    if not card or card.look != asked.number("look"):
        raise WatchbookError(STALE)
    return card.told(*asked.texts("said"))


def _typed_kind(asked: Asked) -> str:
    (sheet := Sheet()).add("", 0, asked.text("kind"), "", ())
    if sheet.faults or not sheet.marks[0].kind:
        raise WatchbookError("Say what it is in a word or two, such as fox or egg.")
    return sheet.marks[0].kind


def _check_nameable(*kinds: str) -> None:
    if PERSON in map(stock_kind, kinds):
        raise WatchbookError("People are never named.")


def _get_ready(_: Diary) -> None:
    """So that the first tap is as quick as the rest."""
    import_module("engine.owner.teaching.lessons")


def _record(slide: Slide, look: int, things: list[Tagged], diary: Diary) -> int:
    """The new lesson's number, or 0 if it was already taught."""
    assert slide.frame
    if look_at(diary, slide.frame) != look:  # another tab was just ahead
        raise WatchbookError(STALE)
    teach_slide(diary, slide, things)
    return 0 if (now := look_at(diary, slide.frame)) == look else now


def _lessons_of_sitting(asked: Asked) -> list[Any]:
    sql = "SELECT id, frame, camera FROM standing_lessons WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    return asked.diary.log.query(sql, _numbers(asked, "taught"))


def _sitting(asked: Asked) -> dict[str, str]:
    return {name: asked.text(name) for name in ("adding", "taught", "skipped") if asked.text(name)}


def _address(asked: Asked, card: CropCard | None = None, **more: object) -> str:
    on = {"frame": card.frame["id"], "look": card.look, "said": card.said} if card else {}
    values = {name: value for name, value in {**_sitting(asked), **on, **more}.items() if value != ""}
    return f"/who?{urlencode(values, doseq=True)}".removesuffix("?")


def _numbers(asked: Asked, name: str) -> list[int]:
    typed = asked.text(name).split("-")[-_REMEMBERED:]
    return [int(each) for each in typed if each.isdecimal() and len(each) < 19]


def _joined(numbers: list[int]) -> str:
    return "-".join(map(str, numbers[-_REMEMBERED:]))


WAYS = [Way("/who", _page), act("/who/answer", _answer), act("/who/add", _add), act("/who/undo", _undo)]
