"""Entries as posts in the owner's own Hugo site, and that site built."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from events.errors import WatchbookError
from events.story import Story
from events.visits import Visit
from publish.addresses import short_name
from publish.catalogue import code_version, open_catalogue
from publish.edition import earlier_than
from publish.markdown import plain_markdown, yaml_line
from publish.masthead import Masthead
from publish.output import File, key_of, read_manifest, stays_inside, sync
from publish.passers import Coarse
from publish.pictures import LARGE, Pictures
from publish.prose import Segment, excerpt_text, prose_of
from publish.records import Card
from publish.visits.days import VisitedDay
from publish.visits.timeline import lines_of
from publish.wording import Wording, brief

_CONFIGS = [f"{name}.{kind}" for name in ("hugo", "config") for kind in ("toml", "yaml", "yml", "json")]
# A theme may put a title or summary through Markdown, or none, so these get lookalikes and not entities.
_LOOKALIKES = str.maketrans("<>[]{}`", "‹›()()'")
_LINKABLE = re.compile(r"[\w ./-]+")
_SECONDS = 1800


def is_hugo_site(folder: Path) -> bool:
    return any((folder / name).exists() for name in [*_CONFIGS, "config"])


def require_site(site: Path) -> None:
    if not is_hugo_site(site):
        raise WatchbookError(f"{site} is no Hugo site: it has no hugo.toml. Set `site` under [hugo] to one.")


def export_posts(
    story: Story,
    masthead: Masthead,
    cache: Path,
    site: Path,
    section: str,
    originals: Mapping[int, Path],
) -> list[str]:
    """Returns the problems that it worked round. `originals` are the posts that entries were imported from."""
    pictures, ours, in_the_way = Pictures(story.log, masthead), read_manifest(site), []
    with open_catalogue(cache, story, masthead) as catalogue:
        folders, pages = {}, dict[Card, str]()
        for card in catalogue.live.cards:
            folder = f"content/{section}/entry-{card.number}"
            if card.number in originals:
                page = originals[card.number].relative_to(site / "content").as_posix()
                pages |= {card: f"/{page}"} if _LINKABLE.fullmatch(page) else {}
                continue
            if (
                not {f"{folder}/index.md", f"{folder}/{_photo_name(card, pictures)}"} & ours.keys()
                and (site / folder).exists()
            ):
                in_the_way.append(
                    f"{site / folder} is not Watchbook's, so entry {card.number} is left out. Rename that folder."
                )
            else:
                folders[card], pages[card] = folder, folder.removeprefix("content")
        visited = catalogue.visited.by_day()
        sync(site, _files(folders, pages, visited, masthead, pictures, has_covers=_is_papermod(site)))
    return [*in_the_way[:3], *pictures.problems]


def _photo_name(card: Card, pictures: Pictures) -> str:
    return Path(pictures.path(card.photo)).name if card.photo else ""


def _is_papermod(site: Path) -> bool:
    """It takes a list's pictures from a `cover` table. To other themes `cover` is a name, and a table an error."""
    configs = [*(site / name for name in _CONFIGS), *site.glob("config/_default/*")]
    return any(b"papermod" in path.read_bytes().lower() for path in configs if path.is_file())


def _files(
    folders: Mapping[Card, str],
    pages: Mapping[Card, str],
    visited: Mapping[date, VisitedDay],
    masthead: Masthead,
    pictures: Pictures,
    *,
    has_covers: bool,
) -> Iterator[File]:
    """`pages` names each entry's post for `relref`, from the top: versions of Hugo differ on relative names."""
    numbered = {card.number: card for card in pages}
    for card, folder in folders.items():
        photo, earlier = _photo_name(card, pictures), earlier_than(card, map(numbered.get, card.refers))
        if card.photo:
            yield File(f"{folder}/{photo}", photo, partial(pictures.make, card.photo, LARGE))
        links = {target: pages[target] for target in earlier.values()}
        days = [visited[day] for day in _days_of(card, masthead.zone) if day in visited]
        shared = [code_version(), masthead.zone, masthead.language, masthead.views, has_covers]
        key = key_of(repr([*shared, card, photo, list(links.values()), days]))
        yield File(
            f"{folder}/index.md",
            key,
            partial(_post, card, links, photo, days, masthead, has_cover=has_covers),
        )


def _days_of(card: Card, zone: ZoneInfo) -> list[date]:
    if card.hours is None or card.hours.start == card.hours.end:
        return []
    first, last = (time.astimezone(zone).date() for time in (card.hours.start, card.hours.end))
    return [first + timedelta(days=count) for count in range((last - first).days + 1)]


def _visit_blocks(card: Card, days: list[VisitedDay], masthead: Masthead) -> list[str]:
    hours, clock = card.hours, Wording(masthead).clock

    def is_within(visit: Visit) -> bool:
        return hours is not None and visit.start < hours.end and visit.end >= hours.start

    visits = [visit for day in days for visit in day.record.visits if is_within(visit)]
    passers = [visit for day in days for visit in day.record.passers if is_within(visit)]
    if not (visits or passers):
        return []
    told = lines_of(visits, days[0].names, masthead.zone, masthead.views, passers)
    lines = (
        f"In the {clock(time)}: {words}" if isinstance(time, Coarse) else f"{clock(time)} {words}"
        for time, words in told
    )
    return [
        "**The detector saw:**",
        "\n".join(f"- {plain_markdown(' '.join(line.split()))}" for line in lines),
    ]


def _post(
    card: Card,
    links: Mapping[Card, str],
    photo: str,
    days: list[VisitedDay],
    masthead: Masthead,
    *,
    has_cover: bool,
) -> bytes:
    body, earlier = card.body, {target.number: target for target in links}
    fields = {
        "title": _harmless(card.title),
        "summary": plain_markdown(_harmless(brief(excerpt_text(card), 300))),
        "mood": _harmless(body.mood or ""),
    }
    front_matter = [
        *(f"{name}: {yaml_line(value)}" for name, value in fields.items() if value),
        f"date: {Wording(masthead).iso(card.time)}",
        f"slug: entry-{card.number}",
        *[f"images: [{photo}]"] * bool(photo),
        *[f"cover: {{image: {photo}, relative: true, hiddenInSingle: true}}"] * bool(photo and has_cover),
    ]
    writer = f"Written by {plain_markdown(short_name(card.model))}, a model." if card.model else ""
    notes = [
        "In the owner’s words." if body.checked == "owner" else writer,
        "The owner has changed a name in it." * body.renamed,
        f"This entry is {body.checked}." if body.checked in ("unchecked", "fiction") else "",
        *(f"{what} by [{name}]({address})." for what, name, address in card.credits),
    ]
    view = " ".join(masthead.views.get(body.camera, "").split())
    blocks = [
        "\n".join(["---", *front_matter, "---"]),
        photo and f"![{plain_markdown(_harmless(brief(body.alt or card.title, 240)))}]({photo})",
        photo and view and f"*In {plain_markdown(view)}*",
        *(
            "".join(_passage(passage, links) for passage in paragraph)
            for paragraph in prose_of(card, earlier).paragraphs
        ),
        *_visit_blocks(card, days, masthead),
        any(notes) and f"*{' '.join(filter(None, notes))}*",
    ]
    return ("\n\n".join(block for block in blocks if isinstance(block, str) and block) + "\n").encode()


def _harmless(text: str) -> str:
    """An invisible joiner keeps an entity or a bare address from being read as one."""
    return re.sub(r"(?i)&(?=#?\w+;)|:(?=//)|www(?=\.)|@", "\\g<0>\u2060", text.translate(_LOOKALIKES))


def _passage(passage: Segment, links: Mapping[Card, str]) -> str:
    text = "".join(
        f'[{plain_markdown(words)}]({{{{< relref "{links[target]}" >}}}})'
        if target
        else plain_markdown(words)
        for words, target in passage.pieces
    )
    is_unsupported = passage.grounds and passage.grounds.kind == "unsupported"
    return f"{text} *(unsupported)*" if is_unsupported else text


def output_folder(site: Path) -> Path:
    """It fails if Hugo is not installed, or cannot read the site's settings or find its theme."""
    public = (site / _setting(site, "publishdir", "public")).resolve()
    if site.is_relative_to(public):  # the sources would be deployed over, or removed as stale pages
        raise WatchbookError(
            f"Hugo's publishDir holds {site} itself. Change it, or set build = false under [hugo]."
        )
    return public


def build_with_hugo(site: Path, public: Path, scratch: Path, copy: Path | None = None) -> None:
    """Hugo never removes a page, so it builds elsewhere and we copy. `copy` stands in for the site's sources."""
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed run left
    try:
        _hugo(site, "--destination", str(scratch), *(_options_for_a_copy(site) if copy else ()), copy=copy)
        paths = {path.relative_to(scratch).as_posix(): path for path in scratch.rglob("*") if path.is_file()}
        names = sorted(filter(stays_inside, paths))
        sync(public, [File(name, key_of(paths[name].read_bytes()), paths[name].read_bytes) for name in names])
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _options_for_a_copy(site: Path) -> list[str]:
    """It keeps no resized picture that is out of use, and finds themes that lie outside the site."""
    themes = (site / _setting(site, "themesdir", "themes")).resolve()
    return ["--gc"] if themes.is_relative_to(site) else ["--gc", "--themesDir", str(themes)]


def _setting(site: Path, name: str, default: str) -> str:
    named = re.search(rf"""^{name} = ["'](.+)["']$""", _hugo(site, "config"), re.MULTILINE | re.IGNORECASE)
    return named[1] if named else default


def _hugo(site: Path, *arguments: str, copy: Path | None = None) -> str:
    # Hugo would take these two for settings of its own.
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in ("HUGO_SITE_PATH", "HUGO_BUILD_ON_UPDATE")
    }
    if copy:  # a link to a withdrawn post must not hold up its withdrawal
        env["HUGO_REFLINKSERRORLEVEL"] = "WARNING"
    try:
        done = subprocess.run(
            ["hugo", *arguments],
            cwd=copy or site,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise WatchbookError(
            "Hugo is not installed. Install it, or set build = false under [hugo]."
        ) from None
    except subprocess.TimeoutExpired:
        raise WatchbookError(
            f"Hugo did not finish within {_SECONDS // 60} minutes. Run `hugo` in {site} to see why."
        ) from None
    if done.returncode:
        errors = [
            line for line in (done.stdout + done.stderr).splitlines() if line.lower().startswith("error")
        ]
        raise WatchbookError(
            f"Hugo could not build {site}. {' '.join(errors[:2])[:600] or done.stderr[-600:]} "
            "Run `hugo` there, and mend what it names."
        )
    return done.stdout
