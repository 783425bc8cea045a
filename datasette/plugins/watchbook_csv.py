"""CSV that has every row as they stood at one moment, and that is safe to open in a spreadsheet."""

import csv
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from decimal import Decimal
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import parse_qsl, urlencode

from anyio.to_thread import run_sync
from datasette import Request, Response
from datasette.database import QueryInterrupted
from datasette.utils import InvalidSql, sqlite_timelimit
from datasette.utils.asgi import AsgiStream
from datasette.views.base import DatasetteError, DataView

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_MOST_SECONDS = 120
_MOST_MEGABYTES = 500
_TOO_MUCH = (
    f"An export may take {_MOST_SECONDS} seconds and {_MOST_MEGABYTES} MB. Filter it, by date for example."
)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{Decimal(str(value)):f}"
    if isinstance(value, bytes):
        return value.hex()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write(file: IO[str], rows: Iterable[Iterable[Any]]) -> None:
    writer, size = csv.writer(file), 0
    for row in rows:
        size += writer.writerow(map(_cell, row))
        if size > _MOST_MEGABYTES * 1e6:
            raise DatasetteError(_TOO_MUCH, status=400)


def _write_all(file: IO[str], datasette: Any, database: str, sql: str, parameters: Any) -> None:
    """One statement sees one moment, whereas pages shift as the engine appends."""
    uri = f"file:{datasette.get_database(database).path}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        datasette._prepare_connection(connection, database)
        with sqlite_timelimit(connection, _MOST_SECONDS * 1000):
            _write(file, connection.execute(sql, parameters))


async def _fill(file: IO[str], view: Any, request: Any) -> Any:
    """Returns the redirect, if Datasette has one. A `_size` that is a number asks for that one page."""
    is_one_page = "_stream" not in request.args and "".join(request.args.getlist("_size")).isdigit()
    asked = parse_qsl(request.query_string, keep_blank_values=True)
    kept = [pair for pair in asked if is_one_page or pair[0] not in ("_next", "_size")]
    query_string = urlencode([*kept, ("_nofacet", 1), ("_nocount", 1)]).encode()
    found = await view.data(Request(request.scope | {"query_string": query_string}, request.receive))
    if isinstance(found, Response):
        return found
    data = found[0]
    if data.get("error") or "columns" not in data:
        raise DatasetteError(data.get("error") or "Choose a table, or give some SQL.", status=400)
    heading = [] if request.args.get("_header") == "off" else [data["columns"]]
    if not ((data.get("next") and not is_one_page) or ("table" not in data and data["truncated"])):
        _write(file, chain(heading, data["rows"]))
        return None
    sql, parameters = data["query"]["sql"], data["query"]["params"]
    sql = re.sub(r" limit \d+$", "", sql) if "table" in data else sql
    _write(file, heading)
    await run_sync(_write_all, file, view.ds, data["database"], sql, parameters)
    return None


async def _send(file: IO[str], response: Any) -> None:
    with file:
        file.seek(0)
        while chunk := file.read(2**18):
            await response.write(chunk)


async def _as_csv(view: Any, request: Any, database: str) -> Any:
    """It is written whole before any is sent, so that a failure is an error and never a short file."""
    file = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
    try:
        redirect = await _fill(file, view, request)
    except (sqlite3.Error, InvalidSql, QueryInterrupted) as error:
        is_slow = isinstance(error, QueryInterrupted) or error.args == ("interrupted",)
        raise DatasetteError(_TOO_MUCH if is_slow else str(error), status=400) from None
    if redirect:
        return redirect
    if not request.args.get("_dl"):
        return AsgiStream(partial(_send, file), content_type="text/plain; charset=utf-8")
    headers = {"content-disposition": f'attachment; filename="{request.url_vars.get("table", database)}.csv"'}
    return AsgiStream(partial(_send, file), headers=headers, content_type="text/csv; charset=utf-8")


DataView.as_csv = _as_csv  # Datasette has no hook for CSV
