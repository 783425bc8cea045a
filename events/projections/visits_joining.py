"""Keeps each detection in its visit. A change reads only the frames beside it, however long the visit is."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import pairwise, product

from events.kinds import lineage, may_be_the_same
from events.projection import Projector, Table
from events.projections.visits_summary import Tally, narrowest, summary, tally_of
from events.projections.visits_timing import GLIMPSES, GlimpseRow, around, follows_on

# One row for each detection of a glimpse.
VISIT_PARTS = Table(
    "visit_parts",
    {
        "frame": "INTEGER",
        "number": "INTEGER",
        "time": "TEXT",
        "visit": "INTEGER",
        "kind": "TEXT",
        "by": "TEXT",
        "box": "TEXT",
    },
    indexes=["(visit, time, frame)"],
    unique="frame, number",
    kept_up=1,
)
VISIT_TALLIES = Table("visit_tallies", {"id": "INTEGER", "tally": "TEXT"})
VISITS = Table(
    "visits",
    {
        "id": "INTEGER",
        "camera": "TEXT",
        "start": "TEXT",
        "end": "TEXT",
        "seconds": "REAL",
        "kind": "TEXT",
        "count": "INTEGER",
        "came_from": "TEXT",
        "went_to": "TEXT",
    },
    indexes=["(start)", '("end")'],
    derived={
        "subjects": """SELECT json_group_array(DISTINCT subject) FROM visit_parts_rows p
            JOIN namings_rows USING (frame, number) WHERE p.visit = r.id""",
        "frames": """SELECT json_group_array(DISTINCT frame) FROM (
            SELECT frame FROM visit_parts_rows p WHERE p.visit = r.id ORDER BY time, frame)""",
    },
)

_NEAR = 2  # frames either way: one may be a miss
_AMONG = "IN (SELECT value FROM json_each(?))"


class Joiner:
    """Makes one change, at one place in one camera's time."""

    def __init__(self, tables: Projector, camera: str, time: datetime, frame: int = 0) -> None:
        self._tables, self._query = tables, tables.execute
        self._before, self._after = around(self._query, camera, time, frame, _NEAR)
        self._tallies: dict[int, Tally] = {}
        self._changed: set[int] = set()

    def replace(self, old: GlimpseRow | None, new: GlimpseRow | None) -> None:
        if old:
            with self._counting([old.id]):
                self._query("DELETE FROM visit_parts_rows WHERE frame = ?", old.id)
            self._query("DELETE FROM glimpses_rows WHERE id = ?", old.id)
            self._query("DELETE FROM namings_rows WHERE frame = ?", old.id)
        if new:
            self._tables.put(GLIMPSES, **new._asdict())
            self._place(new)
        self.mend(new)

    def mend(self, middle: GlimpseRow | None = None) -> None:
        """Parts the visits here that no longer follow on, and joins those that now do."""
        near = [*reversed(self._before), *filter(None, [middle]), *self._after]
        visits = self._visits_in(near)
        while self._part_one(near, visits):
            visits = self._visits_in(near)
        while self._join_two(near, visits):
            visits = self._visits_in(near)
        self._save(set[int]().union(*visits))

    def _part_one(self, near: list[GlimpseRow], visits: list[set[int]]) -> bool:
        for visit in sorted(set[int]().union(*visits)):
            for a, b in pairwise(at for at, each in enumerate(visits) if visit in each):
                if not follows_on(self._query, near[a : b + 1]):
                    self._split(near[a], near[b], visit)
                    return True
        return False

    def _join_two(self, near: list[GlimpseRow], visits: list[set[int]]) -> bool:
        for a, b in ((a, a + step) for step in (1, 2) for a in range(len(near) - step)):
            between = visits[a + 1] if b > a + 1 else set()
            for one, other in product(sorted(visits[a] - between), sorted(visits[b] - between)):
                if one != other and self._may_join(one, other) and follows_on(self._query, near[a : b + 1]):
                    self._merge(one, other)
                    return True
        return False

    def _place(self, glimpse: GlimpseRow) -> None:
        """Each detection goes with the nearest that it may be. Those of a known species go first."""
        sql = 'SELECT number, kind, "by", box FROM detections_rows WHERE look = ? ORDER BY number'
        found = sorted(self._query(sql, glimpse.look), key=lambda row: -len(lineage(row[1])))
        runs = [[*self._before[at::-1], glimpse] for at in range(len(self._before))]
        runs += [[glimpse, *self._after[: at + 1]] for at in range(len(self._after))]
        joined = {
            each.id for run in runs if found and follows_on(self._query, run) for each in (run[0], run[-1])
        }
        sql = f"SELECT visit, box FROM visit_parts_rows WHERE frame {_AMONG}"
        others = [(visit, _middle(box)) for visit, box in self._query(sql, sorted(joined))] if joined else []
        placed: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for number, kind, by, box in found:
            fitting = {v for v in {v for v, _ in others} if may_be_the_same(kind, narrowest(self._tally(v)))}
            here = _middle(box)
            nearest = min(((abs(at - here), visit) for visit, at in others if visit in fitting), default=None)
            visit = nearest[1] if nearest else self._new_visit()
            part = {"frame": glimpse.id, "number": number, "time": glimpse.time, "kind": kind, "by": by}
            self._tables.put(VISIT_PARTS, **part, visit=visit, box=box)
            if placed[visit]:
                self._count_out(visit, tally_of([placed[visit]]))
            placed[visit].append((by, kind))
            self._count_in(visit, tally_of([placed[visit]]))
            others.append((visit, here))

    def _split(self, last: GlimpseRow, first: GlimpseRow, visit: int) -> None:
        """The shorter side moves, so that a visit which is parted again and again costs little."""
        sql = "SELECT DISTINCT time, frame FROM visit_parts_rows WHERE visit = ? AND (time, frame) {} (?, ?) LIMIT ?"
        most = 8
        sides: list[list[tuple[str, int]]] = []
        while not sides or min(map(len, sides)) == most:
            most *= 4
            sides = [
                self._query(sql.format(sign), visit, edge.time, edge.id, most)
                for sign, edge in ((">=", first), ("<=", last))
            ]
        self._move([frame for _, frame in min(sides, key=len)], visit, self._new_visit())

    def _merge(self, one: int, other: int) -> None:
        smaller, larger = sorted((other, one), key=lambda visit: self._tally(visit).total())
        frames = self._query("SELECT DISTINCT frame FROM visit_parts_rows WHERE visit = ?", smaller)
        self._move([frame for (frame,) in frames], smaller, larger)

    def _move(self, frames: list[int], visit: int, to: int) -> None:
        with self._counting(frames):
            self._query(
                f"UPDATE visit_parts_rows SET visit = ? WHERE +visit = ? AND frame {_AMONG}",
                to,
                visit,
                frames,
            )

    def _may_join(self, one: int, other: int) -> bool:
        return may_be_the_same(narrowest(self._tally(one)), narrowest(self._tally(other)))

    def _visits_in(self, near: list[GlimpseRow]) -> list[set[int]]:
        sql = f"SELECT frame, visit FROM visit_parts_rows WHERE frame {_AMONG}"
        rows = self._query(sql, [each.id for each in near]) if any(each.found for each in near) else []
        return [{visit for frame, visit in rows if frame == each.id} for each in near]

    def _new_visit(self) -> int:
        ((last,),) = self._query("SELECT coalesce(max(id), 0) FROM visit_tallies_rows")
        visit: int = max([last, *self._tallies]) + 1
        self._tallies[visit] = Tally()
        return visit

    def _tally(self, visit: int) -> Tally:
        if visit not in self._tallies:
            ((stored,),) = self._query("SELECT tally FROM visit_tallies_rows WHERE id = ?", visit)
            self._tallies[visit] = Tally(json.loads(stored))
        return self._tallies[visit]

    @contextmanager
    def _counting(self, frames: list[int]) -> Iterator[None]:
        """Keeps the tallies true to whatever is done to these frames' parts."""
        for visit, tally in self._tallied(frames):
            self._count_out(visit, tally)
        yield
        for visit, tally in self._tallied(frames):
            self._count_in(visit, tally)

    def _count_in(self, visit: int, tally: Tally) -> None:
        self._tally(visit).update(tally)
        self._changed.add(visit)

    def _count_out(self, visit: int, tally: Tally) -> None:
        self._tallies[visit] = self._tally(visit) - tally
        self._changed.add(visit)

    def _tallied(self, frames: list[int]) -> Iterable[tuple[int, Tally]]:
        found: dict[int, dict[int, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
        sql = f'SELECT visit, frame, "by", kind FROM visit_parts_rows WHERE frame {_AMONG}'
        for visit, frame, by, kind in self._query(sql, frames):
            found[visit][frame].append((by, kind))
        return [(visit, tally_of(each.values())) for visit, each in found.items()]

    def _save(self, beside: set[int]) -> None:
        for visit in self._changed:
            if tally := self._tallies[visit]:
                self._tables.put(VISIT_TALLIES, id=visit, tally=dict(sorted(tally.items())))
            else:
                self._query("DELETE FROM visit_tallies_rows WHERE id = ?", visit)
        for visit in self._changed | beside:
            self._tables.later(sum_up, visit)


def sum_up(tables: Projector, visits: set[int]) -> None:
    for visit in sorted(visits):
        if stored := tables.execute("SELECT tally FROM visit_tallies_rows WHERE id = ?", visit):
            tables.put(VISITS, id=visit, **summary(tables.execute, visit, Tally(json.loads(stored[0][0]))))
        else:
            tables.execute("DELETE FROM visits_rows WHERE id = ?", visit)


def _middle(box: str | None) -> complex:
    left, top, right, bottom = json.loads(box) if box else (0, 0, 1, 1)
    return complex(left + right, top + bottom) / 2
