"""All that the site shows of one entry: a small card to plan pages by, and a body to fill them with."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from typing import Any, NamedTuple

from PIL import Image
from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from events.claims import causes_of, claims_of, frames_cited_by
from events.frames import Frames
from events.journal import Entry, Frame, frames_described_by
from events.log import Log, Row
from events.payloads.checking import Claim
from events.payloads.footage import SPARE
from events.people import is_a_person
from events.references import find_references
from events.roster import names_of
from events.sightings import sightings_between, sightings_in
from events.story import Story
from events.threads import Mentions, former_tally, traces_in
from events.times import Interval
from events.visits_within import visits_within
from publish.masthead import Masthead
from publish.output import key_of
from publish.passers import Coarse, People, people_in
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
    shows_somebody: bool = False  # who is spared
    is_coarse: bool = False
    time: datetime
    description: str
    corrected: bool
    picture: Picture | None  # None if it is not public, or no longer stored
    repeats: int | None = None  # another of the entry's frames, which shows as much
    camera: str = ""

    @field_validator("time")
    @classmethod
    def _as_told(cls, time: datetime, so_far: ValidationInfo) -> datetime:
        return Coarse.of(time) if so_far.data["is_coarse"] else time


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
    corrected: list[int] = []  # the frames that are described otherwise than when its sentences were checked
    updated: datetime | None = None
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
    by_owner: bool = False  # the owner's text has replaced the model's
    describers: tuple[str, ...] = ()
    credits: tuple[tuple[str, str, str], ...] = ()  # what outside data it was given, whose, and a link
    pictures: tuple[tuple[str, int, int], ...] = ()
    refers: tuple[int, ...] = ()  # to these entries, in its text
    cites: tuple[int, ...] = ()  # these entries, as evidence
    things: Mentions | None = None
    former_things: Mentions | None = None
    # Subject, time, whether surely, frame, and how many sightings it stands for.
    seen: tuple[tuple[int, str, bool, int, int], ...] = ()
    peopled: tuple[int, ...] = ()  # the frames that show somebody who is spared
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
    def updated(self) -> datetime:
        return max(self.time, self.body.updated or self.time)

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
    hours, names = Interval(entry.start, entry.end), names_of(story) if has_keeper else {}
    visits = visits_within(log, hours, names)
    people = people_in(log, entry, frames, visits) if masthead.spares_people else People()
    frames = [people.spared.get(frame.id, frame) for frame in frames]
    repeats = repeats_among(log, frames, pictured)
    glimpses = [
        Glimpse(
            id=frame.id,
            shows_somebody=frame.id in people.spared,
            is_coarse=people.were_near(frame.time),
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
    traces = traces_in(public.among(visits, hours), frames, names)
    nameless = traces.tally.keys() - set(names.values())
    private = {thing for thing in nameless if masthead.spares_people and is_a_person(thing)}
    corrections = _corrections_since(log, entry, [*frames_cited_by(claims), *(frame.id for frame in frames)])
    body = Body(
        text=entry.text,
        mood=entry.mood,
        alt=people.spared.get(photo.id, photo).description if photo else "",
        camera=photo.camera if photo else "",
        revision=entry.revision,
        checked=entry.checked,
        renamed=entry.is_renamed,
        weather=weather,
        context_id=context["id"],
        context=context["text"] or "",
        frames=glimpses,
        claims=claims,
        corrected=sorted(corrections),
        updated=max([*corrections.values(), *_revised(log, entry, people)], default=None),
        mentions={
            thing: (frame.id, sentence)
            for thing, (frame, sentence) in traces.mentions.items()
            if thing not in private
        },
    ).model_dump_json()
    things = {thing: counts for thing, counts in traces.tally.items() if thing not in private}
    fields: dict[str, Any] = {
        "time": entry.time.isoformat(),
        "is_coarse": people.are_there,
        "peopled": sorted(people.spared),
        "photo": _picture(photo) if photo else _imported_picture(log, entry) if is_imported else None,
        "number": entry.number,
        "title": " ".join(entry.title.split()) or f"Entry {entry.number}",
        "trigger": entry.trigger if entry.model else "",
        "model": entry.model,
        "by_owner": entry.is_owners,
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
        "things": things if entry.model else None,
        "former_things": former_tally([frame for frame in frames if frame.id not in people.spared]),
        "seen": _seen(story, entry, frames) if has_keeper else [],
        "hours": (entry.start.isoformat(), entry.end.isoformat()),
        "cited_times": _cited_times(log, claims),
    }
    card = json.dumps(fields, separators=(",", ":"))
    hidden = [boxes for frame in filter(None, [photo, *shown]) if (boxes := blurs(frame.image))]
    return CardRecord(key_of(card + body + repr(hidden) * bool(hidden)), card, body)


def publishable_frames(log: Log, entry: Entry, masthead: Masthead) -> list[Frame]:
    """Any of these may become its photo, which is settled only after a held entry is accepted."""
    frames = _own_frames(log, entry)
    each = {frame.image: frame for frame in filter(None, [_photo_frame(log, entry, frames), *frames])}
    return [
        frame for frame in each.values() if frame.stored and blurs_for(log, masthead, frame.image) is not None
    ]


def _revised(log: Log, entry: Entry, people: People) -> list[datetime]:
    """When this revision was made, unless it is the first. The writer's follows hard on what it tells of."""
    if entry.revision == 1:
        return []
    [(recorded,)] = log.tuples("SELECT recorded_at FROM events WHERE position = ?", entry.position)
    time = datetime.fromisoformat(recorded)
    return [time.replace(minute=0, second=0, microsecond=0) if people.are_there and not entry.edits else time]


def _corrections_since(log: Log, entry: Entry, frames: list[int]) -> dict[int, datetime]:
    """When each of these frames of its hours was last corrected or amended, if that was after it was drafted."""
    written = entry.edits or entry.position
    rows = log.tuples(
        """SELECT c.id, e.recorded_at FROM corrections c CROSS JOIN events e ON e.position = c.position
           WHERE c.id IN (SELECT value FROM json_each(?1)) AND c.position > ?2
           UNION SELECT json_extract(payload, '$.frame') AS frame, recorded_at FROM events
           WHERE type = 'description.amended' AND position > ?2 AND frame IN (SELECT value FROM json_each(?1))
           ORDER BY 2""",
        frames,
        min([written, *causes_of(log, [written], "entry.held")]),
    )
    if not (found := {frame: datetime.fromisoformat(time) for frame, time in rows}):
        return {}
    return {
        row["id"]: found[row["id"]]
        for row in Frames.ever(log).numbered(list(found)).rows("id, time")
        if entry.start <= datetime.fromisoformat(row["time"]) <= entry.end
    }


def _cited_times(log: Log, claims: list[Claim]) -> list[int]:
    """To the quarter of an hour, which tells the day in any zone."""
    cited = frames_cited_by(claims)
    times = (datetime.fromisoformat(row["time"]) for row in Frames.ever(log).numbered(cited).rows("time"))
    return sorted({int(time.timestamp()) // 900 * 900 for time in times})


def _seen(story: Story, entry: Entry, frames: list[Frame]) -> list[tuple[int, str, bool, int, int]]:
    """In the entry's own frames, and in the others of its hours, of which the last of each few minutes will do."""
    own = {frame.id for frame in frames}
    others = [
        each
        for each in sightings_between(story, entry.start, entry.end)
        if each.frame not in own and each.by != "keeper"  # the keeper's are of a revision that is held
    ]
    alike = [(each.time.timestamp() // _SIGHTINGS_APART, each.sure, *each.subjects) for each in others]
    thinned, counts = dict(zip(alike, others, strict=True)), Counter(alike)
    kept = [(each, 1) for each in sightings_in(story, own)] + [(thinned[key], counts[key]) for key in thinned]
    return [
        (subject, each.time.isoformat(), each.sure, each.frame, count)
        for each, count in sorted(kept, key=lambda pair: pair[0].time)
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
