"""Which sources may vouch for a sentence, going by the time that it speaks of."""

import re
from dataclasses import dataclass

from engine.writing.checking.verdicts import Evidence, Source
from events.folding import fold
from events.references import find_references

_ANOTHER_DAY = re.compile(
    r"\b(?:yesterday|last (?:night|week|month|year|time|entry|\w+day|spring|summer|autumn|fall|winter)"
    r"|the other (?:day|night)|(?:days?|nights?|weeks?|months?|years?) (?:ago|back|before|earlier)"
    r"|(?:previous|earlier|past) (?:day|night|week|entry|entries|observation|visit)s?)\b",
    re.IGNORECASE,
)
_SOME_EARLIER_TIME = re.compile(
    r"\b(?:earlier|ago|before|previous(?:ly)?|once|remember\w*|recall\w*|remind\w*|memor(?:y|ies)|used to|lately"
    r"|recent(?:ly)?|since|this week|(?:on|from) \w{3,6}day|\w{3,6}day['’]s|(?:is|are|has|have) (?:now )?gone)\b",
    re.IGNORECASE,
)
_RECALLS = re.compile(
    r"\b(?:earlier(?! than)|ago|previous(?:ly)?|remember\w*|recall\w*|used to|lately|recent(?:ly)?|usually|always|often"
    r"|last (?:surely )?(?:seen|saw)|so far|this week|(?:on|from) \w{3,6}day|\w{3,6}day['’]s)\b",
    re.IGNORECASE,
)
_HINTS_AT_THE_PAST = re.compile(
    r"\b(?:again|still|back|return(?:s|ed|ing)?|usual(?:ly)?|same|gone|no longer|familiar)\b", re.IGNORECASE
)
_EARLIER_TODAY = re.compile(r"\bthis (?:morning|afternoon|evening)\b", re.IGNORECASE)
_ALSO_THE_PRESENT = re.compile(
    r"\b(?:today|tonight|now|this (?:time|morning|afternoon|evening)|again|back|return\w*|still|same|than|since"
    r"|(?:un)?like|as|compared?|remind\w*|from|after|but|is|are|too|also|another)\b",
    re.IGNORECASE,
)
_OWN_WORDS = re.compile(
    r"\b(?:I|entry(?: #?\d+)?)(?:['’](?:d|ve))? (?:\w+ ){0,2}?(?:wrote|written|said|says|called|claimed|described"
    r"|guessed|wondered|joked|thought|hoped|worried|promised|compared|felt)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scope:
    sources: tuple[Source, ...]
    cited: tuple[int, ...]
    is_past: bool  # it speaks of an earlier time outright
    quotes_itself: bool  # it reports what an entry said, not what happened

    def text_of(self, source: Source) -> str:
        return f"{source.text}\n{source.said}".strip() if self.quotes_itself else source.text


def is_of_another_time(sentence: str) -> bool:
    """Plainly so. "Pearl came before Rusty" and "two hens at once" are of this time."""
    sentence = fold(sentence)
    return bool(find_references(sentence) or _ANOTHER_DAY.search(sentence) or _RECALLS.search(sentence))


def scope_of(sentence: str, evidence: Evidence) -> Scope:
    sentence = fold(sentence)
    cited = tuple(dict.fromkeys(reference.number for reference in find_references(sentence)))
    is_dated = bool(cited or _ANOTHER_DAY.search(sentence))
    quotes_itself = bool(_OWN_WORDS.search(sentence))
    is_a_digest = not any(source.kind == "frame" for source in evidence.sources)
    is_past = is_a_digest or is_dated or quotes_itself or bool(_SOME_EARLIER_TIME.search(sentence))
    looks_back = is_past or bool(_HINTS_AT_THE_PAST.search(sentence))
    of_today = bool(_EARLIER_TODAY.search(sentence))
    only_back = is_dated and not _ALSO_THE_PRESENT.search(re.sub(r"(?i)\bback in\b|^as\b", "", sentence))

    def counts(source: Source) -> bool:
        if source.kind == "entry":
            is_todays = any(time.date() == evidence.moment.date() for time in source.times)
            return source.id in cited if cited else looks_back or (of_today and is_todays)
        # Context holds some of the past too: the owner's notes, and a keeper's state.
        return not only_back or (source.kind == "context" and not cited)

    return Scope(tuple(filter(counts, evidence.sources)), cited, is_past or of_today, quotes_itself)
