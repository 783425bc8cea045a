"""One SSH connection, which rsync or sftp then share."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from events.deadlines import under_its_own_deadline
from events.errors import WatchbookError

_LOGIN = r"(?:(?P<user>\w[\w.@-]*)@)?(?P<host>\w[\w.-]+|\[[\da-fA-F:.]+\])"
_FORMS = [
    re.compile(rf"(?:ssh|scp|sftp)://{_LOGIN}(?::(?P<port>\d{{1,5}}))?(?P<path>/.*)?", re.IGNORECASE),
    re.compile(rf"{_LOGIN}:(?P<port>)(?P<path>(?!:|//|[^/]*@).*)"),
]
_LOOKS_REMOTE = re.compile(r"[^/\\]{2,}:|[^/\\]*@")
_NO_HOST = "Check that the host is up, and `destination`, `host_address` and `port` under [deploy]."
ADVICE = {
    "UNPROTECTED PRIVATE KEY": "The key's file must be readable by you alone: chmod 600 it.",
    "Host key verification failed": "The host's key is not the one known. If it was changed on purpose, "
    "remove its line from .known_hosts in the diary, or from ~/.ssh/known_hosts.",
    "Permission denied (": "Check the user and `ssh_key`. The key must work with no passphrase.",
    "rsync: command not found": 'The host has no rsync. Set method = "scp" under [deploy].',
    "rsync: not found": 'The host has no rsync. Set method = "scp" under [deploy].',
    "Could not resolve hostname": _NO_HOST,
    "connect to host": _NO_HOST,
    "No such file": "Make the folder above it on the host, or mend the path in `destination` under [deploy].",
    "Permission denied": "Let that user write to the folder on the host, or change `destination` under [deploy].",
}
_SECONDS, _SECONDS_A_FILE = 300, 2


@dataclass(frozen=True)
class Remote:
    login: str  # host, or user@host
    path: str
    port: int | None


def remote_named(destination: str) -> Remote | None:
    """None for a folder on this computer."""
    if not _LOOKS_REMOTE.match(destination):
        return None
    found = next(filter(None, (form.fullmatch(destination) for form in _FORMS)), None)
    if not found or re.search(r"""[*?\[\]\\"'$`\x00-\x1f]""", path := found["path"] or ""):
        raise WatchbookError(
            'Give `destination` under [deploy] as a folder, or as "user@host:/path", '
            "with no password, quotes or wildcards in it."
        )
    path = re.sub("^/?~(/|$)", "", path)
    login = "@".join(filter(None, [found["user"], found["host"]]))
    return Remote(login, path if path.startswith("/") else f"./{path}", int(found["port"] or 0) or None)


@dataclass(frozen=True)
class Connection:
    remote: Remote
    scratch: Path

    @property
    def config(self) -> Path:
        return self.scratch / "config"

    @under_its_own_deadline()
    def run(self, command: Sequence[object], lines: Sequence[str] = (), *, absent: str = "") -> str:
        """Returns its output. A failure whose message has `absent` in it is no failure."""
        try:
            done = subprocess.run(
                list(map(str, command)),
                input="".join(f"{line}\n" for line in lines),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS + _SECONDS_A_FILE * len(lines),
                check=False,
            )
        except FileNotFoundError:
            raise WatchbookError(
                f"{command[0]} is not installed. Install it, or change `method` under [deploy]."
            ) from None
        except subprocess.TimeoutExpired:
            raise WatchbookError(f"{self.remote.login} stopped answering. {_NO_HOST}") from None
        if done.returncode and not (absent and absent in done.stderr):
            raise WatchbookError(_explained(str(command[0]), done.stderr))
        return done.stdout


def _explained(program: str, errors: str) -> str:
    lines = [line.strip() for line in errors.splitlines() if line.strip()]
    said = [
        line for line in lines if not re.match("rsync error|rsync: connection unexp|Connection closed$", line)
    ]
    advice = next((advice for symptom, advice in ADVICE.items() if symptom in errors), "Check [deploy].")
    return f"{program} says: {(said or lines or ['nothing'])[-1][:300].rstrip('.')}. {advice}"


@contextmanager
def connected(remote: Remote, key: Path | None, address: str, known_hosts: Path) -> Iterator[Connection]:
    """The owner's own SSH settings apply, under these. A host's key is trusted the first time that it is met."""
    # The path is not shown, by us or by an OSError, as the key itself may have been pasted in its place.
    if key and not os.path.isfile(key):  # noqa: PTH113
        raise WatchbookError(
            "There is no key file where `ssh_key` says. Under [deploy], give its path on this computer; "
            "a relative one starts from the diary."
        )
    with TemporaryDirectory(prefix="wb") as scratch:
        connection = Connection(remote, Path(scratch))
        lines = ["BatchMode yes", "ConnectTimeout 20", "ServerAliveInterval 15", "LogLevel ERROR"]
        lines += [f"UserKnownHostsFile {_quoted(known_hosts)} ~/.ssh/known_hosts"]
        host = remote.login.rpartition("@")[2].strip("[]")
        lines += [f"Host {host}"]  # a ProxyJump host is reached with this file too
        lines += [f"Port {remote.port}"] if remote.port else []
        lines += [f"IdentityFile {_quoted(key)}", "IdentitiesOnly yes"] if key else []
        lines += [f"HostName {address}", f"HostKeyAlias {host}"] if address else []
        if os.name == "posix":  # firewalls often limit how fast connections may come
            lines += ["ControlMaster auto", f"ControlPath {_quoted(Path(scratch, 's'))}", "ControlPersist 30"]
        lines += ["Host *", "Include ~/.ssh/config /etc/ssh/ssh_config", "StrictHostKeyChecking accept-new"]
        connection.config.write_text("\n".join(lines) + "\n", encoding="utf-8")
        try:
            yield connection
        finally:
            if Path(scratch, "s").exists():
                with suppress(WatchbookError):
                    connection.run(["ssh", "-F", connection.config, "-O", "exit", host])


def _quoted(path: Path) -> str:
    if not str(path).isprintable():
        raise WatchbookError(f"ssh cannot use the path {str(path)!r}. Rename it.")
    return '"{}"'.format(path.as_posix().replace("%", "%%").replace("\\", "\\\\").replace('"', '\\"'))
