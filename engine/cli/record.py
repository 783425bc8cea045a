import signal
import time
from functools import partial
from pathlib import Path

import click

from engine.cli.options import diary_option
from engine.diary import Diary
from engine.pipeline.live.quota import has_room, quota_of, size_of
from engine.pipeline.live.sources import RECORDINGS, LiveCamera, live_cameras, recordings_of
from engine.pipeline.live.watching import kinds_of_source
from events.errors import WatchbookError

_STEP_SECONDS = 2


@click.command("record")
@diary_option
def command(folder: Path) -> None:
    """Only record clips into recordings/, for a stronger machine to replay. It pauses at the quota."""
    with Diary.open(folder, read_only=True) as diary:
        clips, is_full = diary.folder / RECORDINGS, False

        def is_wanted(live: LiveCamera) -> bool:
            return not is_full and live.is_recording_time(diary, diary.now())

        kinds_of_source(diary)
        cameras = list(live_cameras(diary).values())
        opened = [
            (live, live.open(diary).feed(recordings_of(diary, live.name), partial(is_wanted, live)))
            for live in cameras
        ]
        if not (feeds := [(live, feed) for live, feed in opened if feed and feed.ours]):
            raise WatchbookError(
                f"Only a stream or a Pi camera can be recorded. Change `source` under [{cameras[0].table}]."
            )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        diary.report.note(
            f"Recording into {clips}{'' if any(map(is_wanted, cameras)) else ', from sunrise'}."
        )
        try:
            for _, feed in feeds:
                feed.start()
            while True:
                was_full, is_full = is_full, size_of(clips) >= quota_of(diary) or not has_room(diary)
                if is_full and not was_full:
                    diary.report.warn("Paused, as the quota or the disk is full. Move some clips away.")
                for live, feed in feeds:
                    for clip in feed.take():
                        click.echo(clip)
                    for gap in feed.gaps():
                        diary.report.warn(
                            live.explain("Recording again." if gap.end else diary.redact(gap.reason))
                        )
                time.sleep(_STEP_SECONDS)
        except KeyboardInterrupt:
            diary.report.note("Stopped.")
        finally:
            for _, feed in feeds:
                feed.stop()
