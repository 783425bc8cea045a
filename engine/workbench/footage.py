"""Decodes a clip once, and scores it again as often as the settings move.

Given a `camera`, the areas are that camera's own. Given none, they are those that hold for all.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import av

from engine.branches.changes import changed_settings
from engine.config.settings import Settings, overlay
from engine.footage.finding import is_still
from engine.keyframes.choosing import choose_among
from engine.keyframes.clip import Clip
from engine.keyframes.comparing import LEAST_AREA
from engine.keyframes.errors import BadFootage
from engine.keyframes.likeness import signature_of
from engine.keyframes.picking import Pick, clarity, pick
from engine.keyframes.pictures import Sample
from engine.keyframes.regions import Region, find_regions
from engine.keyframes.scoring import Score, Scorer
from engine.owner.configuring import editing
from engine.workbench.photos import ShownPhoto, data_address, frames_from
from engine.workbench.sandbox import reading
from events.errors import WatchbookError
from events.masks import masked

MOST_SAMPLES = 1500  # about 130 MB, and at least 12 minutes
MOST_SHOWN = 36
_RECENT_FILES = 50
_DRAWING_WIDTH = 1000

DrawnAreas = dict[str, list[list[float]]]  # by kind


@dataclass(frozen=True)
class Decoded:
    samples: list[Sample]
    photos: dict[float, bytes]
    duration: float
    note: str


@dataclass(frozen=True)
class Scored:
    scores: list[Score]
    regions: list[Region]
    picks: list[Pick]
    told: set[float]  # the times of those that would be told, if the clip were all of its interval
    least: float  # the share of the frame that counts as a mover
    duration: float

    @property
    def figures(self) -> dict[str, str]:
        active = sum(region.end - region.start for region in self.regions)
        return {
            "regions of activity": str(len(self.regions)),
            "keyframes": str(len({each.time for each in self.picks})),
            "would be told": str(len(self.told)),
            "of the clip is active": f"{active / max(self.duration, 0.001):.0%}",
        }


def recent_clips(folder: Path, camera: str | None = None) -> dict[str, str]:
    """Paths of the latest scanned clips that are still there, by label."""
    with reading(folder) as diary:
        sql = f"""SELECT path, duration FROM footage {"WHERE camera = ?2" if camera else ""}
                  ORDER BY started_at DESC LIMIT ?1"""
        rows = diary.log.query(sql, _RECENT_FILES, *filter(None, [camera]))
    return {
        f"{Path(*path.parts[-2:])} ({row['duration']:.0f} s)": str(path)
        for row in rows
        if row["duration"] and (path := Path(row["path"] or "")).is_file()
    }


def decode_clip(folder: Path, typed: str) -> Decoded | None:
    """None for no path. A path may be pasted with quotes around it."""
    if not (name := typed.strip().strip("'\"")):
        return None
    path = Path(name).expanduser()
    if not path.is_file() or is_still(path):
        raise WatchbookError(f"There is no clip at {path}. Give the whole path of a video file.")
    with reading(folder) as diary:
        fps, aspect = diary.settings.footage.fps, diary.settings.keyframes.aspect
    try:
        clip = Clip(path, fps=fps, threads=2, aspect=aspect)
        frames: Any = clip.photographed()
        with closing(frames):
            found = sorted(islice(frames, MOST_SAMPLES), key=lambda pair: pair[0].time)
        if not found:
            raise BadFootage("none of its frames can be decoded")
    except (BadFootage, av.FFmpegError) as error:
        raise WatchbookError(f"{path.name} cannot be read: {error}. Pick another clip.") from None
    duration = clip.duration or found[-1][0].time
    whole = "" if clip.duration else "the first "
    note = f"{len(found)} samples of {whole}{duration:.0f} s, decoded once."
    return Decoded(
        [sample for sample, _ in found], {s.time: photo.jpeg for s, photo in found}, duration, note
    )


def saved_settings(folder: Path) -> Settings:
    with reading(folder) as diary:
        return diary.settings


def areas_of(settings: Settings, camera: str | None = None) -> DrawnAreas:
    ignore, masks = settings.keyframes.ignore, settings.privacy.masks
    if camera:
        tables = settings.all_cameras
        ignore = tables[camera].ignore if camera in tables else ()
        masks = replace(settings.masks, shared=()).of(camera)
    return {"ignore": list(map(list, ignore)), "masks": list(map(list, masks))}


def with_tuning(
    settings: Settings, areas: dict[str, Any], camera: str | None = None, **sliders: float
) -> Settings:
    changes: dict[str, Any] = {"keyframes": sliders}
    for kind, name in _area_keys(settings, camera).items():
        change = areas[kind]
        for part in reversed(name.split(".")):
            change = {part: change}
        changes = overlay(changes, change)
    return changed_settings(settings, changes)


def _area_keys(settings: Settings, camera: str | None) -> dict[str, str]:
    if camera:
        return {kind: f"{settings.table_of(camera)}.{kind}" for kind in ("ignore", "masks")}
    return {"ignore": "keyframes.ignore", "masks": "privacy.masks"}


def backdrop(folder: Path, clip: Decoded | None, camera: str | None = None) -> str:
    """A picture to draw on: the clip's first, else the camera's latest. The editor draws its own masks over it."""
    with reading(folder) as diary:
        masks = diary.masks()
        others = masks.shared if camera else replace(masks, shared=()).of(*masks.own)
        if clip:
            return data_address(masked(clip.photos[clip.samples[0].time], others), _DRAWING_WIDTH)
        row = frames_from(diary, camera).stored().latest("image")
        if row is None:
            raise WatchbookError(
                f"This {'camera' if camera else 'diary'} has no frames yet. "
                "Give the path of a clip, or run: watchbook observe"
            )
        return data_address(masked(diary.log.media.get(row["image"]), others), _DRAWING_WIDTH)


def score_clip(clip: Decoded, settings: Settings, camera: str | None = None) -> Scored:
    scanning = settings.scanning(camera or next(iter(settings.all_cameras)))
    scores = list(Scorer(scanning).score(clip.samples))
    regions = find_regions(scores, clip.duration)
    picks, thumbnails = pick(scores, regions), {sample.time: sample.thumbnail for sample in clip.samples}
    frames = [
        {
            "id": each.time,
            "role": each.role,
            "score": clarity(each.patches),
            "signature": signature_of(thumbnails[each.time], scanning),
            "subject": "",
            "chosen": None,
        }
        for each in _distinct(picks)
    ]
    told = (
        {frame["id"] for frame in choose_among(frames, [], settings.keyframes.per_block)} if frames else set()
    )
    return Scored(scores, regions, picks, told, LEAST_AREA / settings.keyframes.sensitivity, clip.duration)


def keyframe_shots(
    clip: Decoded, scored: Scored, settings: Settings, camera: str | None = None
) -> list[tuple[Pick, ShownPhoto]]:
    """In time order. Where there are too many to show, those that would be told come first."""
    shown = sorted(_distinct(scored.picks), key=lambda each: each.time not in scored.told)[:MOST_SHOWN]
    shots, masks = [], settings.masks.of(*[camera] if camera else settings.all_cameras)
    for each in sorted(shown, key=lambda each: each.time):
        source = data_address(masked(clip.photos[each.time], masks))
        shots.append((each, ShownPhoto(source, f"{each.time:.1f} s", each.role)))
    return shots


def _distinct(picks: Sequence[Pick]) -> list[Pick]:
    """One picture can end a region and begin the next."""
    return list({each.time: each for each in picks}.values())


def redrawn(today: DrawnAreas, opened: DrawnAreas, drawn: DrawnAreas) -> DrawnAreas:
    """Today's areas, with those that were drawn since `opened`, and without those that were removed."""
    return {
        kind: [box for box in boxes if box in drawn[kind] or box not in opened[kind]]
        + [box for box in drawn[kind] if box not in opened[kind] and box not in boxes]
        for kind, boxes in today.items()
    }


def save_tuning(
    folder: Path, tuned: Settings, camera: str | None = None, opened: Settings | None = None
) -> str:
    """Saves what differs from `opened`, the settings that the page began with. Without those, no mask goes."""
    with editing(folder, only=None) as edit:
        today = edit.settings
        saved, drawn = areas_of(today, camera), areas_of(tuned, camera)
        began = areas_of(opened, camera) if opened else saved | {"masks": []}
        areas, names = redrawn(saved, began, drawn), _area_keys(today, camera)
        changed = _moved_sliders(today, opened or today, tuned)
        changed |= {names[kind]: areas[kind] for kind in names if areas[kind] != saved[kind]}
        if areas != saved and camera and camera not in today.all_cameras:
            changed[names["masks"]] = areas["masks"]  # with a table of its own, it no longer has [camera]'s
        for name, value in changed.items():
            edit.set(name.split("."), value)
    kept = " Masks in diary.toml that this page did not have were kept." * any(
        box not in drawn["masks"] for box in areas["masks"]
    )
    if not changed:
        return f"There was nothing new to save. Nothing was changed.{kept}"
    return f"Saved {', '.join(changed)} in diary.toml. The next scan or cycle will use it.{kept}"


def _moved_sliders(today: Settings, opened: Settings, tuned: Settings) -> dict[str, Any]:
    moved = {}
    for key in ("sensitivity", "per_block"):
        saved, began, wanted = (getattr(each.keyframes, key) for each in (today, opened, tuned))
        if wanted in (began, saved):
            continue
        if saved != began:
            raise WatchbookError(
                f"keyframes.{key} was set to {saved:g} elsewhere after this page was opened, so nothing was "
                f"saved. Move its slider back to {began:g} to save the rest, or open the page again."
            )
        moved[f"keyframes.{key}"] = wanted
    return moved
