"""The diary's cameras, and the footage that they gather between cycles."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from engine.base.together import side_by_side
from engine.camera import CameraError, Feed, Gap, Onlooker, Shot
from engine.camera.kinds import FRIGATE
from engine.diary import Diary
from engine.pipeline.live.quota import has_room
from engine.pipeline.live.sources import LiveCamera, all_recordings, live_cameras, recordings_of
from events.cameras import SOLE_CAMERA
from events.event import NewEvent
from events.payloads.calls import StepFailed
from events.times import stamp

Shots = dict[str, Shot | CameraError]  # by camera


class Watch:
    """Follows changes to the cameras. With `records` off it starts no recording, but still reads a folder."""

    def __init__(
        self, diary: Diary, *, records: bool, onlooker: Callable[[str], Onlooker] | None = None
    ) -> None:
        self._diary, self._records, self._onlooker = diary, records, onlooker
        self._followed: object = None
        self._opened_with: dict[str, object] = {}
        self._cameras: dict[str, LiveCamera] = {}
        self._feeds: dict[str, Feed] = {}
        self._unscanned: list[Path] = []

    def grab(self, camera: str) -> Shot:
        if not (live := (self._cameras or live_cameras(self._diary)).get(camera)):
            raise CameraError(f"Camera {camera} has no `source`.", "setup")
        try:
            return (self._feeds.get(camera) or live.open(self._diary)).grab()
        except CameraError as error:
            raise CameraError(live.explain(error), error.kind) from None

    def pictures(self) -> Shots:
        """One from each camera, or why there is none. One that is down must not hold up the others."""

        def picture(camera: str) -> Shot | CameraError:
            try:
                return self.grab(camera)
            except CameraError as error:
                return error

        names = list(self._cameras or live_cameras(self._diary))
        return dict(zip(names, side_by_side([partial(picture, name) for name in names]), strict=True))

    def arrivals(self, *, up_to_now: bool = False) -> list[Path]:
        """The files that have closed, until they are forgotten."""
        self._follow_settings(afresh=up_to_now)
        if up_to_now:
            side_by_side([feed.cut for feed in self._feeds.values()])
        for name, feed in self._feeds.items():
            self._unscanned += feed.take()
            _record_gaps(self._diary, self._cameras[name], feed.gaps())
        return list(dict.fromkeys(self._unscanned))

    def forget_arrivals(self) -> None:
        self._unscanned = []

    def stop(self) -> None:
        self._close(list(self._opened_with))
        self._followed = None

    def _close(self, names: list[str]) -> None:
        side_by_side([self._feeds.pop(name).stop for name in names if name in self._feeds])
        for name in names:
            del self._opened_with[name]

    def _follow_settings(self, *, afresh: bool) -> None:
        """Only the cameras that have changed are opened again. A recorder's folder may have gained one."""
        diary = self._diary
        if (following := (diary.settings, diary.env)) == self._followed and not afresh:
            return
        self._followed, self._cameras = following, live_cameras(diary)
        wanted = {
            name: (live, diary.env, diary.settings.keyframes.aspect, self._is_watched(name))
            for name, live in self._cameras.items()
        }
        self._close([name for name, opened in self._opened_with.items() if wanted.get(name) != opened])
        if new := [name for name in wanted if name not in self._opened_with]:
            self._unscanned += all_recordings(diary)
            self._opened_with = dict(wanted)
            side_by_side([partial(self._open, self._cameras[name]) for name in new])

    def _open(self, live: LiveCamera) -> None:
        diary = self._diary
        with suppress(CameraError):  # the cycle's own grab will say why
            camera, onlooker = live.open(diary), None
            if self._onlooker and self._is_watched(live.name) and camera.kind != FRIGATE.name:
                onlooker = self._onlooker(live.name)
            records = self._records and live.settings.record != "off"
            if camera.kind == "folder" or onlooker or records:

                def is_wanted() -> bool:
                    return records and live.is_recording_time(diary, diary.now()) and has_room(diary)

                if feed := camera.feed(recordings_of(diary, live.name), is_wanted, onlooker):
                    self._feeds[live.name] = feed
                    feed.start()

    def _is_watched(self, camera: str) -> bool:
        return bool(self._diary.settings.alerts.wishes_on(camera))


def kinds_of_source(diary: Diary) -> dict[str, str]:
    """By camera. A mistake in the settings of any is raised."""
    kinds = {}
    for name, live in live_cameras(diary).items():
        try:
            kinds[name] = live.open(diary).kind
        except CameraError as error:
            raise CameraError(live.explain(error), error.kind) from None
    return kinds


def _record_gaps(diary: Diary, live: LiveCamera, gaps: Iterable[Gap]) -> None:
    for gap in gaps:
        until = f" It was back at {gap.end.astimezone(diary.zone):%Y-%m-%d %H:%M:%S}." if gap.end else ""
        reason = diary.redact(live.explain(f"The recording broke off. {gap.reason}{until}"))
        key = f"gap:{stamp(gap.start)}:{bool(gap.end)}" + f":{live.name}" * (live.name != SOLE_CAMERA)
        if not diary.log.find(key):
            diary.log.append(NewEvent(StepFailed(step="record", job="record", reason=reason), gap.start, key))
            diary.report.warn(reason)
