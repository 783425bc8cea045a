"""The journal as static files, which open from disk or from any folder of a web server."""

import io
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from babel import Locale
from babel.dates import format_date, format_time
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from events.journal import STANDING, Entry, entries
from events.links import backlinks, pieces
from events.masks import Box, masked
from events.projections.entries import ENTRIES
from events.story import Story, once_live
from publish.output import OutputFolder

PER_PAGE = 12
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Masthead:
    title: str
    tagline: str
    language: str
    zone: ZoneInfo
    masks: Sequence[Box] = ()


def build_site(story: Story, masthead: Masthead, folder: Path) -> Path:
    """Returns the front page. Each file is in place before any page that links to it is changed."""
    journal, output = entries(story), OutputFolder(folder)
    sizes = {}
    for image in {entry.image for entry in journal if entry.image}:
        if story.log.media.path(image).exists():
            jpeg = masked(story.log.media.get(image), masthead.masks)
            sizes[image] = Image.open(io.BytesIO(jpeg)).size
            output.write(_photo_path(image), jpeg)
    output.write("style.css", (_TEMPLATES / "style.css").read_bytes())
    environment = _environment(masthead, sizes, {entry.number: entry for entry in journal})
    for path, template, variables in [
        *_entry_pages(story, journal),
        *_redirects(story, journal),
        *_lists(journal),
    ]:
        page = environment.get_template(template).render(root="../" * path.count("/"), **variables)
        output.write(path, page.encode())
    output.remove_the_rest()
    return folder / "index.html"


Page = tuple[str, str, dict[str, Any]]


def _entry_pages(story: Story, journal: list[Entry]) -> Iterator[Page]:
    referring = backlinks(journal)
    for at in reversed(range(len(journal))):
        earlier, later = journal[at - 1] if at else None, next(iter(journal[at + 1 : at + 2]), None)
        yield (
            _entry_path(journal[at].number),
            "entry.html",
            {
                "entry": journal[at],
                "earlier": earlier,
                "later": later,
                "referring": referring.get(journal[at].number, []),
                "weather_source": _weather_source(story, journal[at]),
            },
        )


def _weather_source(story: Story, entry: Entry) -> str | None:
    """Open-Meteo's licence asks for a link wherever its data is used."""
    row = story.log.one(
        """SELECT json_extract(facts, '$.weather.reading.source') AS source FROM contexts
           WHERE id = (SELECT context FROM entries_rows WHERE position = ?)""",
        entry.position,
    )
    return row and row["source"]


def _redirects(story: Story, journal: list[Entry]) -> Iterator[Page]:
    """Keeps the addresses that an earlier live branch published, and this one has no entry for."""
    own = {row["id"] for row in story.rows(ENTRIES, columns="id")}
    for branch in once_live(story.log) - {story.branch}:
        for row in Story(story.log, branch).rows(ENTRIES, STANDING, columns="id, story_time"):
            if row["id"] not in own:
                after = bisect_left(journal, datetime.fromisoformat(row["story_time"]), key=lambda e: e.time)
                target = (
                    _entry_path(journal[min(after, len(journal) - 1)].number) if journal else "index.html"
                )
                yield _entry_path(row["id"]), "moved.html", {"target": target}


def _lists(journal: list[Entry]) -> Iterator[Page]:
    newest_first = journal[::-1]
    count = max(1, -(-len(journal) // PER_PAGE))
    for page in range(count, 0, -1):
        yield (
            _list_path(page),
            "index.html",
            {
                "entries": newest_first[(page - 1) * PER_PAGE : page * PER_PAGE],
                "newer": _list_path(page - 1) if page > 1 else None,
                "older": _list_path(page + 1) if page < count else None,
            },
        )


def _entry_path(number: int) -> str:
    return f"entries/{number}/index.html"


def _list_path(page: int) -> str:
    return "index.html" if page == 1 else f"page/{page}/index.html"


def _photo_path(image: str) -> str:
    return f"photos/{image[:20]}.jpg"


def _environment(
    masthead: Masthead, sizes: dict[str, tuple[int, int]], journal: dict[int, Entry]
) -> Environment:
    locale, zone = Locale.parse(masthead.language.replace("-", "_")), masthead.zone
    environment = Environment(
        loader=PackageLoader("publish"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(site=masthead, sizes=sizes)
    environment.filters.update(
        pieces=lambda text, entry: pieces(text, entry, journal),
        entry_path=_entry_path,
        photo_path=_photo_path,
        day=lambda moment: format_date(moment.astimezone(zone), "full", locale),
        clock=lambda moment: format_time(moment, "short", zone, locale),
        iso=lambda moment: moment.astimezone(zone).isoformat(timespec="seconds"),
    )
    return environment
