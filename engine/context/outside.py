"""Asks outside services, within limits, and remembers their answers and failures for a while."""

import logging
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter, ValidationError

from engine.diary import Diary
from events.deadlines import OutOfTime, within
from events.log import Log

if TYPE_CHECKING:  # imported on use, as it is slow and a diary may ask for nothing
    import httpx

T = TypeVar("T")

MAX_BYTES = 3_000_000
USUAL_SECONDS = 20
_CONNECT_SECONDS = 10
REMEMBERED_FOR = timedelta(minutes=10)
# A moment this near the present is live: it gets current weather, and undated news.
LIVE = timedelta(hours=1)

# At INFO, httpx logs each URL, and a feed's can hold a token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class SourceFailed(Exception):
    """Its message is in our own words, so it holds no address, key or text of the service's."""


class _HostFailed(SourceFailed):
    """Other requests to the same host would fail too."""


# What each open diary has lately heard, by address, or by host if all of that failed.
_heard: WeakKeyDictionary[Log, dict[str, tuple[datetime, bytes | SourceFailed]]] = WeakKeyDictionary()


def fetch(
    diary: Diary, address: str, key_headers: dict[str, str] | None = None, seconds: float = USUAL_SECONDS
) -> bytes:
    import httpx

    try:
        host = httpx.URL(address).netloc.decode()
    except httpx.InvalidURL:
        raise SourceFailed("its address is not valid") from None
    now, before = diary.now(), _heard.get(diary.log, {})
    heard = _heard[diary.log] = {key: kept for key, kept in before.items() if now - kept[0] < REMEMBERED_FOR}
    if address not in heard and host not in heard:
        try:
            heard[address] = (now, _download(diary, address, key_headers or {}, seconds))
        except SourceFailed as failure:
            heard[host if isinstance(failure, _HostFailed) else address] = (diary.now(), failure)
    _, answer = heard.get(address) or heard[host]
    if isinstance(answer, SourceFailed):
        raise SourceFailed(str(answer))
    return answer


def fetch_json(
    diary: Diary,
    address: str,
    shape: type[T],
    key_headers: dict[str, str] | None = None,
    seconds: float = USUAL_SECONDS,
) -> T:
    try:
        return TypeAdapter(shape).validate_json(fetch(diary, address, key_headers, seconds))
    except ValidationError:
        raise SourceFailed("its answer was not in the expected form") from None


def _download(diary: Diary, address: str, key_headers: dict[str, str], seconds: float) -> bytes:
    import httpx

    try:
        with diary.http() as client:
            return within(seconds, lambda: _body_at(client, address, key_headers, seconds))
    except (OutOfTime, httpx.TimeoutException):
        raise _HostFailed("it did not answer in time") from None
    except httpx.NetworkError:
        raise _HostFailed("it could not be reached") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceFailed(f"the request failed ({type(error).__name__})") from None


def _body_at(client: "httpx.Client", address: str, key_headers: dict[str, str], seconds: float) -> bytes:
    import httpx

    body = bytearray()
    with client.stream(
        "GET",
        address,
        headers=key_headers,
        follow_redirects=not key_headers,  # a redirect would carry the key to whichever host it named
        timeout=httpx.Timeout(seconds, connect=_CONNECT_SECONDS),
    ) as response:
        _check_status(response.status_code, has_key=bool(key_headers))
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                raise SourceFailed(f"its answer was over the limit of {MAX_BYTES // 1_000_000} MB")
    return bytes(body)


def _check_status(status: int, has_key: bool) -> None:
    if status == 429:
        raise _HostFailed("its quota is spent (HTTP 429)")
    if status in (401, 403) and has_key:
        raise _HostFailed(f"it refused the key (HTTP {status})")
    if status != 200:
        # One broken feed says nothing of the others on its host, but an overloaded host does.
        raise (_HostFailed if status >= 500 else SourceFailed)(f"it answered HTTP {status}")
