"""Checks the kinds, names, counts and directions in an English sentence against what the detector saw."""

import re
from collections import Counter
from collections.abc import Iterator

from engine.base.sentences import words
from engine.writing.briefing.account import Account
from engine.writing.briefing.happenings import Happening
from engine.writing.checking.clauses import Clause
from engine.writing.checking.numbers import in_digits
from engine.writing.checking.verdicts import Evidence
from events.beings import Being, beings_in
from events.folding import fold, name_key
from events.visits_words import counted, listed, number, plural

_VAGUE = frozenset(("someone", "somebody", "anyone", "anybody", "creature", "creatures", "traffic", "pet"))
_SEEN_BEFORE = re.compile(
    r"\b(?:saw|see|seen|watch(?:ed)?|spotted|noticed|came|was|were|is|it's)(?: \w+){0,3} $"
)
_ACTS = re.compile(
    r"(?:,[^,]{1,40},| and \w+)?(?: (?:then|soon|also|just|still|quickly|slowly|finally|had|has|have))*"
    r" (?:came|comes?|went|left|sat|sits?|stood|stands?|lay|ran|ate|took|spent|made|flew|kept|(?!need|want|seem)\w+ed"
    r"|(?:is|are|was|were) (?:\w+ing|in|on|at|by|here|there|back|first|out|the first|visible))\b"
)
_TOGETHER = re.compile(r"\b(?:at once|together|side by side|at the same time|all \d+|both)\b")
_ONLY = re.compile(r"\b(?:only|just) (?:\w+ ){1,3}$")
_OF_THE_ROSTER = re.compile(r"\b(?:my|our|of the|of) (?:\w+ ){1,3}$")
_TIMES = re.compile(r"\b(?:(\d{1,4}) (?:separate |short |brief |quick )?(?:times|visits)|twice)\b")
_COMING = re.compile(r"\b(?:came|come|visit|pass|return|appear|went|cross|show|saw|seen|back)")
_NEVER_CAME = re.compile(
    r"\b(?:came|come|visited|passed|appear(?:ed)?|show(?:ed)? up|no sign of|all (?:morning|afternoon|evening|day))\b"
)
_FOR_A_WHILE = re.compile(
    r"\b(?:until|till|after|before|else|more|other|since|first|for|between|then|later|again|back|near|close|with"
    r"|to|from|into|while|when|at \d)\b"
)
# A few words that bring in nobody else.
_JUST_BETWEEN = r",?(?: (?!(?:as|while|and|but|or|when|who|from|at|for|than|the|my)\b)[a-z]+){0,4} "
_CROSSING = re.compile(r"\b(left|right|top|bottom) to (?:the )?(left|right|top|bottom)\b")


def faults_against_visits(clause: Clause, evidence: Evidence) -> Iterator[str]:
    stated = clause.stated
    for name in evidence.unseen:
        if any(is_placed(stated, *found.span()) for found in name_in(stated, name)):
            yield f"{name} was not recognised this time"
    if (account := evidence.account) is None:
        return
    for being in beings_in(stated):
        is_claimed = not (being.is_denied or being.word in clause.borrowed or _is_left_open(being, clause))
        if is_claimed and not _is_by_a_roll_call(being, evidence):
            yield from _kind_and_count(being, stated, evidence, account)
            yield from _wrong_view(being, stated, evidence, account)
    yield from _absences(clause, account)
    yield from _times(stated, evidence, account)
    ways = {(each.visit.came_from, each.visit.went_to) for each in account.happenings}
    said = " ".join(source.text for source in evidence.sources if source.kind == "frame")
    for crossing in _CROSSING.finditer(stated.lower()):
        if crossing.groups() not in ways and crossing[0] not in said:
            yield f"nothing was seen to go from {crossing[0]}"


def name_in(text: str, name: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<!\w){re.escape(fold(name))}(?![\w'])", fold(text))


def is_placed(text: str, start: int, end: int) -> bool:
    """Whether it is said to be there, or to do something, and is not merely thought about."""
    return bool(
        _SEEN_BEFORE.search(text[max(0, start - 60) : start].lower()) or _ACTS.match(text.lower(), end)
    )


def those_meant(being: Being, account: Account) -> list[Happening]:
    return [each for each in account.happenings if not each.zone and being.may_be(each.visit.kind)]


def _is_left_open(being: Being, clause: Clause) -> bool:
    """It is the subject of a guess or a denial: "a fox would like that"."""
    return (clause.denies or clause.is_guess) and len(words(clause.stated[being.end :])) <= 1


def _is_by_a_roll_call(being: Being, evidence: Evidence) -> bool:
    """It counts over more pictures than the visits have, and vouches for as many as it found."""
    calls = (call for call in evidence.roll_calls if call.count and being.is_true_of(call.kind))
    return any((being.count or 1) <= (call.count or 0) for call in calls)


def _wrong_view(being: Being, stated: str, evidence: Evidence, account: Account) -> Iterator[str]:
    """A fox that was in the run was not in the coop."""
    before, after = stated[: being.start].lower(), stated[being.end :]
    seen = list(dict.fromkeys(each.view for each in those_meant(being, account)))
    for view in account.views if seen and is_placed(stated, being.start, being.end) else ():
        phrase = rf"(?i:\bin(?:side|to)? {re.escape(view)})\b(?!['’]| (?:door|wall|roof))"
        is_said = re.match(_JUST_BETWEEN + phrase, after) or re.search(phrase + _JUST_BETWEEN + "$", before)
        told = (each.text for each in evidence.sources if each.text.startswith(f"In {view}:"))
        is_described = any(
            not each.is_denied and being.may_be(each.kind) for text in told for each in beings_in(text)
        )
        if is_said and view not in seen and not is_described:
            yield f"no {being.word} was seen in {view}, but only in {listed(seen)}"


def _kind_and_count(being: Being, stated: str, evidence: Evidence, account: Account) -> Iterator[str]:
    meant, placed = those_meant(being, account), is_placed(stated, being.start, being.end)
    if not placed and (being.word in _VAGUE or not being.count):
        return
    described, background = (_told_of(being, evidence, kind) for kind in ("frame", "context"))
    is_seen = any(being.is_true_of(each.visit.kind) for each in meant)
    if not (is_seen or described or (background and (meant or not placed))):
        if meant:
            yield f"the camera saw only {counted(meant[0].visit.kind, 1)}, and not what kind"
        else:
            yield f"no {being.word} was seen this time"
        return
    before = stated[: being.start].lower()
    if not (meant and being.count) or (
        _OF_THE_ROSTER.search(before) and not (placed and " all " in f" {before}")
    ):
        return
    # Two cameras may see the same ones, so their counts are neither added nor held against each other.
    counts = [
        [each.visit.count for each in meant if each.view == view] for view in {each.view for each in meant}
    ]
    at_once, in_all = max(map(max, counts)), max(map(sum, counts))
    if evidence.is_keeper and background:  # the same few come and go
        in_all = len({name for each in meant for name in each.names})
    phrase = before.rpartition(",")[2] + stated[being.start :].partition(",")[0]
    most = at_once if _TOGETHER.search(in_digits(phrase)) else max(at_once, in_all)
    most = max(most, *(each.count or 0 for each in described), 0)
    fewest = min([*map(max, counts), *(each.count for each in described if each.count)])
    if being.count > most or (being.count < fewest and _ONLY.search(before)):
        kind = meant[0].visit.kind
        yield f"the most in view at once was {number(at_once)} {kind if at_once == 1 else plural(kind)}"


def _told_of(being: Being, evidence: Evidence, kind: str) -> list[Being]:
    found = (each for source in evidence.sources if source.kind == kind for each in beings_in(source.text))
    return [each for each in found if not each.is_denied and being.is_true_of(each.kind)]


def _absences(clause: Clause, account: Account) -> Iterator[str]:
    """Only a denial of the whole interval: "at first nobody came" may well be true."""
    text = clause.asserted
    if not clause.denies or not _NEVER_CAME.search(text.lower()) or _FOR_A_WHILE.search(text.lower()):
        return
    denied = [each for each in beings_in(re.sub(r"(?i)\bno[ -]one\b", "nobody", text)) if each.is_denied]
    views = [view for view in account.views if name_key(view) in name_key(text)]
    for each in (each for each in account.happenings if not views or each.view in views):
        is_named = any(any(name_in(text, name)) for name in each.names)
        if is_named or any(being.is_true_of(each.visit.kind) for being in denied):
            yield f"{each.who} did come"
            return


def _times(stated: str, evidence: Evidence, account: Account) -> Iterator[str]:
    text = in_digits(stated)
    if not _COMING.search(text):
        return
    visits = [each for each in account.happenings if not each.zone]
    tallies = Counter(
        (each.zone, view, whose)
        for each in account.happenings
        for view in {"", each.view}
        for whose in [None, each.visit.kind, *each.names]
    )
    known = {*tallies.values(), *(len(each.happenings) for each in account.companies)}
    for found in _TIMES.finditer(text):
        is_told = any(found[0] in in_digits(source.text) for source in evidence.sources)
        if int(found[1] or 2) not in known and not is_told:
            yield f"there {'was one visit' if len(visits) == 1 else f'were {number(len(visits))} visits'} in all"
