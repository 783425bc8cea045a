"""Reads the owner's pages/ and templates/. A file with a mistake is left out, and stops nothing else."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from zoneinfo import ZoneInfo

from engine.config.owner_files import misnamed, mistake, read_text
from engine.exchange.importing.dates import read_date
from engine.exchange.importing.front_matter import split
from engine.exchange.importing.posts import is_draft
from events.errors import WatchbookError
from events.times import END
from publish import owners, rendering
from publish.owners import OwnersWork, Writing

_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
_HEADING = re.compile(r"\s*# (.*)")
_TEMPLATE_SUFFIXES = (".html", ".htm", ".xml", ".txt")
_HIDDEN_TXT = (".md.txt", ".html.txt", ".xml.txt", ".css.txt", ".js.txt")
_ASSET = re.compile(r"[\w-][\w.-]*\.(css|js|woff2?|svg)", re.ASCII)
_MOST_ASSET_BYTES = 5_000_000


def read_owners_work(diary_folder: Path, zone: ZoneInfo, now: datetime = END) -> tuple[OwnersWork, list[str]]:
    writings: dict[str, Writing] = {}
    templates, assets, problems = {}, {}, []
    pages, theme = diary_folder / owners.FOLDER, diary_folder / rendering.OWNERS_FOLDER
    for path in sorted([*pages.rglob("[!.]*"), *theme.glob("[!.]*")]):
        name = path.name.lower()
        try:
            if not path.is_file():
                continue
            if name.endswith(_HIDDEN_TXT):
                raise misnamed(path, path.stem)
            if path.parent != theme:
                writing = _writing(path, zone) if name.endswith((".md", ".markdown")) else None
                if writing and (other := writings.setdefault(writing.path, writing)) is not writing:
                    raise WatchbookError(f"{path} would have the address of {other.source}. Rename it.")
            elif name.endswith(_TEMPLATE_SUFFIXES):
                templates[name] = read_text(path)
            elif _ASSET.fullmatch(name):
                if path.stat().st_size > _MOST_ASSET_BYTES:
                    raise WatchbookError(
                        f"{path} is over the limit of {_MOST_ASSET_BYTES // 10**6} MB. Shrink it."
                    )
                assets[name if name.endswith(".css") else path.name] = path.read_bytes()
        except (WatchbookError, OSError) as error:
            problems.append(f"{str(error).rstrip('.')}. It is left out of the site.")
    problems += _unused(theme, templates, assets)
    waiting = [post for post in writings.values() if post.time and post.time > now]
    due = [writing for writing in writings.values() if writing not in waiting]
    return OwnersWork(due, templates, assets, waiting), problems


def _unused(theme: Path, templates: dict[str, str], assets: dict[str, bytes]) -> Iterator[str]:
    """Templates and styles that replace none of ours, and that no other file mentions."""
    ours = [*rendering.bundled("templates"), *rendering.bundled("assets"), "custom.css"]
    styles = {name: css.decode(errors="replace") for name, css in assets.items() if name.endswith(".css")}
    texts = "\n".join((templates | styles).values()).lower()
    for name in templates | styles:
        if name not in ours and name not in texts:
            near = get_close_matches(name, ours, 1, 0.8) or [
                "custom.css" if name in styles else "one of ours"
            ]
            yield str(misnamed(theme / name, near[0]))


def _writing(path: Path, zone: ZoneInfo) -> Writing | None:
    """None for a draft."""
    fields, markdown = split(read_text(path), path)
    if is_draft(fields):
        return None
    title, dated = (fields.text("title") or "").strip(), _DATED_NAME.match(path.name)
    if (heading := _HEADING.match(markdown)) and title in ("", heading[1].strip()):
        title, markdown = heading[1].strip(), markdown[heading.end() :]
    title = title or re.sub("[-_ ]+", " ", path.stem[dated.end() if dated else 0 :]).strip().capitalize()
    time = None
    if typed := fields.text("date") or (dated and dated[0]):
        try:
            moment = read_date(typed, zone)
        except ValueError as error:
            raise mistake(path, fields.line("date"), f"{error}.") from None
        time = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    edited = datetime.fromtimestamp(int(path.stat().st_mtime), UTC) if time else None
    return Writing(path, title or path.stem, markdown, time, edited)
