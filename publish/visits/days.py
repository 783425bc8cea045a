"""Each day's public visits, kept in the catalogue so that a build reads only the days that new events bear on."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, ValidationError

from events.roster import names_of
from events.story import Story
from events.times import Interval
from events.visits import Visit
from publish.masthead import Masthead
from publish.output import key_of
from publish.passers import passers_among
from publish.visits.changes import ALL_TIME
from publish.visits.public import PublicVisits

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS visited_days (day TEXT PRIMARY KEY, digest, count);
    CREATE TABLE IF NOT EXISTS visit_records (day TEXT PRIMARY KEY, record);
    CREATE TABLE IF NOT EXISTS visit_groupings (day TEXT PRIMARY KEY, grouping);
    CREATE TABLE IF NOT EXISTS visits_basis (basis);
"""
_A_DAY = timedelta(days=1)


class DayRecord(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    visits: list[Visit]
    passers: list[Visit] = []  # people who are spared: no visit of theirs is told by itself
    recognised: dict[int, list[datetime]]  # by subject, the times of the frames that surely show it


@dataclass(frozen=True)
class VisitedDay:
    """A page's key is made from its repr, and so covers the visits without reading them."""

    day: date
    digest: str
    count: int
    load: Callable[[date], DayRecord] = field(repr=False)
    names: Mapping[int, str] = field(default_factory=dict)

    @property
    def record(self) -> DayRecord:
        return self.load(self.day)


class VisitedDays:
    def __init__(self, db: sqlite3.Connection, story: Story, masthead: Masthead) -> None:
        self._db, self._story, self._masthead = db, story, masthead
        self._load = lru_cache(maxsize=8)(self._read)
        db.executescript(_SCHEMA)

    def by_day(self) -> dict[date, VisitedDay]:
        """In order. Subjects are named only where they have pages, which is in a keeper's diary."""
        names = names_of(self._story) if self._masthead.subjects else {}
        rows = self._db.execute("SELECT * FROM visited_days ORDER BY day")
        days = (
            VisitedDay(date.fromisoformat(day), key, count, self._load, names) for day, key, count in rows
        )
        return {each.day: each for each in days}

    def level_with_the_log(self, changed: list[Interval]) -> None:
        chosen = self._masthead
        basis = repr([self._story.branch, chosen.zone, chosen.zones])
        if self._db.execute("SELECT * FROM visits_basis").fetchone() != (basis,):
            self._db.execute("DELETE FROM visits_basis")
            self._db.execute("INSERT INTO visits_basis VALUES (?)", [basis])
            changed = [ALL_TIME]
        spans = [(self._reach(each.start, -_A_DAY), self._reach(each.end, _A_DAY)) for each in changed]
        for table in ("visited_days", "visit_records", "visit_groupings"):
            sql = f"DELETE FROM {table} WHERE day BETWEEN ? AND ?"
            self._db.executemany(sql, [(str(first), str(last)) for first, last in spans])
        if days := sorted({day for first, last in spans for day in self._with_company(first, last)}):
            public = PublicVisits(self._story, chosen, hours_of(days[0], chosen.zone).start)
            for day in days:
                self._db.execute("INSERT INTO visit_groupings VALUES (?, ?)", [str(day), self._grouping(day)])
                self._store(day, public.within(hours_of(day, chosen.zone)))

    def _reach(self, moment: datetime, step: timedelta) -> date:
        """The furthest day that a change then has reached. Two long visits become one along all their length."""
        day, sql = self._day_of(moment), "SELECT grouping FROM visit_groupings WHERE day = ?"
        while (known := self._db.execute(sql, [str(day + step)]).fetchone()) and known != (
            self._grouping(day + step),
        ):
            day += step
        return day

    def _grouping(self, day: date) -> str:
        hours = hours_of(day, self._masthead.zone)
        sql = """SELECT min(frame), count(*) FROM glimpses_rows g CROSS JOIN visit_parts_rows p ON p.frame = g.id
                 WHERE g.time >= ? AND g.time < ? GROUP BY visit ORDER BY 1, 2"""
        return key_of(repr(self._story.log.tuples(sql, hours.start, hours.end)))

    def _day_of(self, moment: datetime) -> date:
        return moment.astimezone(self._masthead.zone).date()

    def _with_company(self, first: date, last: date) -> Iterator[date]:
        sql = "SELECT time FROM glimpses_rows WHERE time >= ? AND time < ? AND found ORDER BY time LIMIT 1"
        start, end = hours_of(first, self._masthead.zone).start, hours_of(last, self._masthead.zone).end
        while row := self._story.log.one(sql, start, end):
            yield (day := self._day_of(seen := datetime.fromisoformat(row["time"])))
            start = max(hours_of(day, self._masthead.zone).end, seen + timedelta(microseconds=1))

    def _store(self, day: date, visits: list[Visit]) -> None:
        if not visits:
            return
        recognised: dict[int, list[datetime]] = {}
        for place in (place for visit in visits for place in visit.course if place.frame):
            for subject in {subject for _, subject in place.members if subject is not None}:
                recognised.setdefault(subject, []).append(place.time)
        visits = [replace(visit, id=0, course=[]) for visit in visits]  # ids change, and mean nothing
        passers = passers_among(visits) if self._masthead.spares_people else []
        spared = set(map(id, passers))
        record = DayRecord(
            visits=[visit for visit in visits if id(visit) not in spared],
            passers=[replace(visit, came_from=None, went_to=None, zones=[]) for visit in passers],
            recognised={subject: sorted(recognised[subject]) for subject in sorted(recognised)},
        ).model_dump_json()
        self._db.execute("INSERT INTO visited_days VALUES (?, ?, ?)", [str(day), key_of(record), len(visits)])
        self._db.execute("INSERT INTO visit_records VALUES (?, ?)", [str(day), record])

    def _read(self, day: date) -> DayRecord:
        row = self._db.execute("SELECT record FROM visit_records WHERE day = ?", [str(day)]).fetchone()
        try:
            return DayRecord.model_validate_json(row[0] if row else "")
        except ValidationError as error:
            raise sqlite3.DatabaseError("a day's visits are missing") from error


def hours_of(day: date, zone: ZoneInfo) -> Interval:
    midnights = (datetime.combine(each, time(), zone) for each in (day, day + _A_DAY))
    return Interval(*(midnight.astimezone(UTC) for midnight in midnights))
