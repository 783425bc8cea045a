"""Shows photos, prose, local times and payloads in tables, and links positions to their events."""

# mypy: allow-untyped-decorators

import json
import re
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import urlencode

from datasette import hookimpl
from markupsafe import Markup, escape

from engine.workbench.exploring import folder_of, zone_of
from events.payload import TEXT_MARK

_IMAGE = re.compile("[0-9a-f]{64}")
_TIME = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00:00)")
_POSITIONS = {"position", "event", "frame", "footage", "context", "telling", "description_id", "effect"}
_POSITIONS |= {"reused_from", "photo", "cycle", "subject", "look"}
_NUMBERED = {"entries", "held", "entry_numbers"}  # in other tables a whole number that is an id is a position
_HASHES = {"digest", "request_hash", "fingerprint", "signature"}
_PROSE = {"text", "description", "said", "reason", "what", "correction"}
_EXPONENT = re.compile(r"-?[\d.]+E[-+]\d\d?", re.IGNORECASE)
_GONE = ("withdrawn", "rejected", "replaced")
_BRIEF = 160
_MOST_LINKS = 12


def _local(datasette: Any, moment: datetime | str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment.astimezone(zone_of(folder_of(datasette))).strftime(form)


@hookimpl
def prepare_jinja2_environment(env: Any, datasette: Any) -> None:
    env.filters["local"] = partial(_local, datasette)
    env.filters["shown"] = lambda value, key: _shown(datasette, value, key) or value


def _link(datasette: Any, position: int) -> Markup:
    return Markup('<a href="{}">{}</a>').format(datasette.urls.path(f"/diary/events/{position}"), position)


def _shown(datasette: Any, value: Any, key: str) -> Markup | None:
    """One value, whether of a table or of a payload."""
    if isinstance(value, int) and key in _POSITIONS and value > 0:
        return _link(datasette, value)
    if (isinstance(value, float) or key == "cost") and _EXPONENT.fullmatch(str(value)):
        return escape(f"{Decimal(str(value)):f}")
    if not isinstance(value, str):
        return None
    if key == "status" and value in _GONE:
        return Markup('<b class="gone">{}</b>').format(value)
    if key in ("image", "images") and _IMAGE.fullmatch(value):
        photo = '<a href="{0}"><img class="photo" src="{0}" alt="No image" loading="lazy"></a>'
        return Markup(photo).format(datasette.urls.path(f"/-/media/{value}.jpg"))
    if _TIME.fullmatch(value):
        try:
            return Markup('<time title="{}">{}</time>').format(value, _local(datasette, value))
        except ValueError:
            return None
    if key in _HASHES and value:
        return Markup('<code class="faint">{}…</code>').format(value[:8])
    return None


@hookimpl
def render_cell(row: Any, value: Any, column: str, table: str | None, datasette: Any) -> Any:
    if isinstance(value, int) and (column == "number" or (column == "id" and table in _NUMBERED)):
        fields = dict(row)
        if fields.get("status") in _GONE and isinstance(position := fields.get("position"), int):
            url = datasette.urls.path(f"/diary/events/{position}")
            return Markup('<a href="{}"><s>Entry&nbsp;{}</s></a>').format(url, value)
        branch = fields.get("branch")
        url = datasette.urls.path(f"/-/entry/{value}") + (
            f"?{urlencode({'branch': branch})}" if branch else ""
        )
        return Markup('<a href="{}">Entry&nbsp;{}</a>').format(url, value)
    if isinstance(value, int) and column == "id" and table and not table.startswith("visit"):
        return _link(datasette, value)
    if value in (None, ""):
        return Markup('<span class="blank"></span>')
    if table == "entries" and column == "model" and dict(row).get("checked") == "owner":
        return Markup("the owner, in place of {}").format(value)
    if table == "descriptions" and column == "text" and dict(row).get("correction"):
        return Markup('<div class="prose"><s>{}</s></div>').format(value)
    if table == "visits" and column in ("frames", "subjects"):
        links = [_link(datasette, position) for position in json.loads(value)]
        return Markup(" ").join(links[:_MOST_LINKS]) + (" …" if links[_MOST_LINKS:] else Markup("&nbsp;"))
    if table in ("events", "events_with_text") and column == "causes":
        return Markup(" ").join(_link(datasette, cause) for cause in json.loads(value)) or Markup("&nbsp;")
    if table in ("events", "events_with_text") and column == "payload":
        return _payload(datasette, value)
    if (shown := _shown(datasette, value, column)) or not isinstance(value, str):
        return shown
    if column in _PROSE:
        return Markup('<div class="prose">{}</div>').format(value)
    # Datasette would make a link of it.
    return escape(value) if value.strip().lower().startswith(("http://", "https://")) else None


async def _payload(datasette: Any, stored: str) -> Markup:
    """The top-level fields, in brief. The event's own page has it all."""
    fields = json.loads(stored)
    fields = fields | (fields.get("reply") or {})
    hashes = [value[TEXT_MARK] for value in fields.values() if isinstance(value, dict) and TEXT_MARK in value]
    sql = "SELECT hash, substr(body, 1, ?) FROM texts WHERE hash IN (SELECT value FROM json_each(?))"
    found = (
        await datasette.get_database("diary").execute(sql, [_BRIEF + 1, json.dumps(hashes)]) if hashes else []
    )
    texts, pieces = {hash: "(erased)" if body is None else body for hash, body in found}, []
    for key, value in fields.items():
        if isinstance(value, dict):
            value = texts.get(value.get(TEXT_MARK))
        elif isinstance(value, list):
            value = value and f"({len(value)})"
        if value not in (None, "", []) and key != "options":
            brief = value[:_BRIEF] + "…" * (len(value) > _BRIEF) if isinstance(value, str) else value
            shown = _shown(datasette, brief, key) or brief
            pieces.append(Markup("<span><i>{}</i> {}</span>").format(key, shown))
    return Markup('<div class="payload">{}</div>').format(Markup(" ").join(pieces))
