"""An entry's text, cut into sentences and links, with what each sentence rests on."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from events.payloads.checking import Claim
from events.references import Reference, find_references
from events.visits import Visit
from publish.imported import is_imported, words_of
from publish.passers import Coarse
from publish.records import Body, Card, Glimpse

_MOST_SOURCES = 3
_MOST_VISITS = 6
_CLOCK = r"\d\s?[:.h]\s?\d\d\b"
_AFTER_THE_DATE = re.compile(rf",[^,]*{_CLOCK}[^,(]*(?= \()")
_TELLS_THE_TIME = re.compile(rf"{_CLOCK}|\bminutes?\b")


@dataclass(frozen=True)
class Grounds:
    number: int  # of the sentence, from 1
    kind: str
    text: str
    frames: list[Glimpse]
    entries: list[Card]
    context: list[str]
    is_partly_gone: bool  # a source has been withdrawn since
    visits: list[Visit]  # that its frames belong to, described or not
    more_visits: int
    saw_somebody: bool  # who is spared
    is_corrected: bool  # one of its frames has since been described otherwise


@dataclass(frozen=True)
class Segment:
    """A sentence, or what lies between two. Each piece of it has the entry that it links to, if any."""

    pieces: list[tuple[str, Card | None]]
    grounds: Grounds | None = None


@dataclass
class Prose:
    paragraphs: list[list[Segment]] = field(default_factory=list)
    grounds: list[Grounds] = field(default_factory=list)
    names: Mapping[int, str] = field(default_factory=dict)  # of the subjects in visits


def prose_of(card: Card, earlier: Mapping[int, Card]) -> Prose:
    """The text is always the entry's own, whole: claims only mark stretches of it."""
    body, prose = card.body, Prose(names=card.visited[0].names if card.visited else {})
    if is_imported(card):
        body = body.model_copy(update={"text": words_of(body.text)})
    links = [link for link in find_references(body.text) if link.number in earlier]
    starts = dict(_sentences(body))
    for done, stop in _paragraphs(body.text):
        passages = []
        for start, claim in starts.items():
            if done <= start and (end := start + len(claim.text)) <= stop:
                prose.grounds.append(_grounds(len(prose.grounds) + 1, claim, card, earlier))
                passages += [
                    Segment(_pieces(body.text, done, start, links, earlier)),
                    Segment(_pieces(body.text, start, end, links, earlier), prose.grounds[-1]),
                ]
                done = end
        prose.paragraphs.append([*passages, Segment(_pieces(body.text, done, stop, links, earlier))])
    return prose


def excerpt_text(card: Card) -> str:
    """An excerpt has no room for markup, or to mark a sentence as unsupported."""
    body = card.body
    text = words_of(body.text) if is_imported(card) else body.text
    for claim in body.claims:
        if claim.kind == "unsupported":
            text = text.replace(claim.text, "", 1)
    return text


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    at = 0
    for part in re.split(r"(\n[^\S\n]*\n)", text):
        if part.strip():
            yield at + len(part) - len(part.lstrip()), at + len(part.rstrip())
        at += len(part)


def _sentences(body: Body) -> Iterator[tuple[int, Claim]]:
    done = 0
    for claim in body.claims:
        if claim.text and (start := body.text.find(claim.text, done)) >= 0:
            done = start + len(claim.text)
            yield start, claim


def _pieces(
    text: str, start: int, end: int, links: list[Reference], earlier: Mapping[int, Card]
) -> list[tuple[str, Card | None]]:
    pieces: list[tuple[str, Card | None]] = []
    for link in links:
        if start <= link.start and link.end <= end:
            pieces += [(text[start : link.start], None), (text[link.start : link.end], earlier[link.number])]
            start = link.end
    return [*pieces, (text[start:end], None)]


def _grounds(number: int, claim: Claim, card: Card, earlier: Mapping[int, Card]) -> Grounds:
    body = card.body
    cited = {
        kind: list(dict.fromkeys(each.id for each in claim.sources if each.kind == kind))
        for kind in ("frame", "entry", "context")
    }
    frames = [frame for frame in body.frames if frame.id in cited["frame"]]
    unlike = {
        frame.repeats or frame.id: frame for frame in sorted(frames, key=lambda frame: not frame.repeats)
    }
    rests_on, days = set(cited["frame"]).intersection, [day.record for day in card.visited]
    visits = [visit for day in days for visit in day.visits if rests_on(visit.frames)]
    passers = [visit for day in days for visit in day.passers if rests_on(visit.frames)]
    shown = {frame.id for frame in frames}.union(*(visit.frames for visit in [*visits, *passers]))
    if passers or any(frame.shows_somebody for frame in frames):  # what was seen with them would time them
        visits = [replace(visit, start=Coarse.of(visit.start)) for visit in visits]
    entries = [earlier[number] for number in cited["entry"] if number in earlier]
    return Grounds(
        number=number,
        kind=claim.kind,
        text=claim.text,
        frames=[frame for frame in frames if frame in unlike.values()][:_MOST_SOURCES],
        entries=entries[:_MOST_SOURCES],
        context=_public_context(card) if body.context_id in cited["context"] else [],
        is_partly_gone=len(entries) < len(cited["entry"]) or not shown.issuperset(cited["frame"]),
        visits=visits[:_MOST_VISITS],
        more_visits=len(visits[_MOST_VISITS:]),
        saw_somebody=bool(passers),
        is_corrected=claim.kind not in ("musing", "unsupported") and bool(rests_on(body.corrected)),
    )


def _public_context(card: Card) -> list[str]:
    """All of it, as a check records no particular line. Other context, such as the owner's notes, is private."""
    lines = [
        line for line in card.body.context.splitlines() if line.strip() and not line.startswith("Sensor, ")
    ]
    if isinstance(card.time, Coarse):
        told = (re.split(r"(?<=[.!?])\s+", _AFTER_THE_DATE.sub("", line)) for line in lines)
        lines = [" ".join(each for each in line if not _TELLS_THE_TIME.search(each)) for line in told]
    return list(filter(None, lines))
