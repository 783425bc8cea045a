"""All that the site shows of one entry: a small card to plan pages by, and a body to fill them with."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from typing import Any, NamedTuple

from PIL import Image
from pydantic import BaseModel, ConfigDict

from events.claims import claims_of, frames_cited_by
from events.frames import Frames
from events.journal import Entry, Frame, frames_described_by
from events.log import Log, Row
from events.payloads.checking import Claim
from events.payloads.footage import SPARE
from events.references import find_references
from events.roster import names_of
from events.sightings import sightings_between, sightings_in
from events.story import Story
from events.threads import Mentions, former_tally, traces_in
from events.times import Interval
from events.visits_within import visits_within
from publish.masthead import Masthead
from publish.output import key_of
from publish.repeats import repeats_among
from publish.sparing import blurs_for
from publish.visits.days import VisitedDay
from publish.visits.public import PublicVisits

OWNERS = "owner"  # the trigger of a card that is the owner's own post
_USUAL_SIZE = (1200, 800)
_SIGHTINGS_APART = 600  # seconds


class Picture(NamedTuple):
    image: str
    width: int
    height: int


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Glimpse(_Part):
    id: int
    time: datetime
    description: str
    corrected: bool
    picture: Picture | None  # None if it is not public, or no longer stored
    repeats: int | None = None  # another of the entry's frames, which shows as much
    camera: str = ""


class WeatherLine(_Part):
    summary: str = ""
    celsius: float | None = None


class Body(_Part):
    text: str
    html: str = ""  # only the owner's own writing has any
    mood: str | None = None
    alt: str = ""
    camera: str = ""  # that took the photo
    revision: int = 1
    checked: str | None = None
    renamed: bool = False  # the owner has changed a name in it
    weather: WeatherLine | None = None
    context_id: int | None = None
    context: str = ""
    frames: list[Glimpse] = []
    claims: list[Claim] = []
    mentions: dict[str, tuple[int, str]] = {}  # for each thing, the frame and sentence that first have it


@dataclass(slots=True, eq=False, repr=False)
class Card:
    digest: str  # of the card and its body
    path: str
    load: Callable[[str], Body]
    time: datetime
    day: date
    photo: Picture | None
    number: int
    title: str
    trigger: str
    model: str | None = None
    describers: tuple[str, ...] = ()
    credits: tuple[tuple[str, str, str], ...] = ()  # what outside data it was given, whose, and a link
    pictures: tuple[tuple[str, int, int], ...] = ()
    refers: tuple[int, ...] = ()  # to these entries, in its text
    cites: tuple[int, ...] = ()  # these entries, as evidence
    things: Mentions | None = None
    former_things: Mentions | None = None
    seen: tuple[tuple[int, str, bool, int], ...] = ()  # subject, time, whether surely, and frame
    hours: Interval | None = None
    cited_days: tuple[date, ...] = ()  # those of the frames that its sentences rest on
    visited: tuple[VisitedDay, ...] = ()  # those days' visits, on a page that shows evidence

    def __repr__(self) -> str:
        """A page's key is made from this, and so covers the body without reading it."""
        return f"{self.digest}@{self.path}{self.visited or ''}"

    @property
    def body(self) -> Body:
        return self.load(self.digest)

    @property
    def is_owners(self) -> bool:
        return self.trigger == OWNERS


class CardRecord(NamedTuple):
    digest: str
    card: str
    body: str


def record_of(story: Story, entry: Entry, *, public: PublicVisits, masthead: Masthead) -> CardRecord:
    log, has_keeper = story.log, bool(masthead.subjects)
    frames = _own_frames(log, entry)
    photo = _photo_frame(log, entry, frames)
    blurs = cache(partial(blurs_for, log, masthead))
    if photo and blurs(photo.image) is None:  # another of its frames may have been checked
        others = sorted((frame for frame in frames if frame.stored), key=lambda frame: -frame.showing)
        photo = next((frame for frame in others if blurs(frame.image) is not None), None)
    shown = [frame for frame in frames if frame.stored and (masthead.all_frames or frame is photo)]
    pictured = {frame.id for frame in shown if blurs(frame.image) is not None}
    is_imported = entry.image and not entry.photo and blurs(entry.image) is not None
    repeats = repeats_among(log, frames, pictured)
    glimpses = [
        Glimpse(
            id=frame.id,
            time=frame.time,
            description=frame.description,
            corrected=frame.corrected,
            picture=_picture(frame) if frame.id in pictured else None,
            repeats=repeats.get(frame.id),
            camera=frame.camera,
        )
        for frame in frames
    ]
    context, claims = _context(log, entry), claims_of(log, entry.position)
    weather = context["reading"] and WeatherLine.model_validate_json(context["reading"])
    hours, names = Interval(entry.start, entry.end), names_of(story) if has_keeper else {}
    traces = traces_in(public.among(visits_within(log, hours, names), hours), frames, names)
    body = Body(
        text=entry.text,
        mood=entry.mood,
        alt=photo.description if photo else "",
        camera=photo.camera if photo else "",
        revision=entry.revision,
        checked=entry.checked,
        renamed=entry.is_renamed,
        weather=weather,
        context_id=context["id"],
        context=context["text"] or "",
        frames=glimpses,
        claims=claims,
        mentions={thing: (frame.id, sentence) for thing, (frame, sentence) in traces.mentions.items()},
    ).model_dump_json()
    fields: dict[str, Any] = {
        "time": entry.time.isoformat(),
        "photo": _picture(photo) if photo else _imported_picture(log, entry) if is_imported else None,
        "number": entry.number,
        "title": " ".join(entry.title.split()) or f"Entry {entry.number}",
        "trigger": entry.trigger if entry.model else "",
        "model": entry.model,
        "describers": _describers(log, frames),
        "credits": [
            (credit["what"], credit["name"], credit["address"])
            for credit in json.loads(context["credits"] or "[]")
        ],
        "pictures": [glimpse.picture for glimpse in glimpses if glimpse.picture],
        "refers": sorted({reference.number for reference in find_references(entry.text)}),
        "cites": sorted(
            {source.id for claim in claims for source in claim.sources if source.kind == "entry"}
        ),
        "things": traces.tally if entry.model else None,
        "former_things": former_tally(frames),
        "seen": _seen(story, entry, frames) if has_keeper else [],
        "hours": (entry.start.isoformat(), entry.end.isoformat()),
        "cited_times": _cited_times(log, claims),
    }
    card = json.dumps(fields, separators=(",", ":"))
    hidden = [boxes for frame in filter(None, [photo, *shown]) if (boxes := blurs(frame.image))]
    return CardRecord(key_of(card + body + repr(hidden) * bool(hidden)), card, body)


def _cited_times(log: Log, claims: list[Claim]) -> list[int]:
    """To the quarter of an hour, which tells the day in any zone."""
    cited = frames_cited_by(claims)
    times = (datetime.fromisoformat(row["time"]) for row in Frames.ever(log).numbered(cited).rows("time"))
    return sorted({int(time.timestamp()) // 900 * 900 for time in times})


def _seen(story: Story, entry: Entry, frames: list[Frame]) -> list[tuple[int, str, bool, int]]:
    """In the entry's own frames, and in the others of its hours, of which the last of each few minutes will do."""
    own = {frame.id for frame in frames}
    others = [
        each
        for each in sightings_between(story, entry.start, entry.end)
        if each.frame not in own and each.by != "keeper"  # the keeper's are of a revision that is held
    ]
    thinned = {
        (each.time.timestamp() // _SIGHTINGS_APART, each.sure, *each.subjects): each for each in others
    }
    return [
        (subject, each.time.isoformat(), each.sure, each.frame)
        for each in sorted([*sightings_in(story, own), *thinned.values()], key=lambda each: each.time)
        for subject in each.subjects
    ]


def _own_frames(log: Log, entry: Entry) -> list[Frame]:
    """Those of this very revision. The branch may have told more in a later one that is held."""
    rows = log.query(
        """SELECT json_extract(value, '$.frame') AS frame, json_extract(value, '$.description') AS description
           FROM events, json_each(payload, '$.frames') WHERE position = ?""",
        entry.position,
    )
    frames = frames_described_by(log, {row["frame"]: row["description"] for row in rows})
    return [frame for frame in frames if frame.role != SPARE]


def _photo_frame(log: Log, entry: Entry, frames: list[Frame]) -> Frame | None:
    if entry.photo is None:
        return None
    if entry.start == entry.end:  # a digest's is borrowed, and goes with the entry that lent it
        sql = "SELECT 1 FROM told_rows WHERE id = ? AND position IN (SELECT id FROM withdrawn_entries)"
        return None if entry.photo.role == SPARE or log.one(sql, entry.photo.id) else entry.photo
    stored = {frame.id: frame for frame in frames if frame.stored}
    return stored.get(entry.photo.id) or next(iter(stored.values()), None)


def _picture(frame: Frame) -> Picture:
    return Picture(frame.image, frame.width, frame.height)


def _imported_picture(log: Log, entry: Entry) -> Picture | None:
    if not entry.image or log.one("SELECT 1 FROM images WHERE id = ? AND deleted", entry.image):
        return None
    try:
        with Image.open(log.media.path(entry.image)) as picture:
            return Picture(entry.image, *picture.size)
    except OSError:  # which is reported when the picture is made
        return Picture(entry.image, *_USUAL_SIZE)


def _describers(log: Log, frames: list[Frame]) -> list[str]:
    rows = log.query(
        "SELECT DISTINCT model FROM descriptions WHERE id IN (SELECT value FROM json_each(?)) ORDER BY 1",
        [frame.description_id for frame in frames],
    )
    return [row["model"] for row in rows]


def _context(log: Log, entry: Entry) -> Row:
    row = log.one(
        """SELECT id, text, json_extract(facts, '$.weather.reading') AS reading,
                  json_extract(facts, '$.credits') AS credits
           FROM contexts WHERE id = (SELECT context FROM entries_rows WHERE position = ?)""",
        entry.position,
    )
    return row or {"id": None, "text": "", "reading": None, "credits": None}
