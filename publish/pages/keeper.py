"""A keeper's subjects, concerns and budget."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from events.ledger import item_key, ledger
from events.projections.budget import ALLOWANCES, OWNERS_ACTS
from events.projections.keeping import ITEMS
from events.roster import ENTRY_STANDS, Subject, roster
from events.times import BEGINNING
from publish.addresses import subject_path
from publish.edition import Edition, Page
from publish.passers import Coarse
from publish.records import Card, Glimpse

_PLOTTED_DAYS = 28
_LATEST = 6
_PORTRAIT_FROM = 60  # of the latest entries with a sure sighting
_MOST_ROWS = 50

Subjects = dict[str, Subject]  # by address, which holds through a change of name


class Seen(NamedTuple):
    card: Card
    time: datetime
    sure: bool
    frame: int
    sightings: int  # that it stands for


@dataclass(frozen=True)
class SubjectPage:
    subject: Subject
    path: str
    last: Seen | None
    portrait: Glimpse | None
    is_glimpsed: bool  # surely or not


def subjects_of(edition: Edition) -> Subjects:
    subjects = roster(edition.story) if edition.masthead.subjects else []
    return {subject_path(place): subject for place, subject in enumerate(subjects, 1)}


def keeper_pages(edition: Edition, subjects: Subjects) -> Iterator[Page]:
    if not edition.masthead.subjects:
        return
    profiles, contents = [], edition.live.contents
    for path, subject in subjects.items():
        surely = edition.live.at(contents.surely_sighted.get(subject.id, ()))
        sure_ones = [seen for card in surely[-_PORTRAIT_FROM:] for seen in _seen(card, subject) if seen.sure]
        profiles.append(
            SubjectPage(
                subject,
                path,
                sure_ones[-1] if sure_ones else None,
                _portrait(sure_ones),
                subject.id in contents.sighted,
            )
        )
        variables = {
            "profile": profiles[-1],
            "entries": surely[: -_LATEST - 1 : -1],
            "plot": _plot(edition, subject),
        }
        yield Page(path, "subject.html", variables)
    yield Page("subjects/index.html", "subjects.html", {"profiles": profiles})
    yield Page("concerns/index.html", "concerns.html", {"items": _open_items(edition)})
    yield Page("budget/index.html", "budget.html", _budget(edition))


def _seen(card: Card, subject: Subject) -> list[Seen]:
    return [
        Seen(card, (Coarse if frame in card.peopled else datetime).fromisoformat(time), sure, frame, count)
        for id, time, sure, frame, count in card.seen
        if id == subject.id
    ]


def _portrait(sure_ones: list[Seen]) -> Glimpse | None:
    """The latest public frame that shows the subject, and alone if there is one."""

    company = Counter(frame for card in {seen.card for seen in sure_ones} for *_, frame, _ in card.seen)
    latest_first = sure_ones[::-1]
    for seen in sorted(latest_first, key=lambda seen: company[seen.frame]):
        for frame in seen.card.body.frames:
            if frame.id == seen.frame and frame.picture:
                return frame
    return None


def _plot(edition: Edition, subject: Subject) -> dict[str, Any] | None:
    """Each sighting of the journal's last weeks, by day and hour."""
    if not (cards := edition.live.at(edition.live.contents.sighted.get(subject.id, ()))):
        return None
    last = edition.live.cards[-1].day
    first = max(edition.live.cards[0].day, last - timedelta(days=_PLOTTED_DAYS - 1))
    points, counts = set(), Counter[bool]()
    for seen in (seen for card in reversed(cards) for seen in _seen(card, subject)):
        if seen.card.day < first:
            break
        local = seen.time.astimezone(edition.masthead.zone)
        if first <= local.date() <= last:
            minute = 30 if isinstance(seen.time, Coarse) else local.minute
            points.add((seen.sure, (local.date() - first).days, round(local.hour + minute / 60, 1)))
            counts[seen.sure] += seen.sightings
    days: list[date] = [first + timedelta(days=count) for count in range((last - first).days + 1)]
    return {"days": days, "points": sorted(points), "sure": counts[True], "unsure": counts[False]}


def _open_items(edition: Edition) -> list[tuple[str, str, datetime]]:
    return [
        (row["kind"], row["text"] or "", datetime.fromisoformat(row["story_time"]))
        for row in edition.story.rows(ITEMS, ENTRY_STANDS)
    ]


def _budget(edition: Edition) -> dict[str, Any]:
    """As of the story's last moment. The owner's notes are left out, as they may name a donor."""
    story = edition.story
    dated = [
        row["story_time"]
        for table in (OWNERS_ACTS, ALLOWANCES)
        for row in story.rows(table, columns="story_time", order="story_time DESC", limit=1)
    ]
    now = max(
        [BEGINNING, *map(datetime.fromisoformat, dated), *(card.time for card in edition.live.cards[-1:])]
    )
    week = ledger(story, edition.masthead.zone, now) if now > BEGINNING else None
    if week is None:
        return {"week": None, "requests": [], "answered": [], "purchases": []}
    figures = ("currency", "week", "allowance", "brought_forward", "donated", "spent", "available")
    paid = {  # a refund answers no request
        (act.effective, item_key(act.item)): act.amount
        for act in reversed(week.acts)
        if act.kind == "purchase" and act.amount is not None and act.amount >= 0
    }
    asked = [
        {part: getattr(request, part) for part in ("time", "item", "priority", "reason", "cost", "status")}
        | {
            "paid": paid.get((request.answered, item_key(request.item)))
            if request.answered and request.status == "purchased"
            else None
        }
        for request in reversed(week.requests)
    ]
    bought = [(act.date, act.item, act.amount) for act in reversed(week.acts) if act.kind == "purchase"]
    return {
        "week": {name: getattr(week, name) for name in figures},
        "requests": [each for each in asked if each["status"] in ("pending", "approved")],
        "answered": [each for each in asked if each["status"] not in ("pending", "approved")][:_MOST_ROWS],
        "purchases": bought[:_MOST_ROWS],
    }
