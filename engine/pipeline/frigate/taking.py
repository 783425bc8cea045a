"""Records whatever is new about one object. The same word twice, from any process, adds nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.diary import Diary
from engine.pipeline.frigate.naming import kind_and_subject
from engine.pipeline.frigate.objects import TrackedObject
from engine.pipeline.frigate.pictures import ObjectPicture, PictureFetcher
from engine.vision.describing.amending import amend_descriptions
from engine.vision.seeing.see import BY_FRIGATE, showing
from engine.vision.snapshots import keep_snapshot
from events.detections import detections_in
from events.event import NewEvent
from events.frames import Frames
from events.frigate import KnownObject, known_object, objects_at
from events.kinds import lineage
from events.masks import Box
from events.payloads.detections import Detection, FrameSeen
from events.payloads.frigate import FrigateTracked
from events.story import Story
from events.times import Interval
from events.visits_vote import overlap

STILL_THERE_EVERY = timedelta(minutes=15)
_MOST_FRAMES = 6  # of one object, which may walk in and out of zones all day
_SAME_PLACE = 0.9


@dataclass(frozen=True)
class ObjectTaker:
    diary: Diary
    camera: str
    pictures: PictureFetcher

    def take(self, thing: TrackedObject) -> bool:
        """False if it is left out for want of a picture."""
        log = self.diary.log
        while True:
            known = known_object(log, self.camera, thing.id)
            if known is None and self._is_hidden(thing.box) and (thing.end or self._is_hidden(thing.box_now)):
                return True
            if known and known.is_over and not thing.end:
                return True
            picture = self._picture(thing, known)
            if not (known or picture):
                return False
            with log.transaction():
                if known == known_object(log, self.camera, thing.id):  # or another process got there first
                    self._record(thing, known, picture)
                    return True

    def give_up_on(self, id: str) -> None:
        """Frigate has no record of it. It ends when it was last heard of, if that is long enough ago."""
        log, now = self.diary.log, self.diary.now()
        with log.transaction():
            known = known_object(log, self.camera, id)
            if known and not known.is_over and now - known.hours.end > 2 * STILL_THERE_EVERY:
                ended = self._as_known(id, known).model_copy(update={"is_over": True})
                log.append(NewEvent(ended, known.hours.end))

    def account_for_stills(self, hours: Interval) -> None:
        """A cycle's own picture shows what Frigate was tracking. Unless it is seen, its entry has no visits."""
        log = self.diary.log
        waiting = Frames(log).between(hours.start, hours.end).undecided().of(self.camera).stored().unseen()
        is_ours = "SELECT 1 FROM footage_rows WHERE id = ? AND time_source = 'clock' AND NOT duration"
        for row in waiting.rows("id, time, footage"):
            if log.one(is_ours, row["footage"]):
                with log.transaction():
                    if waiting.row(row["id"], "id"):
                        self._account_for(row["id"], datetime.fromisoformat(row["time"]))

    def _account_for(self, frame: int, time: datetime) -> None:
        log = self.diary.log
        there = objects_at(log, self.camera, time)
        for id in there:
            if (known := known_object(log, self.camera, id)) and (looks := self._looks(known)):
                still = {"end": max(known.hours.end, time), "frame": frame}
                log.append(NewEvent(self._as_known(id, known).model_copy(update=still), time, causes=[frame]))
                self._see({frame: [looks[max(looks)]]})
                return
        if not there:
            self._see({frame: []})

    def _as_known(self, id: str, known: KnownObject) -> FrigateTracked:
        return FrigateTracked(
            camera=self.camera, object=id, is_over=known.is_over, zones=known.zones, **vars(known.hours)
        )

    def _picture(self, thing: TrackedObject, known: KnownObject | None) -> ObjectPicture | None:
        """One as it comes, one as it enters a zone or is told apart, and Frigate's best when it has gone."""
        now, is_shown = self.diary.now(), not self._is_hidden(thing.box)
        if known is None:
            snapshot = self.pictures.snapshot(thing, now) if is_shown else None
            return snapshot or self._live(thing, now)
        if known.is_over or Frames.withdrawn(self.diary.log).numbered(known.frames).ids():
            return None
        looks = self._looks(known).values()
        if thing.end:
            is_new = is_shown and all(overlap(look.box, thing.box) < _SAME_PLACE for look in looks)
            return self.pictures.snapshot(thing, now) if is_new else None
        has_news = {*thing.zones} - {*known.zones} or any(
            self._renamed(look, thing) != look for look in looks
        )
        return self._live(thing, now) if has_news and len(known.frames) < _MOST_FRAMES - 1 else None

    def _live(self, thing: TrackedObject, now: datetime) -> ObjectPicture | None:
        if thing.end or not thing.box_now or self._is_hidden(thing.box_now):
            return None
        return self.pictures.live(thing.box_now, now)

    def _record(self, thing: TrackedObject, known: KnownObject | None, picture: ObjectPicture | None) -> None:
        log, now = self.diary.log, self.diary.now()
        looks = self._looks(known) if known else {}
        due = {frame: new for frame, look in looks.items() if (new := self._renamed(look, thing)) != look}
        zones = list(dict.fromkeys([*(known.zones if known else []), *thing.zones]))
        frame = keep_snapshot(self.diary, self.camera, picture.shot) if picture else None
        if frame and picture:
            first = Detection(kind="", box=None, score=0, by="detector")
            like = self._renamed(looks[max(looks)] if looks else first, thing)
            due[frame] = like.model_copy(update={"box": picture.box, "score": thing.score})
        elif known and looks and zones != known.zones:  # the watch hears of a zone by a new look
            due.setdefault(max(looks), looks[max(looks)])
        is_open = not known or not known.is_over
        is_stale = not known or thing.end or now - known.hours.end >= STILL_THERE_EVERY
        if is_open and (frame or is_stale or (known and zones != known.zones)):
            start = known.hours.start if known else thing.start
            tracked = FrigateTracked(
                camera=self.camera,
                object=thing.id,
                start=start,
                end=max(start, thing.end or now),
                is_over=bool(thing.end),
                zones=zones,
                frame=frame,
            )
            log.append(NewEvent(tracked, tracked.end, causes=[frame] if frame else []))
        elif not is_open:
            due = {frame: look for frame, look in due.items() if look != looks[frame]}
        self._see({frame: [look] for frame, look in due.items()})

    def _see(self, due: dict[int, list[Detection]]) -> None:
        log = self.diary.log
        for row in Frames(log).numbered(due).stored().rows("id, time, image"):
            found = due[row["id"]]
            merit = showing(log.media.get(row["image"]), found)
            seen = FrameSeen(frame=row["id"], detector=BY_FRIGATE, detections=found, showing=merit)
            log.append(NewEvent(seen, datetime.fromisoformat(row["time"]), causes=[row["id"]]))
            amend_descriptions(self.diary, [row["id"]])

    def _looks(self, known: KnownObject) -> dict[int, Detection]:
        """Frigate's own, where nobody has overruled them."""
        log = self.diary.log
        sql = "SELECT frame FROM standing_looks WHERE detector = ? AND frame IN (SELECT value FROM json_each(?))"
        frames = [frame for (frame,) in log.tuples(sql, BY_FRIGATE, known.frames)]
        return {frame: found[0] for frame, found in detections_in(log, frames).items() if found}

    def _renamed(self, look: Detection, thing: TrackedObject) -> Detection:
        kind, subject = kind_and_subject(Story(self.diary.log), thing.label, thing.sub_label)
        if not thing.sub_label and kind in lineage(look.kind):  # it may be older word than we have had
            return look
        return look.model_copy(update={"kind": kind, "subject": subject})

    def _is_hidden(self, box: Box | None) -> bool:
        """Its middle is masked or ignored."""
        if box is None:
            return True
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        areas = (*self.diary.masks().of(self.camera), *self.diary.settings.ignored_by(self.camera))
        return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in areas)
