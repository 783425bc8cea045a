"""The machinery of projections. The projections themselves are in `events.projections`."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, TypeVar

from events.database import Database
from events.event import Event
from events.payload import Payload, text_hash
from events.times import stamp

# Raise this when a handler changes what it writes, so that diaries rebuild as they open.
HANDLERS_VERSION = 1

PROSE = "PROSE"  # a column type: the table holds the hash, and its view shows the text
_VERSION_COLUMNS = {"branch": "TEXT", "story_time": "TEXT", "position": "INTEGER", "removed": "INTEGER"}

_PLAIN = frozenset({int, str, float, bool, type(None)})

P = TypeVar("P", bound=Payload)
Handler = Callable[["Projector", Event[P]], None]


@dataclass(frozen=True)
class Table:
    """Stored as NAME_rows and read through the view NAME. Its key is the `unique` columns.

    A versioned table is only ever added to: each row is a version of `id` on a branch, from a story time.
    `events.story.Story` reads those.

    A handler may look rows up by the key or by a partial index. A rebuild makes the other indexes last,
    unless they are `kept_up`.
    """

    name: str
    columns: Mapping[str, str]
    indexes: Sequence[str] = ()
    versioned: bool = False
    unique: str = "id"
    parts: Mapping[str, str] = field(default_factory=dict)  # more views: by name, the condition on their rows
    derived: Mapping[str, str] = field(
        default_factory=dict
    )  # more columns of the view: queries on the row `r`
    kept_up: int = 0  # how many of the indexes, from the first, handlers need

    def __post_init__(self) -> None:
        TABLES[self.name] = self

    @cached_property
    def stored(self) -> str:
        return f"{self.name}_rows"

    @cached_property
    def prose(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == PROSE]

    @property
    def key(self) -> str:
        return "id, story_time, position" if self.versioned else self.unique

    def statements(self) -> list[str]:
        columns = {**self.columns, **(_VERSION_COLUMNS if self.versioned else {})}
        stored = ", ".join(f'"{name}" {"TEXT" if kind == PROSE else kind}' for name, kind in columns.items())
        shown = ", ".join(
            f'(SELECT body FROM texts WHERE hash = r."{name}") AS "{name}"' if kind == PROSE else f'"{name}"'
            for name, kind in columns.items()
        )
        shown += "".join(f', ({query}) AS "{name}"' for name, query in self.derived.items())
        # Without a rowid, a longer key is stored once and not twice. But every index would then hold it.
        layout = "" if self.indexes or columns.get(self.key) == "INTEGER" else " WITHOUT ROWID"
        return [
            f"CREATE TABLE {self.stored} ({stored}, PRIMARY KEY ({self.key})){layout}",
            *(f"CREATE INDEX {self.name}_{n} ON {self.stored} {on}" for n, on in enumerate(self.indexes)),
            f"CREATE VIEW {self.name} AS SELECT {shown} FROM {self.stored} r",
            *(
                f"CREATE VIEW {part} AS SELECT * FROM {self.name} WHERE {on}"
                for part, on in self.parts.items()
            ),
        ]


TABLES: dict[str, Table] = {}
_HANDLERS: dict[type[Payload], list[Handler[Any]]] = defaultdict(list)


def projects(*payload_types: type[P]) -> Callable[[Handler[P]], Handler[P]]:
    """Registers a handler. It may use its event and the stored tables: no clock, network or model."""

    def register(handler: Handler[P]) -> Handler[P]:
        for payload_type in payload_types:
            _HANDLERS[payload_type].append(handler)
        return handler

    return register


def _statements() -> list[str]:
    return [statement for name in sorted(TABLES) for statement in TABLES[name].statements()]


def fingerprint() -> str:
    return text_hash(json.dumps([HANDLERS_VERSION, _statements()]))


def sql_values(values: Iterable[Any]) -> list[Any]:
    return [value if type(value) in _PLAIN else _sql_value(value) for value in values]


def _sql_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, Decimal):
        return str(value)
    return json.dumps(value) if isinstance(value, list | tuple | dict) else value


class Projector:
    """Folds events into the tables of one database."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._put_off: dict[Callable[[Projector, set[Any]], None], set[Any]] = defaultdict(set)
        self.is_rebuilding = False

    def apply(self, event: Event[Payload]) -> None:
        try:
            for handler in (*_HANDLERS[Payload], *_HANDLERS[type(event.payload)]):
                handler(self, event)
        except BaseException:
            self._put_off.clear()
            raise
        if not self.is_rebuilding:
            self._catch_up()

    def later(self, work: Callable[["Projector", set[Any]], None], key: Any) -> None:
        """Runs once, with all its keys, after this event or a rebuild's last. No handler may read what it writes."""
        self._put_off[work].add(key)

    def _catch_up(self) -> None:
        while self._put_off:
            work, keys = self._put_off.popitem()
            work(self, keys)

    def project_afresh(self, events: Iterable[Event[Payload]]) -> None:
        retired = [
            name.removesuffix("_rows") for name in self._db.tools.table_names() if name.endswith("_rows")
        ]
        for name in {*retired, *TABLES, *(part for table in TABLES.values() for part in table.parts)}:
            self._db.execute(f'DROP VIEW IF EXISTS "{name}"')
            self._db.execute(f'DROP TABLE IF EXISTS "{name}_rows"')
        # An index is sorted at once in far less time than it is kept up row by row.
        needed = [f"{name}_{n}" for name, table in TABLES.items() for n in range(table.kept_up)]
        indexes = [each for each in _statements() if each.startswith("CREATE INDEX")]
        last = [each for each in indexes if "WHERE" not in each and each.split()[2] not in needed]
        for statement in _statements():
            if statement not in last:
                self._db.execute(statement)
        self.is_rebuilding = True
        try:
            for event in events:
                self.apply(event)
        finally:
            self.is_rebuilding = False
        self._catch_up()
        for statement in last:
            self._db.execute(statement)

    def execute(self, sql: str, *parameters: Any) -> list[Any]:
        return self._db.conn.execute(sql, sql_values(parameters)).fetchall()

    def put(self, table: Table, **values: Any) -> None:
        self._db.conn.execute(_replacing(table.stored, *values), _stored(table, values))

    def update(self, table: Table, id: Any, **values: Any) -> None:
        self._db.conn.execute(_updating(table.stored, *values), [*_stored(table, values), id])

    def put_version(self, table: Table, event: Event[Payload], **values: Any) -> None:
        """A version on the event's branch (on all, for a shared fact), from the time that it occurred."""
        version = {"branch": event.branch, "story_time": event.occurred_at, "removed": False}
        self.put(table, **{**version, **values}, position=event.position)


@cache
def _replacing(table: str, *columns: str) -> str:
    names = ", ".join(f'"{name}"' for name in columns)
    return f"REPLACE INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})"


@cache
def _updating(table: str, *columns: str) -> str:
    changes = ", ".join(f'"{name}" = ?' for name in columns)
    return f"UPDATE {table} SET {changes} WHERE id = ?"


def _stored(table: Table, values: dict[str, Any]) -> list[Any]:
    for name in table.prose:
        if values.get(name) is not None:
            values[name] = text_hash(values[name])
    return sql_values(values.values())
