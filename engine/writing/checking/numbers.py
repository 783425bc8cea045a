"""Rewrites English number words as digits, so that one pattern reads both."""

import re

from events.folding import fold

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
_DIGIT = "|".join(_SMALL.split()[:10])
_TO_99 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_DIGIT})\b)?|{_SMALL.replace(' ', '|')})\b"
_TO_999 = rf"(?:(?:a|{_TO_99}) hundred\b(?: (?:and )?{_TO_99})?|{_TO_99})"
_WHOLE = re.compile(rf"\b(?:(?:a|{_TO_999}) thousand\b(?: (?:and )?{_TO_999})?|{_TO_999})")
_DECADE = re.compile(rf"\b({'|'.join(word[:-1] for word in _TENS.split())})ies\b")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d),(?=\d\d?\b)", "."),  # a decimal comma
        (r"(?<=\d) point (?=\d)", "."),
        (r"(?<=\d) and a half\b", ".5"),
        (r"(?<=\d) oh? (?=\d\b)", ":0"),
        (r"\b(?:minus|negative) (?=\d)|−", "-"),
        (r"\ba(?= (?:dollar|euro|buck)\b)", "1"),
    )
]


def in_digits(text: str) -> str:
    """Also lowers the case and evens out spaces."""
    text = " ".join(fold(text).lower().replace("’", "'").split())
    text = _WHOLE.sub(lambda match: str(_value(match[0])), text)
    text = _DECADE.sub(lambda match: f"{_VALUES[match[1] + 'y']}s", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _value(phrase: str) -> int:
    thousands = rest = 0
    for word in re.split("[ -]", phrase):
        if word == "thousand":
            thousands, rest = (rest or 1) * 1000, 0
        elif word == "hundred":
            rest = (rest or 1) * 100
        else:
            rest += _VALUES.get(word, 0)
    return thousands + rest
