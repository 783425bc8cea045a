"""Takes one count, and records it whatever goes wrong, so that the owner hears that it could not be made."""

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from engine.camera import CameraError, Shot
from engine.diary import Diary
from engine.diary.overtaking import stop_if_overtaken, until_undisturbed
from engine.keyframes.errors import BadFootage
from engine.keyframes.likeness import same_picture
from engine.keyframes.scanning import scan_still
from engine.keyframes.shape import STORED
from engine.models.errors import CapReached
from engine.pipeline.roll_call.counting import RollTally, tally
from engine.pipeline.roll_call.roll import Roll, camera_for, roll_of
from engine.pipeline.roll_call.rounds import Round, latest_round
from engine.pipeline.roll_call.wording import lateness, put_in_words
from engine.vision.seeing.interface import Detector, Findings, View
from engine.vision.snapshots import keep_snapshot
from events.errors import DiskFault, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.masks import masked
from events.payloads.roll_calls import RollCalled
from events.roll_calls import latest_roll_calls

_FEWEST, _MOST = 3, 5  # pictures. A paid detector gets the fewest.
_MOST_TAKEN = 12  # a slow camera sends each picture more than once
_LATE = timedelta(minutes=15)


def call_roll(diary: Diary, name: str, shots: Iterable[Shot], detector: Detector | None) -> None:
    """`shots` are fresh, unmasked pictures from the roll call's camera. They may end at any time."""
    this_round = latest_round(diary, name, diary.now())
    pictures, fault = _take(diary, shots, _FEWEST if detector is None or detector.is_paid else _MOST)
    call = _Call(diary, name, camera_for(diary.settings, name), this_round, pictures)
    try:
        until_undisturbed(diary, lambda: call.count(detector, fault))
    except DiskFault:
        raise
    except Exception as error:  # torch and scikit-learn each raise kinds of their own
        reason = str(error) if isinstance(error, WatchbookError) else f"The detector failed: {error!r}."
        doubt = "cap" if isinstance(error, CapReached) else "detector"
        call.record(roll_of(diary, name), _unsure(doubt, diary.redact(reason)))


def _take(diary: Diary, shots: Iterable[Shot], wanted: int) -> tuple[list[Shot], RollTally | None]:
    """Pictures that differ, and what is wrong with them."""
    distinct: dict[bytes, Shot] = {}
    taken, trouble = 0, ""
    try:
        for shot in islice(shots, _MOST_TAKEN):
            taken, distinct[shot.jpeg] = taken + 1, shot
            if len(distinct) == wanted:
                break
    except CameraError as error:
        trouble = diary.redact(str(error))
    pictures = sorted(distinct.values(), key=lambda shot: shot.taken_at)
    if len(pictures) >= _FEWEST:
        return pictures, None
    if len(pictures) == 1 < taken:
        return [], _unsure("frozen", "The camera's picture has frozen. Restart the camera.")
    shortage = "The camera gave too few pictures." if pictures else "The camera gave no picture."
    return pictures, _unsure("picture", f"{shortage} {trouble}".strip())


def _unsure(doubt: str, reason: str) -> RollTally:
    return RollTally("unsure", doubt=doubt, reason=reason)


@dataclass(frozen=True)
class _Call:
    diary: Diary
    name: str
    camera: str
    round: Round
    pictures: list[Shot]

    def count(self, detector: Detector | None, fault: RollTally | None) -> None:
        roll = roll_of(self.diary, self.name)
        if roll.obstacle or fault or detector is None:
            setup = _unsure("setup", roll.obstacle or "There is no detector.")
            self.record(roll, fault if fault and not roll.obstacle else setup)
        elif not (detector.is_paid and self._repeat_if_unchanged(roll)):
            self._look(roll, detector)

    def record(self, roll: Roll, found: RollTally, seen: tuple[Shot, str, Findings] | None = None) -> None:
        diary, earlier = self.diary, self.round.counts
        message, cited = put_in_words(diary, roll, found)
        result = found.outcome, found.count, found.doubt
        is_news = result not in [(row["outcome"], row["count"], row["doubt"]) for row in earlier]
        last = self._last()
        is_repeat = bool(last and not is_news and last.message.startswith(message))
        if not earlier and diary.now() - self.round.due > _LATE:
            message = f"{message} {lateness(diary, self.round.due)}"
        with diary.log.transaction():
            stop_if_overtaken(diary)
            frame = last.frame if last and is_repeat else self._keep(seen, is_spare=not is_news)
            called = RollCalled(
                name=self.name,
                outcome=found.outcome,
                message=message,
                due=self.round.due,
                camera=self.camera,
                kind=next(iter(roll.kinds)) if len(roll.kinds) == 1 else "",
                count=found.count,
                doubt=found.doubt,
                expected=roll.expected,
                frame=frame,
                cited=cited,
                is_news=is_news,
                is_repeat=is_repeat,
            )
            diary.log.append(NewEvent(called, diary.now(), causes=[frame] if frame else []))

    def _look(self, roll: Roll, detector: Detector) -> None:
        looks: list[tuple[Shot, Findings]] = []
        for shot in self.pictures:
            stop_if_overtaken(self.diary)
            # One at a time, or each would serve as the others' usual view, and a still hen be part of it.
            (findings,) = detector.detect([View(masked(shot.jpeg, self.diary.masks().of(self.camera)))])
            looks += [(shot, findings)] if findings else []
        if len(looks) < _FEWEST:
            self.record(roll, _unsure("detector", "The detector could make nothing of the pictures."))
        else:
            found = tally(roll, [findings.detections for _, findings in looks])
            shot, findings = looks[found.best or 0]
            self.record(roll, found, (shot, detector.name, findings))

    def _keep(self, seen: tuple[Shot, str, Findings] | None, *, is_spare: bool) -> int | None:
        """With no count, the owner can still count for themselves."""
        with suppress(BadFootage):
            if seen:
                return keep_snapshot(self.diary, self.camera, seen[0], seen[1:], is_spare=is_spare)
            if self.pictures:
                return keep_snapshot(self.diary, self.camera, self.pictures[-1], is_spare=True)
        return None

    def _last(self) -> RollCalled | None:
        """This round's latest count, unless it has been withdrawn."""
        log, ids = self.diary.log, [row["id"] for row in self.round.counts[-1:]]
        standing = (call.id for call in latest_roll_calls(log) if call.id in ids)
        return next((log.get(id, RollCalled).payload for id in standing), None)

    def _repeat_if_unchanged(self, roll: Roll) -> bool:
        """A short count of a view that has not changed is not paid for twice."""
        diary, last = self.diary, self._last()
        if not last or last.outcome != "short" or last.expected != roll.expected:
            return False
        frame = Frames(diary.log).row(last.frame, "signature")
        scanning = diary.settings.scanning(self.camera).model_copy(update={"aspect": STORED})
        (still,) = scan_still(io.BytesIO(self.pictures[-1].jpeg), scanning).keyframes
        if not frame or not same_picture(still.signature, frame["signature"]):
            return False
        again = last.model_copy(update={"is_news": False, "is_repeat": True})
        with diary.log.transaction():
            stop_if_overtaken(diary)
            diary.log.append(NewEvent(again, diary.now()))
        return True
