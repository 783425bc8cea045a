"""Parts what English prose says is there from what it says is not: "no people are visible" mentions no people."""

import re
from collections.abc import Iterator

from events.folding import fold

Extent = tuple[int, int]

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|[,;:.!?()\n—]")
_DENIAL = re.compile(
    r"(?<![\w-])(?:no(?!\.\s?\d|\s+(?:doubt|(?:more|less|fewer|bigger|larger|smaller) than))"
    r"|not(?!\s+(?:only|just|far|long|until|much|many|all|help)\b)|\w+n['’]t(?!\s+help\b)"
    r"|cannot|never|neither|nor|none|nobody|no-one|nothing|without|lack(?:s|ing)|absent"
    r"|(?:devoid|void|free|empty|clear|absence|lack) of)(?![\w-])",
    re.IGNORECASE,
)
# After these it is the subject that is denied: "people are not visible".
_OF_ITS_SUBJECT = re.compile(
    r"absent(?! of)|(?:not|never|no longer|\w+n['’]t|cannot)(?: (?:\w+ly|yet|to|be|been))*"
    r" (?:visible|present|there|here|in (?:view|sight|the (?:image|photo|picture|frame))"
    r"|(?:seen|appear(?:ed)?|come|came)(?: (?:back|again|today))*(?=\W*$|[,;.]| (?:in|at|on|by|and|but)\b))",
    re.IGNORECASE,
)
_IS_PORTUGUESE = re.compile(r"\b(?:um|uma|os|está|estão|há) \w", re.IGNORECASE)  # "no" is "in the"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENDS = _words("; : . ! ? ( ) — but except besides apart only just though although while because so until as")
_ENDS |= {"\n", "than"}
_PLACES = _words(
    """in on at by near beside behind under over above across along past through into inside outside around
    from towards toward"""
)
_ARTICLES = _words("a an the one two three four several some another")
_JOINS = _words(", or nor and")
_COPULAS = _words("is are was were has have")
_OPENS_A_CLAUSE = _ARTICLES | _words("i it he she they we there then")
_LISTED_ITEM, _SHORTEST_CLAUSE = 4, 3  # words


def affirmed(text: str) -> str:
    """With a semicolon for each denial, so that the words on either side make no phrase."""
    kept, at = [], 0
    for start, end in denials_in(text):
        kept.append(text[at:start].strip())
        at = end
    return "; ".join(filter(None, [*kept, text[at:].lstrip(" ,;.")])) if kept else text


def denied(text: str) -> str:
    return "; ".join(text[start:end] for start, end in denials_in(text))


def denials_in(text: str) -> list[Extent]:
    """In order, and none overlaps another."""
    text = fold(text)
    if not _DENIAL.search(text) or _IS_PORTUGUESE.search(text):
        return []
    spans: list[Extent] = []
    for sentence in re.finditer(r"[^.!?;\n]+(?:\.\s?\d)?", text):
        for start, end in _denials(sentence[0]):
            start, end = start + sentence.start(), end + sentence.start()
            while spans and start <= spans[-1][1]:
                start, end = min(start, spans[-1][0]), max(end, spans.pop()[1])
            spans.append((start, end))
    return spans


def _denials(sentence: str) -> Iterator[Extent]:
    tokens = list(_TOKEN.finditer(sentence))
    words, reached = [token[0].lower() for token in tokens], 0
    for at, token in enumerate(tokens):
        if at >= reached and _DENIAL.match(sentence, token.start()):
            first = _subject(words, at) if _OF_ITS_SUBJECT.match(sentence, token.start()) else at
            reached = _reach(words, at)
            yield tokens[first].start(), tokens[reached - 1].end()


def _subject(words: list[str], at: int) -> int:
    """Where the clause begins. In "its face is not visible" that is "its", and the hen before it stays."""
    while at and words[at - 1] not in _ENDS | {",", "whose", "with"}:
        if words[at - 1] == "and" and at > _SHORTEST_CLAUSE:  # unlike that of "people and cars"
            break
        at -= 1
    return at


def _reach(words: list[str], at: int) -> int:
    """Where a denial ends. It runs on through a list, and stops short of a place or a new clause."""
    is_aside = words[at] == "without" or words[at - 1 : at] == ["with"]  # "a man with no hat walks a dog"
    for end in range(at + 1, len(words)):
        word, before, following = words[end], words[end - 1], words[end + 1 : end + 2 + _LISTED_ITEM]
        if word in _ENDS or (word in _PLACES and end > at + 1 and not _list_goes_on(following)):
            return end
        if word in (",", "and") and _OPENS_A_CLAUSE.intersection(following[:1]):
            return end
        if word == "," and (not _JOINS.intersection(following) or _opens_a_clause(following)):
            return end
        if is_aside and end > at + 1 and word in _COPULAS | _ARTICLES and before not in _JOINS | {"of"}:
            return end
    return len(words)


def _opens_a_clause(words: list[str]) -> bool:
    return words[0] in _ENDS or (words[0] == "and" and bool(_OPENS_A_CLAUSE.intersection(words[1:2])))


def _list_goes_on(words: list[str]) -> bool:
    """As in "no people on the pavement or cars on the road"."""
    return "or" in words and not _ENDS.union(",").intersection(words[: words.index("or")])
