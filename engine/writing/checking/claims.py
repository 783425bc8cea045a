"""Works out what each clause of a sentence claims of the world, and what the sources have on it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

from engine.base.sentences import words
from engine.writing.checking.clauses import Clause, clauses_of
from engine.writing.checking.lexicon import group_of, is_concrete
from engine.writing.checking.passages import Excerpt, bearing_on, passages_in, roster_in
from engine.writing.checking.restating import is_manner, plainly, without_figures
from engine.writing.checking.scope import scope_of
from engine.writing.checking.verdicts import Evidence
from events.english import stem
from events.folding import fold

_CONCRETE = 0.6  # for a word in no list
_DOUBTFUL = 0.25
_BRIEF = 5  # words, up to which a clause with nothing concrete may still be a report: "It is Tuesday"
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_STILL_HERE = re.compile(
    r"(?:\b(?:is|are|was|were)|'s) (?:still|back)\b|\b(?:again|returned|came back)\b", re.IGNORECASE
)
_SEEN_EARLIER = re.compile(
    r"(?<!what i had )(?<!what i've )\b(?:seen|saw|met|noticed)\b[^,]{0,80}\bbefore$|\b(?:has|have) returned\b"
    r"|\b(?:is|are) back\b",
    re.IGNORECASE,
)
_HISTORY = re.compile(
    r"\b(?:days|weeks?|months?|years?) (?:ago|since)\b|\b(?:for \d+|(?:for|in) (?:many|several)) "
    r"(?:days|weeks|months|years)\b",
    re.IGNORECASE,
)
_NEVER_FIGURATIVE = ("beings", "colours", "senses", "weather")


@dataclass(frozen=True)
class Assertion:
    text: str  # as it is put to the model
    concrete: list[str]
    missing: list[str]  # the concrete words that no source has
    doubtful: list[str]  # other words that no source has, and that may claim something
    passages: list[Excerpt]
    is_metaphor: bool  # "the yard is a blank slate", which the model would call false
    lacks_a_past: bool = False  # it recalls something, and no earlier entry has that

    @property
    def pair(self) -> tuple[str, str] | None:
        if not (self.passages and self.text):
            return None
        return " ".join(passage.text for passage in self.passages), self.text


def claims_in(sentence: str, evidence: Evidence, concreteness: Callable[[str], float]) -> Iterator[Assertion]:
    scope, roster = scope_of(sentence, evidence), roster_in(evidence)
    in_scope = passages_in(scope)
    present = [passage for passage in in_scope if passage.source.kind != "entry"]
    for clause in clauses_of(without_figures(sentence, lengths=evidence.account is not None)):
        # "The cup is still there" claims a cup today, whatever was seen yesterday.
        is_now = not (scope.is_past or clause.denies) or bool(_STILL_HERE.search(clause.stated))
        claim = _claim(clause, present if is_now else in_scope, roster, concreteness)
        yield replace(claim, lacks_a_past=_lacks_a_past(clause, claim, in_scope, evidence))


def _claim(
    clause: Clause, passages: list[Excerpt], roster: Mapping[str, str], concreteness: Callable[[str], float]
) -> Assertion:
    subjects = {word for name in roster if fold(name) in clause.asserted for word in words(name)}
    vouched = frozenset(map(stem, subjects)).union(*(passage.vouches for passage in passages))
    names = {name.lower() for name in _NAME.findall(clause.stated)}

    def weight(word: str) -> float:
        group = group_of(word)
        if word in subjects:
            return 1
        if word in clause.borrowed and group not in _NEVER_FIGURATIVE and stem(word) not in vouched:
            return 0
        is_verb = group == "things" and word.endswith("ed") and stem(word) != word  # "monitored"
        if group == "plain" or is_verb:
            return _DOUBTFUL
        if group:
            return is_concrete(group)
        if word in names:
            return 1
        return concreteness(word) if word.isalpha() and not is_manner(word) else 0

    stated = dict.fromkeys(filter(_is_content, words(clause.stated)))
    granted = dict.fromkeys(word for after in clause.granted for word in takewhile(_is_content, after))
    weights = {word: weight(word) for word in stated | granted}
    absent = [word for word in weights if stem(word) not in vouched]

    def tells(word: str) -> bool:
        is_a_sources = group_of(word) in (None, "plain") and stem(word) in vouched
        return word in stated and (weights[word] >= _DOUBTFUL or is_a_sources)

    is_put = any(map(tells, stated)) or 0 < len(stated) <= _BRIEF
    text = plainly(clause.stated, tells, roster) if is_put else ""
    wanted = {
        stem(word): 1 if weights.get(word, 1) >= _CONCRETE else 0.3
        for word in filter(_is_content, [*words(text), *granted])
    }
    return Assertion(
        text,
        concrete=[word for word in weights if weights[word] >= _CONCRETE],
        missing=[word for word in absent if weights[word] >= _CONCRETE],
        doubtful=[word for word in absent if word in stated and _DOUBTFUL <= weights[word] < _CONCRETE],
        passages=bearing_on(wanted, passages),
        is_metaphor=any(word in clause.borrowed and group_of(word) in ("ideas", None) for word in absent),
    )


def _lacks_a_past(clause: Clause, claim: Assertion, passages: list[Excerpt], evidence: Evidence) -> bool:
    if _HISTORY.search(clause.asserted) and not any(source.kind == "entry" for source in evidence.sources):
        # A keeper's state and the owner's notes look back too.
        return not any(
            each.source.kind == "context" and _HISTORY.search(each.text) for each in claim.passages
        )
    if not _SEEN_EARLIER.search(clause.stated.rstrip(".!")):
        return False
    # It must be in an earlier entry, in the context, or in two of this entry's frames.
    stems = set(map(stem, claim.concrete))
    sources = {p.source for p in passages if stems & p.vouches or (p.source.kind == "entry" and not stems)}
    return sum(len(source.times) or 1 if source.kind == "frame" else 2 for source in sources) < 2


def _is_content(word: str) -> bool:
    return group_of(word) != "grammar"
