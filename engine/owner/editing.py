"""The owner's own words in an entry, and their own choice of photo. No model is called."""

import re

from events.errors import WatchbookError

MAX_TITLE = 200
MAX_BODY = 20_000


def title_and_body(text: str) -> tuple[str, str]:
    """The first line is the title. A blank line parts two paragraphs."""
    title, *lines = [line.rstrip() for line in text.strip().splitlines()] or [""]
    title, body = re.sub(r"^#+(\s+|$)", "", title), re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip())
    if not (title and body):
        raise WatchbookError("The text needs a title on its first line, and the entry below that.")
    if len(title) > MAX_TITLE or len(body) > MAX_BODY:
        raise WatchbookError(f"A title may have {MAX_TITLE} characters, and an entry {MAX_BODY}. Shorten it.")
    return title, body
