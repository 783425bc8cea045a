"""The journal by date: each day, the calendar, and this day in the past."""

from calendar import Calendar, monthrange
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from publish.addresses import day_path
from publish.edition import Edition, Page
from publish.pages.tellings import switch_for_day
from publish.records import Card

_SHOWN_OF_A_DAY = 3


class Month(NamedTuple):
    first: date
    weeks: list[list[int]]  # days of the month, and 0 outside it
    counts: dict[int, int]  # of entries, on the days that have any
    cover: Card | None
    visits: dict[int, int]


def day_pages(edition: Edition) -> Iterator[Page]:
    anniversaries = defaultdict(list)
    for day in edition.days:
        anniversaries[day.month, day.day].append(day)
    for telling in edition.tellings:
        days = sorted(telling.own_days) if telling.shelf else list(edition.days)
        citing = (place for day in edition.visited_anew for place in telling.contents.citing.get(day, ()))
        with_new_evidence = set() if edition.is_whole else {telling.cards[place].day for place in citing}
        for at, day in enumerate(days):
            same_date = anniversaries.get((day.month, day.day), [])
            linked = [*days[max(0, at - 1) : at + 2], *same_date]
            if not edition.is_whole and edition.new_days.isdisjoint(linked) and day not in with_new_evidence:
                continue
            cards = telling.on(day) if telling.shelf else edition.on(day)
            variables = {
                "day": day,
                "shelf": telling.shelf,
                "entries": [edition.with_visits(card) for card in cards],
                "earlier": [telling.earlier(card, (*card.refers, *card.cites)) for card in cards],
                "visits": edition.visited.get(day),
                "previous": days[at - 1] if at else None,
                "next": days[at + 1] if at + 1 < len(days) else None,
                "other_years": [other for other in same_date if other != day],
                "switch": switch_for_day(edition, day),
            }
            yield Page(day_path(day, telling.shelf), "day.html", variables)


def archive(edition: Edition, first_weekday: int) -> Iterator[Page]:
    months: dict[date, list[date]] = defaultdict(list)
    for day in edition.days:
        months[day.replace(day=1)].append(day)
    years = sorted({first.year for first in months})
    shared = {"years": years, "has_digests": bool(edition.live.contents.digests)}
    variables = shared | {"year": None, "months": []}
    for year in _years_due(edition, years):
        shown = [_month(edition, days, first_weekday) for first, days in months.items() if first.year == year]
        variables = shared | {"year": year, "months": shown}
        yield Page(f"archive/{year}/index.html", "archive.html", variables)
    yield Page("archive/index.html", "archive.html", variables)
    yield Page("on-this-day/index.html", "on-this-day.html", shared | _looking_back(edition))


def _years_due(edition: Edition, years: list[int]) -> list[int]:
    """Each year's page links to every other year, and to the digests."""
    if edition.is_whole:
        return years
    changed = {day.year for day in edition.new_days} | set(years[-1:])
    known = {day.year for day in edition.days if day not in edition.new_days}
    digests = edition.live.at(edition.live.contents.digests)
    return years if changed - known or (digests and not digests.built) else sorted(changed)


def _month(edition: Edition, days: list[date], first_weekday: int) -> Month:
    first, contents = days[0].replace(day=1), edition.live.contents
    pictured = [at for day in days for at in contents.days.get(day, ()) if at not in contents.unpictured]
    return Month(
        first,
        Calendar(first_weekday).monthdayscalendar(first.year, first.month),
        {day.day: edition.days[day] for day in days if edition.days[day]},
        edition.live.cards[pictured[len(pictured) // 2]] if pictured else None,
        {day.day: edition.visited[day].count for day in days if day in edition.visited},
    )


def _looking_back(edition: Edition) -> dict[str, object]:
    """Today is the journal's last day, and not the clock's, so that a build gives the same whenever it runs."""
    if not edition.live.cards:
        return {"day": None, "spans": []}
    today = edition.live.cards[-1].day
    spans = {"A week ago": today - timedelta(days=7), "A month ago": _months_before(today, 1)}
    spans |= {"Three months ago": _months_before(today, 3), "Six months ago": _months_before(today, 6)}
    for years in range(1, today.year - edition.live.cards[0].day.year + 1):
        spans["A year ago" if years == 1 else f"{years} years ago"] = _months_before(today, 12 * years)
    found = [
        (words, day, cards[:: max(1, len(cards) // _SHOWN_OF_A_DAY)][:_SHOWN_OF_A_DAY])
        for words, day in spans.items()
        if (cards := edition.live.on(day))
    ]
    return {"day": today, "spans": found}


def _months_before(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 - count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
