"""The diary's camera, and the footage that it gathers between cycles."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from engine.camera import Camera, CameraError, Feed, Shot, open_camera
from engine.camera.clip_files import finished_clips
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
        self._unscanned: list[Path] = []
        self._has_footage = False

    def grab(self) -> Shot:
        return (self._feed or self.camera()).grab()

    def gather(self, *, up_to_now: bool = False) -> bool:
        """Scans each clip that has closed. False if there was none."""
        self._follow_settings()
        if self._feed:
            if up_to_now:
                self._feed.cut()
            self._unscanned += self._feed.take()
            record_gaps(self._diary, self._feed.gaps())
        if not self._unscanned:
            return False
        try:
            self._has_footage |= bool(take_footage(self._diary, self._unscanned))
            self._unscanned = []  # only now, so that a full disk loses no clip
        finally:
            keep_quota(self._diary)
        return True

    def took_footage(self) -> bool:
        """Since this was last asked."""
        answer, self._has_footage = self._has_footage, False
        return answer

    def stop(self) -> None:
        if self._feed:
            self._feed.stop()
        self._feed = self._opened_with = None

    def _follow_settings(self) -> None:
        diary = self._diary
        if (wanted := (diary.settings.camera, diary.env)) == self._opened_with:
            return
        self.stop()
        self._opened_with = wanted
        self._unscanned += finished_clips(diary.folder / RECORDINGS)
        with suppress(CameraError):  # the cycle's own grab will say why
            camera = self.camera()
            if camera.kind == "folder" or (self._records and diary.settings.camera.record != "off"):
                self._feed = camera.feed(diary.folder / RECORDINGS, self._wants_recording)
        if self._feed:
            self._feed.start()

    def camera(self) -> Camera:
        diary = self._diary
        return open_camera(diary.settings.camera, diary.env, diary.now, diary.folder)

    def _wants_recording(self) -> bool:
        return is_recording_time(self._diary, self._diary.now()) and has_room(self._diary)


def is_recording_time(diary: Diary, moment: datetime) -> bool:
    return diary.settings.camera.record == "always" or is_daylight(moment, diary.settings.place)
