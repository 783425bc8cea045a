"""The owner's own pages and posts, from Markdown."""

import io
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit, urlunsplit
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt
from markdown_it.token import Token
from PIL import Image, ImageOps

from events.folding import fold
from publish.addresses import FRONT, slug
from publish.output import File, key_of
from publish.pictures import LARGE, fitted
from publish.records import OWNERS, Body, Card

FOLDER = "pages"
ABOUT = "about/index.html"
ROOT = (
    "\ue000root\ue000"  # stands for the way up to the site's root, which differs with where the HTML is shown
)
_MOST_PIXELS, _MOST_BYTES = 80_000_000, 50_000_000
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
_OUR_IDS = ("main", "following")


@dataclass(frozen=True)
class Writing:
    """With a time it is a post, and joins the entries. Without, it is a page in the menu."""

    source: Path
    title: str
    markdown: str
    time: datetime | None = None
    edited: datetime | None = None

    @property
    def path(self) -> str:
        name = slug(self.source.stem)
        return (
            f"posts/{name}/index.html"
            if self.time
            else ABOUT
            if name == "about"
            else f"pages/{name}/index.html"
        )


@dataclass(frozen=True)
class OwnersWork:
    writings: Sequence[Writing] = ()
    templates: Mapping[str, str] = field(default_factory=dict)
    assets: Mapping[str, bytes] = field(default_factory=dict)
    waiting: Sequence[Writing] = ()  # posts whose time has not come


class Typesetter:
    """HTML in the Markdown stays text, and an image on another site becomes a link to it."""

    def __init__(
        self, writings: Sequence[Writing], exists: Callable[[str], bool], waiting: Sequence[Writing] = ()
    ) -> None:
        self.files: dict[str, File] = {}
        self.problems: list[str] = []
        self._paths = {writing.source.resolve(): writing.path for writing in writings}
        self._waiting = {post.source.resolve(): post.path for post in waiting}
        self._exists = exists

    def body(self, writing: Writing) -> Body:
        markdown = MarkdownIt("commonmark", {"html": False, "typographer": True, "xhtmlOut": False})
        tokens = markdown.enable(["table", "strikethrough", "smartquotes"]).parse(writing.markdown)
        words, headings = [], Counter(_OUR_IDS)
        for at, token in enumerate(tokens):
            if token.type == "table_open":  # a wide one scrolls, by keyboard too
                token.attrs["tabindex"] = "0"
            if token.tag == "h1":  # the title is the page's only one
                token.tag = "h2"
            if token.children:
                token.children = list(self._inline(token.children, writing))
                words.append("".join(" " if t.type.endswith("break") else t.content for t in token.children))
                if tokens[at - 1].type == "heading_open" and (name := _anchor(words[-1])):
                    tokens[at - 1].attrs["id"] = f"{name}-{headings[name]}" if headings[name] else name
                    headings[name] += 1
        html = markdown.renderer.render(tokens, markdown.options, {})
        return Body(text="\n\n".join(words), html=html, updated=writing.edited if writing.time else None)

    def card(self, post: Writing, time: datetime, zone: ZoneInfo) -> Card:
        body = self.body(post)
        digest = key_of(repr([post.title, time, body]))
        day = time.astimezone(zone).date()
        return Card(digest, post.path, lambda _: body, time, day, None, 0, post.title, OWNERS)

    def _inline(self, tokens: list[Token], writing: Writing) -> Iterator[Token]:
        is_in_a_link = is_unlinked = False
        for token in tokens:
            if token.type == "image":
                yield from self._image(token, writing, is_in_a_link)
            elif token.type == "link_open":
                target = self._target(str(token.attrs["href"]), writing)
                is_in_a_link, is_unlinked = target is not None, target is None
                if target is not None:
                    token.attrs["href"] = target
                    yield token
            elif token.type == "link_close":
                is_in_a_link = False
                yield from [] if is_unlinked else [token]
            else:
                yield token

    def _target(self, link: str, writing: Writing) -> str | None:
        """Another Markdown file, a PDF or picture, an address in the site such as /entries/12, or one outside it."""
        if re.match(r"[a-z][\w+.-]*:|//|$", link, re.IGNORECASE):
            return link
        parts = urlsplit(link)
        name = unquote(parts.path).replace("\0", "")
        inside = posixpath.normpath(f"/{name}").strip("/")
        source = (writing.source.parent / name if name else writing.source).resolve()
        own, addresses = self._paths.get(source), [inside, posixpath.join(inside, FRONT)]
        if source in self._waiting or set(addresses) & set(self._waiting.values()):
            return None  # it becomes a link when the post comes out
        found = own or next((at for at in addresses if at in self._paths.values() or self._exists(at)), None)
        if not found and name.lower().endswith((".pdf", *_PICTURES)):
            name = name.removeprefix(f"/{FOLDER}/")
            found = (self._document if name.lower().endswith(".pdf") else self._picture)(name, writing)
        elif not found:
            self.problems.append(
                f"{writing.source}: the site has no {name}, so that link is shown as plain text."
            )
        fragment = parts.fragment
        if found in self._paths.values():
            fragment = quote(_anchor(unquote(fragment)))
        return found and ROOT + urlunsplit(("", "", found, parts.query, fragment))

    def _image(self, token: Token, writing: Writing, is_in_a_link: bool) -> Iterator[Token]:
        source = str(token.attrs["src"])
        words = Token("text", "", 0, content=token.content or source)
        if re.match(r"(?:https?:)?//", source, re.IGNORECASE):
            link = [Token("link_open", "a", 1, attrs={"href": source}), words, Token("link_close", "a", -1)]
            yield from [words] if is_in_a_link else link
        elif address := self._picture(unquote(source).removeprefix(f"/{FOLDER}/"), writing):
            token.attrs |= {"src": ROOT + address, "loading": "lazy"}
            token.content = ""
            yield token

    def _picture(self, name: str, writing: Writing) -> str | None:
        try:
            path, content = _read(name, writing)
            with Image.open(io.BytesIO(content)) as picture:
                if picture.width * picture.height > _MOST_PIXELS:
                    raise OSError("it is too large")
                picture.draft("RGB", (1, 1))
                picture.load()
        except (OSError, ValueError, Image.DecompressionBombError):
            self._leave_out(name, writing, f"a picture of at most {_MOST_PIXELS // 10**6} megapixels and")
            return None
        address = f"pages/pictures/{key_of(content)}.jpg"
        self.files[address] = File(address, "1", partial(_cleaned, path))
        return address

    def _document(self, name: str, writing: Writing) -> str | None:
        try:
            path, content = _read(name, writing)
        except (OSError, ValueError):
            content = b""
        if b"%PDF-" not in content[:1024]:
            self._leave_out(name, writing, "a PDF of at most")
            return None
        address = f"pages/files/{key_of(content)}/{slug(path.stem)}.pdf"
        self.files[address] = File(address, "1", path.read_bytes)
        return address

    def _leave_out(self, name: str, writing: Writing, what: str) -> None:
        self.problems.append(
            f"{writing.source}: {name[:80]} is left out. It must be {what} {_MOST_BYTES // 10**6} MB, "
            f"in or below {writing.source.parent.resolve()}."
        )


def _read(name: str, writing: Writing) -> tuple[Path, bytes]:
    folder = writing.source.parent.resolve()
    path = (folder / name).resolve()
    if not (path.is_relative_to(folder) and path.is_file()) or path.stat().st_size > _MOST_BYTES:
        raise OSError("it lies outside the folder, or is too large")
    return path, path.read_bytes()


def _anchor(heading: str) -> str:
    """As GitHub and Hugo make them, so that the links that the owner is used to work."""
    return re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", fold(heading).strip().lower()))


def _cleaned(path: Path) -> bytes:
    with Image.open(path) as picture:
        picture.thumbnail((4 * LARGE, 4 * LARGE))  # first, as each step below makes a copy
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    return fitted(flat, LARGE)
