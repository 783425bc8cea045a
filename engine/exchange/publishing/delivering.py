"""Takes the built site further: into the owner's Hugo site, and to where it is deployed."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path

from engine.diary import Diary
from engine.exchange.publishing.building import FOLDER, catch_up, follow_edits, removals, site_lock
from engine.exchange.publishing.hugo_originals import owners_posts
from engine.exchange.publishing.hugo_site import update_hugo_site
from events.errors import WatchbookError
from events.event import NewEvent
from events.payloads.calls import StepFailed
from events.projections.entries import ENTRIES
from events.story import Story
from publish.addresses import diary_id
from publish.deploy.command import program_of, run_command
from publish.deploy.folder import Folder
from publish.deploy.git import GitBranch
from publish.deploy.git_client import TOKEN, Git, GitHost, over_http, over_ssh
from publish.deploy.mirror import Destination, InTheWay, mirror, rehearse
from publish.deploy.ssh import Connection, Remote, connected, remote_named
from publish.deploy.transfers import Rsync, Scp
from publish.hugo import output_folder, require_site
from publish.output import key_of, manifest_key

SWITCHED_OFF = "Deploying is switched off. Set enabled = true under [deploy] to send the site."
_CLEAN_AFTER = "site-removals"  # in the clone: the removals that its last push took in


def deliver(
    diary: Diary,
    *,
    overwrite: bool = False,
    by_hand: bool = False,
    tell: Callable[[str], None] = lambda _: None,
) -> None:
    """`tell` hears what was done. A failure is recorded and raised, and the next call makes up for it."""
    follow_edits(diary)
    if diary.settings.deploy.is_set and not is_deployed(diary):
        tell(SWITCHED_OFF)
    if not (diary.settings.hugo.site or is_deployed(diary) or _clone(diary).exists()):
        return
    with site_lock(diary), _leaving_no_stale_clone(diary):
        sent = None
        # The owner may act at any moment of a build or a transfer, and then it is all done again.
        while sent != (known := removals(diary)):
            sent, failures = known, list[str]()
            site = _built(diary, failures, tell)
            if site and removals(diary) == known and is_deployed(diary):
                with _recorded(diary, "deploy", "The site was not deployed.", failures):
                    if diary.settings.deploy.command:
                        tell(_hand_over(diary, site, even_if_unchanged=by_hand))
                    else:
                        tell(_send(diary, site, known, overwrite=overwrite))
    if failures:
        raise WatchbookError("\n".join(failures))


def _send(diary: Diary, site: Path, known: bytes, *, overwrite: bool) -> str:
    if diary.settings.deploy.method == "git":
        with _git_branch(diary) as branch:
            deployed = branch.deploy(site, overwrite=overwrite)
        (_clone(diary) / _CLEAN_AFTER).write_bytes(known)
    else:
        with _destination(diary) as there:
            deployed = mirror(site, there, diary_id(diary.log), overwrite=overwrite)
    return f"Deployed. Files sent: {deployed.sent}. Removed: {deployed.removed}."


def _hand_over(diary: Diary, site: Path, *, even_if_unchanged: bool) -> str:
    """Hosts ration deploys, so a cycle that changed nothing runs nothing."""
    command, note = diary.settings.deploy.command, diary.cache_folder / "deployed-by-command"
    state = key_of(repr([command, manifest_key(site)])).encode()
    if even_if_unchanged or not note.exists() or note.read_bytes() != state:
        note.unlink(missing_ok=True)
        run_command(
            command, site.resolve(), diary.folder.resolve(), {**os.environ, **diary.env}, diary.redact
        )
        note.write_bytes(state)
    return "Deployed by your command."


def _clone(diary: Diary) -> Path:
    return diary.cache_folder.resolve() / "deploy.git"


@contextmanager
def _leaving_no_stale_clone(diary: Diary) -> Iterator[None]:
    """Until a push succeeds, the clone holds the old site, and with it whatever has since been withdrawn."""
    try:
        yield
    finally:
        note = _clone(diary) / _CLEAN_AFTER
        if _clone(diary).exists() and not (note.exists() and note.read_bytes() == removals(diary)):
            shutil.rmtree(_clone(diary))


def _built(diary: Diary, failures: list[str], tell: Callable[[str], None]) -> Path | None:
    """The folder to deploy, as of now. None if it could not be built."""
    hugo, public = diary.settings.hugo, None
    if hugo.site:
        with _recorded(diary, "hugo", "The Hugo site was not updated.", failures):
            public = update_hugo_site(diary, source := _path(diary, hugo.site))
            built = f"Hugo built {public}." if public else "Run `hugo` there to build it."
            tell(f"The entries are in the Hugo site, {source}. {built}")
        if hugo.build:
            return public
    with _recorded(diary, "deploy", "The site was not deployed.", failures):
        catch_up(diary)
        return diary.folder / FOLDER
    return None


def is_deployed(diary: Diary) -> bool:
    return diary.settings.deploy.enabled and diary.settings.deploy.is_set


def try_destination(diary: Diary) -> str:
    settings = diary.settings.deploy
    if settings.command:
        program = program_of(settings.command, diary.folder, {**os.environ, **diary.env})
        return f"{program} is there. It was not run, as that would publish."
    if settings.method == "git":
        with site_lock(diary), _leaving_no_stale_clone(diary), _git_branch(diary) as branch:
            branch.rehearse()
        return f"The repository allows a push to {settings.git_branch}. Nothing was sent."
    with _destination(diary) as there:
        rehearse(there, diary_id(diary.log))
    return "A file was written to the destination, and removed."


def try_hugo(diary: Diary) -> str:
    require_site(site := _path(diary, diary.settings.hugo.site))
    is_new = not Story(diary.log).rows(ENTRIES, columns="id", limit=1)
    if is_new and any(post.number for post in owners_posts(site, diary)):
        raise WatchbookError(
            f"{site} has numbered posts. Run `watchbook import` on it before the first entry takes number 1."
        )
    built = f", and Hugo builds {output_folder(site)}" if diary.settings.hugo.build else ""
    return f"Entries go into {site}{built}."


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
        raise WatchbookError(
            f"{typed!r} is no path on this computer. Mend it under [deploy] or [hugo]."
        ) from None


@contextmanager
def _destination(diary: Diary) -> Iterator[Destination]:
    try:
        with _opened(diary) as there:
            yield there
    except InTheWay as error:
        if diary.settings.hugo.site and diary.settings.hugo.build:
            raise
        raise WatchbookError(
            f"{error} If that is your Hugo site, first set `site` and `build` under [hugo] to keep it."
        ) from None


@contextmanager
def _opened(diary: Diary) -> Iterator[Destination]:
    settings = diary.settings.deploy
    if re.search(r"\.git/?$", settings.destination):
        raise WatchbookError('`destination` names a git repository. Set method = "git" under [deploy].')
    if remote := remote_named(settings.destination):
        with _connected(diary, remote) as connection:
            yield Rsync(connection) if settings.method == "rsync" else Scp(connection)
        return
    folder = _path(diary, settings.destination)
    if diary.folder.is_relative_to(folder) or folder.is_relative_to(diary.folder / FOLDER):
        raise WatchbookError(f"{folder} holds the diary, or lies in its site. Choose another `destination`.")
    yield Folder(folder)


def _connected(diary: Diary, remote: Remote) -> AbstractContextManager[Connection]:
    settings = diary.settings.deploy
    key = _path(diary, settings.ssh_key) if settings.ssh_key else None
    remote = replace(remote, port=settings.port or remote.port)
    return connected(remote, key, settings.host_address, diary.folder.resolve() / ".known_hosts")


@contextmanager
def _git_branch(diary: Diary) -> Iterator[GitBranch]:
    address = diary.settings.deploy.destination

    def branch_at(host: GitHost) -> GitBranch:
        return GitBranch(Git(_clone(diary), host), diary.settings.deploy.git_branch, diary_id(diary.log))

    if re.match("https?://", address, re.IGNORECASE):
        yield branch_at(over_http(address, diary.env.get(TOKEN, "").strip()))
    elif address.startswith("file:///"):
        yield branch_at(GitHost(address))
    elif remote := remote_named(address):
        with _connected(diary, remote) as connection:
            yield branch_at(over_ssh(address, connection))
    else:
        yield branch_at(GitHost(str(_path(diary, address))))
