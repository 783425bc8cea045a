"""Turns pages into files, with our templates or the owner's."""

import json
import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from events.visits_words import in_a_line
from publish import addresses
from publish.catalogue import code_version
from publish.compiled import CompiledTemplates
from publish.edition import Page
from publish.imported import typeset
from publish.markdown import plain_markdown
from publish.masthead import Masthead
from publish.output import File, StandIn, key_of
from publish.owners import ROOT
from publish.pictures import Pictures
from publish.prose import excerpt_text, prose_of
from publish.sandbox import FolderLoader, Sandbox, explained, rendered
from publish.visits.timeline import timeline_of
from publish.wording import Wording, brief, count

OWNERS_FOLDER = "templates"
MAX_PAGE_CHARACTERS = 50_000_000
_BUILT_IN = "built-in/"
# Neither XML nor HTML allows these.
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


@cache
def bundled(folder: str) -> dict[str, str]:
    paths = sorted((Path(__file__).parent / folder).iterdir())
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


class Renderer:
    def __init__(
        self, masthead: Masthead, pictures: Pictures, shared: Mapping[str, Any], overrides: Mapping[str, str]
    ) -> None:
        """`shared` is what every page may show. A change to it, or to a template, makes them all again."""
        self.problems: list[str] = []
        ours = bundled("templates")
        self._salt = key_of(repr([code_version(), masthead, shared, ours, overrides]))
        self._ours = _environment(Environment, ours, masthead, pictures, shared)
        self._ours.bytecode_cache = CompiledTemplates(code_version())
        self._owners = None
        if overrides:
            templates = ours | {_BUILT_IN + name: text for name, text in ours.items()} | dict(overrides)
            self._owners = _environment(Sandbox, templates, masthead, pictures, shared)
            self._owners.bytecode_cache = CompiledTemplates(self._salt)

    def file(self, page: Page) -> File:
        return File(
            page.path, key_of(f"{self._salt}{page.template}{page.variables!r}"), partial(self._make, page)
        )

    def _make(self, page: Page) -> bytes:
        """A broken template of the owner's must not keep an entry off the site, or a withdrawn one on it."""
        if self._owners is None:
            return _render(self._ours, page)
        try:
            return _render(self._owners, page)
        except Exception as error:  # a template can raise whatever Python can
            problem = explained(error, OWNERS_FOLDER, page.template)
            self.problems.append(f"{problem} The built-in templates stand in for it.")
            return StandIn(_render(self._ours, page))


def _render(environment: Environment, page: Page) -> bytes:
    root = "../" * page.path.count("/")
    variables = {**page.variables, "root": root, "path": page.path}
    text = rendered(environment.get_template(page.template), variables, MAX_PAGE_CHARACTERS)
    return _ILLEGAL.sub("", text).encode(errors="replace")


def _environment(
    kind: type[Environment],
    templates: Mapping[str, str],
    masthead: Masthead,
    pictures: Pictures,
    shared: Mapping[str, Any],
) -> Environment:
    environment = kind(
        loader=FolderLoader(OWNERS_FOLDER, templates),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    wording = Wording(masthead)
    environment.globals.update(shared, site=masthead)
    environment.filters.update(
        {name: getattr(wording, name) for name in ("day", "clock", "hour", "iso", "money", "weather")},
        brief=brief,
        counted=count,
        prose=prose_of,
        timeline=lambda visits: timeline_of(visits, wording, masthead.zone, masthead.views),
        in_a_line=lambda visit, names: in_a_line(visit, names, wording.clock(visit.start)),
        view=lambda pictured: masthead.views.get(pictured.camera, ""),
        typeset=typeset,
        excerpt=lambda card, limit=160: brief(excerpt_text(card), limit),
        searchable=lambda card: " ".join(excerpt_text(card).split()),
        owners_html=lambda html, root: Markup(html.replace(ROOT, escape(root))),
        without_ids=lambda html: Markup(re.sub(r'(<h\d) id="[^"]*"', r"\1", html)),
        picture_path=pictures.path,
        picture_widths=pictures.widths,
        day_path=addresses.day_path,
        comparison_path=addresses.comparison_path,
        short_name=lambda model: shared.get("writer_names", {}).get(model) or addresses.short_name(model),
        plain_markdown=lambda text: Markup(plain_markdown(" ".join(text.split()))),
        script_data=lambda value: Markup(json.dumps(value, ensure_ascii=False).replace("<", r"\u003c")),
    )
    return environment
