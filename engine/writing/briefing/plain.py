"""Happenings as whole sentences, made by rule. They are what the writer is told."""

from collections.abc import Callable
from datetime import datetime

from engine.memory.views import located
from engine.writing.briefing.happenings import A_CROWD, Company, Happening
from events.kinds import stock_kind
from events.visits_words import counted, listed, number, plural, roughly

TimeWording = Callable[[datetime], str]

NOBODY = "I saw nobody this time."  # which holds even if the detector missed somebody
SOME_TIME_AFTER = "some time after "  # leads a time that is given only to the hour

_PASSING, A_GATHERING = 8, 120  # seconds
AN_INSTANT = 2  # one still does not say how long anybody stayed


def sentence_of(happening: Happening, clock: TimeWording, previous: Happening | None = None) -> str:
    previous = previous if previous and previous.view == happening.view else None
    return located(_sentence_of(happening, clock, previous), happening.view)


def _sentence_of(happening: Happening, clock: TimeWording, previous: Happening | None) -> str:
    visit, who = happening.visit, happening.who
    when, length = _when(happening, clock, previous), roughly(visit.seconds)
    was = "was" if visit.count == 1 and len(happening.names) < 2 else "were"
    is_timed = visit.seconds >= AN_INSTANT
    if happening.zone:
        return f"{when} {who} {was} in the {happening.zone}{f' for {length}' * is_timed}."
    zones = [zone for zone in visit.zones[:3] if zone not in (visit.came_from, visit.went_to)]
    where = f" The visit took in the {listed(zones)}." * bool(zones)
    where = f" All of that was in the {happening.kept_to}." if happening.kept_to else where
    if visit.count > 1 and visit.seconds >= A_GATHERING:
        among = f", among them {listed(happening.names)}" * bool(happening.names)
        hours = _hours(clock(visit.start), clock(visit.end)).capitalize()
        return f"{hours} {plural(visit.kind)} were in view, {busiest(visit.count)} at the busiest{among}."
    if happening.was_there:
        is_vague = clock(visit.end).startswith(SOME_TIME_AFTER) and clock(visit.end) == clock(visit.start)
        until = "" if happening.is_still_there or is_vague else f", until {clock(visit.end)}"
        return f"{_at(clock(visit.start))} {who} {was} already in view{until}.{where}"
    if happening.came_unseen and happening.is_still_there and visit.seconds < A_GATHERING:
        if visit.count == 1 or happening.names:
            return f"{when} {who} {was} in view for as long as I watched.{where}"
        most = f"At the busiest there were {busiest(visit.count)} at once."
        return f"{when} {plural(visit.kind)} were in view for as long as I watched. {most}{where}"
    if not (is_timed and stock_kind(visit.kind)):
        return f"{when} {who} {was} in view{f' for {length}' * is_timed}.{where}"
    if visit.seconds < _PASSING and visit.came_from and visit.went_to and visit.came_from != visit.went_to:
        return f"{when} {who} went by {happening.way}, in {length}.{where}"
    came = f"{when} {who} came into view" + f" from the {visit.came_from}" * bool(visit.came_from)
    came = f"{when} {who} {was} already in view" if happening.came_unseen else came
    if happening.is_still_there:
        return f"{came}, and {was} still there {length} later.{where}"
    left = f", leaving by the {visit.went_to}" * bool(visit.went_to)
    return f"{came}, and stayed for {length}{left}.{where}"


def summary_of(company: Company, clock: TimeWording) -> str:
    """One sentence, however many visits there were."""
    first, last = company.happenings[0], company.happenings[-1]
    if first is last:
        return sentence_of(first, clock)
    longest = max(each.visit.seconds for each in company.happenings)
    start, end = clock(first.visit.start), clock(max(each.visit.end for each in company.happenings))
    hours = _hours(start, end)
    who = company.name or (counted(company.kind, 1) if company.most_at_once == 1 else plural(company.kind))
    more = f", at times {busiest(company.most_at_once)} at once" * (company.most_at_once > 1)
    more += f", and the longest visit lasted {roughly(longest)}" * (longest >= AN_INSTANT)
    return located(f"{how_often(company).capitalize()} {hours}, {who} came into view{more}.", company.view)


def title_of(companies: list[Company]) -> str:
    if not companies:
        return "A quiet spell"

    def whose(company: Company) -> str:
        is_a_crowd = company.most_told >= A_CROWD
        return company.name or (
            plural(company.kind) if is_a_crowd else counted(company.kind, company.most_told)
        )

    if len(companies) == 1 < len(companies[0].happenings) and not companies[0].is_of_stills:
        (only,) = companies
        title = f"{only.name}, {how_often(only)}" if only.name else f"{plural(only.kind)}, coming and going"
    elif len(companies) == 1 and companies[0].seconds >= A_GATHERING:
        title = f"{roughly(companies[0].seconds)} with {whose(companies[0])}"
    elif (
        len(companies) > 1 == len({(each.kind, each.name) for each in companies})
    ):  # the same, on two cameras
        title = (
            f"{companies[0].name or plural(companies[0].kind)} in {listed([each.view for each in companies])}"
        )
    else:
        title = listed([whose(each) for each in companies])
    return title[:1].upper() + title[1:]


def busiest(count: int) -> str:
    return number(count) + " or more" * (count >= A_CROWD)


def how_often(company: Company) -> str:
    return "twice" if len(company.happenings) == 2 else f"{number(len(company.happenings))} times"


def _hours(start: str, end: str) -> str:
    return f"at {start}" if start == end else f"between {start} and {end}"


def _at(time: str) -> str:
    return time.capitalize() if time.startswith(SOME_TIME_AFTER) else f"At {time}"


def _when(happening: Happening, clock: TimeWording, previous: Happening | None) -> str:
    """Cars that pass in one minute would all have the same time."""
    start = happening.visit.start
    if previous is None or clock(previous.visit.start) != clock(start):
        return _at(clock(start))
    gap = (start - previous.visit.end).total_seconds()
    return "Meanwhile" if gap < 0 else f"{roughly(gap).capitalize()} later"
