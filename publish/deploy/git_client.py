"""Runs git in a bare repository of our own. The owner's git settings count only for reaching the host."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from events.deadlines import OutOfTime
from events.errors import WatchbookError
from publish.deploy.programs import run_program
from publish.deploy.ssh import ADVICE, Connection

TOKEN = "DEPLOY_TOKEN"
_SECONDS = 3600  # for a first push of years of photos. A stalled connection is given up much sooner.
_FOR_THE_HOST = ("GIT_SSL_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_SETTINGS = [
    f"core.hooksPath={os.devnull}",
    *("core.logAllRefUpdates=false", "core.fsmonitor=", "core.ignoreCase=false", "core.looseCompression=1"),
    *("gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false"),
    "fetch.unpackLimit=2000000000",  # no packs, so that each object can be deleted alone
    *("http.lowSpeedLimit=1", "http.lowSpeedTime=120"),
    *("user.name=Watchbook", "user.email=watchbook@localhost"),
]
# Git asks this for the token, which so stays out of command lines and files.
_HELPER = f"""!f() {{ printf 'username=x-access-token\\npassword=%s\\n' "${TOKEN}"; }}; f"""
_NO_ENTRY = f"Set {TOKEN} in .env to a token that may write to that repository."
_NO_REPOSITORY = "Make the repository first, and check `destination` under [deploy]."
_MAY_NOT_REPLACE = "Allow forced pushes to that branch, or choose another `git_branch` under [deploy]."
_ADVICE = {
    **dict.fromkeys(["Authentication failed", "could not read Username", "error: 403"], _NO_ENTRY),
    **dict.fromkeys(["does not appear to be a git", "not found"], _NO_REPOSITORY),
    **dict.fromkeys(["non-fast-forward", "protected branch", "hook declined"], _MAY_NOT_REPLACE),
    "checked out": "Push to a bare repository, or choose another `git_branch` under [deploy].",
    "read only": "Give the key write access to the repository.",
    **ADVICE,
}


class GitFailed(WatchbookError):
    pass


@dataclass(frozen=True)
class GitHost:
    address: str
    settings: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)


def over_ssh(address: str, connection: Connection) -> GitHost:
    ssh = shlex.join(["ssh", "-F", str(connection.config)])
    return GitHost(address, environment={"GIT_SSH_COMMAND": ssh, "GIT_SSH_VARIANT": "ssh"})


def over_http(address: str, token: str) -> GitHost:
    if not re.fullmatch(r"(?i:https?)://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?/[^\s@?#]+", address):
        raise WatchbookError(
            'Give `destination` under [deploy] as "https://host/you/journal.git", with no name or password in it. '
            f"A token goes in .env, as {TOKEN}."
        )
    parts = urlsplit(address)
    if not token:
        return GitHost(parts.geturl())
    if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise WatchbookError(
            f"Begin `destination` under [deploy] with https://, or others could read {TOKEN}."
        )
    if not re.fullmatch("[!-~]+", token):
        raise WatchbookError(f"{TOKEN} in .env has a space or an odd character in it. Paste it again.")
    # The owner's helpers would store it, and a host that we are redirected to must not get it.
    helpers = ("credential.helper=", f"credential.{parts.scheme}://{parts.netloc}.helper={_HELPER}")
    return GitHost(parts.geturl(), helpers, {TOKEN: token})


@dataclass(frozen=True)
class Git:
    clone: Path
    host: GitHost

    def here(self, *arguments: str, given: str = "", folder: Path | None = None) -> str:
        alone = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "TZ": "UTC"}
        alone |= dict.fromkeys(["HOME", "XDG_CONFIG_HOME"], str(self.clone))  # for git before 2.32
        return self._run(arguments, (), alone, given, folder)

    def there(self, *arguments: str) -> str:
        return self._run(arguments, self.host.settings, self.host.environment, "", None)

    def _run(
        self,
        arguments: tuple[str, ...],
        settings: tuple[str, ...],
        own: Mapping[str, str],
        given: str,
        folder: Path | None,
    ) -> str:
        environment = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_FOR_THE_HOST) or not name.startswith(("GIT_", "SSH_ASKPASS"))
        }
        environment |= {"GIT_DIR": str(self.clone), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **own}
        options = [part for setting in (*_SETTINGS, *settings) for part in ("-c", setting)]
        try:
            done = run_program(
                ["git", *options, *arguments], folder or self.clone, environment, _SECONDS, given
            )
        except FileNotFoundError:
            raise WatchbookError(
                "git is not installed. Install it, or change `method` under [deploy]."
            ) from None
        except OutOfTime:
            raise WatchbookError(
                f"git {arguments[0]} was stopped after an hour. Check the connection."
            ) from None
        if done.returncode:
            token = own.get(TOKEN)
            raise GitFailed(_explained(done.stderr.replace(token, "***") if token else done.stderr))
        return done.stdout.rstrip("\n")


def _explained(errors: str) -> str:
    noise = r"hint:|To |error: failed to push|fatal: Could not read from|Please make sure|and the repository"
    said = " ".join(" ".join(line for line in errors.splitlines() if not re.match(noise, line)).split())
    advice = next((advice for symptom, advice in _ADVICE.items() if symptom in errors), "Check [deploy].")
    return f"git says: {said[:400].rstrip('.') or 'nothing'}. {advice}"
