"""Keeps the owner's Hugo site up to date, and builds it without what they have withdrawn or masked."""

import shutil
from pathlib import Path

from engine.diary import Diary
from engine.exchange.importing.posts import is_bundle
from engine.exchange.publishing.building import catalogue_path, masthead_of, note_problems
from engine.exchange.publishing.hugo_originals import Original, originals_in
from engine.exchange.publishing.hugo_photos import ImportedPhotos, imported_masks, imported_photos
from engine.exchange.publishing.hugo_sources import copy_sources
from events.story import Story
from publish.hugo import build_with_hugo, export_posts, output_folder, require_site


def update_hugo_site(diary: Diary, site: Path) -> Path | None:
    """Returns the folder that Hugo built, if it is ours to run."""
    settings = diary.settings.hugo
    require_site(site)
    with diary.log.snapshot():
        originals = list(originals_in(site, diary))
        paths = {original.number: original.path for original in originals if not original.is_replaced}
        problems = export_posts(
            Story(diary.log), masthead_of(diary), catalogue_path(diary), site, settings.section, paths
        )
        photos = imported_photos(site, diary, originals)
    gone = [original for original in originals if original.is_withdrawn or original.is_replaced]
    note_problems(diary, problems + _left_to_the_owner(gone, photos, is_built=settings.build))
    if not settings.build:
        return None
    public, sources = output_folder(site), diary.cache_folder / "hugo-sources"
    posts = {each.path.parent if is_bundle(each.path) else each.path for each in gone}
    if posts or photos.withdrawn or photos.to_mask:
        no_sources = {public, site / "resources/_gen", diary.folder, diary.cache_folder, diary.log.path}
        left_out = posts | photos.withdrawn | no_sources
        copy_sources(site, sources, left_out, photos.to_mask, imported_masks(diary))
        build_with_hugo(site, public, diary.cache_folder / "hugo", copy=sources)
    else:
        shutil.rmtree(sources, ignore_errors=True)
        build_with_hugo(site, public, diary.cache_folder / "hugo")
    return public


def _left_to_the_owner(gone: list[Original], photos: ImportedPhotos, *, is_built: bool) -> list[str]:
    outcome = "is left out only when Watchbook runs Hugo" if is_built else "is still in the Hugo site"
    problems = [
        f"Entry {each.number} is {'withdrawn' if each.is_withdrawn else 'edited'}, but its own post {outcome}. "
        f"Delete {each.path}."
        for each in gone
    ]
    if not is_built:
        problems += [
            f"The photo of a withdrawn entry is still in the Hugo site. Delete {path}."
            for path in sorted(photos.withdrawn)
        ]
        problems += [
            f"No mask covers the Hugo site's own copies of imported photos, such as {path}. "
            "Set build = true under [hugo], and Watchbook masks them as it builds."
            for path in sorted(photos.to_mask)[:1]
        ]
    return problems
