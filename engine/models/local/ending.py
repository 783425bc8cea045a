"""Ends a small model's prose in good order, since left alone it often rambles or loops up to the limit."""

import re

from engine.models.loops import is_looping, words_in

# Shares of the token allowance, after which the next paragraph or sentence is the last.
LAST_PARAGRAPH_FROM = 0.7
LAST_SENTENCE_FROM = 0.85

_SENTENCE_WORDS = 5  # a shorter sentence may be repeated on purpose
_SECOND_TITLE = re.compile(r"(\s*Title:.+?[.!?])\s*\nTitle:", re.DOTALL)
_NOT_AN_END = r"(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!^\d)(?<!^\d\d)"
_SENTENCE_END = re.compile(
    rf"""{_NOT_AN_END}[.!?…]["'”’)*]*(?=[ \t]*\n|\s+[^\sa-z])|[。！？]""", re.MULTILINE
)


def early_end(text: str, share_used: float) -> str | None:
    """Returns the text to finish with, or None to carry on. Called after every token."""
    if second := _SECOND_TITLE.match(text):
        return second[1]
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    starts = [0, *ends]
    sentences = [words_in(text[start:end]) for start, end in zip(starts, ends, strict=False)]
    if sentences and len(sentences[-1]) >= _SENTENCE_WORDS and sentences[-1] in sentences[:-1]:
        return text[: starts[-2]]
    finished, unfinished = text[: starts[-1]], text[starts[-1] :]
    if is_looping(text):
        return finished or text  # a reply that is all loop is left for the reader to refuse
    if not finished:
        return None
    if share_used >= 1:
        return finished if len(finished) >= len(unfinished) else None
    last_from = LAST_PARAGRAPH_FROM if "\n" in unfinished else LAST_SENTENCE_FROM
    return finished if share_used >= last_from and len(unfinished.split()) <= 1 else None
