"""Finds the individuals that an English description mentions, and who they could be by kind and colour."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from engine.base.sentences import words
from events.english import COLOURS, SHADES, stem
from events.folding import fold
from events.roster import Subject

_SPELLINGS = {"gray": "grey", "reddish": "red", "golden": "gold", "geese": "goose"}
_COUNTS = frozenset(words("a an one two three four five six seven eight nine ten another other some several"))
_NUMBERS = {
    word: count for count, word in enumerate(words("two three four five six seven eight nine ten"), 2)
}
_NUMBERS |= {
    "a": 1,
    "an": 1,
    "one": 1,
    "both": 2,
    "pair": 2,
    "couple": 2,
    **{str(n): n for n in range(1, 100)},
}
_LINKS = frozenset(words("the its with of in on at by near to from beside behind past or is are no without"))
_DENIALS = frozenset(words("no without any"))
# "A red chicken coop" is no red chicken.
_THEIR_THING = re.compile(
    "(?:coop|house|run|pen|wire|feed|feeder|food|yard|hutch|cage|bowl|bed|flap|bath|egg)s?"
)
_LONGEST_PHRASE = 5  # words before the noun
# These patterns are for plain words, which are stems: "plumag", "anim".
_IN_COLOURS = rf"(?: (?:and|light|dark|pale|{'|'.join(COLOURS)})\b)+"
_A_TALLY = re.compile(rf"(?:and )?(?:{'|'.join(_COUNTS)})(?: is| are)?{_IN_COLOURS}")
# One word may come between, as in "white leghorn hen". With two it is "black cat watches hens".
_COLOURS_BEFORE = re.compile(rf"{_IN_COLOURS}(?: \w+)?(?<! and)$")
_COLOURS_AFTER = re.compile(rf"(?:with|has){_IN_COLOURS} (?:feather|plumag|fur)\b|(?:is|are){_IN_COLOURS}$")
_OF_NO_KIND = re.compile(rf" (?:{'|'.join(COLOURS)}) (?:one|bird|anim)\b")


@dataclass(frozen=True)
class Mention:
    kind: str
    colours: frozenset[str]
    count: int = field(default=0, compare=False)  # 0 if it gives none, as in "the hen"
    is_further: bool = field(default=False, compare=False)  # "another hen"


def plain_word(word: str) -> str:
    """Its stem. Colours and counts stay whole, and so do possessives: "the white hen's nest" shows no hen."""
    word = _SPELLINGS.get(word, word)
    if word in COLOURS or word in _COUNTS or "'" in word:
        return word
    return "hen" if stem(word) == "chicken" else stem(word)


def spotted(description: str, subjects: Sequence[Subject], plural: str) -> list[tuple[list[Subject], bool]]:
    """For each mention, who it may be, and whether that is sure."""
    looks = {subject.id: _looks_of(subject, plural) for subject in subjects}
    found = []
    for mention in _mentions(description, {own.kind for own in looks.values()}):
        kin = [subject for subject in subjects if looks[subject.id].kind == mention.kind]
        alike = [subject for subject in kin if _may_be(looks[subject.id], mention)]
        exact = [subject for subject in kin if mention.colours <= looks[subject.id].colours]
        if exact or alike:
            found.append((exact or alike, len(exact) == 1))
    return sorted(found, key=lambda each: not each[1])


def tallies(description: str, subjects: Sequence[Subject], plural: str) -> list[tuple[list[Subject], int]]:
    """For each kind and colour that is mentioned, who has it, and how many are surely there at once."""
    looks = {subject.id: _looks_of(subject, plural) for subject in subjects}
    kinds, most, further = {own.kind for own in looks.values()}, Counter[Mention](), Counter[Mention]()
    for sentence in re.split(r"[.!?;]", fold(description)):  # the next may tell of the same hen again
        singly = Counter[Mention]()
        for mention in _each_mention(sentence, kinds):
            singly[mention] += mention.count == 1
            further[mention] += mention.is_further
            most[mention] = max(most[mention], mention.count, singly[mention], not mention.is_further)
    return [
        (
            [s for s in subjects if looks[s.id].kind == said.kind and said.colours <= looks[s.id].colours],
            count + further[said],
        )
        for said, count in most.items()
    ]


def look_the_same(subjects: Sequence[Subject], plural: str) -> bool:
    """Whether kind and colour cannot tell them apart."""
    return all(_may_be(_looks_of(a, plural), _looks_of(b, plural)) for a, b in combinations(subjects, 2))


def has_other_colours(description: str, subject: Subject, plural: str) -> bool:
    """Whether its kind is mentioned, and always in colours that it does not have."""
    own = _looks_of(subject, plural)
    mentions = list(_each_mention(description, {own.kind}))
    # In "a black hen and a brown one", or "a black hen and two others", there may be more of them.
    said = words(description)
    plain = " ".join(["", *map(plain_word, said)])
    vague = [Mention(own.kind, _colours_in(phrase)) for phrase in _OF_NO_KIND.findall(plain)]
    return bool(mentions) and "others" not in said and not any(_may_be(own, m) for m in mentions + vague)


def _colours_in(phrase: str) -> frozenset[str]:
    return COLOURS.intersection(phrase.split())


def _may_be(own: Mention, mention: Mention) -> bool:
    if not (own.colours and mention.colours):
        return True
    return any(shades & own.colours and shades & mention.colours for shades in (*SHADES, own.colours))


def _looks_of(subject: Subject, plural: str) -> Mention:
    """In "black hen, red comb", the hen is black. Looks that name no kind are of the keeper's usual one."""
    head = re.split(r"[,;(]| with ", fold(subject.looks).casefold())[0]
    named, usual = ([plain_word(word) for word in words(text)] or [""] for text in (head, plural))
    kind = usual[-1] if usual[-1] in named or named[-1] in COLOURS else named[-1]
    return Mention(kind, COLOURS.intersection(named))


def _mentions(description: str, kinds: set[str]) -> list[Mention]:
    """After "a brown hen", "the hen" is nobody new."""
    mentions = list(dict.fromkeys(_each_mention(description, kinds)))
    coloured = {mention.kind for mention in mentions if mention.colours}
    return [mention for mention in mentions if mention.colours or mention.kind not in coloured]


def _each_mention(description: str, kinds: set[str]) -> Iterator[Mention]:
    for sentence in re.split(r"[.!?;]", fold(description).casefold()):
        counted, has_denied = "", False
        for part in re.split(r"[,:]", sentence):
            said = words(part)
            plain = [plain_word(word) for word in said]
            if has_denied and (len(said) == 1 or said[:1] in (["or"], ["nor"])):
                continue  # "no people, dogs, or hens"
            has_denied = not _DENIALS.isdisjoint(said)
            if counted and _A_TALLY.fullmatch(" ".join(plain)):
                # "four hens, two white, one black"
                yield Mention(counted, COLOURS.intersection(plain), _number_in(said))
            for at, word in enumerate(plain):
                if word in kinds and not _THEIR_THING.fullmatch("".join(said[at + 1 : at + 2])):
                    start = _phrase_start(said, plain, at, kinds)
                    if _DENIALS.isdisjoint(said[max(0, start - 3) : start]) and "any" not in said[start:at]:
                        counted = word
                        colours = _colours_around(plain[start:at], plain[at + 1 : at + 8])
                        lead = said[max(0, start - 1 - (said[start - 1 : start] == ["of"])) : at]
                        is_further = not {"another", "second"}.isdisjoint(lead)
                        is_hedged = said[max(0, start - 2) : start][:1] == ["or"]  # "three or four hens"
                        count = 0 if is_further or is_hedged else _number_in(lead)
                        yield Mention(word, colours, count, is_further)


def _number_in(phrase: list[str]) -> int:
    return next((_NUMBERS[word] for word in reversed(phrase) if word in _NUMBERS), 0)


def _colours_around(before: list[str], after: list[str]) -> frozenset[str]:
    found = (_COLOURS_BEFORE.search(" ".join(["", *before])), _COLOURS_AFTER.match(" ".join(after)))
    return _colours_in(" ".join(phrase[0] for phrase in found if phrase))


def _phrase_start(said: list[str], plain: list[str], noun: int, kinds: set[str]) -> int:
    start = noun
    while start > max(0, noun - _LONGEST_PHRASE):
        if said[start - 1] in _COUNTS | _LINKS or plain[start - 1] in kinds:
            break
        start -= 1
    return start
