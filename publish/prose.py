"""An entry's text, cut into sentences and links, with what each sentence rests on."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from events.payloads.checking import Claim
from events.references import Reference, find_references
from events.visits import Visit
from publish.imported import is_imported, words_of
from publish.records import Body, Card, Glimpse

_MOST_SOURCES = 3
_MOST_VISITS = 6
_SAY_NOTHING = frozenset(
    re.findall(r"\w+", "the and not has with that this from have since last entry seen today")
)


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
    visits = [visit for day in card.visited for visit in day.record.visits]
    if is_imported(card):
        body = body.model_copy(update={"text": words_of(body.text)})
    links = [link for link in find_references(body.text) if link.number in earlier]
    starts = dict(_sentences(body))
    for done, stop in _paragraphs(body.text):
        passages = []
        for start, claim in starts.items():
            if done <= start and (end := start + len(claim.text)) <= stop:
                prose.grounds.append(_grounds(len(prose.grounds) + 1, claim, body, earlier, visits))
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


def _grounds(
    number: int, claim: Claim, body: Body, earlier: Mapping[int, Card], visits: list[Visit]
) -> Grounds:
    cited = {
        kind: list(dict.fromkeys(each.id for each in claim.sources if each.kind == kind))
        for kind in ("frame", "entry", "context")
    }
    frames = [frame for frame in body.frames if frame.id in cited["frame"]]
    unlike = {
        frame.repeats or frame.id: frame for frame in sorted(frames, key=lambda frame: not frame.repeats)
    }
    visits = [visit for visit in visits if not set(cited["frame"]).isdisjoint(visit.frames)]
    shown = {frame.id for frame in frames}.union(*(visit.frames for visit in visits))
    entries = [earlier[number] for number in cited["entry"] if number in earlier]
    return Grounds(
        number=number,
        kind=claim.kind,
        text=claim.text,
        frames=[frame for frame in frames if frame in unlike.values()][:_MOST_SOURCES],
        entries=entries[:_MOST_SOURCES],
        context=_lines_behind(claim.text, body.context) if body.context_id in cited["context"] else [],
        is_partly_gone=len(entries) < len(cited["entry"]) or not shown.issuperset(cited["frame"]),
        visits=visits[:_MOST_VISITS],
        more_visits=len(visits[_MOST_VISITS:]),
    )


def _lines_behind(sentence: str, context: str) -> list[str]:
    """Only the lines that it draws on. Other sources of context, such as the owner's notes, are private."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d]{3,}|\d+", text.casefold())) - _SAY_NOTHING

    public = (line for line in context.splitlines() if not line.startswith("Sensor, "))
    return [line for line in public if words(line) & words(sentence)]
