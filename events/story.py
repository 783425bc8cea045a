"""One branch as it stood at one time: the only way to read versioned rows."""

from datetime import datetime
from typing import Any

from events.errors import WatchbookError
from events.log import Log, Row
from events.projection import Table
from events.times import END, stamp

MAIN = "main"


def branch_names(log: Log) -> list[str]:
    """Without those that were dropped."""
    sql = "SELECT id FROM branches WHERE id NOT IN (SELECT id FROM dropped_branches) ORDER BY position"
    return [MAIN, *(row["id"] for row in log.query(sql))]


def dropped_names(log: Log) -> set[str]:
    return {row["id"] for row in log.query("SELECT id FROM dropped_branches")}


def live_branch(log: Log) -> str:
    """The branch that is published and carried on."""
    row = log.one("SELECT branch FROM live_choices ORDER BY id DESC LIMIT 1")
    return str(row["branch"]) if row else MAIN


def once_live(log: Log) -> set[str]:
    return {MAIN, *(row["branch"] for row in log.query("SELECT DISTINCT branch FROM live_choices"))}


class Story:
    """Sees the shared facts, the branch's own rows, and each ancestor's as they were at the fork.

    `at` is the last story time seen, and `up_to` the last log position. What was told while the clock was
    ahead is left out, unless `with_misdated`. A dropped branch is refused, unless `even_if_dropped`.
    """

    def __init__(
        self,
        log: Log,
        branch: str | None = None,
        at: datetime = END,
        up_to: int = 2**62,
        *,
        with_misdated: bool = False,
        even_if_dropped: bool = False,
    ) -> None:
        self.log = log
        self.branch = branch or live_branch(log)
        self.at = at
        self.up_to = up_to
        self._with_misdated = with_misdated
        self._hides = not with_misdated and log.one("SELECT 1 FROM leaps_rows") is not None
        self._ancestors: list[tuple[str, str, int]] = []
        name, before = self.branch, stamp(END)
        if name != MAIN and not even_if_dropped and name in dropped_names(log):
            raise WatchbookError(f"Branch {name} was dropped. Branches: {', '.join(branch_names(log))}.")
        while name != MAIN:
            fork = log.one("SELECT * FROM branches WHERE id = ?", name)
            if fork is None:
                raise WatchbookError(
                    f"There is no branch {name!r}. Branches: {', '.join(branch_names(log))}."
                )
            name, before, up_to = fork["parent"], min(before, fork["forked_at"]), min(up_to, fork["position"])
            self._ancestors.append((name, before, up_to))

    def until(self, at: datetime) -> "Story":
        return Story(
            self.log,
            self.branch,
            min(at, self.at),
            self.up_to,
            with_misdated=self._with_misdated,
            even_if_dropped=True,
        )

    def _visible(self, row: str) -> tuple[str, list[Any]]:
        inherited = f" OR ({row}.branch = ? AND {row}.story_time < ? AND {row}.position < ?)"
        sql = (
            f"{row}.story_time <= ? AND {row}.position <= ? AND "
            f"({row}.branch IS NULL OR {row}.branch = ?{inherited * len(self._ancestors)})"
        )
        sql += f" AND {row}.position NOT IN (SELECT id FROM misdated_rows)" * self._hides
        return sql, [
            self.at,
            self.up_to,
            self.branch,
            *(part for ancestor in self._ancestors for part in ancestor),
        ]

    def rows(
        self,
        table: Table,
        where: str = "1",
        *parameters: Any,
        columns: str = "*",
        order: str = "story_time, position",
        limit: int = -1,
    ) -> list[Row]:
        """The latest version of each id, where it meets the condition. In SQL the row is called `v`."""
        visible, own = self._visible("v")
        later_visible, later = self._visible("w")
        # Subqueries run in order, and most old notes and items fall at the first.
        sql = f"""SELECT {columns} FROM {table.name} v
                  WHERE NOT EXISTS (
                      SELECT 1 FROM {table.stored} w WHERE w.id = v.id AND {later_visible}
                      AND (w.story_time, w.position) > (v.story_time, v.position))
                  AND ({where}) AND NOT v.removed AND {visible} ORDER BY {order} LIMIT ?"""
        return self.log.query(sql, *later, *parameters, *own, limit)

    def ids(self, table: Table, since: datetime, where: str, *parameters: Any) -> dict[int, Any]:
        """The ids of `rows` from this time on, by position, newest first. It takes a third of the time."""
        visible, own = self._visible("v")
        sql = f"""SELECT id, CASE WHEN NOT removed AND ({where}) THEN position END FROM {table.stored} v
                  WHERE story_time >= ? AND {visible} ORDER BY story_time DESC, id DESC, position DESC"""
        versions = self.log.tuples(sql, *parameters, since, *own)
        latest = dict(reversed(versions))
        return {position: id for id, position in versions if position and latest[id] == position}

    def versions(self, table: Table, id: Any) -> list[Row]:
        """Every version of one id that the story can see, not only the latest."""
        visible, parameters = self._visible("v")
        return self.log.query(f"SELECT * FROM {table.name} v WHERE id = ? AND {visible}", id, *parameters)

    def row(self, table: Table, id: Any) -> Row | None:
        return next(iter(self.rows(table, "id = ?", id)), None)
