"""Changes diary.toml and .env. Comments and order stay, and nothing is written unless all of it is valid."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from engine.base.variables import VARIABLE
from engine.config.owner_files import MAX_BYTES, read_text
from engine.config.owner_files.env import env_with
from engine.config.settings_file import FILE_NAME, parse_settings, settings_text, write_settings
from engine.config.settings_lock import CHANGED_ELSEWHERE as CHANGED_ELSEWHERE
from engine.config.settings_lock import settings_lock
from engine.diary import load_env
from events.cameras import camera_key
from events.errors import WatchbookError
from events.media import write_atomically

Key = Sequence[str]  # its tables, and then its name

# All that may be set from a browser. None of them names a program.
HARMLESS_KEYS = (
    *("preset", "site.title", "spend.monthly", "alerts.urls", "alerts.watch_for", "console.enabled"),
    *("privacy.masks", "roll_calls.*.at", "roll_calls.*.camera"),
    *(f"place.{key}" for key in ("name", "timezone", "latitude", "longitude", "country", "subdivision")),
    *(f"models.{key}" for key in ("vision", "writer", "summary", "checker", "embedding", "detector")),
    *(f"providers.*.{key}" for key in ("base_url", "api_key_env")),
    *(
        f"{table}.{key}"
        for table in ("camera", "cameras.*")
        for key in ("source", "view", "masks", "zones.*")
    ),
)
_LONGEST = 2000  # characters, of an address or a key


class SettingsEdit:
    """`settings` and `env` are as the files stood when it began."""

    def __init__(self, folder: Path, only: Collection[str] | None) -> None:
        self.folder, self._only, self._before = folder, only, settings_text(folder)
        self.env = load_env(folder)
        self.settings = parse_settings(self._before, folder / FILE_NAME, self.env)
        self.secrets: dict[str, str] = {}
        self._document: Any = tomlkit.parse(self._before)

    def set(self, key: Key, value: object) -> None:
        """None takes the key out."""
        if value is None:
            if (table := self._table(key, makes=False)) is not None:
                table.pop(_as_typed(table, key[-1]), None)
            return
        if self._only is not None and not any(_matches(key, pattern) for pattern in self._only):
            raise WatchbookError(f"{'.'.join(key)} can be set only in {FILE_NAME} itself.")
        if (table := self._table(key, makes=True)).get(key[-1]) != value:
            table[key[-1]] = value

    def add(self, key: Key, item: object) -> None:
        self._list(key).append(item)

    def drop(self, key: Key, index: int) -> None:
        del self._list(key)[index]

    def has_tables_at(self, key: Key) -> bool:
        return isinstance(self._list(key), AoT)

    def keep_secret(self, stem: str, secret: str) -> str:
        """Under a name that nothing uses, so that no other address is ever sent it. Returns the name."""
        name = free_variable(stem, {*self.env, *self.secrets, *re.findall(r"\w+", self._before)})
        self.secrets[name] = secret
        return name

    def save(self) -> None:
        text, path = tomlkit.dumps(self._document), self.folder / FILE_NAME
        if len(text.encode()) > MAX_BYTES or tomlkit.parse(text).unwrap() != self._document.unwrap():
            raise WatchbookError(f"{FILE_NAME} cannot take that change as it is laid out. Edit it by hand.")
        try:
            parse_settings(text, path, self.env | self.secrets)
        except WatchbookError as error:  # its line is in a file that will never exist
            raise WatchbookError(re.sub(rf"{re.escape(str(path))}(, line \d+)?: ", "", str(error))) from None
        if settings_text(self.folder) != self._before:  # an editor takes no lock
            raise WatchbookError(CHANGED_ELSEWHERE)
        save_secrets(self.folder, self.secrets)
        if text != self._before:
            write_settings(self.folder, text)
            save_secrets(self.folder, dict.fromkeys(self._unused_secrets(text), ""))

    def _unused_secrets(self, text: str) -> list[str]:
        """Of a camera or an alert address that has gone."""
        env = self.folder / ".env"
        used = VARIABLE.findall(text + read_text(env)) if env.is_file() else VARIABLE.findall(self._before)
        return [
            name
            for name in VARIABLE.findall(self._before)
            if name not in used and re.fullmatch(r"(CAMERA|ALERT)_\w*(PASSWORD|SECRET_ADDRESS)[_\d]*", name)
        ]

    def _table(self, key: Key, *, makes: bool) -> Any:
        table = self._document
        for part in key[:-1]:
            if (name := _as_typed(table, part)) not in table:
                if not makes:
                    return None
                is_inline = isinstance(table, InlineTable) or (part == "zones" and len(key) > 2)
                table[name] = tomlkit.inline_table() if is_inline else tomlkit.table()
            table = table[name]
        return table

    def _list(self, key: Key) -> Any:
        """Where a list is expected, one item may have been typed alone."""
        held = (self._table(key, makes=False) or {}).get(key[-1], [])
        self.set(key, held if isinstance(held, list) else tomlkit.array())
        items = self._table(key, makes=True)[key[-1]]
        if not isinstance(held, list):
            items.append(held.unwrap())
        return items


@contextmanager
def editing(folder: Path, only: Collection[str] | None = HARMLESS_KEYS) -> Iterator[SettingsEdit]:
    with settings_lock(folder):
        yield (edit := SettingsEdit(folder, only))
        edit.save()


def save_secrets(folder: Path, secrets: Mapping[str, str]) -> None:
    if secrets:
        path = (folder / ".env").resolve()
        write_atomically(path, env_with(path, secrets).encode(), 0o600)


def free_variable(stem: str, taken: Collection[str]) -> str:
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def is_overridden(variable: str) -> bool:
    """The environment comes before .env."""
    return bool(os.environ.get(variable))


def literal(typed: str) -> str:
    """An address or a key from a browser. One that named a variable would be sent the secret in it."""
    if "${" in typed:
        raise WatchbookError("Type the address, password or key itself. A ${NAME} cannot be used here.")
    if len(typed) > _LONGEST:
        raise WatchbookError(f"That is over the limit of {_LONGEST:,} characters.")
    if not typed.isprintable():
        raise WatchbookError("That holds a line break or an invisible character. Type it again.")
    return typed


def _as_typed(table: Any, name: str) -> str:
    """Cameras, zones and providers are named in any letter case."""
    return str(next((each for each in table if camera_key(each) == camera_key(name)), name))


def _matches(key: Key, pattern: str) -> bool:
    return len(key) == len(parts := pattern.split(".")) and all(map(fnmatchcase, key, parts))
