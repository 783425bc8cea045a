"""Finds the changes that would do nothing, each with the reason, so that none is passed off as tried."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from fnmatch import fnmatchcase

from engine.branches.reach import templates_in
from engine.config.presets import preset_templates
from engine.diary import Diary
from engine.diary.recipe import Recipe
from engine.models.catalogue import catalogue
from engine.models.settings import OFF
from engine.writing.briefing.material import DIGEST, NEWS
from events.errors import WatchbookError
from events.journal import Entry

_ONLY_INCLUDED = ("directions.j2", "owner_notes.j2")
_KEEPERS = ("keeper.max_*", "state.j2", "sight.j2", "review.j2", "consolidate.j2")
_SEARCHABLE = timedelta(days=2)
_ONCE_LIVE = "To have it from now on, give it to `branch fork`, and use that branch."

# Keys or patterns, and why changing them does nothing.
Idleness = tuple[Collection[str], str]


def idle_changes(
    diary: Diary, recipe: Recipe, keys: Iterable[str], retold: Collection[Entry] | None = None
) -> list[str]:
    """`retold` is given for a rewrite, which leaves out much that a live branch does."""
    causes = [*_in_any_telling(diary, recipe), *(_in_a_rewrite(diary, recipe, retold) if retold else ())]
    found = []
    for key in keys:
        reasons = (why for patterns, why in causes if any(fnmatchcase(key, each) for each in patterns))
        if reason := next(reasons, None):
            found.append(f"{key} would change nothing: {reason}")
    return found


def refuse_idle_changes(
    diary: Diary, recipe: Recipe, keys: Iterable[str], retold: Collection[Entry] | None = None
) -> None:
    if found := idle_changes(diary, recipe, keys, retold):
        raise WatchbookError("\n".join(found))


def _in_any_telling(diary: Diary, recipe: Recipe) -> Iterator[Idleness]:
    settings, writer = recipe.settings, recipe.writer
    abilities, variety = diary.model(writer).abilities, settings.variety.in_force()
    if not abilities.web_search:
        yield ["writing.web_search"], f"{writer} cannot search the web."
    if not abilities.tools:
        yield ["writing.tool_rounds"], f"{writer} cannot call tools."
    elif settings.writing.tool_rounds:
        yield ["writing.retrieved"], f"{writer} looks up its own memories. Set writing.tool_rounds=0 as well."
    if not abilities.treatment.shown_examples:
        yield ["example.j2"], f"only a small writer is shown examples, and {writer} is large."
    if not variety.enabled:
        parts = [f"variety.{key}" for key in type(variety).model_fields if key != "enabled"]
        lists = ["variety.toml"] * (not settings.writing.web_search)  # it holds the searches too
        yield [*parts, *lists], "variety is off. Set variety.enabled=true as well."
        if not settings.writing.temperature:
            yield ["writing.seed"], "with variety off and a temperature of 0, nothing is drawn."
    if not variety.polish:
        yield ["polish.j2"], "prompts are not polished. Set variety.polish=true as well."
    if not settings.keeper.enabled:
        yield _KEEPERS, "this branch is no keeper. Set keeper.enabled=true as well."
    yield from _of_the_checker(recipe)
    yield from _unquoted(recipe)


def _of_the_checker(recipe: Recipe) -> Iterator[Idleness]:
    checker = recipe.settings.models.checker
    if recipe.settings.checking.strictness == "fiction":
        yield (
            ["models.checker", "check.j2"],
            'no model checks entries while checking.strictness is "fiction".',
        )
    elif checker in (OFF, catalogue()["checking"]["entailment"]):
        yield ["check.j2"], f"only a chat model is sent it, and models.checker is {checker}."


def _unquoted(recipe: Recipe) -> Iterator[Idleness]:
    """What reaches a prompt only if a template asks for it."""
    templates = recipe.templates
    asked_for = templates.keys() & preset_templates(recipe.settings.preset).keys() - set(_ONLY_INCLUDED)
    used = templates_in(templates, *asked_for)
    yield [name for name in templates.keys() - used if name.endswith(".j2")], "no template includes it."
    for key in ("narrator.name", "narrator.persona", "keeper.home"):
        if not any(re.search(_naming(key), templates[name]) for name in used):
            yield [key], f"no template passes it on. Put {{{{ {key} }}}} in system.j2."


def _naming(key: str) -> str:
    """The key itself, or its whole table, from which a template could take it in some other way."""
    table, _, name = key.partition(".")
    return rf"{table}\.{name}\b|\{{[{{%][^}}]*\b{table}\b(?!\.)"


def _in_a_rewrite(diary: Diary, recipe: Recipe, retold: Collection[Entry]) -> Iterator[Idleness]:
    yield ["writing.block_minutes"], f"a rewrite keeps the hours that each entry covers. {_ONCE_LIVE}"
    yield (
        ["detect.j2"],
        "all branches share what was detected. Edit the copy from `watchbook prompts detect`, "
        "and run `watchbook see --again`.",
    )
    yield ["lookout.j2"], f"a rewrite sends no alerts. {_ONCE_LIVE}"
    yield ["ask.j2"], f"it answers `watchbook ask`, and writes no entry. {_ONCE_LIVE}"
    triggers = {entry.trigger for entry in retold}
    if DIGEST not in triggers:
        yield ["digest.j2"], "there is no weekly digest in that range."
    if NEWS not in triggers:
        yield ["news.j2"], "there is no entry about the news in that range."
    if triggers <= {DIGEST, NEWS}:
        yield ["write.j2", "describe.j2", "models.vision"], "no entry in that range tells of any frames."
    if all(diary.now() - entry.time >= _SEARCHABLE for entry in retold):
        yield ["writing.web_search"], "the web is searched only for footage under two days old."
    if not recipe.settings.keeper.enabled and not any("keeper.subjects" in text for text in _writers(recipe)):
        yield ["keeper.subjects"], "this branch is no keeper. Set keeper.enabled=true as well."


def _writers(recipe: Recipe) -> list[str]:
    return [recipe.templates[name] for name in templates_in(recipe.templates, "system.j2", "write.j2")]
