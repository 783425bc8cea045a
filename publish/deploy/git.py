"""Keeps a site as the only commit of a branch, so that there is no history for anything withdrawn to stay in.

The commit lists its own files, with their stamps and blobs. That tells whose branch it is, whether
anybody has changed it, and which files need not be read again. The clone is only a cache.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from events.errors import WatchbookError
from publish.deploy.git_client import Git, GitFailed
from publish.deploy.mirror import LIST, WHOSE, Deployed, finished_files
from publish.output import format_manifest, parse_manifest, replace

_HOSTS_OWN = {"CNAME", ".nojekyll"}  # GitHub commits a CNAME when a domain is set
_KEPT = "kept"  # the stamp of somebody else's file that the owner has let stay
_LAST_SEEN = "refs/heads/deployed"
_TRIES = 3
_DAMAGE = re.compile("corrupt|bad (?:tree )?object|unable to read|is empty")


class _Blob(NamedTuple):
    mode: str
    id: str


@dataclass(frozen=True)
class _Tip:
    commit: str = ""  # empty if there is no such branch
    files: dict[str, _Blob] = field(default_factory=dict)
    listed: dict[str, str] = field(default_factory=dict)  # each name's stamp and blob
    diary: str | None = None
    has_history: bool = False


class _Again(WatchbookError):
    """A failure that another try may not meet."""


class GitBranch:
    def __init__(self, git: Git, name: str, diary: str) -> None:
        self._git, self._name, self._diary = git, name, diary
        self._ref = f"refs/heads/{name}"

    def deploy(self, site: Path, *, overwrite: bool = False) -> Deployed:
        wanted = finished_files(site)
        for _ in range(_TRIES - 1):
            try:
                return self._deploy(site, wanted, overwrite)
            except _Again:
                continue
        return self._deploy(site, wanted, overwrite)

    def rehearse(self) -> None:
        """Fails as a deploy would, as far as the host can be asked without sending anything."""
        try:
            tip = self._fetch()
        except _Again:
            tip = self._fetch()
        self._require_ours(tip, overwrite=False)
        self._push(self._commit({}), tip, "--dry-run")

    def _deploy(self, site: Path, wanted: dict[str, str], overwrite: bool) -> Deployed:
        tip = self._fetch()
        self._require_ours(tip, overwrite=overwrite)
        with self._distrusting_the_clone():
            files = self._files(site, wanted, tip)
            is_current = files == tip.files and not tip.has_history
            commit = tip.commit if is_current else self._commit(files)
        if not is_current:
            self._push(commit, tip)
        with self._distrusting_the_clone():
            self._remember(commit)
            self._git.here("prune", "--expire=now")
        sent = sum(files[name] != tip.files.get(name) for name in wanted)
        return Deployed(sent, len(tip.files.keys() - files.keys()))

    @contextmanager
    def _distrusting_the_clone(self) -> Iterator[None]:
        try:
            yield
        except GitFailed as error:
            shutil.rmtree(self._git.clone)
            raise _Again(str(error)) from None

    def _remote_commit(self) -> str:
        lines = self._git.there("ls-remote", "--", self._git.host.address, self._ref).splitlines()
        return next((line.split()[0] for line in lines if line.endswith(f"\t{self._ref}")), "")

    def _fetch(self) -> _Tip:
        git, last_seen = self._git, self._git.clone / _LAST_SEEN
        git.clone.mkdir(parents=True, exist_ok=True)
        with self._distrusting_the_clone():
            git.here("init", "--quiet", "--bare", "--template=")
        if not (commit := self._remote_commit()):
            return _Tip()
        with self._distrusting_the_clone():
            if not last_seen.exists() or last_seen.read_bytes().strip() != commit.encode():
                options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"]
                git.there("fetch", *options, "--", git.host.address, f"+{self._ref}:{_LAST_SEEN}")
                commit = git.here("rev-parse", _LAST_SEEN)
            self._remember(commit)
            files = {}
            for line in filter(None, git.here("ls-tree", "-rz", commit).split("\0")):
                mode, _, id, name = re.split("[ \t]", line, maxsplit=3)
                files[name] = _Blob(mode, id)
            text = git.here("cat-file", "blob", files[LIST].id) if LIST in files else ""
            header = git.here("cat-file", "commit", commit).partition("\n\n")[0]
        listed = parse_manifest(text.encode(errors="surrogateescape"))
        diary = listed.pop(WHOSE, None)
        return _Tip(commit, files, listed, diary, "\nparent " in header)

    def _remember(self, commit: str) -> None:
        """Only a shallow clone leaves out of a push what a commit that is no ancestor already holds."""
        for name in (_LAST_SEEN, "shallow"):
            replace(self._git.clone / name, f"{commit}\n".encode())

    def _require_ours(self, tip: _Tip, *, overwrite: bool) -> None:
        theirs = sorted(
            name
            for name, blob in tip.files.items()
            if name not in {LIST, *_HOSTS_OWN} and not tip.listed.get(name, "").endswith(f" {blob.id}")
        )
        named = ", ".join(map(ascii, theirs[:3])) or "earlier commits"
        another = "Choose another `git_branch` under [deploy]"
        if tip.diary is None and (theirs or tip.has_history):
            raise WatchbookError(
                f"The branch {self._name} holds work that is not Watchbook's, such as {named}, and a deploy would "
                f"erase it. {another}, or delete that branch yourself."
            )
        if tip.diary not in (None, "", self._diary) and not overwrite:
            raise WatchbookError(
                f"Another diary is deployed to the branch {self._name}. {another}, "
                "or replace it with `watchbook publish --overwrite`."
            )
        if theirs and not overwrite:
            raise WatchbookError(
                f"Somebody has added or changed {named} on the branch {self._name}. `watchbook publish --overwrite` "
                "keeps added files, undoes changes to the site's own, and drops the branch's history."
            )

    def _files(self, site: Path, wanted: dict[str, str], tip: _Tip) -> dict[str, _Blob]:
        kept = {
            name: blob
            for name, blob in tip.files.items()
            if name != LIST and (name in _HOSTS_OWN or tip.listed.get(name, _KEPT).startswith(_KEPT))
        }
        files = kept | {
            name: blob
            for name, blob in tip.files.items()
            if name in wanted and tip.listed.get(name) == f"{wanted[name]} {blob.id}"
        }
        changed = [name for name in wanted if name in kept or name not in files]
        paths = "".join(f"./{name}\n" for name in changed)
        ids = self._git.here("hash-object", "-w", "--no-filters", "--stdin-paths", given=paths, folder=site)
        files |= {name: _Blob("100644", id) for name, id in zip(changed, ids.split(), strict=True)}
        files[".nojekyll"] = self._blob("")  # or GitHub would run the site through Jekyll
        listed = {
            name: f"{wanted.get(name, _KEPT)} {blob.id}"
            for name, blob in files.items()
            if name.isprintable() or name in wanted
        }
        return files | {LIST: self._blob(format_manifest(listed | {WHOSE: self._diary}).decode())}

    def _blob(self, text: str) -> _Blob:
        return _Blob("100644", self._git.here("hash-object", "-w", "--no-filters", "--stdin", given=text))

    def _commit(self, files: dict[str, _Blob]) -> str:
        index = self._git.clone / "index"
        index.unlink(missing_ok=True)
        lines = "".join(f"{blob.mode} {blob.id}\t{name}\0" for name, blob in sorted(files.items()))
        self._git.here("update-index", "-z", "--index-info", given=lines)
        tree = self._git.here("write-tree")
        index.unlink(missing_ok=True)
        return self._git.here("commit-tree", "-m", "Publish the journal", tree)

    def _push(self, commit: str, tip: _Tip, *options: str) -> None:
        """The lease makes it fail if the branch is no longer as we found it."""
        options += ("--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        lease = f"--force-with-lease={self._ref}:{tip.commit}"
        try:
            self._git.there("push", *options, lease, "--", self._git.host.address, f"{commit}:{self._ref}")
        except GitFailed as error:
            if _DAMAGE.search(str(error)):
                shutil.rmtree(self._git.clone)
            elif self._remote_commit() == tip.commit:
                raise
            raise _Again(str(error)) from None
