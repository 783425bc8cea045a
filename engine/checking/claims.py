"""Works out what each clause of a sentence claims of the world, and what the sources have on it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from engine.checking.clauses import Clause, clauses_of
from engine.checking.lexicon import group_of, is_concrete, stem
from engine.checking.passages import Passage, bearing_on, passages_in
from engine.checking.scope import scope_of
from engine.checking.verdicts import Evidence
from engine.sentences import words

_CONCRETE = 0.6  # for a word in no list
_DOUBTFUL = 0.1
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_CITATION = re.compile(r"\b(?:(?:back )?in |from )?(?:entry|observation) #?\d+,?", re.IGNORECASE)
_FRAMING = re.compile(
    r"^(?:(?:and|but|so|then|now|today|yesterday|later|soon|finally|meanwhile|at first|at last|as|this \w+) )*"
    r"(?:(?P<looking>(?:i|the camera)(?:'ve| have| has| had| could| can| also)? "
    r"(?:saw|seen?|noticed?|watch(?:ed)?|observed?|spotted|caught(?: a glimpse of)?|captured))(?: that| as)? )?",
    re.IGNORECASE,
)
_STILL_HERE = re.compile(
    r"\b(?:is|are|was|were|'s) (?:still|back)\b|\b(?:again|returned|came back)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Claim:
    text: str  # as it is put to the model: without its ornament
    concrete: list[str]
    missing: list[str]  # the concrete words that no source has
    doubtful: list[str]  # other words that no source has, and that may claim something
    passages: list[Passage]

    @property
    def pair(self) -> tuple[str, str] | None:
        if not (self.passages and self.text):
            return None
        return " ".join(passage.text for passage in self.passages), self.text


def claims_in(sentence: str, evidence: Evidence, concreteness: Callable[[str], float]) -> Iterator[Claim]:
    scope = scope_of(sentence, evidence)
    passages = passages_in(scope)
    present = [passage for passage in passages if passage.source.kind != "entry"]
    for clause in clauses_of(_CITATION.sub("", sentence)):
        # "The cup is still there" claims a cup today, whatever was seen yesterday.
        is_now = not (scope.is_past or clause.denies) or bool(_STILL_HERE.search(clause.stated))
        yield _claim(clause, present if is_now else passages, concreteness)


def _claim(clause: Clause, passages: list[Passage], concreteness: Callable[[str], float]) -> Claim:
    vouched = frozenset().union(*(passage.vouches for passage in passages))
    names = {name.lower() for name in _NAME.findall(clause.stated) if not group_of(name.lower())}

    def weight(word: str) -> float:
        if group := group_of(word):
            return 1 if is_concrete(group) else _DOUBTFUL if group == "plain" else -1
        if not word.isalpha() or word.endswith("ly"):
            return -1
        return 1 if word in names else concreteness(word)

    granted = [word for after in clause.granted for word in takewhile(_is_content, after)]
    stated = [word for word in words(clause.stated) if _is_content(word)]
    literal = [word for word in dict.fromkeys(stated + granted) if not _is_figurative(word, clause)]
    concrete = [word for word in literal if weight(word) >= _CONCRETE]
    absent = [word for word in literal if stem(word) not in vouched]
    missing = [word for word in absent if word in concrete]
    doubtful = [word for word in absent if word in stated and _DOUBTFUL <= weight(word) < _CONCRETE]

    def tells(word: str) -> bool:
        return word in concrete or (group_of(word) in (None, "plain") and stem(word) in vouched)

    phrases = [_FRAMING.sub(lambda said: "", phrase) for phrase in clause.stated.split(", ")]
    telling = [phrase for phrase in phrases if any(map(tells, words(phrase)))]
    # A phrase such as "carrying a box" needs the subject before it.
    if telling and phrases[0] not in telling and re.match(r"(?:he|she|they|it)\b", phrases[0], re.IGNORECASE):
        telling.insert(0, phrases[0])
    text = " ".join(
        word
        for word in ", ".join(telling or phrases).split()
        if not (_is_ornament(bare := word.lower()) and stem(bare) not in vouched)
    ).strip(" ,.!?")
    weights = {stem(word): 1 if word in concrete else 0.3 for word in stated + granted}
    passages = bearing_on(weights, passages)
    is_told = bool(concrete) or any(passage.source.kind != "context" for passage in passages)
    text = f"{text[0].upper()}{text[1:]}." if text and (is_told or len(stated) < 6) else ""
    return Claim(text, concrete, missing, doubtful, passages)


def _is_content(word: str) -> bool:
    return group_of(word) != "grammar"


def _is_ornament(word: str) -> bool:
    return word.endswith("ly") and not is_concrete(group_of(word))


def _is_figurative(word: str, clause: Clause) -> bool:
    """A metaphor can borrow a thing or a quality, but "the bird was a hawk" and "a smell of smoke" are claims."""
    return word in clause.borrowed and group_of(word) not in (
        "beings",
        "colours",
        "senses",
        "weather",
        "counts",
    )
