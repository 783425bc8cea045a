"""Reads `source`: what kind of camera it names, where, and which parts are secret."""

import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, quote_plus, unquote, urlsplit

from engine.base.variables import VARIABLE
from engine.camera.interface import CameraError
from engine.camera.kinds import FOLDER, KINDS, YOUTUBE_HOSTS, CameraKind, examples

if TYPE_CHECKING:  # A reader process does without pydantic.
    from engine.camera.settings import CameraSettings

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_PLAIN_HOST = re.compile(r"[^:@]*|(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\]):\d+", re.IGNORECASE)
_SECRET_WORD = "pass|pwd|token|key|auth|sig|secret"
_SECRET_FIELD = re.compile(rf"(?:{_SECRET_WORD})\w*=([^&;#]+)", re.IGNORECASE)


@dataclass(frozen=True)
class CameraAddress:
    kind: CameraKind
    address: str = field(default="", repr=False)  # A URL with its login encoded, a device or a folder.


def parse_source(typed: str, env: Mapping[str, str], base: Path) -> CameraAddress:
    text = _template(typed, env)
    if not text:
        raise CameraError(
            f"There is no camera. Set `source` under [camera] in diary.toml to {examples()}.", "setup"
        )
    if re.fullmatch(YOUTUBE_HOSTS, text.partition("/")[0], re.IGNORECASE):
        text = f"https://{text}"
    if match := _URL.fullmatch(text):
        return _network_source(match[1].lower(), match[2], match[3], env)
    text = _filled(text, env)
    for kind in KINDS:
        if kind.device and (device := re.fullmatch(kind.device, text, re.IGNORECASE)):
            return CameraAddress(kind, device[device.lastindex] if device.lastindex else "")
    # A folder's name is shown in messages, so a mistyped address must not pass for one.
    if re.match(r"\w{2,}:|[^/\\]*@|\d+(\.\d+){3}|.*(://|:.*@|\?\w+=)", text) or "\0" in text:
        raise _unknown()
    return CameraAddress(FOLDER, str((base / Path(text).expanduser()).absolute()))


def is_of_kind(kind: CameraKind, typed: str, env: Mapping[str, str]) -> bool:
    """By its scheme alone, so that the rest of a mistyped source can be complained of."""
    with suppress(CameraError):
        return _template(typed, env).partition("://")[0].lower() in kind.schemes
    return False


def _unknown() -> CameraError:
    return CameraError(f"The camera's `source` must be {examples()}. Check how it starts.", "setup")


def secrets_of(settings: "CameraSettings", env: Mapping[str, str]) -> list[str]:
    """Every spelling of the source's password and tokens, longest first. Works on a broken source too."""
    typed = settings.source.strip()
    # These may be tokens by any name.
    in_path = VARIABLE.findall(url[3]) if (url := _URL.fullmatch(typed)) else []
    found = [
        value
        for name in VARIABLE.findall(typed)
        if (value := env.get(name))
        and (re.search(_SECRET_WORD, name, re.IGNORECASE) or (name in in_path and len(value) >= 8))
    ]
    texts = [VARIABLE.sub(lambda match: env.get(match[1], ""), settings.source).strip()]
    with suppress(CameraError):
        texts.append(parse_source(settings.source, env, Path()).address)
    for text in texts:
        has_no_login = (url := _URL.fullmatch(text)) and _PLAIN_HOST.fullmatch(url[2])
        if not has_no_login and (login := re.match(r"(?:\w+:/+)?([^:/]*):(?!//)(.+)@", text, re.DOTALL)):
            found += [login[2], b64encode(_bytes(unquote(f"{login[1]}:{login[2]}"))).decode()]
        found += [value for value in _SECRET_FIELD.findall(text) if len(value) >= 4]
    spellings = set()
    for secret in {*found, *map(unquote, found)}:
        once = quote(_bytes(secret), safe="")
        lower = re.sub("%..", lambda match: match[0].lower(), once)
        spellings |= {secret, once, lower, quote(_bytes(secret)), quote_plus(_bytes(secret))}
    return sorted(spellings - {""}, key=lambda spelling: (-len(spelling), spelling))


def _template(typed: str, env: Mapping[str, str]) -> str:
    """A variable at the very start holds an address, not a piece to be encoded into one."""
    typed = typed.strip()
    if first := VARIABLE.match(typed):
        return _filled(first[0], env).strip() + typed[first.end() :]
    return typed


def _network_source(scheme: str, authority: str, rest: str, env: Mapping[str, str]) -> CameraAddress:
    if not (kinds := [kind for kind in KINDS if scheme in kind.schemes]):
        raise _unknown()
    if "@" in rest and not _PLAIN_HOST.fullmatch(authority):
        raise CameraError(
            "It is unclear where the password ends in the camera's `source`. Put it in .env as "
            "CAMERA_PASSWORD and write ${CAMERA_PASSWORD} in its place. Write any later @ as %40.",
            "setup",
        )
    login, _, host = authority.rpartition("@")
    if login:
        # What is typed in an address may be encoded already. What comes from .env is as it is.
        pieces = re.split(r"(\$\{\w+\})", login)
        plain = "".join(_filled(p, env) if VARIABLE.fullmatch(p) else unquote(p) for p in pieces)
        user, _, password = plain.partition(":")
        login = f"{quote(_bytes(user), safe='')}:{quote(_bytes(password), safe='')}@"

    def encoded(match: re.Match[str]) -> str:
        is_path = rest[match.start() - 1] == "/"
        return quote(_bytes(_filled(match[0], env)), safe="/?&=" if is_path else "")

    path = quote(_bytes(VARIABLE.sub(encoded, rest)), safe="%/?#[]@!$&'()*+,;=:")
    address = f"{scheme}://{login}{_filled(host, env)}{path}"
    name = ""
    with suppress(ValueError):
        parts = urlsplit(address)
        name = (parts.hostname or "") if parts.port != 0 else ""
    if not name or re.search(r"\s", name):
        raise CameraError("The camera's `source` has no usable host and port. Check its spelling.", "setup")
    for kind in kinds:
        if re.fullmatch(kind.hosts, name, re.IGNORECASE):
            return CameraAddress(kind, address)
    raise _unknown()


def _filled(text: str, env: Mapping[str, str]) -> str:
    for name in VARIABLE.findall(text):
        if not env.get(name):
            raise CameraError(f"The camera's `source` needs {name}. Set it in the diary's .env.", "setup")
    return VARIABLE.sub(lambda match: env[match[1]], text)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
