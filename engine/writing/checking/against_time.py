"""Checks an English sentence's lengths of time, order of events and light against the visits and the sun."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from engine.writing.briefing.account import Account
from engine.writing.briefing.happenings import Happening
from engine.writing.checking.against_visits import name_in, those_meant
from engine.writing.checking.numbers import in_digits
from engine.writing.checking.verdicts import Evidence
from events.beings import beings_in
from events.folding import name_key
from events.visits_words import roughly

_UNITS = {"second": 1, "minute": 60, "hour": 3600}
_VAGUE = {
    **{
        "half an": (0.35, 0.7),
        "half a": (0.3, 0.75),
        "a quarter of an": (0.17, 0.35),
        "a couple of": (1.3, 3.5),
    },
    **{"a few": (1.5, 10), "several": (2.5, 15), "an": (0.7, 1.5), "a": (0.4, 2)},
}
LENGTH = re.compile(
    rf"\b(?P<amount>\d{{1,4}}(?:\.\d)?|{'|'.join(_VAGUE)})[ -](?:more |whole |full |short |long |quiet )?"
    r"(?P<unit>second|minute|hour)s?\b(?<!\ba second)(?! (?:past|to|after|before) (?:\d|noon|midnight)|'s walk)"
    r"(?P<half> and a half)?"
)
_A_GAP = re.compile(r" (?:later|earlier|after|before|ago|apart|of (?:nothing|quiet|empt|still))")
_UNDER = re.compile(r"\b(?:less than|under|within|not even|no more than) (?:about )?$")
_OVER = re.compile(r"\b(?:more than|over|at least) $")
_SLACK = 0.25
_MOST_COMPARED = 200  # visits
_THEN = re.compile(r"\b(?:then|followed by|before|later|afterwards?|after that|next came)\b", re.IGNORECASE)
_AFTER = re.compile(r"\b(?:after|following|followed)\b(?! by| that)", re.IGNORECASE)
_FIRST = re.compile(r" (?:came|was|arrived|appeared) (?:the |in |out )?first\b(?! seen)")
_FIRST_CAME = re.compile(r"\bfirst (?:came|(?:in|out|up|to \w+|visitor) was) (?:\w+ ){0,3}$", re.IGNORECASE)
_NOT_NOW = re.compile(
    r"\b(?:tonight|overnight|all night|by night|by day|tomorrow|daytime|earlier)\b", re.IGNORECASE
)
_WRONG_LIGHT = {
    "day": re.compile(
        r"\b(?:moon|star)(?:light|lit|beams?|glow)\b|\b(?:light|glow) of the (?:\w+ )?(?:moon|stars)\b"
        r"|\b(?:moon|stars)\b[^.;]{0,40}\b(?:glow|sh[io]n|cast|bath|beam|twinkl|illuminat|lit\b|light)",
        re.IGNORECASE,
    ),
    "night": re.compile(
        r"\bsun(?:light|lit|shine|beams?|ny)\b|\bdaylight\b(?! sav)"
        r"|\bsun\b[^.;]{0,30}\b(?:sh[io]n|cast|beat|warm|blaz)",
        re.IGNORECASE,
    ),
}


@dataclass(frozen=True)
class Actor:
    start: int  # in the sentence
    end: int
    happenings: list[Happening]


def wrong_light(stated: str, evidence: Evidence) -> Iterator[str]:
    if evidence.light and _WRONG_LIGHT[evidence.light].search(stated) and not _NOT_NOW.search(stated):
        yield "it is daytime" if evidence.light == "day" else "the sun is down"


def wrong_lengths(stated: str, evidence: Evidence, account: Account) -> Iterator[str]:
    text = in_digits(stated)
    if not (lengths := list(LENGTH.finditer(text))):
        return
    meant = [each for actor in _actors(stated, account) for each in actor.happenings]
    visits = (meant or account.happenings)[:_MOST_COMPARED]
    stays = [
        *(each.visit.seconds for each in visits),
        sum(each.visit.seconds for each in visits if not each.zone),
    ]
    edges = sorted(
        t for each in account.happenings[:_MOST_COMPARED] for t in (each.visit.start, each.visit.end)
    )
    if visits:
        stays.append((max(each.visit.end for each in visits) - visits[0].visit.start).total_seconds())
    pictured = [time for source in evidence.sources if source.kind == "frame" for time in source.times]
    moments = {*edges, *pictured[:_MOST_COMPARED]}
    gaps = [(b - a).total_seconds() for a in moments for b in [*moments, evidence.moment] if b > a]
    pauses = [(b - a).total_seconds() for a, b in pairwise(edges)]
    for found in lengths:
        is_a_gap = bool(_A_GAP.match(text, found.end())) or text.endswith("after ", 0, found.start())
        known = gaps if is_a_gap else stays if meant else [*stays, *pauses]
        # With somebody's name beside it, only that one's own visits will do.
        told = (source for source in evidence.sources if is_a_gap or not meant)
        known = [
            *known,
            *(sum(_span(each)) / 2 for source in told for each in LENGTH.finditer(in_digits(source.text))),
        ]
        low, high = _span(found)
        low, high = (
            0 if _UNDER.search(text, 0, found.start()) else low,
            high * (4 if _OVER.search(text, 0, found.start()) else 1),
        )
        if not any(low <= seconds <= high for seconds in known):
            longest = max((each.visit.seconds for each in visits), default=0)
            hint = f"; the longest visit lasted {roughly(longest)}" * bool(meant and not is_a_gap)
            yield f'nothing took "{found[0]}"{hint}'


def wrong_order(stated: str, account: Account) -> Iterator[str]:
    actors = _actors(stated, account)
    for one, other in pairwise(actors):
        between = stated[one.end : other.start]
        opens_with_after = one is actors[0] and _AFTER.match(stated)
        if _AFTER.search(between):
            one, other = other, one
        elif not (_THEN.search(between) or opens_with_after):
            continue
        # Either may have done something while the other stayed.
        if not any(a.visit.start <= b.visit.end for a in one.happenings for b in other.happenings):
            yield f"{other.happenings[0].who} came before {one.happenings[0].who}"
    if any(each.zone and name_key(each.zone) in name_key(stated) for each in account.happenings):
        return  # the last to come may be the first in the nest box
    for actor in actors:
        own = actor.happenings[0]
        leader = next(each for each in account.happenings if each.names or not own.names)
        is_said_to_lead = _FIRST.match(stated, actor.end) or _FIRST_CAME.search(stated, 0, actor.start)
        if is_said_to_lead and leader.visit.start < own.visit.start:
            yield f"{leader.who} came first"


def _actors(stated: str, account: Account) -> list[Actor]:
    names = {name for each in account.happenings for name in each.names}
    actors = [
        Actor(*found.span(), [each for each in account.happenings if name in each.names])
        for name in names
        for found in name_in(stated, name)
    ]
    for being in beings_in(stated):
        meant = those_meant(being, account)
        stays = [each for each in account.happenings if each.zone and being.may_be(each.visit.kind)]
        actors += [Actor(being.start, being.end, [*meant, *stays])] if meant else []
    return sorted(actors, key=lambda actor: actor.start)


def _span(found: re.Match[str]) -> tuple[float, float]:
    """The least and the most seconds that it may mean."""
    unit, amount = _UNITS[found["unit"]], found["amount"]
    if amount in _VAGUE and not found["half"]:
        low, high = _VAGUE[amount]
        return low * unit, high * unit
    value = (1 if amount in _VAGUE else float(amount)) + 0.5 * bool(found["half"])
    slack = max(value * _SLACK, 2 if unit == 1 else 0.5)
    return (value - slack) * unit, (value + slack) * unit
