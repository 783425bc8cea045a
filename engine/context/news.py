"""Headlines that could have been overheard at a moment."""

import html
import io
import re
import textwrap
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any
from urllib.parse import quote

import feedparser

from engine.base.variables import VARIABLE
from engine.context.facts import Part
from engine.context.outside import LIVE, SourceFailed, fetch, fetch_json
from engine.context.provider import Finding, Inquiry
from engine.diary import Diary

PULSE = "https://pulse.henzi.org/api"
PULSE_TOPICS = 3
FRESH_FOR = timedelta(days=2)
MOST_HEADLINES = 2
MAX_CHARACTERS = 120
_MOST_ITEMS = 100


class Headline(Part):
    title: str
    published: datetime | None = None
    source: str = ""  # its place in the settings; an address could hold a secret
    answer: dict[str, Any] = {}  # as the service gave it


class _Topic(Part):
    cluster_id: int | str


class _Article(Part):
    title: str | None = None
    published_at: str | None = None


class _Articles(Part):
    articles: list[_Article]


def find(inquiry: Inquiry) -> Finding:
    headlines, failures = overhear(inquiry)
    if not headlines:
        return Finding(failures=failures)
    quoted = "; ".join(f'"{headline.title}"' for headline in headlines)
    return Finding(headlines, [f"News overheard, not seen: {quoted}"], {"news"}, failures=failures)


def overhear(inquiry: Inquiry) -> tuple[list[Headline], dict[str, str]]:
    """A few headlines not lately heard, and why each source that failed did so."""
    diary, moment, random = inquiry.diary, inquiry.moment, inquiry.random
    age = diary.now() - moment
    if not -LIVE <= age <= FRESH_FOR:
        return [], {}
    found: list[Headline] = []
    failures = {}
    for number, source in enumerate(diary.settings.context.news_sources, 1):
        name = "pulse" if source == "pulse" else f"feed {number}"
        try:
            found += _pulse(diary, random) if source == "pulse" else _feed(diary, source, name)
        except SourceFailed as failure:
            failures[name] = str(failure)

    def is_timely(headline: Headline) -> bool:
        if headline.published is None:
            return age <= LIVE
        return moment - FRESH_FOR <= headline.published <= moment

    heard = {"", *(old.title for facts in inquiry.earlier for old in facts.of("news", list[Headline]) or ())}
    fresh = {
        headline.title: headline for headline in found if is_timely(headline) and headline.title not in heard
    }
    return random.sample(list(fresh.values()), min(len(fresh), MOST_HEADLINES)), failures


def _pulse(diary: Diary, random: Random) -> list[Headline]:
    topics = fetch_json(diary, f"{PULSE}/clusters/", list[_Topic])
    headlines = []
    for topic in random.sample(topics, min(len(topics), PULSE_TOPICS)):
        address = f"{PULSE}/clusters/{quote(str(topic.cluster_id), safe='')}/articles?limit=3"
        for article in fetch_json(diary, address, _Articles).articles[:_MOST_ITEMS]:
            published = None
            with suppress(ValueError):
                published = datetime.fromisoformat(article.published_at or "")
                published = published if published.tzinfo else published.replace(tzinfo=UTC)
            headlines.append(_headline(diary, "pulse", article.title or "", published))
    return headlines


def _feed(diary: Diary, address: str, name: str) -> list[Headline]:
    def from_environment(variable: re.Match[str]) -> str:
        if variable[1] not in diary.env:
            raise SourceFailed(f"{variable[1]} is not set. Put it in the diary's .env")
        return diary.env[variable[1]]

    body = fetch(diary, VARIABLE.sub(from_environment, address))
    try:
        feed = feedparser.parse(io.BytesIO(body))
    except (ValueError, OverflowError, RecursionError):  # such as a reference to no character
        raise SourceFailed("its answer could not be read as RSS or Atom") from None
    if not feed.entries and not feed.get("version"):
        raise SourceFailed("its answer could not be read as RSS or Atom")
    headlines = []
    for item in feed.entries[:_MOST_ITEMS]:
        # An edited headline is only as old as its edit.
        times = list(filter(None, map(dict(item).get, ("published_parsed", "updated_parsed"))))
        with suppress(ValueError):
            published = datetime(*max(times)[:5], tzinfo=UTC) if times else None  # type: ignore[misc]
            headlines.append(_headline(diary, name, item.get("title", ""), published))
    return headlines


def _headline(diary: Diary, source: str, title: str, published: datetime | None) -> Headline:
    given = diary.redact(title[:2000].encode(errors="replace").decode())[:500]
    return Headline(title=_one_line(given), published=published, source=source, answer={"title": given})


def _one_line(title: str) -> str:
    """Plain text that cannot end its quotation, or pass for a model's control token."""
    text = html.unescape(re.sub(r"</?[a-zA-Z|][^<>]*>", " ", title))
    text = re.sub("[<>]", " ", re.sub('["“”]', "'", text))
    text = "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)
    lines = textwrap.wrap(" ".join(text.split()), MAX_CHARACTERS - 1)
    return f"{lines[0]}…" if len(lines) > 1 else "".join(lines)
