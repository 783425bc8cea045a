"""Cuts an English sentence into clauses, and tells what it states from what it only guesses or likens."""

import re
from dataclasses import dataclass

from engine.base.sentences import words
from events.folding import fold

_SUBJECT = r"(?:i|he|she|they|it|we|there|the|a|an|his|her|their|its|one|two|three|today|now|then)\b"
_CLAUSE_END = re.compile(
    rf"[;:] |[–—()]| - |,? (?:but|yet|while|whereas|although|because|until)\b|, (?:and|so|then|though) (?={_SUBJECT})"
    r"| and (?=(?:i|he|she|they|it|then|now|today)\b)"
    r"|(?<!such)(?<!just),? (?:as|when) (?=(?:i|he|she|they|it|the)\b)",
    re.IGNORECASE,
)
# What follows these, to the end of the clause, is left open.
_GUESS = re.compile(
    r"\b(?:perhaps|maybe|probably|possibly|presumably|whether|if|as though|tomorrow|someday|one day"
    r"|(?<!\bin )(?<!mid-)may(?! \d)|might|must|would|will|shall|should|could(?!n| see| hear| smell| make out| tell)"
    r"|(?:i|we|he|she|they|it)'(?:ll|d(?! (?:seen|been|never|\w+ed)\b))"
    r"|(?:seem|appear)(?:s|ed|ing)? (?:to|like|that)|look(?:s|ed|ing)? (?:like|for)"
    r"|(?:hop|wish|imagin|suppos|suspect|guess|dream|pretend|want|long|wait|search|hunt)(?:e|es|s|ed|ing)? "
    r"(?:for|to|of|that)|i (?:hope|wish|imagine|suppose|suspect|guess|think|bet|expect|fear|doubt|like to"
    r"|admire|envy|love|prefer)d?"
    r"|ask(?:ed|ing)? (?:the owner |you )?for|request(?:ed|ing)?"
    r"|in search of|wonder(?:s|ed|ing)? (?:what|about)|reminder that"
    r"|remind(?:s|ed|ing)? me of|think(?:ing)? (?:of|about))\b",
    re.IGNORECASE,
)
# And what follows these, to the next comma.
_LIKENESS = re.compile(
    r"\b(?:(?<!i )(?<!shaped )(?<!dressed )like|as \w+ as|(?<!dressed )(?<!disguised )(?<!dressed up )as an?"
    r"|resembl\w+|reminiscent of|akin to|unlike any\w*|than"
    r"|(?:reminder|testament|symbol|promise|metaphor|tribute|sense|feeling|kind|sort)s? (?:of|to|that|for))\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:no|not|never|nor|neither|without|devoid|nobody|nothing|cannot)\b|n't\b", re.IGNORECASE
)
_FILLER = re.compile(
    r"\b(?:ma[dk]es? me|i) (?:smile|laugh|grin|sigh)d?\b"
    r"|\b(?:catch(?:es|ing)?|caught) (?:the light|my \w+)|\blight catch(?:es|ing)\b|\bgreeted by\b"
    r"|(?:n't|not) help but|\bi (?:hear|heard|read|overheard) that\b|not (?:only|just)|no doubt",
    re.IGNORECASE,
)
_TAKES_FOR_GRANTED = re.compile(
    r"\b(?:why|(?:wonder\w*|know|ask\w*|tell|understand) (?:how|where|when|who))\b", re.IGNORECASE
)
_DEFINITE = re.compile(
    r"\b(?:the|that|those|this|these|his|her|their|its|(?<!\ba )(?!it's|he's|she's|that's|there's|what's)\w{1,20}'s)"
    r"(?=((?: [\w'-]+){1,3}))",
    re.IGNORECASE,
)
_CONJUNCTION = re.compile(
    r"\b(?:hop|wish|imagin|suppos|suspect|guess|think|fear|doubt|seem|appear|sure|mean)\w{0,3} that\b",
    re.IGNORECASE,
)
_BORROWED = re.compile(
    r"\ban? (?:[\w-]+,? ){1,3}of\b|(?<!there )(?<!^it )\b(?:is|was|seem(?:s|ed)?|became|becomes)"
    r"(?: now| just| only| still)? an?(?: [\w-]+,?){1,2}",
    re.IGNORECASE,
)
# A saying is about no particular thing: "Every party has its critic", "A tuba is mostly plumbing".
_SAYING = re.compile(
    r"(?:every|any|some|most|all) (?!of |the )\w+ (?:is|are|has|have)\b(?! \w+(?:ing|ed)\b)"
    r"|an? (?:\w+ ){1,2}is (?:an?|mostly|only|just|never|always|the)\b",
    re.IGNORECASE,
)
_AS_IF = re.compile(r"\bas (?:if|though)\b", re.IGNORECASE)
_LISTED_ITEM = 4  # words
_QUESTION = re.compile(r"\?\W{0,3}$")


@dataclass(frozen=True)
class Clause:
    asserted: str  # the clause, less its guesses
    stated: str  # and less its likenesses and denials
    granted: tuple[tuple[str, ...], ...]  # the words after each "the" or "her" in a guess or denial
    borrowed: frozenset[str]  # words placed as metaphors are: "a blanket of snow", "the yard is a stage"
    denies: bool
    is_guess: bool = False  # from some point on


def clauses_of(sentence: str) -> list[Clause]:
    sentence = " ".join(fold(sentence).replace("’", "'").split())
    texts = [text for piece in _CLAUSE_END.split(sentence) if words(text := piece.strip(" ,"))]
    clauses, is_open = [], False
    for text in texts:
        # A guess runs on through "and a headache first".
        is_open = is_open and len(text.split()) <= _LISTED_ITEM and text.lower().startswith(("a ", "an "))
        clauses.append(_clause(text, is_open))
        is_open = bool(_GUESS.search(text))
    return clauses


def _clause(text: str, is_open: bool) -> Clause:
    plain = _FILLER.sub("", text)
    guess = _GUESS.search(plain)
    start = guess.start() if guess else len(plain)
    if is_open or _SAYING.match(plain) or (_QUESTION.search(plain) and not _TAKES_FOR_GRANTED.search(plain)):
        start = 0
    phrases: list[str] = []
    denied: list[str] = []
    for phrase in plain[:start].split(", "):
        if denied and len(phrase.split()) <= _LISTED_ITEM:
            continue  # "no people, cars or trees"
        if likeness := _LIKENESS.search(phrase):
            phrase = phrase[: likeness.start()]
        if (denial := _DENIAL.search(phrase)) and not _TAKES_FOR_GRANTED.search(phrase, denial.end()):
            denied.append(phrase[denial.end() :])
            phrase = phrase[: denial.start()]
        phrases.append(phrase.strip())
    is_fancy = _SAYING.match(plain) or _AS_IF.search(plain, max(0, start - 3), start + 9)
    unstated = _CONJUNCTION.sub("", ", ".join([*denied, "" if is_fancy else plain[start:]]))
    granted = tuple(tuple(words(after)) for after in _DEFINITE.findall(unstated))
    return Clause(
        plain[:start],
        ", ".join(filter(None, phrases)),
        granted,
        frozenset(words(" ".join(_BORROWED.findall(plain)))),
        bool(denied),
        start < len(plain),
    )


def affirmed(text: str) -> str:
    """A source's sentence less what it denies: "there are no birds" vouches for no bird."""
    return ", ".join(_DENIAL.split(phrase, maxsplit=1)[0] for phrase in re.split(r"[,:;] | but ", text))
