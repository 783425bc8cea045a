"""Reads Frigate's list of one camera's objects, from where the log has got to."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from engine.camera import CameraError
from engine.camera.frigate_api import FrigateApi
from engine.diary import Diary
from engine.pipeline.frigate.objects import TrackedObject, from_listing, time_of
from engine.pipeline.frigate.pictures import PictureFetcher
from engine.pipeline.frigate.taking import ObjectTaker
from engine.pipeline.frigate.troubles import NO_SNAPSHOTS, record_trouble
from events.event import NewEvent
from events.frigate import caught_up_to, objects_in_view
from events.payloads.frigate import FrigateCaughtUp
from events.times import Interval

PAGE = 100
_FIRST_REACH, _LONGEST_REACH = timedelta(days=1), timedelta(days=7)
_OVERLAP = timedelta(minutes=10)  # an object is listed some time after its start, and named later still
_NOTED_EVERY = timedelta(hours=1)
_SAVING = timedelta(seconds=30)  # for Frigate to write a snapshot
_AHEAD = timedelta(minutes=5)
_CLOCK = "Frigate's clock is ahead of this computer's, so its objects come late. Set both by the network."


class ObjectLister:
    def __init__(self, diary: Diary, camera: str, api: FrigateApi) -> None:
        self._diary, self._camera, self._api = diary, camera, api
        self._through: datetime | None = None
        self._settled: dict[str, TrackedObject] = {}  # ended, and as the last reading had them
        self.read_setup()

    def read_setup(self) -> None:
        self.setup = self._api.setup()
        pictures = PictureFetcher(self._api, self.setup, self._diary.settings.keyframes.aspect)
        self._taker = ObjectTaker(self._diary, self._camera, pictures)

    def take(self, thing: TrackedObject) -> bool:
        """Whether there is nothing more to do, until Frigate says something else of it."""
        now = self._diary.now()
        if max(thing.start, thing.end or thing.start) > now + _AHEAD:
            record_trouble(self._diary, self._camera, _CLOCK, daily=True)
            return False
        if (thing.end and thing.end < now - _LONGEST_REACH - _OVERLAP) or self._taker.take(thing):
            return bool(thing.end)
        if is_lost := bool(thing.end and now - thing.end > _SAVING):
            record_trouble(self._diary, self._camera, NO_SNAPSHOTS, daily=True)
        return is_lost

    def read(self) -> Iterator[None]:
        """Yields after each object, so that the caller can stop or attend to something newer."""
        log, now = self._diary.log, self._diary.now()
        through = self._through or caught_up_to(log, self._camera)
        since = max(min(through, now) - _OVERLAP, now - _LONGEST_REACH) if through else now - _FIRST_REACH
        if through is None:  # or a first reading that is cut short would begin later the next time
            self._note(since)
        yield from self.read_in_view()
        settled, after = {}, since.timestamp()
        while True:
            rows = self._page(after=after, sort="date_asc")
            for thing in self._objects(rows):
                if thing.end and (self._settled.get(thing.id) == thing or self.take(thing)):
                    settled[thing.id] = thing
                yield
            # Objects that began in one frame share their start, and may lie on either side of a page's end.
            last = max(filter(None, (time_of(row.get("start_time")) for row in rows)), default=None)
            if len(rows) < PAGE or not last or last.timestamp() - 0.001 <= after:
                break
            after = last.timestamp() - 0.001
            self._note(min(last, now))
        self._taker.account_for_stills(Interval(now - _FIRST_REACH, now))
        self._through, self._settled = now, settled
        self._note(now)

    def read_in_view(self) -> Iterator[None]:
        """Those that are there now, and those that were when we last heard."""
        there = self._objects(self._page(in_progress=1))
        for thing in there:
            self.take(thing)
            yield
        for id in sorted({*objects_in_view(self._diary.log, self._camera)} - {each.id for each in there}):
            if gone := from_listing(self._api.json(f"events/{id}"), self.setup):
                self.take(gone)
            else:
                self._taker.give_up_on(id)
            yield

    def _page(self, **query: Any) -> list[dict[str, Any]]:
        rows = self._api.json("events", cameras=self.setup.name, limit=PAGE, include_thumbnails=0, **query)
        if not isinstance(rows, list):
            raise CameraError("Frigate's list of objects cannot be read. Version 0.14 or later is needed.")
        return [row if isinstance(row, dict) else {} for row in rows]

    def _objects(self, rows: list[dict[str, Any]]) -> list[TrackedObject]:
        return sorted(
            filter(None, (from_listing(row, self.setup) for row in rows)), key=lambda each: each.start
        )

    def _note(self, through: datetime) -> None:
        log, now = self._diary.log, self._diary.now()
        with log.transaction():
            noted = caught_up_to(log, self._camera)
            if noted is None or through - noted >= _NOTED_EVERY or noted > now + _AHEAD:
                log.append(NewEvent(FrigateCaughtUp(camera=self._camera, through=through), now))
