"""Reads the times in filters, facets and questions as the diary's own, and refuses those that it cannot read."""

# mypy: allow-untyped-decorators

import re
from functools import partial
from typing import Any

from datasette import facets, hookimpl
from datasette.database import QueryInterrupted
from datasette.filters import Filters
from datasette.utils import escape_sqlite, path_with_added_args, path_with_removed_args
from datasette.views import table as table_views
from datasette.views.base import DatasetteError

from engine.workbench.exploring import folder_of, zone_of
from engine.workbench.typed_times import day_typed, spans_typed
from events.times import Interval, stamp

_TIMES = {
    "time",
    "story_time",
    "start",
    "end",
    "since",
    "ended",
    "date",
    "was",
    "asked",
    "due",
    "through",
    "inherited_before",
}
_PATTERNS = {"contains", "startswith", "endswith", "like", "notlike", "glob"}
_WITHIN = {"exact", "date", "in", "contains", "startswith"}
_OUTSIDE = {"not", "notin"}
_BOUNDS = {"gt", "gte", "lt", "lte"}


def _is_time(column: str) -> bool:
    return column in _TIMES or bool(re.fullmatch("[a-z]+_at", column))


def _unreadable(name: str, reason: object) -> Any:
    return DatasetteError(f"In {name}, {reason}.", title="That cannot be read", status=400)


def _clause(column: str, lookup: str, spans: list[Interval]) -> str:
    """Only stamps of our own go into the SQL."""
    if lookup in _BOUNDS:
        first, last = spans[0], spans[-1]
        # "After" a date is after its midnight, so that one day lies between two dates in a row.
        is_days = (last.end - last.start).total_seconds() > 60
        is_from_start = lookup in ("gte", "lt") or (lookup == "gt" and is_days)
        return (
            f"{column} {'>=' if 'g' in lookup else '<'} '{stamp(first.start if is_from_start else last.end)}'"
        )
    within = (f"({column} >= '{stamp(span.start)}' and {column} < '{stamp(span.end)}')" for span in spans)
    return f"{'not ' * (lookup in _OUTSIDE)}({' or '.join(within) or 0})"


class LocalFilters(Filters):  # type: ignore[misc]
    def __init__(self, datasette: Any, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._zone = zone_of(folder_of(datasette))

    def build_where_clauses(self, table: str) -> tuple[list[str], dict[str, Any]]:
        others, own, patterns = [], [], {}
        for pair, (column, lookup, typed) in zip(self.pairs, self.selections(), strict=True):
            if not (_is_time(column) and lookup in _PATTERNS | _WITHIN | _OUTSIDE | _BOUNDS):
                others.append(pair)
            elif (spans := self._spans(column, lookup, typed)) is not None:
                own.append(_clause(f'"{column}"', lookup, spans))
            else:
                sql, pattern = self._filters_by_key[lookup].where_clause(table, column, typed, f"_{len(own)}")
                patterns[f"p_{len(own)}"] = pattern
                own.append(
                    sql.replace(f'"{column}"', f'local_time("{column}")').replace(
                        f"[{column}]", f'local_time("{column}")'
                    )
                )
        clauses, parameters = Filters(others, self.units, self.ureg).build_where_clauses(table)
        return [*clauses, *own], parameters | patterns

    def _spans(self, column: str, lookup: str, typed: str) -> list[Interval] | None:
        """None for a pattern, which is matched against the time as it is shown."""
        if lookup in _PATTERNS - _WITHIN:
            return None
        try:
            times = self._filters_by_key["in"].split_value(typed) if lookup in ("in", "notin") else [typed]
            if lookup == "date":
                times = [day_typed(typed, self._zone).isoformat()]
            return [span for each in times for span in spans_typed(str(each), self._zone)]
        except ValueError as error:
            if lookup in _PATTERNS:
                return None
            raise _unreadable(column, error) from None


class LocalDateFacet(facets.DateFacet):  # type: ignore[misc]
    async def facet_results(self) -> Any:
        found, timed_out = [], []
        for asked in self.get_configs():
            column = asked["config"].get("column") or asked["config"]["simple"]
            try:
                found.append(await self._facet(column))
            except QueryInterrupted:
                timed_out.append(column)
        return found, timed_out

    async def _facet(self, column: str) -> dict[str, Any]:
        name, most = escape_sqlite(column), self.get_facet_size()
        # Minutes are counted first, as a call of local_day for each row takes ten times as long.
        sql = f"""select {"local_day" if _is_time(column) else "date"}(first) as day, sum(rows) from (
                    select min({name}) as first, count(*) as rows from ({self.sql}) group by substr({name}, 1, 16))
                  where day is not null group by day order by 2 desc, day limit {most + 1}"""
        limit = self.ds.setting("facet_time_limit_ms")
        days = (await self.ds.execute(self.database, sql, self.params, custom_time_limit=limit)).rows
        return {
            "name": column,
            "type": self.type,
            "hideable": True,
            "toggle_url": path_with_removed_args(self.request, {"_facet_date": column}),
            "truncated": len(days) > most,
            "results": [self._result(f"{column}__date", day, count) for day, count in days[:most]],
        }

    def _result(self, lookup: str, day: str, count: int) -> dict[str, Any]:
        selected = self.request.args.get(lookup) == day
        path = (path_with_removed_args if selected else path_with_added_args)(self.request, {lookup: day})
        url = self.ds.absolute_url(self.request, path)
        return {"value": day, "label": day, "count": count, "toggle_url": url, "selected": selected}


@hookimpl
def startup(datasette: Any) -> None:
    # A hook can add a condition or a kind of facet, but not change one.
    table_views.Filters = partial(LocalFilters, datasette)
    facets.DateFacet = LocalDateFacet


async def _question(datasette: Any, request: Any) -> Any:
    """SQL could only give no rows."""
    for name in ("day", "up_to"):
        if typed := request.args.get(name, "").strip():
            try:
                day_typed(typed, zone_of(folder_of(datasette)))
            except ValueError as error:
                raise _unreadable(name, error) from None
    days = request.args.get("days", "").strip(" ")
    if days and not re.fullmatch("0*[1-9][0-9]*( days?)?", days, re.IGNORECASE):
        raise _unreadable("days", f"{days[:80]!r} is not a number of days. Give a whole number, such as 7")
    return await table_views.TableView(datasette).dispatch_request(request)


@hookimpl
def register_routes(datasette: Any) -> list[tuple[str, Any]]:
    names = "|".join(datasette.metadata("databases")["diary"]["queries"])
    return [(rf"^/(?P<database>diary)/(?P<table>{names})(\.(?P<format>\w+))?$", _question)]
