"""Frigate's HTTP API, for one of its cameras. A reader process uses it too, so it does without pydantic."""

import hashlib
import json
import re
import ssl
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qs, quote, unquote, urlsplit

import httpx

from engine.camera.interface import CameraError

_WEB = {"frigate": ("http", 5000), "frigates": ("https", 8971)}
_MOST_BYTES = 32 * 10**6
_PIN_DIGITS = 32
_NOT_FRIGATE = (
    "What answers at that address is not Frigate. Check the host and port in `source`. Frigate's usual "
    "ports are 5000 with frigate://, and 8971 with frigates://."
)


@dataclass(frozen=True)
class FrigateSetup:
    """What Frigate's own configuration says of the camera."""

    name: str
    width: int  # of the picture that it detects in
    height: int
    topic_prefix: str
    keeps_snapshots: bool
    marks_snapshots: bool  # those that it saves are cropped or drawn on


class FrigateApi:
    """Logs in when it is asked to, and so again when the token has expired. It follows no redirect."""

    def __init__(self, address: str, timeout: float) -> None:
        parts = urlsplit(address)
        scheme, usual_port = _WEB[parts.scheme]
        folder, _, name = parts.path.rstrip("/").rpartition("/")
        self._name, self._timeout = unquote(name), timeout
        self._login = {"user": unquote(parts.username or ""), "password": unquote(parts.password or "")}
        self._pin = parse_qs(parts.query).get("certificate", [""])[0].replace(":", "").lower()
        self._place = parts.hostname or "", parts.port or usual_port
        try:
            self.url = httpx.URL(
                scheme=scheme, host=self._place[0], port=self._place[1], path=f"{folder}/api/"
            )
        except httpx.InvalidURL:
            raise CameraError("The host in `source` is not usable. Check its spelling.", "setup") from None

    def __enter__(self) -> Self:
        self._client = httpx.Client(
            base_url=self.url,
            timeout=self._timeout,
            verify=self._pinned() if self._pin and self.url.scheme == "https" else True,
            headers={"X-Cache-Bypass": "1"},  # its web server keeps answers for some seconds
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def setup(self) -> FrigateSetup:
        config = self.json("config")
        try:
            cameras = config["cameras"]
            alike = [name for name in cameras if _plain(name) == _plain(self._name)]
            if not alike:
                raise CameraError(
                    f"Frigate has no camera by the name that ends `source`. It has: {', '.join(cameras)}.",
                    "setup",
                )
            name = self._name if self._name in alike else alike[0]
            detect, snapshots = cameras[name]["detect"], cameras[name].get("snapshots", {})
            return FrigateSetup(
                name=name,
                width=max(1, int(detect["width"])),
                height=max(1, int(detect["height"])),
                topic_prefix=str(config.get("mqtt", {}).get("topic_prefix") or "frigate"),
                keeps_snapshots=bool(snapshots.get("enabled")),
                marks_snapshots=any(snapshots.get(mark) for mark in ("crop", "bounding_box", "timestamp")),
            )
        except (LookupError, TypeError, ValueError, AttributeError):
            raise CameraError(_NOT_FRIGATE, "setup") from None

    def latest(self, setup: FrigateSetup) -> bytes:
        """When it has lost the camera, Frigate sends an old picture or a placard, and calls that success."""
        reply, is_lost = self.get(f"{quote(setup.name, safe='')}/latest.jpg", quality=90), False
        with suppress(LookupError, TypeError, CameraError):
            is_lost = self.json("stats")["cameras"][setup.name]["camera_fps"] == 0
        if reply is None or is_lost or "x-frigate-offline" in reply.headers:
            raise CameraError("Frigate is getting no picture from this camera. Check the camera in Frigate.")
        return reply.content

    def json(self, path: str, **query: Any) -> Any:
        """None if there is no such thing."""
        reply = self.get(path, **query)
        try:
            return json.loads(reply.content) if reply else None
        except (ValueError, RecursionError):
            raise CameraError(_NOT_FRIGATE, "setup") from None

    def get(self, path: str, *, may_fail: bool = False, **query: str | float) -> httpx.Response | None:
        """None if there is no such thing. With `may_fail`, also if Frigate itself cannot make it."""
        reply = self._send("GET", path, params=query)
        if reply.status_code == 401:
            self._log_in()
            reply = self._send("GET", path, params=query)
        status = reply.status_code
        if reply.is_success:
            return reply
        if status == 404 or (may_fail and status in (400, 422, 500)):
            return None
        if status in (401, 403):
            raise CameraError(
                "Frigate does not let this user see the camera. Check the user's role.", "setup"
            )
        if status < 500:
            raise CameraError(_NOT_FRIGATE, "setup")
        raise CameraError(f"Frigate answered with error {status}. It may be starting; if not, see its log.")

    def _log_in(self) -> None:
        if not self._login["user"]:
            raise CameraError(
                "Frigate asks for a login. Put user:${FRIGATE_PASSWORD}@ before the host in `source`.",
                "setup",
            )
        reply = self._send("POST", "login", json=self._login)
        if reply.status_code == 429:
            raise CameraError(
                "Frigate has had too many failed logins. Check the password, and wait.", "setup"
            )
        if reply.is_server_error:
            raise CameraError(f"Frigate answered the login with error {reply.status_code}. See its log.")
        # The cookie's name is a setting of Frigate's, and it may be marked as for TLS alone.
        token = re.search(r"=([\w-]+\.[\w-]+\.[\w-]+)(?:;|$)", reply.headers.get("set-cookie", ""), re.ASCII)
        if not (reply.is_success and token):
            raise CameraError("Frigate refused the login. Check the user and password in `source`.", "setup")
        self._client.headers["Authorization"] = f"Bearer {token[1]}"

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            request = self._client.build_request(method, path, **options)
            with closing(self._client.send(request, stream=True)) as reply:
                for piece in reply.iter_bytes():
                    body += piece
                    if len(body) > _MOST_BYTES:
                        raise CameraError(
                            "Frigate's reply is over the limit of 32 MB. Check `source`.", "setup"
                        )
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (httpx.HTTPError, OSError) as error:
            raise self._explained(error) from None
        reply.headers.pop("content-encoding", None)
        return httpx.Response(reply.status_code, headers=reply.headers, content=bytes(body))

    def _explained(self, error: Exception) -> CameraError:
        """httpx's errors may hold the address. Only the system's own words are passed on."""
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return _untrusted(self._certificate())
        if isinstance(cause, ssl.SSLError):
            return CameraError("That port does not speak TLS. Begin `source` with frigate://.", "setup")
        why = getattr(cause, "strerror", None) or "no answer"
        return CameraError(
            f"Frigate cannot be reached ({why}). Check that it runs, and the address in `source`."
        )

    def _certificate(self) -> bytes:
        try:
            return ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(self._place, timeout=self._timeout))
        except OSError as error:
            raise self._explained(error) from None

    def _pinned(self) -> ssl.SSLContext:
        """Frigate signs its own certificate, and names no host in it. So this one alone is trusted."""
        certificate = self._certificate()
        if self._pin[:_PIN_DIGITS] != _fingerprint(certificate):
            raise _untrusted(certificate)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.load_verify_locations(cadata=certificate)
        return context


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold())


def _fingerprint(certificate: bytes) -> str:
    return hashlib.sha256(certificate).hexdigest()[:_PIN_DIGITS]


def _untrusted(certificate: bytes) -> CameraError:
    return CameraError(
        "Frigate's certificate is self-signed, out of date, or has changed. If this is your own Frigate, "
        f"end `source` with ?certificate={_fingerprint(certificate)} to trust it.",
        "setup",
    )
