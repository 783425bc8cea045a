"""Who may come in, and which requests are really theirs."""

import hashlib
import hmac
import secrets
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request

from engine.diary import load_env
from events.errors import WatchbookError
from events.media import write_atomically

PASSWORD = "WATCHBOOK_PASSWORD"
SHORTEST_PASSWORD = 12  # beyond this computer
LOGIN_SECONDS = 90 * 86400
_GUESSES_EACH, _GUESSES_IN_ALL, _GUESSES_WITHIN = 5, 50, 15 * 60.0
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-real-ip")
NEEDS_PASSWORD = (
    "The console can withdraw entries, spend money and show your garden, so beyond this computer it needs a login. "
    f"Set {PASSWORD} in the diary's .env, to {SHORTEST_PASSWORD} characters or more."
)


class TurnedAway(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Guard:
    """The password is read afresh for each request. A new one ends every login."""

    def __init__(self, folder: Path, host: str, port: int) -> None:
        self._folder, self.is_local = folder, ip_address(host).is_loopback
        self.cookie = f"watchbook-{port}"  # a browser shares cookies between ports
        self._key, self._lock = _key_in(folder), threading.Lock()
        self._wrong: deque[tuple[float, str]] = deque(maxlen=_GUESSES_IN_ALL)

    def password(self) -> str:
        password = load_env(self._folder).get(PASSWORD, "")
        if not self.is_local and len(password) < SHORTEST_PASSWORD:
            raise WatchbookError(NEEDS_PASSWORD)
        return password

    def check_host(self, request: Request, url: str) -> None:
        """Any other name is a stranger's site that has pointed its own name at this computer."""
        name = _host_in(f"//{request.headers.get('host', '')}")
        is_proxied = any(header in request.headers for header in _FROM_A_PROXY)
        if _is_loopback(name) and not is_proxied:
            return
        own = socket.gethostname().lower().partition(".")[0]
        if not (name and (_is_address(name) or name in ("localhost", own, f"{own}.local", _host_in(url)))):
            raise TurnedAway(403, "This is not the console's address. To use it, set `url` under [console].")
        if len(self.password()) < SHORTEST_PASSWORD:
            raise TurnedAway(403, NEEDS_PASSWORD)

    def check_origin(self, request: Request, url: str) -> None:
        origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site", "same-origin")
        is_ours = origin is None or origin == url or origin.partition("://")[2] == request.headers.get("host")
        if not is_ours or site not in ("same-origin", "none"):
            raise TurnedAway(403, "That came from another site, so nothing was done.")

    def is_admitted(self, request: Request) -> bool:
        return not self.password() or self.opened("login", request.cookies.get(self.cookie, "")) is not None

    def log_in(self, guess: str, client: str) -> str:
        """Returns the cookie's value."""
        with self._lock:
            recent = [who for at, who in self._wrong if time.monotonic() - at < _GUESSES_WITHIN]
            if len(recent) >= _GUESSES_IN_ALL or recent.count(client) >= _GUESSES_EACH:
                raise TurnedAway(
                    429, "There have been too many wrong passwords. Try again in a quarter of an hour."
                )
            if not hmac.compare_digest(
                *(hashlib.sha256(each.encode()).digest() for each in (guess, self.password()))
            ):
                self._wrong.append((time.monotonic(), client))
                raise TurnedAway(401, "That is not the password.")
        return self.sealed("login", secrets.token_hex(8))

    def sealed(self, purpose: str, value: Any) -> str:
        return self._signer(purpose).dumps(value)

    def opened(self, purpose: str, sealed: str) -> Any:
        """None unless we sealed it, for that purpose and under this password."""
        with suppress(BadData, UnicodeError):
            return self._signer(purpose).loads(sealed, max_age=LOGIN_SECONDS)
        return None

    def _signer(self, purpose: str) -> URLSafeTimedSerializer:
        options = {"digest_method": hashlib.sha256}
        return URLSafeTimedSerializer(self._key, salt=f"{purpose}:{self.password()}", signer_kwargs=options)


def _key_in(folder: Path) -> bytes:
    """It is kept, so that a restart logs nobody out. On a disk that takes no file, it lasts as long as we do.

    Deleting the file ends every login at the next start.
    """
    path, key = folder / ".console-key", secrets.token_bytes(32)
    with suppress(OSError):
        if path.is_file() and len(kept := path.read_bytes()) == len(key):
            return kept
        write_atomically(path, key, 0o600)
    return key


def _host_in(url: str) -> str:
    with suppress(ValueError):
        return "" if "@" in url else (urlsplit(url).hostname or "")
    return ""


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(name))
    return False


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
