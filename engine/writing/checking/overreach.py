"""What a writer that was given few facts may not do, though an abler one might do it truly."""

import re
from collections.abc import Iterator

from engine.base.sentences import words
from engine.config.variety.habits import SMALL_WORDS, word_runs
from engine.writing.checking.verdicts import Evidence
from events.beings import beings_in
from events.folding import fold

# It has seen one or two of the visitors, and will say the same of them all.
_SWEEPING = re.compile(
    r"\b(?:(?:they|them|were|was|are) (?:all|both)|all (?:of them|wearing|the (?!time|while|way|more))|each|every one"
    r"|both|the same|at once|together|so many|different|the others?|again|as usual|always|(?<!at )first|another|alone"
    r"|(?<!a )second"
    r"|(?:sat|stood|lay|sitting|standing|lying)(?: there| down)? (?:for|still)"  # one look is not the whole stay
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|every (?:day|morning|night)|so long|finally|(?:never|not|n't) seen)\b"
)
_COMING_OR_GOING = re.compile(
    r"\b(?:came (?:in|into|to)|turned up|showed up|arriv\w+|appeared|joined|stayed|left|twice|\w+ times)\b"
)
_POSTURE = re.compile(r"\b(?:s[ai]t|sitting|stood|standing|lay|lying)\b")
_CLOCK = re.compile(r"\b\d\d?:\d\d\b")
_ALIKE = {"together": "at once|busiest", "at once": "at once|busiest", "both": "two"}
# Any other word for a being says more than the notes do: a "chick", or a "man".
_SAFE = frozenset(
    words("hen bird animal creature person people somebody someone nobody anybody anyone vehicle")
)
_ASKED_FOR = SMALL_WORDS | {"wonder", "would", "ask", "could"}  # "I would ask the" copies nothing
_HOURS = {"morning": range(12), "afternoon": range(12, 19), "evening": range(17, 24)}
_PART_OF_DAY = re.compile(rf"\b(?:this|the|a) (?:\w+ )?({'|'.join(_HOURS)})\b")


def overreaches(sentence: str, evidence: Evidence) -> Iterator[str]:
    facts = fold(" ".join(source.text for source in evidence.sources)).lower()
    said, known = fold(sentence).lower(), {word.removesuffix("s") for word in words(facts)} | _SAFE
    hours = {time.hour for source in evidence.sources for time in source.times}
    unfounded = [
        *(each[0] for each in _SWEEPING.finditer(said) if not re.search(_ALIKE.get(each[0], each[0]), facts)),
        *(each.word for each in beings_in(said) if each.word.removesuffix("s") not in known),
        *(each[1] for each in _PART_OF_DAY.finditer(said) if hours.isdisjoint(_HOURS[each[1]])),
        *([] if _is_of_a_clip(sentence, evidence) else _COMING_OR_GOING.findall(said)),
    ]
    posed = " ".join(each for each in re.split(r"\.\s", facts) if _POSTURE.search(each))
    if _POSTURE.search(said) and any(time not in posed for time in _CLOCK.findall(said)):
        yield "the notes give that posture for another time"
    yield from (f'the notes do not say "{wording}"' for wording in unfounded)
    copied = set(word_runs(sentence)).intersection(word_runs(evidence.examples))
    if any(not _ASKED_FOR.issuperset(run) for run in copied):
        yield "it is copied from an example"


def _is_of_a_clip(sentence: str, evidence: Evidence) -> bool:
    """Only a clip shows anyone come or go. A sentence that names nobody may be of any main company."""
    main, said = evidence.account.main if evidence.account else [], beings_in(sentence)
    meant = [
        each
        for each in main
        if (each.name and each.name in sentence) or any(being.may_be(each.kind) for being in said)
    ]
    return not all(each.is_of_stills for each in meant or main)
