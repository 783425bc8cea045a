"""Takes the built site further: into the owner's Hugo site, and to where it is deployed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from engine.diary import Diary
from engine.importing.posts import read_post
from engine.publishing.building import FOLDER, catalogue_path, masthead_of, note_problems, site_lock
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.calls import StepFailed
from events.story import Story
from publish.addresses import diary_id
from publish.deploy.folder import Folder
from publish.deploy.mirror import Deployed, Destination, mirror, write_file
from publish.deploy.ssh import connected, remote_named
from publish.deploy.transfers import Rsync, Scp
from publish.hugo import build_with_hugo, export_posts
from publish.output import read_manifest

_PROBE = ".watchbook-trial"


def deliver(diary: Diary, *, overwrite: bool = False) -> Deployed | None:
    """None if nothing is deployed. A failure is recorded and raised, and the next call makes up for it."""
    hugo, failures, deployed = diary.settings.hugo, list[str](), None
    if not (hugo.site or is_deployed(diary)):
        return None
    with site_lock(diary):
        site = None if hugo.site and hugo.build else diary.folder / FOLDER
        if hugo.site:
            with _recorded(diary, "hugo", "The Hugo site was not updated.", failures):
                _export(diary, _path(diary, hugo.site))
                site = site or build_with_hugo(_path(diary, hugo.site), diary.cache_folder / "hugo")
        if site and is_deployed(diary):
            with (
                _recorded(diary, "deploy", "The site was not deployed.", failures),
                _destination(diary) as there,
            ):
                deployed = mirror(site, there, diary_id(diary.log), overwrite=overwrite)
    if failures:
        raise WatchbookError("\n".join(failures))
    return deployed


def is_deployed(diary: Diary) -> bool:
    return diary.settings.deploy.enabled and bool(diary.settings.deploy.destination)


def try_destination(diary: Diary) -> str:
    """Writes a small file there, and removes it."""
    with _destination(diary) as there:
        write_file(there, _PROBE, b"A trial by `watchbook doctor`.\n")
        there.remove([_PROBE])
    return "A file was written to the destination, and removed."


@contextmanager
def _recorded(diary: Diary, step: str, outcome: str, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except (WatchbookError, OSError) as error:
        failures.append(diary.redact(f"{outcome} {error}"))
        diary.log.append(NewEvent(StepFailed(step=step, job=FOLDER, reason=failures[-1]), diary.now()))


def _path(diary: Diary, typed: str) -> Path:
    """From the diary's folder, as cron runs elsewhere."""
    try:
        return (diary.folder / Path(typed).expanduser()).resolve()
    except (RuntimeError, ValueError):
        raise WatchbookError(f"{typed!r} is no path on this computer.") from None


@contextmanager
def _destination(diary: Diary) -> Iterator[Destination]:
    settings = diary.settings.deploy
    if remote := remote_named(settings.destination):
        remote = replace(remote, port=settings.port or remote.port)
        key = _path(diary, settings.ssh_key) if settings.ssh_key else None
        with connected(remote, key, settings.host_address, diary.folder / ".known_hosts") as connection:
            yield Rsync(connection) if settings.method == "rsync" else Scp(connection)
        return
    folder = _path(diary, settings.destination)
    if diary.folder.is_relative_to(folder) or folder.is_relative_to(diary.folder / FOLDER):
        raise WatchbookError(f"{folder} holds the diary, or lies in its site. Choose another `destination`.")
    yield Folder(folder)


def _export(diary: Diary, site: Path) -> None:
    section = diary.settings.hugo.section
    with diary.log.snapshot():
        has_imports = diary.log.one("SELECT 1 FROM events WHERE type = 'entry.imported' LIMIT 1")
        had = set(_own_posts(diary, site)) if has_imports else set()
        problems = export_posts(
            Story(diary.log), masthead_of(diary), catalogue_path(diary), site, section, had
        )
    note_problems(diary, problems)


def _own_posts(diary: Diary, site: Path) -> Iterator[tuple[str, datetime]]:
    ours = read_manifest(site)
    for path in (site / "content").rglob("*.md"):
        with suppress(WatchbookError, OSError):  # then it was not imported either
            if path.relative_to(site).as_posix() not in ours and (post := read_post(path, diary.zone)):
                yield " ".join(post.title.split()), post.time
