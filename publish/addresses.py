"""Where things lie in the site. Every address names its file, so that links also work from disk."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date

from events.log import Log
from publish.output import key_of

FRONT = "index.html"


def diary_id(log: Log) -> str:
    """The log's first event names the diary, whatever becomes of its title and address. Empty until then."""
    first = log.one("SELECT digest FROM events WHERE position = 1")
    return str(first["digest"]) if first else ""


def entry_path(number: int, shelf: str = "") -> str:
    return f"{shelf}entries/{number}/index.html"


def day_path(day: date, shelf: str = "") -> str:
    return f"{shelf}days/{day}/index.html"


def comparison_path(day: date) -> str:
    return f"days/{day}/compare/index.html"


def subject_path(place_in_roster: int) -> str:
    return f"subjects/{place_in_roster}/index.html"


def shelf_of(branch: str) -> str:
    """The folder of a branch other than the live one. Two names may make one slug, hence the hash."""
    plain = slug(short_name(branch))
    return f"tellings/{plain if plain == branch else f'{plain}-{key_of(branch)[:4]}'}/"


def short_name(model: str) -> str:
    """Without its provider, or the folder that a local model lies in."""
    return re.split(r"[/\\]", (model.partition(":")[2] or model).rstrip("/\\"))[-1]


def names_for(models: Iterable[str]) -> dict[str, str]:
    """Each one's short name, with its provider if another has the same."""
    names = {model: short_name(model) for model in sorted(filter(None, models))}
    uses = Counter(names.values())
    return {
        model: f"{name} ({model.partition(':')[0]})" if uses[name] > 1 and ":" in model else name
        for model, name in names.items()
    }


def slug(text: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    words = "-".join(re.findall(r"[a-z0-9]+", plain))[:60]
    is_whole = words and not any(c.isalnum() and not c.isascii() for c in plain)
    return words if is_whole else f"{words}-{key_of(plain)[:8]}".lstrip("-")
