"""A company's visits in the diarist's own voice. A small writer starts from this, and it stands in if that fails."""

import re

from engine.base.sentences import split_sentences, words
from engine.memory.views import located
from engine.writing.briefing.happenings import Company, Happening
from engine.writing.briefing.plain import (
    A_GATHERING,
    AN_INSTANT,
    SOME_TIME_AFTER,
    TimeWording,
    busiest,
    how_often,
    sentence_of,
)
from events.beings import beings_in
from events.kinds import ANIMAL, BIRD, PERSON, lineage, stock_kind
from events.visits_words import SMALL_NUMBERS, counted, listed, plural, roughly

_LEAD = re.compile(r"(?:An?|The|One) \w+ (?=is (?!in view))")
_ONLY_A_COLOUR = re.compile(r"^An? ((?:\w+ ){0,3}?\w+) (\w+) is in view\.$")
_SAY_NOTHING = frozenset((*SMALL_NUMBERS, *words("a an and is are in view")))
_UNCLEAR = "an animal that I could not quite make out"
_GLIMPSES = (
    "I had a glimpse of {who} at {time}.",
    "At {time} I caught sight of {who}.",
    "It was {time} when I saw {who}.",
)
_STAYS = (
    "{who} came into my view at {time}{came}, and stayed for {length}{left}.",
    "At {time} {who} turned up{came}, and was with me for {length}{left}.",
    "I had the company of {who} for {length}, starting at {time}.",
)
_STILL_THERE = (
    "{who} came into my view at {time}{came}, and has stayed for {length} so far.",
    "At {time} {who} turned up{came}, and had been with me for {length} when I last looked.",
)
_STAYING_ON = (
    "{who} was already in my view at {time}, and was still there at {end}.",
    "I had the company of {who} from {time} until at least {end}.",
)
_ARRIVALS = (  # these leave open whether it was the same one each time
    "{often} {hours}, {who} came into my view{together}.",
    "{often} {hours}, I had {who} for company{together}.",
)
_RETURNS = (
    _ARRIVALS[0],
    "{who} turned up {often} {hours}{together}.",
    "I saw {who} {often} {hours}{together}.",
)
_GATHERINGS = (
    "From {start} until {end} I had {kinds} for company, and at the busiest there were {most} at once.",
    "{kinds} came and went between {start} and {end}, and I counted {most} at the busiest.",
    "There were {kinds} in my view from {start} to {end}, sometimes {most} at once.",
)
_PICTURED = (
    "I saw {who} between {start} and {end}{together}.",
    "Between {start} and {end} I had {who} for company{together}.",
    "There was {who} to watch between {start} and {end}{together}.",
)
_IN_A_ZONE = (
    "I saw {who} in the {zone} between {start} and {end}.",
    "Between {start} and {end} {who} was in the {zone}.",
)
_POSTURE = re.compile(r"\b(?:sitting|standing|lying)\b")
_LONGEST = ("The longest visit lasted {length}.", "No visit lasted much more than {length}.")


def retold(company: Company, clock: TimeWording) -> str:
    return located(_retold(company, clock), company.view, company.happenings[0].names)


def _retold(company: Company, clock: TimeWording) -> str:
    first, last = company.happenings[0], company.happenings[-1]
    start, end = clock(first.visit.start), clock(max(each.visit.end for each in company.happenings))
    if first is last and first.kept_to and start != end:
        return _worded(_IN_A_ZONE, first, who=first.who, zone=first.kept_to, start=start, end=end)
    if company.is_of_stills:
        return _pictured(company, start, end)
    if first is last:
        return _once(first, clock)
    longest, most = max(each.visit.seconds for each in company.happenings), company.most_at_once
    near = "at" if start.startswith(SOME_TIME_AFTER) else "within a minute of"
    visits = _worded(
        _RETURNS if company.name or most > 1 else _ARRIVALS,
        first,
        often=how_often(company),
        hours=f"{near} {start}" if start == end else f"between {start} and {end}",
        who=company.name or (_one_of(company.kind) if most == 1 else plural(company.kind)),
        together=f", sometimes {busiest(most)} at once" * (most > 1),
    )
    return f"{visits} {_worded(_LONGEST, last, length=roughly(longest))}" if longest >= AN_INSTANT else visits


def _pictured(company: Company, start: str, end: str) -> str:
    """Stills are far apart and a detector misses some, so they show no arrival, departure or number of visits."""
    first, most = company.happenings[0], company.most_told
    names = list(dict.fromkeys(name for each in company.happenings for name in each.names))
    one = _UNCLEAR if company.kind == ANIMAL else _one_of(company.kind)
    if start == end:
        return _worded(_GLIMPSES, first, who=first.who if names or most > 1 else one, time=start)
    forms, who = (_PICTURED, company.name or one) if most == 1 else (_PICTURED[:2], plural(company.kind))
    told = _worded(
        forms,
        first,
        who=who,
        start=start,
        end=end,
        together=f", sometimes {busiest(most)} at once" * (most > 1),
    )
    return told + f" I recognised {listed(names)}." * bool(names and not company.name)


def _one_of(kind: str) -> str:
    return "somebody" if kind == PERSON else counted(kind, 1)


def detail_in(description: str, company: Company, time: str) -> str:
    """What a description adds to the visits, in the past tense. "Two cars are in view" adds nothing."""
    kind, came_again = company.kind, len(company.happenings) > 1 and not company.is_of_stills
    among_several = not company.name and (company.most_told > 1 or came_again)
    sentences = []
    for sentence in split_sentences(description):
        beings = beings_in(sentence)
        if not set(words(sentence)) - {being.word for being in beings} - _SAY_NOTHING:
            continue
        if (coloured := _ONLY_A_COLOUR.match(sentence)) and beings and beings[-1].word == coloured[2]:
            sentence = f"A {coloured[2]} is {coloured[1]}."
        # One frame may have shown only "an animal", where the whole visit shows a hen.
        if (lead := _LEAD.match(sentence)) and beings and beings[0].is_true_of(kind):
            who = "One of them" if among_several else company.name or f"The {kind}"
            sentence = f"{who} {sentence[lead.end() :]}"
            sentence = sentence.replace("lying down", "sitting") if BIRD in lineage(kind) else sentence
        if _POSTURE.search(sentence):  # it held for that picture alone
            rest = (
                sentence
                if company.name and sentence.startswith(company.name)
                else sentence[0].lower() + sentence[1:]
            )
            sentence = f"At {time} {rest}"
        sentences.append(sentence)
    return in_the_past(" ".join(sentences))


def in_the_past(text: str) -> str:
    return text.replace(" is ", " was ").replace(" are ", " were ").replace(" cover the ", " covered the ")


def _once(happening: Happening, clock: TimeWording) -> str:
    visit = happening.visit
    is_vague = clock(visit.start).startswith(SOME_TIME_AFTER) and clock(visit.start) == clock(visit.end)
    if is_vague and (visit.count > 1 or happening.was_there):  # these forms give a start and an end
        return sentence_of(happening, clock)
    is_a_crossing = visit.came_from and visit.went_to and visit.seconds < A_GATHERING
    if visit.count > 1 and visit.seconds >= A_GATHERING and stock_kind(visit.kind):
        hours = {"start": clock(visit.start), "end": clock(visit.end)}
        gathering = _worded(
            _GATHERINGS, happening, **hours, kinds=plural(visit.kind), most=busiest(visit.count)
        )
        return gathering + f" I recognised {listed(happening.names)}." * bool(happening.names)
    if visit.count > 1 or is_a_crossing or happening.came_unseen or not stock_kind(visit.kind):
        return sentence_of(happening, clock)
    forms = _GLIMPSES if visit.seconds < AN_INSTANT else _STILL_THERE if happening.is_still_there else _STAYS
    forms = _STAYING_ON if happening.was_there else forms
    return _worded(
        forms,
        happening,
        who=_UNCLEAR if visit.kind == ANIMAL and not happening.names else happening.who,
        end=clock(visit.end),
        time=clock(visit.start),
        length=roughly(visit.seconds),
        came=f" from the {visit.came_from}" * bool(visit.came_from),
        left=f", leaving by the {visit.went_to}" * bool(visit.went_to),
    )


def _worded(forms: tuple[str, ...], happening: Happening, **parts: str) -> str:
    """The choice follows from the visit, so that it is the same whenever it is made."""
    start = happening.visit.start
    sentence = forms[(start.minute + start.second) % len(forms)].format(**parts)
    return sentence[:1].upper() + sentence[1:]
