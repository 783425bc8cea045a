"""Recognises a model that has begun to repeat itself."""

import re

# Scripts without spaces count a character as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_STUCK_KEY = re.compile(r"(\S{1,8}?)\1{80}")

_PHRASE_WORDS = 4
_LEAST_FRESH_SHARE = 0.4
_LONGEST_CYCLE_WORDS = 60


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_looping(text: str) -> bool:
    """True when most of the text is repetition, or when it ends in a cycle. A refrain is neither."""
    words = words_in(text)
    phrases = list(zip(*(words[start:] for start in range(_PHRASE_WORDS)), strict=False))
    if len(phrases) >= 8 and len(set(phrases)) < _LEAST_FRESH_SHARE * len(phrases):
        return True
    for period in range(1, _LONGEST_CYCLE_WORDS + 1):
        span = max(4 * period, 16)
        tail = words[-span - 1 : -1]  # the last word may be cut short
        if len(tail) == span and tail[period:] == tail[:-period]:
            return True
    return _STUCK_KEY.search(text) is not None
