"""A seeded diary of ordinary days with happenings planted in them, and the questions about it."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from engine.base.sentences import shorten

NOW = datetime(2025, 6, 28, 21, tzinfo=UTC)
ENTRIES = 240


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


ORDINARY, HAPPENINGS = _load("ordinary"), _load("happenings")


@dataclass
class Page:
    number: int
    time: datetime
    title: str
    descriptions: list[str]
    prose: list[str]
    happenings: set[str] = field(default_factory=set)
    highlights: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.prose)

    @property
    def whole(self) -> str:
        return " ".join([*self.descriptions, f"{self.title}.", self.text])

    @property
    def summary(self) -> str:
        """From an ideal summariser, which always leads with what was out of the ordinary."""
        rest = [sentence for sentence in self.prose if sentence not in self.highlights]
        return shorten(" ".join([*self.highlights, *rest]), 400)


@dataclass(frozen=True)
class Question:
    text: str
    answers: frozenset[int]
    dated: bool
    happening: str | None = None


def pages(count: int = ENTRIES, seed: int = 1) -> list[Page]:
    """Two a day, ending at NOW. Happenings are planted in the last 240."""
    rng = random.Random(seed)
    last = NOW.replace(hour=20)
    diary = [
        ordinary_page(rng, number, last - timedelta(hours=12 * (count - number)))
        for number in range(1, count + 1)
    ]
    stage = diary[-ENTRIES:]
    homes = iter(rng.sample(stage, len(HAPPENINGS)))
    for name, happening in HAPPENINGS.items():
        days = happening.get("days")
        chosen = [page for page in stage if page.time.date() in days and page.time.hour < 12] if days else []
        for page in chosen or [next(homes)]:
            page.happenings.add(name)
            page.highlights += [happening[key] for key in ("seen", "said") if key in happening]
            _plant(rng, page, happening.get("seen"), happening.get("said"))
        others = [page for page in stage if name not in page.happenings]
        _plant(rng, rng.choice(others), happening.get("near"), None)
    return diary


def questions(part: str, diary: list[Page]) -> Iterator[Question]:
    for question in _load("questions")[part]:
        if pattern := question.get("pattern"):
            answers = frozenset(page.number for page in diary if re.search(pattern, page.whole))
            yield Question(question["text"], answers, False)
            continue
        happening: str | None = question.get("happening")
        day: date | None = question.get("day")
        answers = frozenset(
            page.number
            for page in diary
            if (happening or day)
            and happening in (None, *page.happenings)
            and day in (None, page.time.date())
        )
        yield Question(question["text"], answers, day is not None, happening)


def ordinary_page(rng: random.Random, number: int, time: datetime) -> Page:
    slots = ORDINARY["slots"] | {"part": ["morning" if time.hour < 12 else "evening"]}

    def draw(kind: str, count: int = 1) -> list[str]:
        templates = rng.sample(ORDINARY[kind], count)
        return [re.sub(r"\{(\w+)\}", lambda slot: rng.choice(slots[slot[1]]), text) for text in templates]

    descriptions = [
        " ".join(draw("opening_views") + draw("views", rng.randint(2, 4))) for _ in range(rng.randint(3, 5))
    ]
    prose = draw("openings") + draw("prose", rng.randint(7, 11)) + draw("endings")
    return Page(number, time, draw("titles")[0], descriptions, prose)


def _plant(rng: random.Random, page: Page, seen: str | None, said: str | None) -> None:
    if seen:
        page.descriptions[rng.randrange(len(page.descriptions))] += f" {seen}"
    if said:
        page.prose.insert(rng.randrange(1, len(page.prose)), said)
