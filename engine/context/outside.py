"""Asks outside services, within limits, and remembers their answers and failures for a while."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar
from weakref import WeakKeyDictionary

import httpx
from pydantic import TypeAdapter, ValidationError

from engine.context.facts import Reading
from engine.diary import Diary
from events.log import Log

T = TypeVar("T")

MAX_BYTES = 3_000_000
MAX_SECONDS = 20
REMEMBERED_FOR = timedelta(minutes=10)
# A moment this near the present is live: it gets current weather, and undated news.
LIVE = timedelta(hours=1)

# At INFO, httpx logs each URL, and a feed's can hold a token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class SourceFailed(Exception):
    """Its message is in our own words, so it holds no address, key or text of the service's."""


class _HostFailed(SourceFailed):
    """Other requests to the same host would fail too."""


@dataclass
class Recall:
    """What one open diary has lately heard."""

    answers: dict[str, tuple[datetime, bytes | SourceFailed]] = field(default_factory=dict)
    past_weather: deque[Reading] = field(default_factory=lambda: deque(maxlen=24 * 31))
    warned: set[str] = field(default_factory=set)


_RECALL: WeakKeyDictionary[Log, Recall] = WeakKeyDictionary()


def recall(diary: Diary) -> Recall:
    return _RECALL.setdefault(diary.log, Recall())


def fetch(diary: Diary, address: str, headers: dict[str, str] | None = None) -> bytes:
    try:
        host = httpx.URL(address).netloc.decode()
    except httpx.InvalidURL:
        raise SourceFailed("its address is not valid") from None
    heard, now = recall(diary), diary.now()
    heard.answers = {key: kept for key, kept in heard.answers.items() if now - kept[0] < REMEMBERED_FOR}
    if address not in heard.answers and host not in heard.answers:
        try:
            heard.answers[address] = (now, _download(diary, address, headers))
        except SourceFailed as failure:
            heard.answers[host if isinstance(failure, _HostFailed) else address] = (diary.now(), failure)
    _, answer = heard.answers.get(address) or heard.answers[host]
    if isinstance(answer, SourceFailed):
        raise SourceFailed(str(answer))
    return answer


def fetch_json(diary: Diary, address: str, shape: type[T], headers: dict[str, str] | None = None) -> T:
    try:
        return TypeAdapter(shape).validate_json(fetch(diary, address, headers))
    except ValidationError:
        raise SourceFailed("its answer was not in the expected form") from None


def _download(diary: Diary, address: str, headers: dict[str, str] | None) -> bytes:
    deadline = time.monotonic() + MAX_SECONDS
    body = bytearray()
    try:
        # A redirect would carry a key in the headers to whichever host it named.
        with (
            diary.http() as client,
            client.stream("GET", address, headers=headers, follow_redirects=not headers) as response,
        ):
            _check_status(response.status_code, has_key=bool(headers))
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise SourceFailed(f"its answer was over the limit of {MAX_BYTES // 1_000_000} MB")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
    except httpx.TimeoutException:
        raise _HostFailed("it did not answer in time") from None
    except httpx.NetworkError:
        raise _HostFailed("it could not be reached") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SourceFailed(f"the request failed ({type(error).__name__})") from None
    return bytes(body)


def _check_status(status: int, has_key: bool) -> None:
    if status == 429:
        raise _HostFailed("its quota is spent (HTTP 429)")
    if status in (401, 403) and has_key:
        raise _HostFailed(f"it refused the key (HTTP {status})")
    if status != 200:
        # One broken feed says nothing of the others on its host, but an overloaded host does.
        raise (_HostFailed if status >= 500 else SourceFailed)(f"it answered HTTP {status}")
