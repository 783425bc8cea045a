"""Cuts prose at the places where a reader would."""

import re

_BREAK = re.compile(r"(?<=[.!?…])[\"'”’)*]*\s+(?=[\"'“‘(*]*[^\W_a-z])|(?<=[。！？])|\n+")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Mt|No|Obs|vs|approx|e\.g|i\.e|[A-HJ-Z])\.$")


def split_sentences(text: str) -> list[str]:
    sentences, start = [], 0
    for gap in _BREAK.finditer(text):
        if "\n" in gap[0] or not _ABBREVIATION.search(text, max(0, gap.start() - 8), gap.start()):
            sentences.append(text[start : gap.end()].strip())
            start = gap.end()
    return [sentence for sentence in [*sentences, text[start:].strip()] if sentence]


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters: whole sentences if they fill half of that, else whole words."""
    kept = ""
    for sentence in split_sentences(text):
        longer = f"{kept} {sentence}".strip()
        if len(longer) > limit:
            return kept if len(kept) >= limit / 2 else longer[: limit - 1].rsplit(" ", 1)[0] + "…"
        kept = longer
    return kept


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'[^\W_]+)?", text.casefold().replace("’", "'"))
