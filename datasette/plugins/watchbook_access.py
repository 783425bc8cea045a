"""Lets in only this computer's own pages or, if the diary has a password, whoever gives it."""

# mypy: allow-untyped-decorators

import base64
import hmac
import re
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from datasette import Response, hookimpl

from engine.diary import load_env
from engine.workbench.exploring import PASSWORD, SHORTEST_PASSWORD, folder_of
from events.errors import WatchbookError

# Any other name is a stranger's site that has pointed its own name at this computer.
_OWN_NAME = re.compile(rb"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def _gives(password: str, authorization: bytes) -> bool:
    scheme, _, encoded = authorization.partition(b" ")
    try:
        given = base64.b64decode(encoded).partition(b":")[2]
    except ValueError:
        return False
    return scheme.lower() == b"basic" and hmac.compare_digest(given, password.encode())


def _refusal(folder: Path, scope: Any) -> Any:
    """The password is read for each request, so that a new one counts at once."""
    try:
        password, headers = load_env(folder).get(PASSWORD, ""), dict(scope["headers"])
    except (WatchbookError, OSError):
        return Response.text("The diary's .env cannot be read. `watchbook doctor` says why.", 503)
    if len(password) < SHORTEST_PASSWORD and not ip_address(scope["server"][0]).is_loopback:
        return Response.text(
            f"Set {PASSWORD} in the diary's .env, to {SHORTEST_PASSWORD} characters or more.", 403
        )
    if password and not _gives(password, headers.get(b"authorization", b"")):
        challenge = {"WWW-Authenticate": 'Basic realm="Watchbook", charset="UTF-8"'}
        return Response.text("Log in with any name, and the diary's password.", 401, challenge)
    if not password and not _OWN_NAME.fullmatch(headers.get(b"host", b"")):
        return Response.text(f"Open this as 127.0.0.1, or set {PASSWORD} in the diary's .env.", 403)
    return None


@hookimpl(trylast=True)  # the last wrapper is the outermost
def asgi_wrapper(datasette: Any) -> Callable[[Any], Any]:
    def wrap(app: Any) -> Any:
        async def guarded(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] != "lifespan" and (refusal := _refusal(folder_of(datasette), scope)):
                await refusal.asgi_send(send)
            else:
                await app(scope, receive, send)

        return guarded

    return wrap
