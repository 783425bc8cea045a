"""Serves a built site to this computer alone."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from events.errors import WatchbookError


def preview_server(site: Path, port: int, refresh: Callable[[], None]) -> ThreadingHTTPServer:
    """It calls `refresh` before it sends a page, so that an edit shows on reloading."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            if urlsplit(self.path).path.endswith(("/", ".html")):
                refresh()
            super().do_GET()

        def list_directory(self, path: Any) -> None:
            self.send_error(HTTPStatus.NOT_FOUND)

        def end_headers(self) -> None:
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            pass

    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=str(site)))
    except OSError as error:
        raise WatchbookError(
            f"Port {port} cannot be used: {error.strerror}. Name another with --port."
        ) from None
