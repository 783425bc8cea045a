"""Facets of the long tables. Their rows are only ever added, so each is counted once, and not on every visit."""

# mypy: allow-untyped-decorators

import asyncio
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from datasette import hookimpl
from datasette.facets import ColumnFacet
from datasette.utils import path_with_added_args

_AT_ONCE = 100_000  # positions; few enough for the time limit on a small computer


@dataclass
class _Tally:
    counted_to: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


_TALLIES: dict[tuple[Any, str, str], _Tally] = defaultdict(_Tally)


def _tallied(datasette: Any, table: str) -> list[str]:
    facets = datasette.table_metadata("diary", table).get("facets", [])
    return [facet["tallied"] for facet in facets if isinstance(facet, dict)]


async def _counts(datasette: Any, table: str, column: str) -> Counter[str]:
    database, tally = datasette.get_database("diary"), _TALLIES[datasette, table, column]
    position = datasette.table_metadata("diary", table)["sort_desc"]
    sql = f"""select {column}, count(*) from {table}
              where {position} > ? and {position} <= ? and +{column} is not null group by +{column}"""
    async with tally.lock:
        head = (await database.execute("select coalesce(max(position), 0) from events")).single_value()
        while tally.counted_to < head:
            end = min(head, tally.counted_to + _AT_ONCE)
            tally.counts.update(dict(map(tuple, await database.execute(sql, [tally.counted_to, end]))))
            tally.counted_to = end
    return tally.counts


class TalliedFacet(ColumnFacet):  # type: ignore[misc]
    type = "tallied"

    async def suggest(self) -> list[Any]:
        return []

    async def facet_results(self) -> Any:
        if " where " in self.sql:
            return await super().facet_results()
        return [await self._facet(column) for column in _tallied(self.ds, self.table)], []

    async def _facet(self, column: str) -> dict[str, Any]:
        counts, most = await _counts(self.ds, self.table, column), self.get_facet_size()
        return {
            "name": column,
            "type": "column",  # any other is shown beside the name
            "hideable": False,
            "toggle_url": self.request.path,
            "truncated": len(counts) > most,
            "results": [self._result(column, value, count) for value, count in counts.most_common(most)],
        }

    def _result(self, column: str, value: str, count: int) -> dict[str, Any]:
        url = self.ds.absolute_url(self.request, path_with_added_args(self.request, {column: value}))
        return {"value": value, "label": value, "count": count, "toggle_url": url, "selected": False}


@hookimpl
def register_facet_classes() -> list[Any]:
    return [TalliedFacet]


@hookimpl
async def startup(datasette: Any) -> None:
    for table in datasette.metadata("databases")["diary"]["tables"]:
        for column in _tallied(datasette, table):
            await _counts(datasette, table, column)
