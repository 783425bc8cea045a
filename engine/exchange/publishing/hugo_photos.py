"""Finds, among the pictures of the owner's Hugo site, those that entries were imported with."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.diary import Diary
from engine.exchange.importing.photos import clean_jpeg
from engine.exchange.publishing.hugo_originals import Original
from events.errors import WatchbookError
from events.masks import Box
from events.media import image_hash, write_atomically
from publish.output import read_manifest

_FOLDERS = ("content", "static", "assets")
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")


@dataclass(frozen=True)
class ImportedPhotos:
    withdrawn: set[Path]
    to_mask: set[Path]


def imported_photos(site: Path, diary: Diary, originals: list[Original]) -> ImportedPhotos:
    """A photo is known by its post and by its content, as the post may be gone and the photo have copies."""
    rows = diary.log.query(
        """SELECT image, min(position IN withdrawn_entries OR deleted) AS gone
           FROM entries_rows e JOIN images i ON i.id = e.image WHERE e.image IS NOT NULL GROUP BY image"""
    )
    has_masks = bool(imported_masks(diary))
    is_gone = {row["image"]: bool(row["gone"]) for row in rows if row["gone"] or has_masks}
    images = _images_of(_pictures_in(site), diary.cache_folder / "hugo-photos.json") if is_gone else {}
    found = {path: is_gone[image] for path, image in images.items() if image in is_gone}
    # Standing posts come last, so that a photo which one of them shares is kept.
    for original in sorted(originals, key=lambda original: not original.is_withdrawn):
        if original.photo:
            found[original.photo] = original.is_withdrawn
    return ImportedPhotos(
        withdrawn={path for path, gone in found.items() if gone},
        to_mask={path for path, gone in found.items() if has_masks and not gone and images.get(path)},
    )


def _pictures_in(site: Path) -> Iterator[Path]:
    ours = read_manifest(site)
    for path in (path for folder in _FOLDERS for path in (site / folder).rglob("*")):
        if (
            path.suffix.lower() in _SUFFIXES
            and path.relative_to(site).as_posix() not in ours
            and path.is_file()
        ):
            yield path


def _images_of(pictures: Iterable[Path], cache: Path) -> dict[Path, str]:
    """The hash that each would have if it were imported. Decoding is slow, so they are kept."""
    known: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(cache.read_bytes()))
    keys = {path: f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in pictures}
    hashes = {key: known[key] if key in known else _image_of(path) for path, key in keys.items()}
    if hashes != known:
        write_atomically(cache, json.dumps(hashes).encode())
    return {path: hashes[key] for path, key in keys.items()}


def _image_of(path: Path) -> str:
    try:
        return image_hash(clean_jpeg(path))
    except WatchbookError:  # then it was not imported either
        return ""


def imported_masks(diary: Diary) -> tuple[Box, ...]:
    """An imported photo is the first camera's."""
    return diary.masks().of(next(iter(diary.settings.all_cameras)))
