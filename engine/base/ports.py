"""Takes a port. A server's own complaint would not say what to do."""

import errno
import os
import socket

from events.errors import WatchbookError


def require_free(host: str, port: int) -> None:
    listen(host, port).close()


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise WatchbookError(
            f"Port {port} on {host} cannot be used: {os.strerror(error.errno or 0)}. "
            + (
                "Give a --host of this computer's."
                if error.errno == errno.EADDRNOTAVAIL
                else "Give another --port."
            )
        ) from None
