"""One file, from bytes to keyframes: sample, score, look closer, pick, and photograph."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from engine.keyframes.clip import Clip
from engine.keyframes.errors import BadFootage
from engine.keyframes.likeness import signature_of
from engine.keyframes.limits import MAX_KEYFRAMES
from engine.keyframes.picking import Role, at_most, boxes_of, clarity, pick
from engine.keyframes.pictures import Photo
from engine.keyframes.regions import closer_looks, find_regions
from engine.keyframes.scoring import Score, Scorer, score_against
from engine.keyframes.settings import KeyframeSettings
from engine.keyframes.trails import Trail, trail_of
from events.masks import Box


@dataclass(frozen=True)
class Keyframe:
    time: float
    role: Role
    photo: Photo
    signature: str
    region: int | None = None  # An index into the scan's activity.
    score: float = 0.0
    changes: tuple[Box, ...] = ()
    passing: bool = False  # A peak with someone in it who is gone again within seconds.


@dataclass(frozen=True)
class Scan:
    """What one file shows, knowing nothing of the files around it."""

    duration: float
    activity: list[tuple[float, float]]
    keyframes: list[Keyframe]
    last: str  # Signatures of the last picture, and of the scene at rest behind it.
    scene: str
    frames_scored: int
    assumed_fps: float | None = None
    cut_short: bool = False
    thinned: bool = False
    trails: tuple[Trail, ...] = ()  # One for each span of activity.


def scan_clip(path: Path, settings: KeyframeSettings, *, fps: float | None = None, threads: int = 1) -> Scan:
    clip = Clip(path, fps=fps, threads=threads, aspect=settings.aspect)
    scorer = Scorer(settings)
    scores = sorted(_forgetting_lulls(clip, scorer.score(clip.samples())), key=lambda score: score.time)
    scores = _looked_closer(clip, scores, settings)
    regions = find_regions(scores, clip.duration)
    wanted = pick(scores, regions)
    picks = at_most(wanted, MAX_KEYFRAMES)
    photos = {
        sample.time: (photo, signature_of(sample.thumbnail, settings))
        for sample, photo in clip.photos_at({picked.time for picked in picks})
    }
    if not photos:
        raise BadFootage("none of its frames can be decoded; see if it plays, and copy it again")
    return Scan(
        duration=round(clip.duration, 3),
        activity=[(region.start, round(region.end, 3)) for region in regions],
        keyframes=[
            Keyframe(
                round(p.time, 3),
                p.role,
                *photos[p.time],
                p.region,
                clarity(p.patches),
                boxes_of(p.patches),
                p.passing,
            )
            for p in picks
            if p.time in photos
        ],
        last=signature_of(scorer.last_picture, settings),
        scene=signature_of(scorer.scene, settings),
        frames_scored=len(scores),
        assumed_fps=clip.assumed_fps,
        cut_short=clip.cut_short,
        thinned=len(picks) < len(wanted),
        trails=tuple(trail_of(scores, region) for region in regions),
    )


def scan_still(path: Path | BinaryIO, settings: KeyframeSettings) -> Scan:
    from engine.keyframes.still import read_still  # Pillow would slow the start of every scan of clips.

    sample, photo = read_still(path, settings.aspect)
    signature = signature_of(sample.thumbnail, settings)
    return Scan(0.0, [], [Keyframe(0.0, "establishing", photo, signature)], signature, signature, 1)


def _forgetting_lulls(clip: Clip, scores: Iterable[Score]) -> Iterator[Score]:
    """Of a quiet stretch, only the first two I-frames and the last two are likely to be picked."""
    quiet: list[float] = []
    for score in scores:
        if score.patches:
            quiet.clear()
        elif not score.lag:
            quiet.append(score.time)
            if len(quiet) > 4:
                clip.forget(quiet.pop(2))
        yield score


def _looked_closer(clip: Clip, scores: Sequence[Score], settings: KeyframeSettings) -> list[Score]:
    looks = list(closer_looks(scores, clip.key_times, clip.duration))
    times = [time for time, _ in looks]
    by_time = {score.time: score for score in scores}
    for sample in clip.samples_at(times):
        after = bisect_left(times, sample.time)
        _, scene = min(looks[max(0, after - 1) : after + 1], key=lambda look: abs(look[0] - sample.time))
        if sample.time not in by_time and (extra := score_against(scene, sample, settings)):
            by_time[sample.time] = extra
    return [by_time[time] for time in sorted(by_time)]
