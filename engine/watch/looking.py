"""Looks at one camera's pictures for its wishes. Only one that meets a wish is kept."""

import io
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from engine.config.tables.alerts import Wish
from engine.diary import Diary
from engine.diary.calls.asking import ask
from engine.diary.calls.recording import Caller
from engine.diary.calls.spend import check_caps, daily_limits, tokens_today
from engine.diary.recipe import Recipe, recipe_in_files
from engine.keyframes.shape import STORED
from engine.keyframes.still import read_still
from engine.models.errors import BadReply, ModelUnavailable
from engine.models.interface import Message, Request
from engine.models.settings import OFF
from engine.pipeline.alerts.lookout import weigh_looks
from engine.pipeline.alerts.meetings import NEWS_FOR, is_cooling_off, record_met
from engine.pipeline.alerts.notifying import Alert, has_listeners, notify
from engine.pipeline.alerts.pressing import wish_message
from engine.pipeline.alerts.weighing import (
    Showing,
    WishHit,
    by_description,
    by_detector,
    by_model,
    has_second_opinion,
    needs_description,
    taught_kinds,
    untaught_regulars,
    wishes_for,
)
from engine.pipeline.alerts.wishes import sought
from engine.pipeline.live.capturing import take_files
from engine.pipeline.live.reloading import last_good_recipes
from engine.pipeline.watch_cost import WATCHING
from engine.vision.describing.question import TEMPLATE, UNSEEN, read_description
from engine.vision.planning import stated_view
from engine.vision.seeing.interface import Detector, Findings, View
from engine.vision.seeing.originals import original_of
from engine.vision.seeing.see import is_ignored
from engine.vision.seeing.see import showing as showing_of
from engine.vision.snapshots import keep_snapshot
from engine.watch.allowance import Allowance
from engine.watch.stirring import Stir
from events.errors import DiskFault, WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.journal import Frame
from events.log import Row
from events.masks import masked
from events.payloads.detections import Detection, FrameSeen

_TOKENS = 150
_LATELY = timedelta(minutes=30)
_GONE_AFTER = timedelta(minutes=2)  # a detector loses sight of a thing now and then


@dataclass
class _Presence:
    """Of a wished-for thing that has been in view."""

    seen_at: datetime
    missed_since: datetime | None = None


class Looker:
    def __init__(
        self, diary: Diary, camera: str, detector: Callable[[], Detector | None], calls: Allowance
    ) -> None:
        self._diary, self._camera, self._detector, self._calls = diary, camera, detector, calls
        self._present: dict[Wish, _Presence] = {}
        self._last_seen: dict[str, datetime] = {}  # by kind
        self.may_ask = True  # a model, beyond the detector
        self.is_owed = False  # a description, which the last look had to do without

    @property
    def is_satisfied(self) -> bool:
        """All that is wished for here is in view, so a second look would tell nothing."""
        present = [self._present.get(wish) for wish in self._diary.settings.alerts.wishes_on(self._camera)]
        return all(each and not each.missed_since for each in present)

    def look(self, stir: Stir) -> bool:
        """Returns whether it is clear of all that is wished for."""
        diary, glance = self._diary, stir.glance
        for wish in self._present if stir.cleared_at else ():
            self._has_come(wish, stir.cleared_at or glance.taken_at, is_there=False)
        showing = Showing(self._camera, glance.taken_at, None, stir.changes)
        if not wishes_for(diary.settings, showing):
            self.is_owed = False
            return False
        seen = self._detect(View(masked(glance.jpeg, diary.masks().of(self._camera)), stir.changes))
        showing = self._with_findings(showing, seen[1].detections) if seen else showing
        keep = partial(
            keep_snapshot,
            diary,
            self._camera,
            glance,
            seen,
            changes=stir.changes,
            is_spare=glance.is_recorded,
        )
        is_weighed = self._weigh(
            showing, glance.jpeg, keep, is_newcomer=stir.is_newcomer, is_as_before=stir.is_as_before
        )
        is_seen = bool(seen) or diary.settings.models.detector == OFF
        is_empty = not showing.found and all(each.missed_since for each in self._present.values())
        return is_weighed and is_seen and is_empty

    def take_in(self, files: list[Path], may_look: Callable[[], bool]) -> None:
        """Scans them into the diary, and looks at what changed in them. Neither is done again for the entry."""
        diary, head = self._diary, self._diary.log.head()
        take_files(diary, self._camera, files)
        new = Frames(diary.log).of(self._camera).recorded_in(head, diary.log.head())
        for row in new.rows():
            time, changes = datetime.fromisoformat(row["time"]), json.loads(row["changes"] or "[]")
            showing = Showing(self._camera, time, None, changes)
            is_change = row["role"] == "peak" or row["score"] or (not row["offset"] and row["role"] == "end")
            if (
                is_change
                and diary.now() - time < NEWS_FOR
                and wishes_for(diary.settings, showing)
                and may_look()
            ):
                self._look_at_frame(row, showing)

    def _look_at_frame(self, row: Row, showing: Showing) -> None:
        diary, jpeg = self._diary, original_of(self._diary, row["id"])
        if seen := self._detect(View(jpeg, tuple(showing.changes), row["id"])):
            found = seen[1].detections
            look = FrameSeen(
                frame=row["id"], detector=seen[0], detections=found, showing=showing_of(jpeg, found)
            )
            position = diary.log.append(
                NewEvent(look, showing.time, causes=[row["id"], *seen[1].calls])
            ).position
            weigh_looks(diary, position - 1)  # which goes by the visit, as the footage shows it
            showing = self._with_findings(showing, found)
        self._weigh(showing, jpeg, lambda: int(row["id"]), is_logged=True)

    def _with_findings(self, showing: Showing, found: list[Detection]) -> Showing:
        """The log's visits lag by a clip, so what was lately seen here counts too."""
        diary, now = self._diary, showing.time
        self._last_seen |= {each.kind: now for each in found}
        lately = {kind for kind, time in self._last_seen.items() if abs(now - time) < _LATELY}

        def regulars() -> set[str]:
            return untaught_regulars(diary, self._camera, now) | lately - taught_kinds(diary, self._camera)

        return replace(showing, found=found, regulars=regulars)

    def _detect(self, view: View) -> tuple[str, Findings] | None:
        if (detector := self._detector()) is None:
            return None
        if detector.is_paid:
            self._pay()
        (findings,) = detector.detect([view])
        if findings is None:
            return None
        ignored = self._diary.settings.ignored_by(self._camera)
        found = [each for each in findings.detections if not is_ignored(each.box, ignored)]
        return detector.name, replace(findings, detections=found)

    def _weigh(
        self,
        showing: Showing,
        jpeg: bytes,
        keep: Callable[[], int],
        *,
        is_newcomer: bool = True,
        is_logged: bool = False,
        is_as_before: bool = False,
    ) -> bool:
        """What the detector has settled is told before any other model is called. False if a wish is left open."""
        diary, settings, kept = self._diary, self._diary.settings, list[int]()

        def settle(wish: Wish, match: WishHit | None, causes: Sequence[int] = ()) -> None:
            if not (self._has_come(wish, showing.time, bool(match)) and match) or is_cooling_off(
                diary, wish, showing
            ):
                return
            try:
                with diary.log.transaction():
                    frame = kept[0] if kept else keep()
                    record_met(diary, wish, showing, frame, match, causes=causes)
                kept.append(frame)
            except (DiskFault, OSError):
                self._tell_unrecorded(wish, showing, match, jpeg)

        unsettled = []
        for wish in wishes_for(settings, showing):
            match = by_detector(settings, wish, showing, may_ask=self.may_ask)
            if not match and has_second_opinion(settings) and needs_description(settings, wish, showing):
                unsettled.append(wish)
            elif not (match and is_logged):
                settle(wish, match)
        if is_as_before and not self.is_owed:
            return not unsettled
        self.is_owed = bool(unsettled)
        due = [wish for wish in unsettled if not is_cooling_off(diary, wish, showing)]
        is_allowed = showing.found is None or self._calls.allows(is_newcomer=is_newcomer)
        if not (due and self.may_ask and is_allowed):
            return not unsettled
        recipe, caller = self._recipe(), Caller(diary, settings.models.vision, WATCHING)
        text = self._describe(caller, recipe, showing, jpeg)
        answers = {wish: by_description(settings, wish, showing, text) for wish in due}
        for wish, answer in sorted(answers.items(), key=lambda pair: pair[1] == "ask"):
            asker = Caller(diary, recipe.summariser, WATCHING)
            if answer == "ask":
                unkept = Frame(
                    0, showing.time, "", 0, 0, "peak", 0, text, 0, None, False, camera=self._camera
                )
                answer = WishHit(text, "model") if by_model(asker, recipe, wish, [unkept]) else None
            settle(wish, answer, [*caller.calls, *asker.calls])
        self.is_owed = due != unsettled
        return bool(text) and not self.is_owed

    def _has_come(self, wish: Wish, now: datetime, is_there: bool) -> bool:
        presence = self._present.get(wish)
        patience = min(_GONE_AFTER, timedelta(minutes=self._diary.settings.alerts.cool_off_minutes))
        if is_there:
            self._present[wish] = _Presence(now)
            # Nothing may have shown it leave. A parcel or a car stays where it is put, and a fox does not.
            if not presence or (abs(now - presence.seen_at) >= _LATELY and sought(wish.what).is_alive):
                return True
            return bool(presence.missed_since and abs(now - presence.missed_since) >= patience)
        if presence:
            presence.missed_since = presence.missed_since or now
        return False

    def _describe(self, caller: Caller, recipe: Recipe, showing: Showing, jpeg: bytes) -> str:
        self._pay()
        photo = masked(read_still(io.BytesIO(jpeg), STORED)[1].jpeg, self._diary.masks().of(self._camera))
        seen = dict(Counter(each.kind for each in showing.found or ())) or None
        prompt = recipe.render(
            TEMPLATE, **UNSEEN | {"seen": seen, "view": stated_view(self._diary, self._camera)}
        )
        try:
            return ask(caller, Request((Message("user", prompt, (photo,)),), _TOKENS), read_description)
        except BadReply:
            return ""

    def _pay(self) -> None:
        diary, model = self._diary, self._diary.settings.models.vision
        check_caps(diary, model)
        if (limit := daily_limits(diary.settings).get(model)) and tokens_today(diary, model) >= limit:
            raise ModelUnavailable(f"{model} has used its {limit:,} tokens for today.")
        self._calls.spend(1)

    def _recipe(self) -> Recipe:
        try:
            return recipe_in_files(self._diary)
        except WatchbookError:  # the next cycle reports it
            return next(last_good_recipes(self._diary))

    def _tell_unrecorded(self, wish: Wish, showing: Showing, match: WishHit, jpeg: bytes) -> None:
        """A full disk must not keep a fox from the owner."""
        diary = self._diary
        if has_listeners(diary.settings):
            message = wish_message(diary, wish.what, self._camera, showing.time, match.seen, match.by)
            picture = masked(jpeg, diary.masks().of(self._camera))
            notify(diary, Alert("wish", diary.redact(message), True, self._camera, picture=picture))
