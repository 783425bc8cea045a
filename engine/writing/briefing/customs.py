"""What is unusual about a company's visits, against this camera's own last two weeks."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from statistics import median
from typing import Any
from zoneinfo import ZoneInfo

from engine.writing.briefing.happenings import Company
from events.beings import beings_in
from events.frames import DESCRIPTION, Frames
from events.kinds import PERSON, lineage, may_be_the_same
from events.log import Log
from events.visits_words import plural, roughly

_DAYS = 14
_FEWEST_DAYS, _FEWEST_VISITS = 3, 5  # that make a habit
_OFF_TIME = 20 * 60  # seconds
_LONG, _LONGER = 60, 1.5  # seconds, and times the longest before
_MOST_READ = 200  # descriptions
_FAR_BACK = timedelta(days=365)
_KINDS = "kind IN (SELECT value FROM json_each(?))"


class Customs:
    def __init__(self, log: Log, zone: ZoneInfo, start: datetime, camera: str) -> None:
        self._log, self._zone, self._start, self._camera = log, zone, start, camera
        self._today = start.astimezone(zone).date()
        self._since = self._midnight(self._today - timedelta(days=_DAYS))
        sql = 'SELECT DISTINCT kind FROM visits_rows WHERE camera = ? AND "end" >= ? AND "end" < ?'
        self._kinds = [kind for (kind,) in self._own(sql, self._since, start)]

    def broken_by(self, company: Company) -> list[str]:
        """Each is a whole sentence."""
        alike = [kind for kind in self._kinds if may_be_the_same(kind, company.kind)]
        if company.happenings[0].was_there:
            return []
        return [
            *self._absence(company, alike),
            *self._timing(company, alike),
            *self._records(company, alike),
        ]

    def _absence(self, company: Company, alike: list[str]) -> Iterator[str]:
        if company.name or not self._was_watching():
            return
        first = f"This is the first {company.kind} that the camera has seen"
        if alike:
            sql = f"""SELECT "end" FROM visits_rows
                     WHERE camera = ? AND "end" < ? AND {_KINDS} ORDER BY "end" DESC LIMIT 1"""
            last = self._local(self._own(sql, self._start, alike)[0][0])
            days = (self._day_of(company) - last.date()).days
            if days >= 2 and not self._was_described(company, last + timedelta(seconds=1)):
                yield f"{first} since {f'{last:%A}' if days < 7 else f'{last.day} {last:%B}'}."
        elif not self._was_described(company, self._since):
            sql = """SELECT kind, max("end") FROM visits_rows
                     WHERE camera = ? AND "end" >= ? AND "end" < ? GROUP BY kind"""
            ends = self._own(sql, self._start - _FAR_BACK, self._since)
            if times := [self._local(end) for kind, end in ends if may_be_the_same(kind, company.kind)]:
                yield f"{first} since {max(times).day} {max(times):%B}."
            elif self._own(
                "SELECT 1 FROM glimpses_rows WHERE camera = ? AND time < ? LIMIT 1", self._start - _FAR_BACK
            ):
                yield f"{first} in a year."
            else:
                yield f"{first}."

    def _timing(self, company: Company, alike: list[str]) -> Iterator[str]:
        """People's hours are their own affair."""
        first, day = company.happenings[0].visit, self._day_of(company)
        if company.kind == PERSON or self._first_on(day, company, alike, before=first.start):
            return
        days = (day - timedelta(days=back) for back in range(1, _DAYS + 1))
        usual = [_seconds(seen) for each in days if (seen := self._first_on(each, company, alike))]
        now = _seconds(first.start.astimezone(self._zone))
        if len(usual) < _FEWEST_DAYS or min(usual) <= now <= max(usual):
            return
        if abs(late := now - median(usual)) >= _OFF_TIME:
            came = (
                f"{company.name} was first seen" if company.name else f"The day's first {company.kind} came"
            )
            yield f"{came} {roughly(abs(late))} {'later' if late > 0 else 'earlier'} than usual."

    def _records(self, company: Company, alike: list[str]) -> Iterator[str]:
        sql = f"""SELECT count(*), max(seconds), max(count) FROM visits_rows
                     WHERE camera = ? AND "end" >= ? AND "end" < ? AND {_KINDS}"""
        ((visits, longest, most),) = self._own(sql, self._since, self._start, alike)
        if visits < _FEWEST_VISITS:
            return
        if max(each.visit.seconds for each in company.happenings) >= max(_LONG, _LONGER * longest):
            yield f"No {company.kind} has stayed so long lately."
        if company.most_at_once > most:
            yield f"The camera has not seen so many {plural(company.kind)} at once lately."

    def _was_described(self, company: Company, since: datetime) -> bool:
        """A large model sees some that the detector misses."""
        frames = Frames(self._log).of(self._camera).between(since, self._start).described()
        rows = frames.rows(f"{DESCRIPTION} AS said", newest_first=True, limit=_MOST_READ)
        told = (being for row in rows for being in beings_in(row["said"]) if not being.is_denied)
        return any(company.kind in lineage(being.kind) for being in told)

    def _was_watching(self) -> bool:
        """For long enough that an absence means something."""
        days = (self._today - timedelta(days=back) for back in range(1, _DAYS + 1))
        sql = "SELECT 1 FROM glimpses_rows WHERE camera = ? AND time >= ? AND time < ? LIMIT 1"
        watched = (self._own(sql, self._midnight(day), self._midnight(day + timedelta(1))) for day in days)
        return sum(map(bool, watched)) >= 2

    def _first_on(
        self, day: date, company: Company, alike: list[str], before: datetime | None = None
    ) -> datetime | None:
        hours = self._midnight(day), before or self._midnight(day + timedelta(days=1))
        if company.name:
            sql = """SELECT time FROM glimpses_rows g WHERE camera = ? AND time >= ? AND time < ? AND EXISTS (
                     SELECT 1 FROM namings_rows WHERE frame = g.id AND subject = ?) ORDER BY time LIMIT 1"""
            rows = self._own(sql, *hours, company.happenings[0].visit.subjects[0])
        else:
            sql = f"""SELECT start FROM visits_rows
                     WHERE camera = ? AND start >= ? AND start < ? AND {_KINDS} ORDER BY start LIMIT 1"""
            rows = self._own(sql, *hours, [*alike, company.kind])
        return self._local(rows[0][0]) if rows else None

    def _own(self, sql: str, *parameters: Any) -> list[Any]:
        """The query's first parameter is the camera."""
        return self._log.tuples(sql, self._camera, *parameters)

    def _day_of(self, company: Company) -> date:
        return company.happenings[0].visit.start.astimezone(self._zone).date()

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self._zone)

    def _local(self, stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(self._zone)


def _seconds(local: datetime) -> float:
    return local.hour * 3600 + local.minute * 60 + local.second
