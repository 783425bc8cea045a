"""Models and editors write spaces and hyphens that only look plain, so text is folded before it is matched."""

import re
import unicodedata

_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_HYPHENS = re.compile("[\u2010-\u2012\u2212\ufe63\uff0d]")  # not dashes, which part words


def fold(text: str) -> str:
    """One character for one, so that a place in the result is the same place in the text."""
    return text if text.isascii() else _HYPHENS.sub("-", _SPACES.sub(" ", text))


def name_key(name: str) -> str:
    """The same for each way of typing one name."""
    return " ".join(fold(unicodedata.normalize("NFKC", name)).casefold().split())
