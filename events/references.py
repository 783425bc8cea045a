"""Finds the places where prose names an entry by its number."""

import re
from dataclasses import dataclass

from events.folding import fold

_NUMBER = r"(?P<number>[1-9]\d{0,6}+)(?![\w%°]|[:.,/]\d|-\d\d-\d|-[a-z])"
_FIRST = re.compile(
    r"(?:\b(?P<label>observations?|obs\.?|entry|entries)(?: {1,3}|(?=#))(?P<sign>(?:no\.?|nr\.?|number|№|#) ?)?"
    rf"|(?<![\w&/#=])#){_NUMBER}",
    re.IGNORECASE,
)
_NEXT = re.compile(
    rf"(?:,? (?:and|or|&|to|through) |, ?| ?[-–] ?)(?P<item>(?P<sign>#)?{_NUMBER})", re.IGNORECASE
)
_MEASURE = re.compile(
    r" ?(?:[ap]\.?m\b|o['’]clock|(?:m|km|ft|feet|met(?:re|er)s?|yards?|miles?|degrees?|percent|times|people"
    r"|dollars?|euros?|pounds?|cents?|(?:second|minute|hour|day|night|week|month|year)s?)\b)",
    re.IGNORECASE,
)
_A_WAY_IN = re.compile(r"\b(?:no|free|side|rear|front|gate|vehicle|garage|park) $", re.IGNORECASE)
# After any other word, "#3" numbers that word: a room, a bus, a hen.
_LEADS_TO_AN_ENTRY = re.compile(
    r"(?:^|[^\w\s]|\n|\b(?:in|see|since|from|(?:un)?like|and|or|but|of|to|as|than|with|after|before|until|about"
    r"|per|cf|also|that|when|between|recall|remember|(?:re)?read|compare|echoes|post|note|diary|journal"
    r"|(?!number|mark|label|rank|rat|paint|tagg|band|vot|sport|colou?r|sh|r)[a-z]+ed|recalled|remembered)) *$",
    re.IGNORECASE,
)
_NUMBERED_THING = re.compile(
    r"\b(?:door|doorway|porch|steps|gate|window|front|outside|owner|resident|neighbou?r|live[sd]?|apt|no)s?\.?"
    r"(?: of| in| from| to)? $|\b(?:colou?r|hex|shade|background|paint|rgb|css)\w*\W[^.#]{0,20}$",
    re.IGNORECASE,
)
_RANK_OR_ADDRESS = re.compile(
    r" (?:(?i:fans?|priority|rule|spot|choice|hit|suspect|reason|concern|enemy|problem|pick|pencils?|bus|tram"
    r"|train|shirt|jersey|on (?:my|the|his|her) (?:list|charts?|back|shirt))"
    r"|(?:[A-Z]\w{1,20} ){1,2}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Place|Square|Court))\b"
)
_COLOUR = re.compile(r"(\d)\1\1|\d{6}")
_PLAINLY_CITED = re.compile(r"\b(?:see|since|back in|(?:wrote|said|noted|mentioned) in) $", re.IGNORECASE)
_LOOK_BACK = 40


@dataclass(frozen=True)
class Reference:
    """`text[start:end]` is what a link would cover: "entry 45", or the "7" of "entries 3 and 7"."""

    start: int
    end: int
    number: int


def find_references(text: str) -> list[Reference]:
    text, references, position = fold(text), [], 0
    while first := _FIRST.search(text, position):
        found, position = [Reference(first.start(), first.end(), int(first["number"]))], first.end()
        is_plural = (first["label"] or "").lower() in ("observations", "entries")
        while (more := _NEXT.match(text, position)) and (
            more["sign"] or (is_plural and not _MEASURE.match(text, more.end()))
        ):
            found.append(Reference(more.start("item"), more.end(), int(more["number"])))
            position = more.end()
        if _names_an_entry(first):
            references += found
    return references


def _names_an_entry(match: re.Match[str]) -> bool:
    text = match.string
    before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
    if match["label"]:
        return bool(match["sign"]) or not (_A_WAY_IN.search(before) or _MEASURE.match(text, match.end()))
    if _COLOUR.fullmatch(match["number"]) and not _PLAINLY_CITED.search(before):
        return False
    return bool(_LEADS_TO_AN_ENTRY.search(before)) and not (
        _NUMBERED_THING.search(before) or _RANK_OR_ADDRESS.match(text, match.end())
    )
