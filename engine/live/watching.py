"""The diary's camera, and the footage that it gathers between cycles."""

from datetime import datetime
from pathlib import Path

from engine.camera import Camera, CameraError, Feed, Shot, open_camera
from engine.context.sky import is_daylight
from engine.diary import Diary
from engine.live.capturing import record_gaps, take_footage
from engine.live.quota import RECORDINGS, has_room, keep_quota


class Watch:
    """Follows changes to [camera]. With `records` off it starts no recording, but still reads a folder."""

    def __init__(self, diary: Diary, *, records: bool) -> None:
        self._diary = diary
        self._records = records
        self._opened_with: object = None
        self._feed: Feed | None = None
        self._unscanned: list[Path] = [diary.folder / RECORDINGS]
        self._has_footage = False

    def grab(self) -> Shot:
        return (self._feed or self.camera()).grab()

    def gather(self, *, up_to_now: bool = False) -> None:
        """Scans each clip that has closed."""
        self.start()
        if self._feed:
            if up_to_now:
                self._feed.cut()
            self._unscanned += self._feed.take()
            record_gaps(self._diary, self._feed.gaps())
        if self._unscanned:
            self._has_footage |= bool(take_footage(self._diary, self._unscanned))
            self._unscanned = []  # only now, so that a full disk loses no clip
            keep_quota(self._diary)

    def took_footage(self) -> bool:
        """Since this was last asked."""
        answer, self._has_footage = self._has_footage, False
        return answer

    def start(self) -> Feed | None:
        wanted = (self._diary.settings.camera, self._diary.env)
        if wanted != self._opened_with:
            self.stop()
            self._opened_with = wanted
            try:
                feed = self.camera().feed(self._diary.folder / RECORDINGS, self._wants_recording)
            except CameraError:
                return None  # the cycle's own grab will say why
            if feed and (not feed.ours or (self._records and self._diary.settings.camera.record != "off")):
                self._feed = feed
                feed.start()
        return self._feed

    def stop(self) -> None:
        if self._feed:
            self._feed.stop()
            self._unscanned += self._feed.take() if self._feed.ours else []
        self._feed = self._opened_with = None

    def camera(self) -> Camera:
        diary = self._diary
        return open_camera(diary.settings.camera, diary.env, diary.now, diary.folder)

    def _wants_recording(self) -> bool:
        return is_recording_time(self._diary, self._diary.now()) and has_room(self._diary)


def is_recording_time(diary: Diary, moment: datetime) -> bool:
    return diary.settings.camera.record == "always" or is_daylight(moment, diary.settings.place)
