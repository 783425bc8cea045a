"""A provider's server, reached through its SDK, with one backoff for all threads."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache, partial
from importlib import import_module
from typing import Any, Protocol
from urllib.parse import quote

from engine.models.envelope import error_in, unwrapped
from engine.models.errors import BadReply, ModelUnavailable, NeverFinished
from engine.models.profile import Profile
from engine.models.refusals import Refusal
from engine.models.trying import about_to_try
from events.deadlines import OutOfTime, still_working, within

log = logging.getLogger(__name__)

# On a free tier, waiting out the minute's allowance is routine, so it gets more tries than an outage.
RATE_LIMIT_TRIES = 8
OUTAGE_TRIES = 4
LONGEST_WAIT_SECONDS = 120  # a longer wait means that the day's allowance is spent
CONNECT_SECONDS = 10
REPLY_SECONDS = 600  # for all the tries of one request; a small computer can take minutes over one image
NEVER_FINISHED = "never finished its answer"
MAX_RESPONSE_BYTES = 16_000_000


class Timekeeper(Protocol):
    def monotonic(self) -> float: ...

    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


def _read_only_to_the_limit(response: Any) -> None:
    """An httpx hook. The SDK would read a response of any size into memory."""
    whole = response.iter_bytes

    def chunks() -> Iterator[bytes]:
        size = 0
        for chunk in whole():
            yield chunk
            if (size := size + len(chunk)) > MAX_RESPONSE_BYTES:
                response.close()
                return

    response.iter_bytes = chunks


@cache
def _trusted(sdk: str) -> Any:
    """The certificates that the SDK would load again for each client."""
    return import_module("httpx" if sdk == "groq" else "httpx2").create_ssl_context()


class Service:
    def __init__(
        self, profile: Profile, key: str, *, http_client: Any = None, clock: Timekeeper = time
    ) -> None:
        self.profile = profile
        self._key = key
        self._http_client = http_client
        self._clock = clock
        self._lock = threading.Lock()
        self._idle: list[Any] = []  # a client to each call, so that hanging up on one spares the others
        self._resume_at = float("-inf")

    def __reduce__(self) -> tuple[Any, ...]:
        return Service, (self.profile, self._key)

    def check(self) -> None:
        self.profile.check(self._key)

    def chat(self, body: dict[str, Any], is_curable: Callable[[Refusal], object] | None = None) -> bytes:
        """A refusal that the caller can cure is raised at once, though its status be that of an outage."""
        return self._send(lambda client: client.chat.completions.with_raw_response.create(**body), is_curable)

    def embeddings(self, body: dict[str, Any]) -> bytes:
        return self._send(lambda client: client.embeddings.with_raw_response.create(**body))

    def _send(
        self, call: Callable[[Any], Any], is_curable: Callable[[Refusal], object] | None = None
    ) -> bytes:
        """Returns the response's body. Raises the Refusal that waiting did not or would not cure."""
        self.check()
        tries: Counter[bool] = Counter()
        seconds_left: float = REPLY_SECONDS
        while True:
            while (remaining := self._resume_at - self._clock.monotonic()) > 0:
                self._clock.sleep(remaining)
            still_working()
            about_to_try()
            began = self._clock.monotonic()
            outcome = self._try(call, seconds_left)
            seconds_left -= self._clock.monotonic() - began
            if isinstance(outcome, bytes):
                return outcome
            limited = outcome.is_rate_limit
            tries[limited] += 1
            wait = 2.0 ** (tries[limited] - 1) if outcome.retry_after is None else outcome.retry_after
            if (
                not isinstance(outcome.error(self.profile, images=True), ModelUnavailable)
                or (is_curable and is_curable(outcome))
                or outcome.means("day_spent")
                or tries[limited] >= (RATE_LIMIT_TRIES if limited else OUTAGE_TRIES)
                or wait > LONGEST_WAIT_SECONDS
                or seconds_left < self._clock.monotonic() - began  # another such try would be cut short
            ):
                raise outcome
            state = "is over its rate limit" if limited else "is not answering"
            log.info("%s %s; trying again in %.0f s", self.profile.name, state, wait)
            with self._lock:
                self._resume_at = max(self._resume_at, self._clock.monotonic() + wait)

    def _try(self, call: Callable[[Any], Any], seconds: float) -> bytes | Refusal:
        # Returned, not raised: an SDK's exception holds the request and its key, so it must not be chained.
        sdk = import_module(self.profile.sdk)
        with self._lock:
            client = self._idle.pop() if self._idle else self._connect(sdk)
        try:
            response = within(seconds, partial(call, client)).http_response
        except sdk.APIStatusError as error:
            response = error.response
        except sdk.APIConnectionError as error:
            return Refusal(None, self._clean(error.__cause__ or error) or "timed out")
        except OutOfTime:
            client.close()
            minutes = f"{REPLY_SECONDS / 60:g} minutes"
            raise NeverFinished(
                f"{self.profile.name} {NEVER_FINISHED} in {minutes}. Restart the server "
                f"at {self.profile.base_url} if it is yours, or choose a faster model.",
                f"It took more than {minutes} each time. If that happens often, choose a faster model.",
            ) from None
        finally:
            if not client.is_closed():
                self._idle.append(client)
        if len(response.content) > MAX_RESPONSE_BYTES:
            raise BadReply(
                f"{self.profile.name} sent more than {MAX_RESPONSE_BYTES:,} bytes. If that lasts, check "
                f"base_url under [providers.{self.profile.provider}] in diary.toml."
            )
        content = unwrapped(response.content)
        return self._refusal_in(response, content) or content

    def _connect(self, sdk: Any) -> Any:
        base_url = self.profile.base_url or ""
        groq = self.profile.sdk == "groq"
        http_client = self._http_client or sdk.DefaultHttpxClient(verify=_trusted(self.profile.sdk))
        http_client.event_hooks["response"].append(_read_only_to_the_limit)
        if self.profile.headers:  # they would follow a redirect to any host
            http_client.follow_redirects = False
        return (sdk.Groq if groq else sdk.OpenAI)(
            base_url=base_url.removesuffix("/openai/v1") if groq else base_url,
            api_key=self._key or "none",  # without one, the SDK would send its own provider's key
            default_headers=self._headers(sdk),
            max_retries=0,
            # Past the deadline, this only ends the thread that was left waiting on a silent server.
            timeout=sdk.Timeout(REPLY_SECONDS + CONNECT_SECONDS, connect=CONNECT_SECONDS),
            http_client=http_client,
        )

    def _headers(self, sdk: Any) -> dict[str, Any]:
        """The SDK adds an account and any headers from the environment. They are for OpenAI alone."""
        usual: dict[str, Any] = {}
        if self.profile.provider != self.profile.sdk:
            lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [
                "OpenAI-Organization",
                "OpenAI-Project",
                *(line.partition(":")[0].strip() for line in lines),
            ]
            usual = {name: sdk.Omit() for name in names if name.lower() not in ("", "authorization")}
            usual["Authorization"] = f"Bearer {self._key or 'none'}"
        spelling = {name.lower(): name for name in ("Authorization", "User-Agent", *usual)}
        return usual | {
            spelling.get(name.lower(), name): value for name, value in self.profile.headers.items()
        }

    def _refusal_in(self, response: Any, content: bytes) -> Refusal | None:
        if (error := error_in(content, response.is_success)) is None:
            return None
        retry_after = self._seconds_in(response.headers.get("retry-after", ""))
        return Refusal(
            (error.status or 200) if response.is_success else response.status_code,
            reason=self._clean(error.reason),
            code=self._clean(error.code),
            retry_after=error.retry_after if retry_after is None else retry_after,
            in_success=response.is_success,
        )

    def _seconds_in(self, retry_after: str) -> float | None:
        with suppress(ValueError):
            return max(0.0, float(retry_after))
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(retry_after).timestamp() - self._clock.time())
        return None

    def _clean(self, said: object) -> str:
        text = str(said)
        # A long header may be a secret too, written out in diary.toml.
        written = (value for value in self.profile.headers.values() if len(value) >= 12)
        for secret in sorted(
            filter(None, {self._key, *self.profile.secrets, *written}), key=len, reverse=True
        ):
            text = text.replace(secret, "[key]").replace(quote(secret, safe=""), "[key]")
        if len(text) > 500:  # a template's complaint comes last, after its traceback
            text = f"{text[:300]} … {text[-200:]}"
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())
