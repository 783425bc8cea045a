"""Fills the console's templates. Everything is escaped."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from engine.base.sentences import split_sentences
from engine.console.asking import Asked
from engine.console.jobs import CHORES
from engine.diary.views import views_in
from events.journal import held_entries
from events.ledger import requests_and_acts
from events.story import Story


def render(template: str, values: Mapping[str, Any]) -> str:
    return _environment().get_template(template).render(values)


def surroundings(asked: Asked) -> dict[str, Any]:
    """What every page of a diary shows."""
    diary, story = asked.diary, Story(asked.diary.log)
    requests = requests_and_acts(story)[0] if diary.settings.keeper.enabled else []
    return {
        "diary_title": diary.settings.site.title,
        "look": diary.settings.site.look,
        "zone": diary.zone,
        "now": diary.now(),
        "views": views_in(diary),
        "subjects_word": diary.settings.keeper.subjects if diary.settings.keeper.enabled else "",
        "waiting": len(held_entries(story)) + sum(each.status == "pending" for each in requests),
        "is_publishing": any(not job.is_over for job in asked.jobs.of(CHORES).values()),
    }


def without_commands(message: str) -> str:
    """Whoever is standing in the garden has no shell."""
    return " ".join(each for each in split_sentences(message) if "`watchbook " not in each) or message


@jinja2.pass_context
def _when(context: Context, moment: datetime | str) -> str:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    local, today = moment.astimezone(context["zone"]), context["now"].astimezone(context["zone"])
    days = (today.date() - local.date()).days
    year = f" {local.year}" * (local.year != today.year)
    day = {0: "today", 1: "yesterday", -1: "tomorrow"}.get(days, f"{local:%a} {local.day} {local:%b}{year}")
    return f"{day}, {local:%H:%M}"


def _with_code(message: str) -> Markup:
    """Messages put names of commands and keys between backticks."""
    parts = enumerate(message.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "when": _when,
        "with_code": _with_code,
        "upper_first": lambda text: text[:1].upper() + text[1:],
    }
    return environment
