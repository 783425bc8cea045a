"""The roster: who is on it, what they look like, and who has gone."""

import io
import json
from datetime import datetime
from functools import partial

from starlette.responses import Response

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.entries import named
from engine.diary.views import views_in, where_last_seen
from engine.owner.talking import MAX_NAME, MAX_TEXT, add_subject, correct_profile
from events.detections import detections_in
from events.errors import WatchbookError
from events.frames import Frames
from events.masks import Box
from events.roster import Subject, roster
from events.sightings import last_seen, sighting_at
from events.story import Story
from events.withdrawals import in_withdrawn_hours

_LIMITS = {"max_name": MAX_NAME, "max_text": MAX_TEXT}
_PORTRAIT_PIXELS = 360
_WHOLE = (0.0, 0.0, 1.0, 1.0)


def _likeness(story: Story, subject: int, seen: datetime | None) -> tuple[str, Box] | None:
    """An image, and where in it. The owner's own lesson is surer than any sighting."""
    log = story.log
    taught = log.one(
        """SELECT image, json_extract(value, '$.box') AS box
           FROM standing_lessons s JOIN images i ON i.id = s.image, json_each(s.labels)
           WHERE NOT deleted AND json_extract(value, '$.subject') = ? AND box IS NOT NULL
           ORDER BY s.id DESC LIMIT 1""",
        subject,
    )
    if taught:
        return taught["image"], tuple(json.loads(taught["box"]))
    sighting = sighting_at(story, subject, seen) if seen else None
    if not sighting or in_withdrawn_hours(log, [sighting.frame]):
        return None
    row = Frames(log).stored().row(sighting.frame, "image")
    found = detections_in(log, [sighting.frame]).get(sighting.frame, [])
    box = next((each.box for each in found if each.subject == subject and each.box), _WHOLE)
    return (row["image"], box) if row else None


def _portrait(asked: Asked) -> Response:
    from PIL import Image

    story, id = Story(asked.diary.log), asked.number("subject")
    if not (likeness := _likeness(story, id, last_seen(story, [id])[id])):
        raise WatchbookError("There is no picture of that one yet.")
    image, (left, top, right, bottom) = likeness
    picture = Image.open(io.BytesIO(asked.diary.picture(image)))
    width, height = picture.size
    half = max(1, min(0.55 * max((right - left) * width, (bottom - top) * height), width / 2, height / 2))
    x = min(max((left + right) / 2 * width, half), width - half)
    y = min(max((top + bottom) / 2 * height, half), height - half)
    square = picture.crop((int(x - half), int(y - half), int(x + half), int(y + half))).convert("RGB")
    square.thumbnail((_PORTRAIT_PIXELS, _PORTRAIT_PIXELS))
    square.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Response(jpeg.getvalue(), media_type="image/jpeg")


def _list(asked: Asked) -> Shown:
    subjects = roster(story := Story(asked.diary.log))
    values = {
        "present": [each for each in subjects if not each.gone],
        "gone": [each for each in subjects if each.gone],
        "where": where_last_seen(story, subjects, views_in(asked.diary)),
        "pictured": {each.id for each in subjects if _likeness(story, each.id, each.last_seen)},
    }
    return Shown("subjects.html", values | _LIMITS)


def _opened(asked: Asked) -> Subject:
    for subject in roster(Story(asked.diary.log)):
        if subject.id == asked.number("subject"):
            return subject
    raise WatchbookError("That one is not on the list.")


def _subject(asked: Asked) -> Shown:
    subject = _opened(asked)
    is_pictured = bool(_likeness(Story(asked.diary.log), subject.id, subject.last_seen))
    return Shown("subject.html", {"subject": subject, "is_pictured": is_pictured} | _LIMITS)


def _add(asked: Asked) -> Done:
    subject = add_subject(asked.diary, asked.text("name") or None, asked.text("looks"), None)
    return Done("/subjects", f"{subject.name} is added." if subject.name else "Added, with no name yet.")


def _require_as_shown(asked: Asked, now: str) -> None:
    if asked.text("was").split() != now.split():
        raise WatchbookError("That has changed since you opened the page. Open it again.")


def _rename(asked: Asked) -> Done:
    name, in_entries = " ".join(asked.text("name").split()), bool(asked.text("in_entries"))
    with asked.diary.log.transaction():
        _require_as_shown(asked, (subject := _opened(asked)).label)
        if name == subject.name and not in_entries:
            return Done("/subjects", "Nothing was changed.")
        found = correct_profile(asked.diary, subject.label, name, None, None, in_entries=in_entries)
    if not in_entries:
        return Done(
            "/subjects", f"The name is now {name}." + " Old entries keep the old one." * bool(subject.name)
        )
    numbers = [number for each in found.values() for number in each]
    rest = f", in {named(numbers)} too." if numbers else ". No entry had the old one."
    return Done("/subjects", f"The name is now {name}{rest}")


def _describe(asked: Asked) -> Done:
    with asked.diary.log.transaction():
        _require_as_shown(asked, (subject := _opened(asked)).looks)
        if asked.text("looks").split() == subject.looks.split():
            return Done("/subjects", "Nothing was changed.")
        correct_profile(asked.diary, subject.label, None, asked.text("looks"), None)
    return Done("/subjects", "The looks are saved.")


def _mark(gone: bool, asked: Asked) -> Done:
    with asked.diary.log.transaction():
        subject, word = _opened(asked), "gone" if gone else "back"
        label = subject.name or subject.label.capitalize()
        if subject.gone == gone:
            raise WatchbookError(f"{label} is already marked as {word}.")
        correct_profile(asked.diary, subject.label, None, None, gone)
    return Done("/subjects", f"{label} is marked as {word}.")


WAYS = [
    Way("/subjects", _list),
    act("/subjects", _add),
    Way("/subjects/{subject}", _subject),
    act("/subjects/{subject}/name", _rename),
    act("/subjects/{subject}/looks", _describe),
    act("/subjects/{subject}/gone", partial(_mark, True)),
    act("/subjects/{subject}/back", partial(_mark, False)),
    Way("/pictures/subjects/{subject}", _portrait),
]
