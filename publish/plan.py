"""Lists the site's files, each with a key that changes when its content would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from pydantic import BaseModel, ConfigDict

from publish.addresses import day_path, entry_path, short_name
from publish.catalogue import Catalogue
from publish.edition import Edition, Page, Telling
from publish.output import File, file_of
from publish.owners import ABOUT, OwnersWork, Typesetter
from publish.pages import days, entries, finding, keeper, tellings, threads
from publish.pictures import LARGE, MEDIUM, Pictures
from publish.rendering import Renderer, bundled
from publish.wording import Wording


class Built(BaseModel):
    """What a finished build leaves for the next one to carry on from."""

    model_config = ConfigDict(defer_build=True)

    entries: int = 0  # of the live branch
    basis: str = ""  # the key of all else that older pages are made from
    threads: set[str] = set()
    visits: dict[date, str] = {}  # each day's digest
    links: set[str] = set()  # the pages that the owner's writing links to
    manifest: str = ""


@dataclass(frozen=True)
class SitePlan:
    files: list[File]
    built: Built
    typesetter: Typesetter
    renderer: Renderer
    pictures: Pictures

    def only_adds_to(self, before: Built) -> bool:
        now = self.built
        has_all = now.threads >= before.threads and now.visits.keys() >= before.visits.keys()
        return now.basis == before.basis and has_all

    @property
    def faults(self) -> list[str]:
        """Why any file, once they are made, is only a stand-in."""
        return [*self.renderer.problems, *self.pictures.problems]


def plan_site(catalogue: Catalogue, owners: OwnersWork, next_due: datetime | None, before: Built) -> SitePlan:
    """Leaves out files that `before` has right, provided that the plan `only_adds_to` it."""
    masthead, live = catalogue.masthead, replace(catalogue.live, built=before.entries)
    others = [replace(other, built=before.entries and len(other.cards)) for other in catalogue.others]
    edition = Edition(catalogue.story, masthead, live, others, [], next_due, before.threads)
    subjects = keeper.subjects_of(edition)
    visited = catalogue.visited.by_day()
    edition = replace(edition, visited=visited, visits_built=before.visits)
    # The owner's links are checked against the site as it would be without the owner's writing.
    plain = list(_pages(edition, subjects, ""))
    paths, links = before.links | {page.path for page in plain}, set[str]()

    posted = {post.time.astimezone(masthead.zone).date() for post in owners.writings if post.time}
    of_posts = {path for day in posted for path in (day_path(day), f"archive/{day.year}/index.html")}

    def exists(path: str) -> bool:
        links.update({path} & paths)
        return path in paths or path in of_posts

    typesetter = Typesetter(owners.writings, exists, owners.waiting)
    posts = [typesetter.card(post, post.time, masthead.zone) for post in owners.writings if post.time]
    standing = {page.path: (page.title, typesetter.body(page)) for page in owners.writings if not page.time}
    about = standing.pop(ABOUT)[1].html if ABOUT in standing else ""
    pages = [
        *(
            Page(path, "page.html", {"title": title, "body": body})
            for path, (title, body) in standing.items()
        ),
        *(_pages(replace(edition, posts=posts), subjects, about) if posts or about else plain),
    ]
    if masthead.url:
        pages[-1:-1] = finding.sitemaps(_worth_indexing(pages, live))
    assets = {name: text.encode() for name, text in bundled("assets").items()} | dict(owners.assets)
    credits = {credit for telling in edition.tellings for credit in telling.contents.credits}
    shared = {
        "menu": [(title, path) for path, (title, _) in standing.items()],
        "writer_names": {
            model: name
            for model, name in tellings.writer_names(edition.tellings).items()
            if name != short_name(model)
        },
        "credits": sorted(credits),
        "has_custom_css": "custom.css" in assets,
    }
    pictures = Pictures(catalogue.story.log, masthead)
    renderer = Renderer(masthead, pictures, shared, owners.templates)
    extras = [*(file_of(name, content) for name, content in assets.items()), *typesetter.files.values()]
    basis = {
        "owners": (owners.writings, posts, [file.name for file in extras]),
        "subjects": [(path, subject.id, subject.name, subject.label) for path, subject in subjects.items()],
        "tellers": [tellings.teller_name(other, other.own, edition.tellings) for other in others],
    }
    built = Built(
        entries=len(live.cards),
        basis=renderer.file(Page("", "", basis)).key,  # which also covers the settings and templates
        threads=threads.names_and_former_addresses(live.contents),
        visits={day: visits.digest for day, visits in visited.items()},
        links=links,
    )
    files = [*extras, *_pictures(edition.tellings, pictures), *map(renderer.file, pages)]
    return SitePlan(files, built, typesetter, renderer, pictures)


def _pages(edition: Edition, subjects: keeper.Subjects, about: str) -> Iterator[Page]:
    """The front page comes last, so that a first build has none until all that it links to is there."""
    yield from entries.entry_pages(edition, {each.id: (each.label, path) for path, each in subjects.items()})
    yield from entries.redirects(edition)
    yield from days.day_pages(edition)
    yield from tellings.comparisons(edition)
    yield from days.archive(edition, Wording(edition.masthead).locale.first_week_day)
    yield from threads.thread_pages(edition)
    yield from keeper.keeper_pages(edition, subjects)
    yield finding.about_page(edition, about)
    yield from finding.search_pages(edition)
    yield from finding.feeds(edition)
    yield from entries.lists(edition)


def _pictures(branches: Sequence[Telling], pictures: Pictures) -> Iterator[File]:
    cards = [card for telling in branches for card in telling.own.new]
    widest = {picture[0]: (picture, MEDIUM) for card in cards for picture in card.pictures}
    widest |= {card.photo.image: (card.photo, LARGE) for card in cards if card.photo}
    for picture, width in widest.values():
        yield from pictures.files(picture, width)


def _worth_indexing(pages: list[Page], live: Telling) -> list[str]:
    """Entries come after the few pages that head the site, so that a new one lands at the end."""
    heads = ("index.html", "about.html", "page.html", "subject.html", "subjects.html", "threads.html")
    indexed = [page.path for page in pages if page.template in heads] + ["archive/index.html"]
    posts = [page.path for page in pages if page.template == "post.html"]
    return [*sorted(indexed), *posts, *map(entry_path, live.contents.numbers)]
