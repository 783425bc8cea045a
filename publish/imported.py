"""An imported entry's Markdown. Its emphasis and layout are kept, but a model may have written it, so as in
any other entry nothing is loaded and nothing becomes a link, except to an earlier entry."""

from collections.abc import Iterator, Mapping

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from events.references import find_references
from publish.records import Card

# CommonMark with tables, and no HTML. A line such as "[Mood]: calm" would vanish as a link's definition.
_MARKDOWN = MarkdownIt("js-default").disable("reference")


def is_imported(card: Card) -> bool:
    return not card.model and not card.is_owners


def typeset(text: str, earlier: Mapping[int, Card], root: str) -> Markup:
    tokens = _parsed(text)
    for token in tokens:
        if token.type.startswith("heading"):  # the entry is shown at several depths of a page's outline
            token.tag, token.attrs = "p", {"class": "subhead"} if token.nesting > 0 else {}
        if token.type == "table_open":  # a wide one scrolls, by keyboard too
            token.attrs["tabindex"] = "0"
        if token.children:
            token.children = [part for child in token.children for part in _linked(child, earlier, root)]
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def words_of(text: str) -> str:
    """With no markup, and a blank line between blocks."""
    blocks = (
        "".join(" " if part.type.endswith("break") else part.content for part in token.children or [token])
        for token in _parsed(text)
    )
    return "\n\n".join(filter(None, blocks))


def _parsed(text: str) -> list[Token]:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.children:
            token.children = list(_unlinked(token.children))
    return tokens


def _unlinked(tokens: list[Token]) -> Iterator[Token]:
    """A link's web address is spelt out; any other leads nowhere here. A picture stays as it was typed."""
    address = ""
    for token in tokens:
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else str(token.attrs["href"])
        elif token.type == "link_close":
            yield _text(f" ({address})" if address.lower().startswith(("http://", "https://")) else "")
        else:
            yield _text(f"![{token.content}]({token.attrs['src']})") if token.type == "image" else token


def _linked(token: Token, earlier: Mapping[int, Card], root: str) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    done = 0
    for link in (link for link in find_references(token.content) if link.number in earlier):
        yield _text(token.content[done : link.start])
        yield Token("link_open", "a", 1, attrs={"href": root + earlier[link.number].path})
        yield from (_text(token.content[link.start : link.end]), Token("link_close", "a", -1))
        done = link.end
    yield _text(token.content[done:])


def _text(words: str) -> Token:
    return Token("text", "", 0, content=words)
