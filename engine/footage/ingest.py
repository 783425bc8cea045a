"""Brings footage into the log: each file and its keyframes in one transaction, earliest file first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path

from engine.base.progress import Reporter
from engine.footage.executors import Executor
from engine.footage.finding import find_footage, fingerprint, shown
from engine.footage.reading import read_footage
from engine.footage.settings import FootageOptions
from engine.footage.timing import best_timed
from engine.keyframes.scanning import Scan
from engine.keyframes.settings import KeyframeSettings
from engine.keyframes.stitching import CAMERAS, Handover, Kept, stitch
from events.cameras import SOLE_CAMERA
from events.event import NewEvent
from events.frames import Frames
from events.log import Log
from events.masks import Box, masked
from events.payload import text_hash
from events.payloads import footage as payloads

_VIEW_EVERY = 15 * 60.0  # Intervals usually start on a quarter hour, in every zone, so each gets a frame.
_KNOWN = """SELECT started_at, duration FROM footage
    WHERE fingerprint = ? AND (+camera = ? OR path IN (SELECT value FROM json_each(?)))"""


@dataclass
class Ingested:
    spans: list[tuple[datetime, datetime]] = field(default_factory=list)  # Of every usable file, in UTC.
    new: int = 0
    known: int = 0
    skipped: int = 0


def ingest(
    log: Log,
    paths: Iterable[Path],
    *,
    zone: tzinfo,
    footage: FootageOptions,
    keyframes: KeyframeSettings,
    executor: Executor,
    report: Reporter,
    masks: Callable[[], Sequence[Box]] = tuple,  # asked as each file is stored
    camera: str = SOLE_CAMERA,
    is_named: bool = False,
) -> Ingested:
    """A file that the diary has from the same place stays with the camera that it had, unless this one `is_named`."""
    result = Ingested()
    prints: dict[Path, str] = {}
    durations: dict[Path, float] = {}

    def skip(path: Path, reason: str) -> None:
        result.skipped += 1
        report.warn(f"Skipped {shown(path)}: {reason}.")
        mark = prints.get(path, "unread:" + shown(path.absolute()))
        skipped = payloads.FootageSkipped(fingerprint=mark, path=shown(path.absolute()), reason=reason)
        # Dated by the file, so that a run gives the same events whenever it is made.
        when = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.exists() else log.clock()
        log.append(NewEvent(skipped, when, key=f"footage.skipped:{mark}"))

    copies: dict[str, list[Path]] = {}
    best = partial(best_timed, zone=zone, footage=footage, now=log.clock())
    for path in find_footage(paths, report.warn, best):
        try:
            if path.stat().st_size:
                copies.setdefault(fingerprint(path), []).append(path)
            else:
                skip(path, "it is empty")
        except OSError as error:
            skip(path, f"it cannot be read ({error.strerror})")
    for mark, files in copies.items():
        path = files[0] if len(files) == 1 else best(files)
        result.known += len(files) - 1
        prints[path] = mark
        places = [] if is_named else [shown(file.absolute()) for file in files]
        if row := log.one(_KNOWN, mark, camera, places):
            result.known += 1
            durations[path] = row["duration"]
            result.spans.append(_span(datetime.fromisoformat(row["started_at"]), row["duration"]))

    for read in read_footage(
        list(prints),
        zone=zone,
        footage=footage,
        keyframes=keyframes,
        executor=executor,
        report=report,
        now=log.clock(),
        skip=skip,
        known=durations,
    ):
        record_scan(
            log,
            read.scan,
            read.start,
            prints[read.path],
            shown(read.path.absolute()),
            read.time_source,
            masks(),
            camera=camera,
        )
        result.new += 1
        result.spans.append(_span(read.start, read.scan.duration))
    result.spans.sort()
    return result


def record_scan(
    log: Log,
    scan: Scan,
    start: datetime,
    mark: str,
    path: str,
    time_source: str,
    masks: Sequence[Box],
    *,
    camera: str = SOLE_CAMERA,
    always: bool = False,
) -> None:
    """With `always`, a view is kept even if the last one showed the same."""
    # Keys and regions are named after it, and two cameras may give the same bytes.
    name = mark if camera == SOLE_CAMERA else text_hash(f"{camera}:{mark}")[:32]
    key = f"footage.scanned:{name}"
    stitched = stitch(scan, name[:12], start, _endings(log, camera, start), _VIEW_EVERY)
    frames = stitched.frames or [Kept(frame) for frame in scan.keyframes if always]
    images = [log.media.put(masked(kept.frame.photo.jpeg, masks)) for kept in frames]
    ending = asdict(stitched.ending)
    del ending["at"]
    scanned = payloads.FootageScanned(
        fingerprint=mark,
        path=path,
        time_source=time_source,
        duration=scan.duration,
        activity=[payloads.Activity(**asdict(span)) for span in stitched.activity],
        ending=payloads.Ending(**ending),
        camera=camera,
    )
    with log.transaction():
        if log.find(key):  # Another process got there first.
            return
        source = log.append(NewEvent(scanned, start, key=key)).position
        for number, (kept, image) in enumerate(zip(frames, images, strict=True)):
            frame, moment = kept.frame, start + timedelta(seconds=kept.frame.time)
            # A clip that was read while it was still being recorded gave some of these already.
            if Frames.ever(log).of(camera).at(moment).showing([image]).ids():
                continue
            captured = payloads.FrameCaptured(
                image=image,
                width=frame.photo.width,
                height=frame.photo.height,
                role=frame.role,
                footage=source,
                offset=frame.time,
                score=round(frame.score, 5),
                signature=frame.signature,
                region=kept.region,
                subject=kept.subject,
                changes=list(frame.changes),
                camera=camera,
            )
            log.append(NewEvent(captured, moment, key=f"frame.captured:{name}:{number}", causes=[source]))


def _endings(log: Log, camera: str, start: datetime) -> Iterator[Handover]:
    # From the log and never from memory, so that a resumed run carries on exactly as an unbroken one.
    latest = """SELECT id, started_at FROM footage WHERE camera = ? AND started_at <= ?
                ORDER BY started_at DESC, id DESC LIMIT ?"""
    for row in log.query(latest, camera, start, CAMERAS):
        event = log.get(row["id"], payloads.FootageScanned)
        ending = event.payload.ending
        if ending and ending.last and ending.scene and (ending.peak or not ending.subject):  # else erased
            yield Handover(
                _span(datetime.fromisoformat(row["started_at"]), event.payload.duration)[1], **dict(ending)
            )


def _span(start: datetime, duration: float) -> tuple[datetime, datetime]:
    return start, start + timedelta(seconds=duration)
