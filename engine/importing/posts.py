"""Reads one Markdown file as an entry."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from engine.importing.dates import read_date
from engine.importing.front_matter import FrontMatter, split
from engine.owner_files import read_text
from events.errors import WatchbookError
from events.payload import Text
from publish.markdown import GENERATOR, unescape

_HEADING = re.compile(r"#{1,6}[ \t]+(.+)$|(.+)\n={3,}[ \t]*$", re.MULTILINE)
_IMAGE = re.compile(r"""!\[[^\[\]\n]*\]\((?:<([^<>\n]+)>|([^()\n"]+)(?:"[^"\n]*")?)\)""")
_DATE_IN_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[_T -](\d\d)[-.]?(\d\d)[-.]?(\d\d))?(?!\d)")
_NUMBER_IN_NAME = re.compile(r"(?:observation|entry)[_ -]?([0-9]{1,9})$", re.IGNORECASE)
# Text as the log will hold it, so that a second import finds it equal.
_storable = TypeAdapter(Text).validate_python


@dataclass(frozen=True)
class Post:
    path: Path
    time: datetime  # in UTC
    written_time: str  # the same whatever the diary's zone
    number: int | None
    title: str
    text: str
    mood: str | None
    trigger: str
    tags: tuple[str, ...]
    photo: str | None  # as the file names it


def read_post(path: Path, zone: ZoneInfo) -> Post | None:
    """None for a draft."""
    fields, body = split(read_text(path), path)
    if _word(fields.text("draft")) in ("true", "yes", "1") or _word(fields.text("published")) == "false":
        return None
    if not body.strip():
        raise WatchbookError(f"{path}: it has no text.")
    name = path.parent.name if is_bundle(path) else path.stem
    try:
        moment, number = _moment(fields, name, zone), _number(fields, name)
    except ValueError as error:
        raise WatchbookError(f"{path}: {error}.") from None
    title = fields.text("title") or ""
    photo = fields.text("photo", "cover.image", "cover", "image", "featured_image")
    photo = photo or next(iter(fields.texts("images")), None)
    if fields.text("generator") == GENERATOR:
        # In our own export, a heading or image at the top can only be the title or the photo.
        text = unescape(re.sub(r"\A(# .*\n\s*)?(!\[\]\(.*\)\s*)?", "", body.strip()))
    else:
        title, photo, text = _take_title_and_photo(title.strip(), photo, body)
    if not text.strip():
        raise WatchbookError(f"{path}: it has no text besides its title or photo.")
    mood = fields.text("mood")
    return Post(
        path=path,
        time=(moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC),
        written_time=moment.isoformat(),
        number=number,
        title=_storable(title),
        text=_storable(text),
        mood=mood and _storable(mood),
        trigger=fields.text("trigger") or "",
        tags=tuple(fields.texts("tags")),
        photo=photo and _storable(photo).strip(),
    )


def is_bundle(path: Path) -> bool:
    return path.stem.lower() == "index"


def _word(value: str | None) -> str:
    return (value or "").strip().lower()


def _moment(fields: FrontMatter, name: str, zone: ZoneInfo) -> datetime:
    if typed := fields.text("timestamp", "date"):
        clock = fields.text("time")
        return read_date(f"{typed} {clock}" if clock and ":" not in typed else typed, zone)
    if named := _DATE_IN_NAME.match(name):
        return read_date(f"{named[1]}T{''.join(named.groups('00')[1:])}", zone)
    raise ValueError("it has no date. Add one to its front matter, as in `date: 2025-06-14`")


def _number(fields: FrontMatter, name: str) -> int | None:
    if typed := fields.text("number"):
        if not re.fullmatch(r"#?[0-9]{1,9}", typed.strip()):
            raise ValueError(f"the number {typed[:20]!r} is not a whole number of at most nine digits")
        return int(typed.strip().removeprefix("#"))
    named = _NUMBER_IN_NAME.search(name)
    return int(named[1]) if named else None


def _take_title_and_photo(title: str, photo: str | None, body: str) -> tuple[str, str | None, str]:
    """The text is the body less the line that shows the photo, and a leading heading that is the title."""
    lines = body.split("\n")
    for index, line in enumerate(lines):
        image = _IMAGE.fullmatch(line.strip())
        shown = (image[1] or image[2]).strip() if image else ""
        if shown and (PurePosixPath(shown).name == PurePosixPath(photo).name if photo else "//" not in shown):
            photo, lines[index] = photo or shown, ""
            break
    text = "\n".join(line if line.strip() else "" for line in lines).lstrip("\n")
    if heading := _HEADING.match(text):
        words = (heading[1] or heading[2]).strip().removesuffix(" #")
        if not title or words.casefold().split() == title.casefold().split():
            title, text = title or words, text[heading.end() :]
    return title, photo, re.sub(r"\n{3,}", "\n\n", text).lstrip("\n").rstrip()
